"""Linkage disequilibrium: which variants repeat each other, and which of them to keep."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import coo_array

from prs_core.arrays import Flags, Integers
from prs_core.parallel import map_in_order
from prs_core.progress import Progress, silent
from prs_core.training.chunks import Dosages

WINDOW = 1_000_000
"""Variants further apart than this, in bases, are taken to be independent."""
_VARIANTS_PER_TASK = 1024
_VARIANTS_PER_PRODUCT = 128


def unit_rows(dosages: Dosages) -> Dosages:
    """Centre and scale complete dosages, in place, so that products of rows are correlations."""
    dosages -= dosages.mean(axis=1, keepdims=True)
    length = np.sqrt(np.vecdot(dosages, dosages))
    dosages /= np.where(length > 0, length, 1)[:, None]
    return dosages


def linked_pairs(
    read: Callable[[slice], Dosages], reach: Integers, limit: float, progress: Progress = silent
) -> Integers:
    """The pairs of variants, [2, pair], whose squared correlation exceeds `limit`.

    `read` gives fresh, complete dosages for a run of variants. Variant i is compared with those
    after it, up to but not including number `reach[i]`, which never falls as i rises.
    """

    def pairs_from(start: int) -> Integers:
        stop = min(start + _VARIANTS_PER_TASK, len(reach))
        return start + _near_pairs(
            unit_rows(read(slice(start, reach[stop - 1]))), reach[start:stop] - start, limit
        )

    starts = range(0, len(reach), _VARIANTS_PER_TASK)
    found = map_in_order(pairs_from, starts, progress, "Pruning linked variants")
    return np.hstack([np.empty((2, 0), np.int64), *found])


def _near_pairs(units: Dosages, reach: Integers, limit: float) -> Integers:
    found = []
    for start in range(0, len(reach), _VARIANTS_PER_PRODUCT):
        stop = min(start + _VARIANTS_PER_PRODUCT, len(reach))
        correlation = units[start:stop] @ units[start : reach[stop - 1]].T
        first, second = pairs = start + np.array(np.nonzero(correlation**2 > limit))
        found.append(pairs[:, (first < second) & (second < reach[first])])
    return np.hstack(found)


def keep_unlinked(pairs: Integers, order: Integers) -> Flags:
    """Go through the variants in `order`, keeping each unless it is paired with one kept."""
    both_ways = np.hstack([pairs, pairs[::-1]])
    marks = np.ones(both_ways.shape[1], bool)
    links = coo_array((marks, tuple(both_ways)), shape=(len(order), len(order))).tocsr()
    kept = np.ones(len(order), bool)
    for variant in order[np.diff(links.indptr)[order] > 0]:
        if kept[variant]:
            kept[links.indices[links.indptr[variant] : links.indptr[variant + 1]]] = False
    return kept


def prune(dosages: Dosages, order: Integers, limit: float) -> Flags:
    """`keep_unlinked` for a few variants in memory, comparing each with all the others."""
    reach = np.full(len(dosages), len(dosages))
    return keep_unlinked(_near_pairs(unit_rows(dosages.copy()), reach, limit), order)


def reach_within(coordinates: Integers, distance: int = WINDOW) -> Integers:
    """For ascending genome coordinates, the `reach` that covers `distance` bases."""
    return np.searchsorted(coordinates, coordinates + distance, side="right")
