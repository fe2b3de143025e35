"""PLINK 1 sets: .bed with .bim and .fam, and .ped with .map."""

import io
import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from prs_core.arrays import Integers
from prs_core.errors import GenotypeError
from prs_core.genotypes.containers import Lines, Member, damaged
from prs_core.genotypes.counts import MISSING, Matrix
from prs_core.genotypes.endings import check_ending, cut_short
from prs_core.genotypes.formats.letters import NO_CALL, count_letters
from prs_core.genotypes.records import UNSEEN, GenotypeFile, Records, Spelling, Style
from prs_core.genotypes.sites import Wanted, chromosome_of
from prs_core.genotypes.text import Grid, spaced_grid
from prs_core.progress import Progress
from prs_core.sources import Source, Upload, name_of, open_binary

BED_MAGIC = b"\x6c\x1b\x01"
ID_COLUMNS = 6
PACKED_BED_LIMIT_MB = 2_000
_NO_CALLS = (b"-", b"?")
_PAIRS_AT_ONCE = 1 << 15
_LONG_ROW_BYTES = 1 << 13
_ROWS_SAMPLED = 100


def looks_like_ped(head: bytes) -> bool:
    """Four ids, a sex code, a phenotype, then alleles."""
    return bool(re.match(rb"\s*(\S+[ \t]+){4}\w+[ \t]+(NA|[-\d.]+)([ \t]+[-?A-Z\d.]+){2}\s", head))


def allele_name(text: bytes) -> str:
    """PLINK writes 0, a dot or N for an allele that nobody has."""
    return UNSEEN if text in (b"0", b".", b"N", b"n") else text.decode(errors="replace").upper()


def grid_of(chunk: bytes, columns: int, name: str) -> Grid:
    grid = spaced_grid(chunk, columns)
    if not grid.is_regular:
        raise damaged(name, f"not every line has {columns} columns")
    return grid


def column_of(lines: Lines, column: int, columns: int) -> list[str]:
    """One column of a table that is split at white space."""
    grids = (grid_of(chunk, columns, lines.name) for chunk in lines)
    texts = [text for grid in grids for text in grid.strings(*grid.span(column))]
    if column == columns - 1:
        check_ending(lines.name, lines.ending)
    return texts


def check_last_variant(lines: Lines, first_allele: int) -> None:
    """For a list of variants, whose last column may be the second allele: CT cut to C."""
    check_ending(lines.name, lines.ending)
    alleles = lines.ending[-1].split()[first_allele:] if lines.ending else []
    if len(alleles) == 2 and allele_name(alleles[0]):
        alts = alleles[1].split(b",")
        if alts[-1] in (b"", alleles[0], *alts[:-1]):
            raise cut_short(lines.name)


def read_fam(fam: Member) -> list[str]:
    """The individual ids. Some studies give everyone the same one, and number the families."""
    lines = Lines(fam)
    columns = max(len(lines.peek().split()), ID_COLUMNS)  # further phenotypes may follow
    ids = column_of(lines, 1, columns)
    if len(ids) > 2 and all(each == ids[0] for each in ids):
        ids = column_of(Lines(fam), 0, columns)
    return [each.strip('"') for each in ids] if ids and ids[0].startswith('"') else ids


def read_bim(bim: Member, wanted: Wanted, progress: Progress) -> tuple[Records, Integers, int]:
    """The wanted variants with alleles (A2, A1), their line numbers from 0, and the total."""
    parts, numbers, total = [], [np.zeros(0, np.int64)], 0
    for chunk in (lines := Lines(bim, progress)):
        grid = grid_of(chunk, 6, bim.name)
        loci, _ = grid.loci(0, 3)
        rows = np.flatnonzero(wanted.keeps(loci, lambda: grid.strings(*grid.span(1))))  # noqa: B023 (called at once)
        codes, texts = grid.coded(grid.span(4, rows)[0], grid.span(5, rows)[1])
        spellings = [
            Spelling(Style.ANY_ORDER, tuple(map(allele_name, text.split(b"\t")[::-1])))
            for text in texts
        ]
        names = grid.strings(*grid.span(1, rows)) if wanted.needs_names else None
        parts.append(Records.of(loci[rows], names, codes, spellings, total + rows - 1))
        numbers.append(total + rows)
        total += grid.rows
    check_last_variant(lines, 4)
    return Records.joined(parts), np.concatenate(numbers), total


@cache
def _unpacked() -> Matrix:
    """For each pair of bytes, the eight counts of A1 that it holds, as one integer."""
    codes = np.arange(256, dtype=np.uint8)[:, None] >> np.arange(0, 8, 2, dtype=np.uint8) & 3
    fours = np.array([2, MISSING, 1, 0], np.uint8)[codes].view("<u4").ravel().astype("<u8")
    return (fours[:, None] << 32 | fours).ravel()


@dataclass(frozen=True)
class Bed:
    """Reads only the bytes asked for. It holds no open file, so workers can share it."""

    source: Source
    people: int

    @property
    def row_bytes(self) -> int:
        return (self.people + 3) // 4

    def read(self, rows: Integers, people: range) -> Matrix:
        packed = self.packed(rows, people)
        pairs = packed.ravel().view("<u2")
        counts = np.empty(len(pairs), "<u8")
        for at in range(0, len(pairs), _PAIRS_AT_ONCE):
            piece = slice(at, at + _PAIRS_AT_ONCE)
            _unpacked().take(pairs[piece], out=counts[piece], mode="wrap")
        matrix = counts.view(np.uint8).reshape(len(rows), 4 * packed.shape[1])
        return matrix[:, people.start % 4 :][:, : len(people)]

    def holds_more_people(self, rows: Integers) -> bool:
        """Whether what should be padding in each row's last byte varies as genotypes do."""
        padding = self.read(rows, range(self.people, 4 * self.row_bytes)) == 1
        return bool((padding.any(axis=0) & ~padding.all(axis=0)).any())

    def packed(self, rows: Integers, people: range) -> Matrix:
        """The bytes that hold these people, padded with zeros to whole 8-byte words."""
        first, stop = people.start // 4, (people.stop + 3) // 4
        width = stop - first
        packed = np.empty((len(rows), -(-width // 8) * 8), np.uint8)
        packed[:, width:] = 0
        # Short rows are read a run at a time; long ones singly, straight into their place.
        follows = (np.diff(rows, prepend=-2) == 1) & (width == self.row_bytes < _LONG_ROW_BYTES)
        runs = np.flatnonzero(~follows).tolist()
        with open_binary(self.source) as stream:
            for start, end in pairwise([*runs, len(rows)]):
                stream.seek(len(BED_MAGIC) + int(rows[start]) * self.row_bytes + first)
                place = packed[start:end, :width]
                run = place if end - start == 1 else np.empty_like(place)
                if stream.readinto(run) != run.size:  # type: ignore[attr-defined]
                    raise damaged(name_of(self.source), "it changed while it was being read")
                if run is not place:
                    place[:] = run
        return packed


def read_bed(
    bed: Member, bim: Member, fam: Member, wanted: Wanted, progress: Progress
) -> GenotypeFile:
    samples = read_fam(fam)
    records, numbers, variants = read_bim(bim, wanted, progress)
    source = bed.source
    if bed.is_packed:
        source = Upload(bed.name, bed.content(PACKED_BED_LIMIT_MB, "Unpack it first."))
    counts = Bed(source, len(samples))
    with open_binary(counts.source) as stream:
        if stream.seek(0, io.SEEK_END) != len(BED_MAGIC) + variants * counts.row_bytes:
            raise GenotypeError(
                f"{bed.name} is not the size that {variants:,} variants and {len(samples):,} "
                f"people need. It is cut short, or {bim.name} or {fam.name} is of another set."
            )
    if counts.people % 4 and counts.holds_more_people(numbers[:_ROWS_SAMPLED]):
        raise GenotypeError(
            f"{bed.name} holds more people than the {len(samples):,} in {fam.name}, which has "
            "lost lines or is of another set. To leave people out, use PLINK's --remove."
        )
    return GenotypeFile(bed.name, "PLINK 1 bed", samples, variants, records, counts)


def _only_last_is_out_of_order(loci: Integers) -> bool:
    """As a position is that has lost digits."""
    on_last = loci[chromosome_of(loci) == chromosome_of(loci[-1:])]
    return np.flatnonzero(np.diff(on_last) < 0).tolist() == [len(on_last) - 2]


def _read_map(member: Member, wanted: Wanted) -> tuple[Integers, list[str], Integers, int]:
    lines = Lines(member)
    columns = 3 if len(lines.peek().split()) == 3 else 4
    grid = grid_of(b"".join(lines), columns, member.name)
    loci, _ = grid.loci(0, columns - 1)
    if lines.unterminated and _only_last_is_out_of_order(loci):
        raise cut_short(member.name)
    rows = np.flatnonzero(wanted.keeps(loci, lambda: grid.strings(*grid.span(1))))
    return loci[rows], grid.strings(*grid.span(1, rows)), rows, grid.rows


def read_ped(ped: Member, map_file: Member, wanted: Wanted, progress: Progress) -> GenotypeFile:
    loci, names, rows, variants = _read_map(map_file, wanted)
    columns = (ID_COLUMNS + 2 * rows[:, None] + np.arange(2)).astype(np.int64).ravel()
    alleles, samples, calls = {UNSEEN: NO_CALL}, [], []
    for chunk in Lines(ped, progress):
        grid = spaced_grid(chunk, ID_COLUMNS + 2 * variants)
        if not grid.is_regular:
            raise damaged(ped.name, f"a line does not have two alleles per line of {map_file.name}")
        samples += grid.strings(*grid.span(1))
        starts, ends = grid.ends[:, columns - 1] + 1, grid.ends[:, columns]
        codes, texts = grid.coded(starts.ravel(), ends.ravel())
        named = (UNSEEN if text in _NO_CALLS else allele_name(text) for text in texts)
        known = np.array([alleles.setdefault(allele, len(alleles)) for allele in named], int)
        calls.append(known.astype(np.min_scalar_type(len(alleles)))[codes].reshape(starts.shape))
    letters = np.concatenate(calls).T if samples else np.zeros((len(columns), 1), np.uint8)
    records, counts = count_letters(
        loci, names, (letters[0::2], letters[1::2]), list(alleles), Style.ANY_ORDER
    )
    return GenotypeFile(ped.name, "PLINK 1 ped", samples, variants, records, counts)
