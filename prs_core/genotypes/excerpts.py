"""As much of a dataset as one task on another machine needs.

Files that can be read at any place go as their paths. Of the others, which were decoded here, only
the task's own genotypes go. Sample ids stay behind.
"""

from dataclasses import dataclass, replace

import numpy as np

from prs_core.arrays import Integers
from prs_core.genotypes.counts import Counts, Matrix
from prs_core.genotypes.dataset import FILE_BITS, Dataset
from prs_core.genotypes.formats.bgen import Bgen
from prs_core.genotypes.formats.plink1 import Bed
from prs_core.genotypes.formats.plink2 import Pgen
from prs_core.genotypes.records import Layout, Records
from prs_core.sources import Upload


def _by_path(counts: Counts) -> bool:
    if isinstance(counts, Bed):
        return not isinstance(counts.source, Upload)
    return isinstance(counts, Pgen | Bgen)


@dataclass(frozen=True)
class _Held:
    """Some rows, in ascending order, for one range of people."""

    rows: Integers
    people: range
    matrix: Matrix

    def read(self, rows: Integers, people: range) -> Matrix:
        places = self.rows.searchsorted(rows)
        assert people == self.people
        assert np.array_equal(self.rows[places], rows)
        return self.matrix[places]


@dataclass(frozen=True)
class _HeldBed(Bed):
    """It stays a bed, whose packed genotypes are summed in another order than plain counts."""

    held: _Held

    def packed(self, rows: Integers, people: range) -> Matrix:
        return self.held.read(rows, people)


def _cut(counts: Counts, rows: Integers, people: range) -> Counts:
    if _by_path(counts):
        return counts
    if isinstance(counts, Bed):
        return _HeldBed("", counts.people, _Held(rows, people, counts.packed(rows, people)))
    return _Held(rows, people, counts.read(rows, people))


class Excerpt(Dataset):
    """Reads as `whole` does, for these people at these rows.

    With no `rows` it has all that were kept, and their records, so that sites can be matched.
    """

    def __init__(self, whole: Dataset, people: range, rows: Integers | None = None) -> None:
        nothing, everyone = Records.joined([]), range(len(whole.samples))
        self.records = whole.records if rows is None else nothing
        self.samples = everyone  # type: ignore[assignment] # only their number is used
        self._columns = whole._columns
        if rows is None:
            layout = Layout.of(whole.records.codes, whole.records.spellings)
            rows = whole.records.rows[layout.record] + layout.allele
        rows, files = np.unique(rows), []
        for number, (file, order) in enumerate(zip(whole.files, self._columns, strict=True)):
            own = rows[whole.file_of(rows) == number] - (number << FILE_BITS)
            counts = _cut(file.counts, own, people if order is None else everyone)
            files.append(replace(file, samples=[""], records=nothing, counts=counts))
        self.files = files

    @staticmethod
    def common_parts(whole: Dataset) -> list[object]:
        """The objects that all excerpts of a dataset hold."""
        readers = [file.counts for file in whole.files if _by_path(file.counts)]
        return [*readers, *(order for order in whole._columns if order is not None)]


@dataclass(frozen=True)
class StudyCounts:
    """Everyone's genotypes at numbered variants."""

    dataset: Dataset
    rows: Integers
    """Each variant's row in the dataset."""

    def counts(self, variants: slice | Integers) -> Matrix:
        """Variants by people: int8 with -1 for a no-call, or float32 dosages with NaN."""
        counts = self.dataset.read(self.rows[variants], range(len(self.dataset.samples)))
        return counts.view(np.int8) if counts.dtype == np.uint8 else counts

    def excerpt(self, variants: Integers) -> "StudyCounts":
        """For a worker that will read only these."""
        everyone = range(len(self.dataset.samples))
        return replace(self, dataset=Excerpt(self.dataset, everyone, self.rows[variants]))

    @property
    def common_parts(self) -> list[object]:
        return [self.rows, *Excerpt.common_parts(self.dataset)]
