"""Weighted sums over a score's sites, a block of variants at a time."""

from typing import NamedTuple

import numpy as np

from prs_core.arrays import Floats, Integers
from prs_core.genotypes.counts import Matrix
from prs_core.genotypes.matching import Match
from prs_core.genotypes.records import CELLS_AT_ONCE
from prs_core.progress import Progress, silent
from prs_core.scores.score import Score

_TILE_CELLS, _TILE_PEOPLE = 1 << 16, 1 << 11
"""Counts become floats a tile at a time, so that the floats never leave the processor's cache."""


class Sums(NamedTuple):
    observed: Floats
    """Outcomes by people: the score over the sites that are called."""
    missing: Floats
    """Quantities by people: each quantity summed over the sites that are not."""


def site_sums(
    score: Score,
    match: Match,
    sites: Integers,
    quantities: Floats,
    people: range,
    progress: Progress = silent,
) -> Sums:
    """Sums over `sites`, which are ascending. `quantities` has a column for each of all sites.

    Blocks are added in a fixed order, so a range of people gives the same bits on any worker.
    """
    weights = np.array([outcome.weights for outcome in score.outcomes.values()])
    sums = Sums(np.zeros((len(weights), len(people))), np.zeros((len(quantities), len(people))))
    step = max(CELLS_AT_ONCE // len(people), 1)
    for start in range(0, len(sites), step):
        progress(start / len(sites), "Scoring")
        block = sites[start : start + step]
        counts = np.ascontiguousarray(match.dosages(block, people))
        gaps = np.zeros(0, np.int64) if counts.max() <= 2 else _gaps(counts)
        _add_steps(sums.observed[0], score, block, counts)
        counts.ravel()[gaps] = 0
        _add_weighted(sums.observed, weights[:, block], counts)
        if len(gaps):
            rows, columns = np.divmod(gaps, len(people))
            for total, quantity in zip(sums.missing, quantities[:, block], strict=True):
                if quantity.any():
                    np.add.at(total, columns, quantity.take(rows))
    return sums


def _gaps(counts: Matrix) -> Integers:
    return np.flatnonzero(counts > 2 if counts.dtype == np.uint8 else np.isnan(counts))


def _add_weighted(totals: Floats, weights: Floats, counts: Matrix) -> None:
    width = min(counts.shape[1], _TILE_PEOPLE)
    height = _TILE_CELLS // width
    for top in range(0, len(counts), height):
        some = weights[:, top : top + height]
        for left in range(0, counts.shape[1], width):
            tile = counts[top : top + height, left : left + width]
            totals[:, left : left + width] += some @ tile.astype(np.float64)


def step_values(score: Score, places: Integers, counts: Matrix) -> Floats:
    """What sites of `score.stepped` add. A dosage counts as the nearest whole number."""
    known = counts <= 2
    copies = np.rint(np.where(known, counts, 0)).astype(np.int64)
    return np.take_along_axis(score.steps[places], copies, axis=1) * known


def _add_steps(total: Floats, score: Score, block: Integers, counts: Matrix) -> None:
    if len(score.stepped):
        _, rows, places = np.intersect1d(block, score.stepped, True, return_indices=True)
        total += step_values(score, places, counts[rows]).sum(axis=0)
