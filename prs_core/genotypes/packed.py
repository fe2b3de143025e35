"""Compiled sums over PLINK's two-bit genotypes, without unpacking them.

Each row of bytes is a variant, with four people to a byte, and is a multiple of 8 bytes long.
Code 0 is two copies of allele A1, 1 is a no-call, 2 is one copy and 3 is none.
"""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from prs_core.arrays import Floats
from prs_core.genotypes.counts import Matrix

COPIES_BY_CODE = np.array([2.0, 0.0, 1.0, 0.0])
CALLED_BY_CODE = np.array([1.0, 0.0, 1.0, 1.0])
GROUP = 8
"""A person's codes at this many variants are gathered into two bytes, and added by look-up."""
_LOW_BITS = np.uint64(0x5555555555555555)
_FIRST_OF_FOUR = np.uint64(0x0303030303030303)


@njit(cache=True, nogil=True)
def add_calls(packed: Matrix, values: Floats, totals: Floats) -> None:
    """Add what each call is worth (`values`, variants by 4 codes) to each person's total.

    `totals` is 4 by bytes: person `4 * byte + place` is at `[place, byte]`.
    """
    words = packed.view(np.uint64)
    tables, gathered = np.empty((2, 256)), np.empty((2, words.shape[1]), np.uint64)
    low, high = gathered[0].view(np.uint8), gathered[1].view(np.uint8)
    for first in range(0, len(packed), GROUP):
        for half in range(2):
            _tabulate(values[first + 4 * half :], tables[half])
        for place in range(4):
            for half in range(2):
                _gather(words[first + 4 * half :], np.uint64(2 * place), gathered[half])
            total = totals[place]
            for byte in range(len(total)):
                total[byte] += tables[0, low[byte]] + tables[1, high[byte]]


@njit(cache=True, nogil=True)
def _tabulate(values: Floats, table: Floats) -> None:
    """The sum for each byte of four variants' codes."""
    for codes in range(256):
        table[codes] = 0.0
        for variant in range(4):
            table[codes] += values[variant, codes >> 2 * variant & 3]


@njit(cache=True, nogil=True)
def _gather(words: Matrix, shift: np.uint64, gathered: Matrix) -> None:
    """Four variants' codes in a byte, for every fourth person."""
    for word in range(len(gathered)):
        codes = np.uint64(0)
        for variant in range(4):
            codes |= (words[variant, word] >> shift & _FIRST_OF_FOUR) << np.uint64(2 * variant)
        gathered[word] = codes


@njit(cache=True, nogil=True)
def add_no_calls(packed: Matrix, quantities: Floats, totals: Floats) -> None:
    """Add a variant's `quantities` (a row each) to the `totals` (a row each) of those uncalled."""
    words, one = packed.view(np.uint64), np.uint64(1)
    for variant in range(len(words)):
        for word in range(words.shape[1]):
            marks = words[variant, word] & ~(words[variant, word] >> one) & _LOW_BITS
            while marks:
                person = 32 * word + np.int64(trailing_zeros(marks)) // 2
                for quantity in range(totals.shape[1]):
                    totals[person, quantity] += quantities[variant, quantity]
                marks &= marks - one
