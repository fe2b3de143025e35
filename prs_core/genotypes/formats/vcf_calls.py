"""The sample columns of VCF lines as allele counts: DS if there is one, else GP, else GT."""

import re
from functools import cached_property
from itertools import pairwise

import numpy as np

from prs_core.arrays import Flags, Floats, Integers
from prs_core.genotypes.counts import MISSING, Matrix, as_dosages, assemble, from_dosages, grouped
from prs_core.genotypes.records import Layout
from prs_core.genotypes.text import LINE_FEED, Grid

FIXED_COLUMNS = 9
BLOCK_MIN_QUALITY, BLOCK_MIN_DEPTH = 20, 10
GP_SUMS_WITHIN = 0.03
_ACCEPTED_FILTERS = {b"PASS", b".", b"", b"RefCall", b"GENOTYPED"}
_MOST_ALLELES_FOR_GP = 20
"""GP has a number for each pair of alleles. With more, GT is used."""
_NO_VALUE = (b".", b"")
_GENOTYPE = re.compile(rb"[/|]?((\d{1,3}|\.)([/|](\d{1,3}|\.))*)?")


def passes(filters: bytes) -> bool:
    """Whether a FILTER or FT field lets the call stand."""
    return _ACCEPTED_FILTERS.issuperset(filters.split(b";"))


class _Cells:
    """The sample fields of some lines that share a FORMAT. Arrays are lines by people, flat."""

    def __init__(self, grid: Grid, lines: Integers, keys: list[bytes]) -> None:
        self.grid, self.keys = grid, keys
        ends = grid.ends if len(lines) == grid.rows else grid.ends[lines]
        self.shape = (len(lines), ends.shape[1] - FIXED_COLUMNS)
        self.starts = (ends[:, FIXED_COLUMNS - 1 : -1] + 1).ravel()
        self.ends = ends[:, FIXED_COLUMNS:].ravel()

    @cached_property
    def _colons(self) -> tuple[Integers, Integers]:
        colons = np.append(self.grid.find(ord(":")), len(self.grid.data))
        return colons, colons.searchsorted(self.starts)

    def span(self, key: bytes) -> tuple[Integers, Integers]:
        """Where each cell has this field; empty where it was left off."""
        place = self.keys.index(key)
        colons, first = self._colons
        starts = colons.take(first + place - 1, mode="clip") + 1 if place else self.starts
        ends = colons.take(first + place, mode="clip")
        return np.minimum(starts, self.ends), np.minimum(ends, self.ends)

    def numbers(self, key: bytes, count: int = 1) -> list[Floats]:
        """A field of `count` numbers. All are NaN where it has another length."""
        starts, ends = self.span(key)
        commas = np.append(self.grid.find(ord(",")), len(self.grid.data))
        bounds = [starts - 1, ends]
        fits: Flags | bool = True
        if len(commas) > 1 or count > 1:
            first = commas.searchsorted(starts)
            fits = commas.searchsorted(ends) - first == count - 1
            bounds[1:1] = [commas.take(first + place, mode="clip") for place in range(count - 1)]
        spans = [
            (np.where(fits, a + 1, ends), np.where(fits, b, ends)) for a, b in pairwise(bounds)
        ]
        return [self.grid.numbers(a, b, _NO_VALUE).reshape(self.shape) for a, b in spans]

    def failed(self) -> Flags:
        """The calls that their own filter, FT, rejects."""
        codes, texts = self.grid.coded(*self.span(b"FT"))
        return ~np.array([passes(text) for text in texts])[codes].reshape(self.shape)

    def genotypes(self) -> tuple[Matrix, Matrix, Flags]:
        """Both allele numbers (MISSING unless both are called), and which calls are haploid."""
        if b"GT" not in self.keys:
            nothing = np.full(self.shape, MISSING, np.uint8)
            return nothing, nothing, np.zeros(self.shape, dtype=bool)
        starts = self.span(b"GT")[0] if self.keys[0] != b"GT" else self.starts
        first, mark, second, after = (self.grid.bytes[at:].take(starts) for at in range(4))
        first, second = first - 48, second - 48
        usual = (first < 10) & (second < 10) & ((mark == ord("/")) | (mark == ord("|")))
        usual &= (after <= LINE_FEED) | (after == ord(":"))
        haploid = np.zeros(len(starts), dtype=bool)
        if len(others := np.flatnonzero(~usual)):
            ends = self.span(b"GT")[1] if len(self.keys) > 1 else self.ends
            codes, texts = self.grid.coded(starts[others], ends[others])
            parsed = np.array([_unusual_genotype(text) for text in texts])[codes]
            first[others], second[others], haploid[others] = parsed.T
        return first.reshape(self.shape), second.reshape(self.shape), haploid.reshape(self.shape)


def _unusual_genotype(text: bytes) -> tuple[int, int, bool]:
    if not _GENOTYPE.fullmatch(text):
        raise ValueError
    alleles = re.findall(rb"\d+|\.", text)
    if len(alleles) != 2 or b"." in alleles or max(map(int, alleles)) >= MISSING:
        return MISSING, MISSING, len(alleles) == 1 and alleles != [b"."]
    return int(alleles[0]), int(alleles[1]), False


def decode_calls(grid: Grid, layout: Layout, is_block: Flags, filtered: Flags) -> Matrix:
    """The counts for `layout`'s rows. Text that no VCF should hold raises ValueError."""
    format_codes, formats = grid.coded(*grid.span(FIXED_COLUMNS - 1))
    row_counts = np.bincount(layout.record, minlength=grid.rows)
    first_rows = np.cumsum(row_counts) - row_counts
    # Lines are decoded together if they agree in FORMAT and in their number of alleles.
    kinds = np.where(filtered, -1, format_codes << 32 | np.where(is_block, 0, row_counts))
    pieces = []
    for kind, lines in grouped(kinds):
        if kind >= 0:
            cells = _Cells(grid, lines, formats[kind >> 32].split(b":"))
            rows = kind & 0xFFFFFFFF
            counts = _variant_counts(cells, max(rows, 2)) if rows else [_block_counts(cells)]
            if b"FT" in cells.keys:
                failed = cells.failed()
                for part in counts:
                    part[failed] = MISSING if part.dtype == np.uint8 else np.nan
            pieces += [(first_rows[lines] + place, part) for place, part in enumerate(counts)]
    return assemble(pieces, len(layout.record), grid.ends.shape[1] - FIXED_COLUMNS)


def _block_counts(cells: _Cells) -> Matrix:
    first, second, _ = cells.genotypes()
    sure = (first == 0) & (second == 0)
    depth = b"MIN_DP" if b"MIN_DP" in cells.keys else b"DP"
    for key, least in ((b"GQ", BLOCK_MIN_QUALITY), (depth, BLOCK_MIN_DEPTH)):
        if key in cells.keys:
            sure &= ~(cells.numbers(key)[0] < least)
    return np.where(sure, np.uint8(0), np.uint8(MISSING))


def _variant_counts(cells: _Cells, alleles: int) -> list[Matrix]:
    """A matrix for each counted allele."""
    first, second, haploid = cells.genotypes()
    uncalled = first == MISSING
    if (np.maximum(first, second) >= alleles)[~uncalled].any():
        raise ValueError
    reference = (first | second) == 0
    if {b"DP", b"GQ"} <= {*cells.keys} and _may_be_unread(cells, reference):
        uncalled |= _without_reads(cells, reference)
    counted = range(alleles) if alleles > 2 else [1]
    counts = [
        ((first == allele).view(np.uint8) + (second == allele)) | uncalled * np.uint8(MISSING)
        for allele in counted
    ]
    for key, expected in ((b"GP", _from_probabilities), (b"DS", _from_dosages)):
        if key in cells.keys and (key == b"DS" or alleles <= _MOST_ALLELES_FOR_GP):
            dosages = expected(cells, alleles)
            given = ~np.isnan(dosages[0]) & ~haploid
            counts = [
                np.where(given, from_dosages(dosages[allele]), as_dosages(so_far))
                for allele, so_far in zip(counted, counts, strict=True)
            ]
    return counts


def _may_be_unread(cells: _Cells, reference: Flags) -> bool:
    """False if no such cell's DP starts with 0. Stepping over short fields soon shows that."""
    grid = cells.grid
    starts: Integers = cells.starts[reference.ravel()]
    for _ in range(cells.keys.index(b"DP")):
        ends = grid.short_field_ends(starts, ord(":"))
        if (grid.bytes.take(ends) != ord(":")).any():
            return True
        starts = ends + 1
    return bool((grid.bytes.take(starts) == ord("0")).any())


def _without_reads(cells: _Cells, reference: Flags) -> Flags:
    """GLnexus, and GATK from 4.2 to 4.5, write 0/0 for a person with no reads at a site."""
    starts, ends = cells.span(b"DP")
    unread = ((ends - starts == 1) & cells.grid.has(starts, b"0")).reshape(cells.shape) & reference
    return unread & (cells.numbers(b"GQ")[0] < BLOCK_MIN_QUALITY) if unread.any() else unread


def _from_dosages(cells: _Cells, alleles: int) -> list[Floats]:
    alts = cells.numbers(b"DS", alleles - 1)
    return [2 - np.sum(alts, axis=0), *alts]


def _from_probabilities(cells: _Cells, alleles: int) -> list[Floats]:
    pairs = [(a, b) for b in range(alleles) for a in range(b + 1)]
    chances = np.array(cells.numbers(b"GP", len(pairs)))
    # Some callers write GP on the Phred scale, or zeros for a no-call: then GT is used.
    chances[:, ~(np.abs(chances.sum(axis=0) - 1) <= GP_SUMS_WITHIN)] = np.nan
    copies = np.array([[pair.count(allele) for pair in pairs] for allele in range(alleles)])
    return list(np.minimum(np.tensordot(copies, chances, axes=1), 2))
