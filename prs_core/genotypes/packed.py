"""Sums over PLINK's two-bit genotypes without unpacking them, for large cohorts.

Each row of bytes is a variant, with four people to a byte, and is a multiple of 8 bytes long.
"""

import numpy as np

from prs_core.arrays import Floats
from prs_core.genotypes.counts import Matrix

COPIES_BY_CODE = np.array([2.0, 0.0, 1.0, 0.0])
"""Of allele A1. Code 1 is a no-call."""
CALLED_BY_CODE = np.array([1.0, 0.0, 1.0, 1.0])
GROUP = 8
"""A person's codes at this many variants are gathered into 16 bits, and added by one look-up."""
_LOW_BITS = 0x5555
_EXCHANGES = ((1, 0x3333333333333333), (2, 0x0F0F0F0F0F0F0F0F), (4, 0x00FF00FF00FF00FF))
_FOLDED_BITS = (np.arange(256) >> np.array([0, 2, 4, 6, 1, 3, 5, 7])[:, None] & 1).astype(float)
"""Variants by bytes: whether the byte that `_add_gaps` folds says that the variant is missing."""


def _transpose(group: Matrix) -> Matrix:
    """In place, from a row per variant to a row for every eighth person: 8 by 8 codes at a time."""
    words = group.view(np.uint64)
    for distance, mask in _EXCHANGES:
        first, second = words.reshape(-1, 2, distance * words.shape[1]).swapaxes(0, 1)
        differing = first >> 2 * distance
        differing ^= second
        differing &= mask
        second ^= differing
        differing <<= 2 * distance
        first ^= differing
    return group.view("<u2").ravel()


def _paired(values: Floats) -> Floats:
    """For neighbouring variants along the last axis but one, the sum for each pair of codes."""
    sums = values[..., 1::2, :, None] + values[..., 0::2, None, :]
    return sums.reshape(*sums.shape[:-2], -1)


class PackedSums:
    """Running totals for a range of people."""

    def __init__(self, outcomes: int, quantities: int, people: int) -> None:
        self._people = people
        places = -(-people // 32) * 32
        self._observed, self._missing = np.zeros((outcomes, places)), np.zeros((quantities, places))
        self._codes, self._looked_up = np.empty(places, np.intp), np.empty(places)
        self._table = np.empty((256, 256))

    def add(self, packed: Matrix, values: Floats, quantities: Floats) -> None:
        """Add variants, a multiple of `GROUP`. `packed` is used up.

        `values` (outcomes by variants by 4 codes) is what each call adds, and `quantities`
        (quantities by variants) is what each no-call adds.
        """
        halves = _paired(_paired(values)).reshape(len(values), -1, 2, 256)
        gap_tables = quantities.reshape(len(quantities), -1, GROUP) @ _FOLDED_BITS
        needed: list[int] = np.flatnonzero(quantities.any(axis=1)).tolist()
        for number, group in enumerate(packed.reshape(-1, GROUP, packed.shape[1])):
            codes = _transpose(group)
            self._add_gaps(codes, {row: gap_tables[row, number] for row in needed})
            self._codes[:] = codes
            for total, (low, high) in zip(self._observed, halves[:, number], strict=True):
                np.add(high[:, None], low, out=self._table)
                total += self._table.take(self._codes, out=self._looked_up, mode="clip")

    def _add_gaps(self, codes: Matrix, tables: dict[int, Floats]) -> None:
        marks = codes >> 1
        np.invert(marks, out=marks)
        marks &= codes
        marks &= _LOW_BITS
        places = (marks != 0).nonzero()[0]
        found = marks.take(places)
        folded = ((found | found >> 7) & 0xFF).astype(np.intp)
        for row, table in tables.items():
            np.add.at(self._missing[row], places, table.take(folded))

    def totals(self) -> tuple[Floats, Floats]:
        """Outcomes by people, and quantities by people."""
        observed, missing = (
            sums.reshape(len(sums), GROUP, -1).swapaxes(1, 2).reshape(len(sums), -1)
            for sums in (self._observed, self._missing)
        )
        return observed[:, : self._people], missing[:, : self._people]
