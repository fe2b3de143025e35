"""Sums over PLINK's two-bit genotypes without unpacking them, for large cohorts.

Each row of bytes is a variant, with four people to a byte, and is a multiple of 8 bytes long.
"""

import numpy as np

from prs_core.arrays import Floats, Integers
from prs_core.genotypes.counts import Matrix

COPIES_BY_CODE = np.array([2.0, 0.0, 1.0, 0.0])
"""Of allele A1. Code 1 is a no-call."""
CALLED_BY_CODE = np.array([1.0, 0.0, 1.0, 1.0])
_LOW_BITS, _LOW_PAIRS, _LOW_HALVES = 0x5555555555555555, 0x3333333333333333, 0x0F0F0F0F0F0F0F0F


def _exchange(first: Matrix, second: Matrix, bits: int, mask: int) -> None:
    differing = ((first >> bits) ^ second) & mask
    second ^= differing
    first ^= differing << bits


def packed_sums(packed: Matrix, values: Floats) -> Floats:
    """People by outcomes, from what each variant adds: variants by 4 codes by outcomes.

    The variants must be a multiple of 4. A person's codes at four of them are gathered into one
    byte, so that one look-up adds all four. `packed` is used up.
    """
    outcomes = values.shape[2]
    a, b, c, d = values.reshape(-1, 4, 4, outcomes).transpose(1, 0, 2, 3)
    low, high = b[:, :, None] + a[:, None], d[:, :, None] + c[:, None]
    tables = high.reshape(-1, 16, 1, outcomes) + low.reshape(-1, 1, 16, outcomes)
    totals = np.zeros((4, packed.shape[1], outcomes))
    looked_up = np.empty(totals.shape[1:])
    for four, table in zip(packed.reshape(-1, 4, packed.shape[1]), tables, strict=True):
        words = four.view(np.uint64)
        _exchange(words[0::2], words[1::2], 2, _LOW_PAIRS)
        _exchange(words[:2], words[2:], 4, _LOW_HALVES)
        for total, codes in zip(totals, four, strict=True):
            total += table.reshape(256, outcomes).take(codes, axis=0, out=looked_up, mode="wrap")
    return totals.transpose(1, 0, 2).reshape(-1, outcomes)


def packed_gaps(packed: Matrix) -> tuple[Integers, Integers]:
    """The variant and the person of each no-call."""
    words = packed.view(np.uint64)
    marks = words >> 1
    np.invert(marks, out=marks)
    marks &= words
    marks &= _LOW_BITS
    places = np.flatnonzero(marks.ravel() != 0)
    left, found = marks.ravel()[places], [np.zeros(0, np.int64)]
    while len(places):
        below = left - 1
        found.append(places * 32 + (np.bitwise_count(below & ~left) >> 1))
        left &= below
        more = np.flatnonzero(left != 0)
        places, left = places[more], left[more]
    gaps = np.concatenate(found)
    variants = gaps // (4 * packed.shape[1])
    return variants, gaps - variants * (4 * packed.shape[1])
