"""The adaptive iterative search of Behravan et al. (2018), on any way to rank and judge."""

from collections.abc import Callable, Sequence
from functools import cache

from prs_core.parallel import map_in_order
from prs_core.progress import silent

Features = tuple[int, ...]


def adaptive_search(
    ranked: Features,
    rank: Callable[[Features], Features],
    judge: Callable[[Features], float],
    windows: Sequence[tuple[int, int]],
    prefixes: int,
) -> tuple[Features, int]:
    """The best reordering of `ranked`, and how many of its first features to keep.

    `rank` orders features by their importance when fitted together. `judge` scores a set of them
    in validation. Ties go to the shorter prefix.
    """
    rank = cache(rank)
    fitting = [window for window in windows if window[0] <= len(ranked) / 2]
    orders = list(map_in_order(lambda each: _reorder(ranked, rank, *each), fitting, silent, ""))
    sizes = sorted({len(ranked) * share // prefixes for share in range(1, prefixes + 1)} - {0})
    tried = [(order, size) for size in sizes for order in orders or [ranked]]
    sets = [tuple(sorted(order[:size])) for order, size in tried]
    distinct = list(dict.fromkeys(sets))
    merit = dict(zip(distinct, map_in_order(judge, distinct, silent, ""), strict=True))
    return tried[sets.index(max(sets, key=merit.__getitem__))]


def _reorder(
    features: Features, rank: Callable[[Features], Features], width: int, step: int
) -> Features:
    """Widen a window at each end; each time the head's weakest and the tail's strongest swap."""
    while width <= len(features) / 2:
        *head, weakest = rank(features[:width])
        strongest, *tail = rank(features[-width:])
        features = (*head, strongest, *features[width:-width], weakest, *tail)
        width += step
    return features
