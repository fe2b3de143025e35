"""Walk through a study's genotypes a few variants at a time."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from prs_core.arrays import Integers
from prs_core.progress import Progress

Dosages = NDArray[np.float32]
"""Counts of the effect allele, 0 to 2, indexed [variant, person]. NaN is a missing call."""
Calls = NDArray[np.int8] | Dosages
"""The same as a file gives them: dosages, or whole numbers with -1 for a missing call."""

_CALLS_PER_CHUNK = 4_000_000
_FEWEST_PEOPLE = 4_000  # a few people may be read from a file of many
_MOST_THREADS = 8
Task = TypeVar("Task")
Result = TypeVar("Result")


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


def map_in_order(
    work: Callable[[Task], Result], tasks: Sequence[Task], progress: Progress, step: str
) -> Iterator[Result]:
    """Run `work` on threads and yield the results in the tasks' order.

    Only a few tasks are under way at once, so memory is bounded and a cancellation is prompt.
    """
    threads = thread_count()
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque(pool.submit(work, task) for task in tasks[:threads])
        for done in range(len(tasks)):
            progress(done / len(tasks), step)
            result = running.popleft().result()
            if done + threads < len(tasks):
                running.append(pool.submit(work, tasks[done + threads]))
            yield result


def thread_count() -> int:
    """The cores to use: OMP_NUM_THREADS, as for the numerical libraries, or else up to eight."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(asked), 1) if asked.isdigit() else min(os.cpu_count() or 1, _MOST_THREADS)
