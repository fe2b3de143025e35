"""Files that hold the same people, such as one per chromosome, as one set of genotypes."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from functools import cached_property

import numpy as np

from prs_core.arrays import Integers
from prs_core.errors import GenotypeError
from prs_core.genotypes.counts import Matrix, assemble, grouped
from prs_core.genotypes.formats.plink1 import Bed
from prs_core.genotypes.records import GenotypeFile, Records, ReferenceCalls
from prs_core.wording import listing

FILE_BITS = 44
ALL_REFERENCE = -1
"""A row that no file has, in which everyone has no copy."""

_RARELY = 0.05
_GENOME_VARIANTS, _FAMILY_SIZE = 100_000, 20
_ROWS_EACH = 25
"""With this many rows per person, some are sure to be 0/0 for everyone in a full set of calls."""


class Dataset:
    """People are in the first file's order. A row holds its file's number in its high bits."""

    def __init__(self, files: Sequence[GenotypeFile]) -> None:
        self.files = files
        if not self.variants:  # one of a set may be empty, as a woman's Y chromosome is
            raise GenotypeError(f"{self.name} holds no variants. Export it again.")
        self.samples = files[0].samples
        self.records = Records.joined(
            [
                replace(file.records, rows=file.records.rows + (number << FILE_BITS))
                for number, file in enumerate(files)
            ]
        )

    @property
    def name(self) -> str:
        if len(self.files) > 3:
            return f"{self.files[0].name} and {len(self.files) - 1} more files"
        return listing(file.name for file in self.files)

    @property
    def format(self) -> str:
        return listing(dict.fromkeys(file.format for file in self.files))

    @property
    def bed(self) -> Bed | None:
        """The packed genotypes, if they are all in one PLINK 1 file."""
        counts = self.files[0].counts
        return counts if len(self.files) == 1 and isinstance(counts, Bed) else None

    @property
    def has_blocks(self) -> bool:
        return any(file.has_blocks for file in self.files)

    @property
    def is_plain_vcf(self) -> bool:
        return not self.has_blocks and all(file.reference_calls for file in self.files)

    @property
    def variants(self) -> int:
        return sum(file.variants for file in self.files)

    @property
    def is_genome_sized(self) -> bool:
        return self.variants >= _GENOME_VARIANTS

    @property
    def _reference_calls(self) -> ReferenceCalls:
        """Summed over the files; all zero unless they are plain VCFs."""
        tallies = [astuple(file.reference_calls) for file in self.files if file.reference_calls]
        return ReferenceCalls(*map(sum, zip(*tallies, strict=True)) if self.is_plain_vcf else ())

    @property
    def _lacks_reference_rows(self) -> bool:
        calls = self._reference_calls
        return calls.for_everyone < _RARELY * calls.rows / len(self.samples)

    @property
    def lists_variants_only(self) -> bool:
        """Whether a site seems to be left out when nobody differs from the reference there.

        One person's variant calls hardly ever say 0/0. A family's do, but never for everyone.
        """
        calls, people = self._reference_calls, len(self.samples)
        if people <= _FAMILY_SIZE and (self.is_genome_sized or calls.rows >= _ROWS_EACH * people):
            return self._lacks_reference_rows
        return calls.for_anyone < _RARELY * calls.rows

    @property
    def may_omit_reference(self) -> bool:
        """Also true of a cohort's joint calls, which look like any other set of its genotypes."""
        joint = self._lacks_reference_rows and not self._reference_calls.imputed
        return self.lists_variants_only or joint

    @property
    def hides_reference_calls(self) -> bool:
        """Whether it was merged from lists of variants, with a no-call for every non-carrier.

        That shows too in one person's column, cut out of such a file.
        """
        calls = self._reference_calls
        telling = max(_ROWS_EACH, calls.rows / 10) <= calls.with_no_call
        return telling and calls.called > 0 and calls.for_anyone < _RARELY * calls.called

    def file_of(self, rows: Integers) -> Integers:
        return rows >> FILE_BITS

    @cached_property
    def _columns(self) -> list[Integers | None]:
        """For each file in another order, where it has each person."""
        orders: list[Integers | None] = []
        for file in self.files:
            if file.samples == self.samples:
                orders.append(None)
            else:
                place = {sample: column for column, sample in enumerate(file.samples)}
                orders.append(np.array([place[sample] for sample in self.samples]))
        return orders

    def read(self, rows: Integers, people: range) -> Matrix:
        """A new matrix of counts: these rows by these people."""
        if len(self.files) == 1 and len(rows) and rows.min() >= 0:
            return self._read_file(0, rows, people)
        pieces = [
            (places, self._read_file(number, rows[places] - (number << FILE_BITS), people))
            for number, places in grouped(self.file_of(rows))
        ]
        return pieces[0][1] if len(pieces) == 1 else assemble(pieces, len(rows), len(people))

    def _read_file(self, number: int, rows: Integers, people: range) -> Matrix:
        if number < 0:
            return np.zeros((len(rows), len(people)), np.uint8)
        counts, order = self.files[number].counts, self._columns[number]
        if order is None:
            return counts.read(rows, people)
        columns = order[people.start : people.stop]
        return counts.read(rows, range(len(self.samples))).take(columns, axis=1)


def same_people(files: Sequence[GenotypeFile]) -> list[list[int]]:
    """The files' numbers, grouped by the people that they hold."""
    if len(files) == 1:
        return [[0]]
    groups: list[list[int]] = []
    group_of: dict[str, int] = {}
    for number, file in enumerate(files):
        homes = {group_of.get(sample) for sample in file.samples}
        if homes == {None}:
            group_of |= dict.fromkeys(file.samples, len(groups))
            groups.append([number])
            continue
        group = groups[min(home for home in homes if home is not None)]
        other = files[group[0]]
        if file.named_after_file and other.named_after_file:
            raise GenotypeError(
                f"Two files would both be sample “{file.samples[0]}”. An array file's name is its "
                "sample id: rename one."
            )
        if len(homes) > 1 or len(file.samples) != len(other.samples):
            raise GenotypeError(
                f"{other.name} and {file.name} share some people but not all. Files that are split "
                "by chromosome must each hold the same people."
            )
        group.append(number)
    return groups
