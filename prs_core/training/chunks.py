"""Walk through a study's genotypes a few variants at a time."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from prs_core.arrays import Integers

Dosages = NDArray[np.float32]
"""Counts of the effect allele, 0 to 2, indexed [variant, person]. NaN is a missing call."""
Calls = NDArray[np.int8] | Dosages
"""The same as a file gives them: dosages, or whole numbers with -1 for a missing call."""

_CALLS_PER_CHUNK = 4_000_000
_FEWEST_PEOPLE = 4_000  # a few people may be read from a file of many


class DosageSource(Protocol):
    """Anything that gives the genotypes of numbered variants, such as an opened study."""

    def counts(self, variants: Integers, /) -> Calls:
        """Everyone's calls at these variants."""


def read_dosages(source: DosageSource, rows: Integers, people: Integers) -> Dosages:
    """A fresh array for some people at some variants, both in any order."""
    dosages = np.empty((len(rows), len(people)), np.float32)
    start = 0
    for chunk in split_rows(rows, len(people)):
        calls = source.counts(chunk)
        if not np.array_equal(people, np.arange(calls.shape[1])):
            calls = calls.take(people, axis=1)
        filling = dosages[start : start + len(chunk)]
        filling[:] = calls
        if (missing := calls < 0).any():
            filling[missing] = np.nan
        start += len(chunk)
    return dosages


def fill_missing(dosages: Dosages, fitted: int | None = None) -> Dosages:
    """Replace missing calls, in place, by the variant's mean in the first `fitted` people."""
    for variant in np.flatnonzero(np.isnan(dosages @ np.ones(dosages.shape[1], dosages.dtype))):
        calls = dosages[variant]
        missing = np.isnan(calls)
        calls[missing] = 0
        called = len(calls[:fitted]) - np.count_nonzero(missing[:fitted])
        calls[missing] = calls[:fitted].sum() / max(called, 1)
    return dosages


def split_rows(rows: Integers, people: int) -> list[Integers]:
    """Cut a list of variants into chunks of bounded memory; the cuts depend on nothing else."""
    size = max(_CALLS_PER_CHUNK // max(people, _FEWEST_PEOPLE), 1)
    return [rows[start : start + size] for start in range(0, len(rows), size)]
