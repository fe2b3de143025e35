"""Weighted sums over a score's sites, a block of variants at a time."""

from collections.abc import Iterator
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
_PACKED_FROM, _COMPILED_FROM = 1024, 400_000_000
"""From this many people and genotypes on, summing a bed as it is packed repays loading numba."""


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
    everyone = len(match.dataset.samples)
    large = everyone >= _PACKED_FROM and everyone * len(sites) >= _COMPILED_FROM
    if match.dataset.bed and large and people.start % 4 == 0 and not len(score.stepped):
        from prs_core.genotypes.packed import GROUP

        single = np.flatnonzero(np.diff(match.starts)[sites] == 1)
        if len(single := single[: len(single) // GROUP * GROUP]):
            sums = _packed_sums(match, sites[single], weights, quantities, people, progress)
            sites, progress = np.delete(sites, single), silent
    for block in _blocks(sites, len(people), progress):
        counts = np.ascontiguousarray(match.dosages(block, people))
        gaps = _gaps(counts)
        _add_steps(sums.observed[0], score, block, counts)
        counts.ravel()[gaps] = 0
        _add_weighted(sums.observed, weights[:, block], counts)
        if len(gaps):
            _add_missing(sums.missing, quantities[:, block], *np.divmod(gaps, len(people)))
    return sums


def _packed_sums(
    match: Match,
    sites: Integers,
    weights: Floats,
    quantities: Floats,
    people: range,
    progress: Progress,
) -> Sums:
    """For sites that each have one row in a bed."""
    from prs_core.genotypes import packed

    bed, row_bytes = match.dataset.bed, -(-len(people) // 32) * 8
    assert bed is not None
    needed = np.flatnonzero(quantities.any(axis=1))
    observed, lost = np.zeros((len(weights), 4, row_bytes)), np.zeros((4 * row_bytes, len(needed)))
    for block in _blocks(sites, len(people), progress, packed.GROUP):
        entries = match.starts[block]
        codes = bed.packed(match.rows[entries], people)
        packed.add_no_calls(codes, quantities[:, block][needed].T.copy(), lost)
        copies = np.abs(2 * match.flipped[entries, None] - packed.COPIES_BY_CODE)
        for total, weight in zip(observed, weights[:, block, None], strict=True):
            packed.add_calls(codes, copies * packed.CALLED_BY_CODE * weight, total)
    missing = np.zeros((len(quantities), len(people)))
    missing[needed] = lost[: len(people)].T
    return Sums(observed.swapaxes(1, 2).reshape(len(weights), -1)[:, : len(people)], missing)


def _blocks(
    sites: Integers, people: int, progress: Progress, multiple: int = 4
) -> Iterator[Integers]:
    step = max(CELLS_AT_ONCE // people // multiple, 1) * multiple
    for start in range(0, len(sites), step):
        progress(start / len(sites), "Scoring")
        yield sites[start : start + step]


def _add_missing(totals: Floats, quantities: Floats, sites: Integers, people: Integers) -> None:
    for total, quantity in zip(totals, quantities, strict=True):
        if quantity.any():
            np.add.at(total, people, quantity.take(sites))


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
