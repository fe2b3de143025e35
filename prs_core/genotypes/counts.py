"""Matrices of allele counts: a row per allele of a variant, a column per person.

Hard calls are uint8 and dosages float32. In both, a value is a call if it is at most 2, so one
test finds the missing ones (`MISSING` or NaN), also after `2 - count`.
"""

import tempfile
import weakref
from collections.abc import Sequence
from typing import IO, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from prs_core.arrays import Flags, Floats, Integers

Matrix = NDArray[Any]
MISSING = 255
HELD_IN_MEMORY = 256_000_000
"""Bytes of decoded genotypes per file. More than this waits in an unnamed temporary file."""
_JOINED = 1 << 23


class Counts(Protocol):
    """Random access to a file's genotypes."""

    def read(self, rows: Integers, people: range) -> Matrix:
        """A new matrix, which the caller may change."""


def called(counts: Matrix) -> Flags:
    return counts <= 2


def as_dosages(counts: Matrix) -> Matrix:
    """As floats, with NaN for every missing call."""
    if counts.dtype != np.uint8:
        return counts
    return np.where(called(counts), counts, np.float32(np.nan))


def from_dosages(dosages: Floats | Matrix) -> Matrix:
    """Dosages as read. Those outside 0 to 2, beyond rounding in the file, become missing."""
    valid = (dosages >= -0.0015) & (dosages <= 2.0015)
    return np.where(valid, np.clip(dosages, 0, 2), np.nan).astype(np.float32)


def assemble(pieces: Sequence[tuple[Integers, Matrix]], rows: int, people: int) -> Matrix:
    """One matrix from (row numbers, their counts). Rows that no piece has are missing."""
    if all(counts.dtype == np.uint8 for _, counts in pieces):
        whole: Matrix = np.full((rows, people), MISSING, np.uint8)
        convert = np.asarray
    else:
        whole, convert = np.full((rows, people), np.nan, np.float32), as_dosages  # type: ignore[assignment]
    for places, counts in pieces:
        whole[places] = convert(counts)
    return whole


def grouped(keys: Integers) -> list[tuple[int, Integers]]:
    """Each distinct key with the places where it stands."""
    order = np.argsort(keys, kind="stable")
    groups = np.split(order, run_starts(keys[order])[1:])
    return [(int(keys[places[0]]), places) for places in groups if len(places)]


def run_starts(keys: Integers) -> Integers:
    """Where each run of equal keys starts."""
    is_new = np.ones(len(keys), dtype=bool)
    np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
    return is_new.nonzero()[0]


def factorised(keys: Integers) -> tuple[list[int], Integers]:
    """The distinct keys, and each key's place among them. Quicker than `np.unique` for few."""
    ordered = np.sort(keys)
    distinct = ordered[run_starts(ordered)]
    places, numbers = np.empty(1 << 16, np.int64), np.arange(len(distinct))
    places[_hashed(distinct)] = numbers
    if (places[_hashed(distinct)] == numbers).all():
        return distinct.tolist(), places.take(_hashed(keys))
    return distinct.tolist(), distinct.searchsorted(keys)


def _hashed(keys: Integers) -> Integers:
    """Sixteen bits that depend on all of a key's (Knuth's multiplicative hash)."""
    return (keys.astype(np.uint64, copy=False) * 0x9E3779B97F4A7C15 >> 48).view(np.int64)


class Store:
    """Counts decoded from a stream, kept until its build and strand are known."""

    def __init__(self) -> None:
        self._first_rows = [0]
        self._blocks: list[Matrix | tuple[int, tuple[int, ...], np.dtype[Any]]] = []
        self._held = 0
        self._overflow: IO[bytes] | None = None

    def __getstate__(self) -> tuple[list[Matrix]]:
        """The counts themselves, since the temporary file cannot follow to another machine."""
        return ([np.asarray(self._block(number)) for number in range(len(self._blocks))],)

    def __setstate__(self, state: tuple[list[Matrix]]) -> None:
        Store.__init__(self)
        for block in state[0]:
            self.add(block)

    def add(self, counts: Matrix) -> int:
        """Append rows, and return the number of the first."""
        first, last = self._first_rows[-1], self._blocks[-1] if self._blocks else None
        self._held += counts.nbytes
        # One woman's genotypes come in many small blocks, which are quicker to read as one.
        if isinstance(last, np.ndarray) and self._held <= _JOINED and last.dtype == counts.dtype:
            self._blocks[-1] = np.concatenate([last, counts])
            self._first_rows[-1] += len(counts)
            return first
        in_memory = self._held <= HELD_IN_MEMORY or not counts.size
        self._blocks.append(counts if in_memory else self._write(counts))
        self._first_rows.append(first + len(counts))
        return first

    def _write(self, counts: Matrix) -> tuple[int, tuple[int, ...], np.dtype[Any]]:
        if self._overflow is None:
            self._overflow = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the store)
            weakref.finalize(self, self._overflow.close)
        offset = self._overflow.tell()
        self._overflow.write(counts.tobytes())
        self._overflow.flush()
        return offset, counts.shape, counts.dtype

    def _block(self, number: int) -> Matrix:
        block = self._blocks[number]
        if not isinstance(block, tuple):
            return block
        assert self._overflow is not None
        offset, shape, dtype = block
        return np.memmap(self._overflow, dtype, "r", offset, shape)

    def read(self, rows: Integers, people: range) -> Matrix:
        columns = slice(people.start, people.stop)
        if len(self._blocks) == 1:
            return np.asarray(self._block(0)[rows, columns])
        numbers = np.searchsorted(self._first_rows, rows, side="right") - 1
        pieces = [
            (places, self._block(number)[rows[places] - self._first_rows[number], columns])
            for number, places in grouped(numbers)
        ]
        return assemble(pieces, len(rows), len(people))
