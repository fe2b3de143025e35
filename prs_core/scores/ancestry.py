"""Shares of five ancestries, by maximum likelihood from markers of known frequency."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from prs_core.arrays import Floats, Integers
from prs_core.genotypes.counts import Matrix, called
from prs_core.genotypes.landmarks import ancestry_panel, prs313_sites
from prs_core.genotypes.matching import Fate, Match
from prs_core.genotypes.reading import Aligned
from prs_core.scores.builtin import numbers, unreliable_in_sequencing
from prs_core.scores.published import COMPONENTS

MIN_MARKERS = 100

_PANEL_ALONE = 500
_CELLS_AT_ONCE, _TILE_CELLS = 1 << 22, 1 << 16
_CONVERGED, _MAX_STEPS, _SWEEPS = 1e-3, 50, 4


def component_frequencies(table: str) -> Floats:
    """Sites by components, kept off 0 and 1 so that no genotype is impossible."""
    columns = [numbers(table, f"component_{component}") for component in COMPONENTS]
    return np.clip(np.column_stack(columns), 0.001, 0.999)


@dataclass(frozen=True)
class Markers:
    """The sites in a dataset that tell ancestry."""

    sources: list[tuple[Match, Integers]]
    frequencies: Floats

    @classmethod
    def of(cls, aligned: Aligned, *, for_prs313: bool) -> "Markers":
        """The panel, helped by PRS313's own sites where the files have little of it."""
        panel = aligned.match(ancestry_panel())
        own = aligned.match(prs313_sites(), are_the_scores=for_prs313)
        in_panel, in_own = _observed(panel), _observed(own)
        if aligned.is_sequencing:
            in_own = np.setdiff1d(in_own, unreliable_in_sequencing())
        if len(in_panel) >= _PANEL_ALONE:
            in_own = in_own[:0]
        frequencies = [
            component_frequencies("ancestry/panel")[in_panel],
            component_frequencies("scores/prs313")[in_own],
        ]
        return cls([(panel, in_panel), (own, in_own)], np.concatenate(frequencies))

    def shares(self, people: range) -> Floats:
        """People by components; NaN for those with too few markers."""
        if len(self.frequencies) < MIN_MARKERS:
            return np.full((len(people), len(COMPONENTS)), np.nan)
        counts = [match.dosages(sites, people) for match, sites in self.sources if len(sites)]
        return estimate_shares(
            counts[0] if len(counts) == 1 else np.concatenate(counts), self.frequencies
        )


NO_MARKERS = Markers([], np.zeros((0, len(COMPONENTS))))


def _observed(match: Match) -> Integers:
    """Anyone differs from the reference at about half the markers.

    A list of variants that shows far fewer was cut down to other regions, and says nothing here.
    """
    assumed = np.count_nonzero(match.fates == Fate.ASSUMED_REFERENCE)
    return match.found[: 0 if assumed > 0.75 * len(match.found) else None]


def estimate_shares(counts: Matrix, frequencies: Floats) -> Floats:
    """From counts (markers by people) and the counted alleles' frequencies (markers by components).

    Maximises Σ g ln p + (2 − g) ln(1 − p), with p = frequencies · shares, over shares that are
    not negative and sum to 1 (the supervised model of Alexander et al., Genome Res 2009).
    """
    shares = np.full((counts.shape[1], frequencies.shape[1]), np.nan)
    step = max(_CELLS_AT_ONCE // len(counts), 1)
    for start in range(0, len(shares), step):
        some = _transposed(counts[:, start : start + step])
        known = called(some).view(np.uint8)
        enough = np.flatnonzero(known.sum(axis=1, dtype=np.uint16) >= MIN_MARKERS)
        copies = np.nan_to_num(some * known)[enough]
        others = 2 * known[enough] - copies
        shares[start + enough] = _newton(copies, others, frequencies.astype(np.float32))
    return shares


def _transposed(counts: Matrix) -> Matrix:
    """A few rows at a time, which stay in the cache: five times as fast as all at once."""
    turned = np.empty(counts.shape[::-1], counts.dtype)
    for top in range(0, len(counts), 64):
        turned[:, top : top + 64] = counts[top : top + 64].T
    return turned


def _newton(copies: Matrix, others: Matrix, f: Matrix) -> Floats:
    shares, moving = _least_squares(copies, others, f), np.arange(len(copies))
    for _ in range(_MAX_STEPS):
        if not len(moving):
            break
        better = _best_on_simplex(shares[moving], *_derivatives(shares[moving], copies, others, f))
        goes_on = np.abs(better - shares[moving]).max(axis=1) > _CONVERGED
        shares[moving] = better
        if not goes_on.all():
            moving, copies, others = moving[goes_on], copies[goes_on], others[goes_on]
    return shares


def _least_squares(copies: Matrix, others: Matrix, f: Matrix) -> Floats:
    """A start that saves a step or two: one curvature serves everyone."""
    middle = f.mean(axis=1, keepdims=True)
    weighted = (f - middle) / (middle * (1 - middle))
    gradient = copies @ (weighted * (1 - middle)) - others @ (weighted * middle)
    curvature = np.broadcast_to(2 * weighted.T @ (f - middle), (*gradient.shape, f.shape[1]))
    return _best_on_simplex(np.full(gradient.shape, 1 / f.shape[1]), gradient, curvature)


def _derivatives(
    shares: Floats, copies: Matrix, others: Matrix, f: Matrix
) -> tuple[Matrix, Matrix]:
    """Each person's gradient and curvature, a few people at a time so as to stay in the cache."""
    size, q = f.shape[1], shares.astype(np.float32)
    by_component, (left, right) = np.ascontiguousarray(f.T), np.triu_indices(size)
    products = by_component[left] * by_component[right]
    gradient, bends = np.empty_like(q), np.empty((len(q), len(left)), np.float32)
    step = max(_TILE_CELLS // len(f), 1)
    for start in range(0, len(q), step):
        tile = slice(start, start + step)
        p = q[tile] @ by_component
        rest = 1 - p
        up, down = copies[tile] / p, others[tile] / rest
        gradient[tile] = (up - down) @ by_component.T
        up /= p
        down /= rest
        up += down
        bends[tile] = up @ products.T
    curvature = np.empty((len(q), size, size), np.float32)
    curvature[:, left, right] = curvature[:, right, left] = bends
    return gradient, curvature


def _best_on_simplex(start: Floats, gradient: Matrix, curvature: Matrix) -> Floats:
    """Climb the quadratic model by moving share between two components at a time."""
    shares, slopes = start.T.copy(), gradient.T.astype(np.float64, order="C")
    bends = curvature.transpose(1, 2, 0).astype(np.float64, order="C")
    moves = [(i, j, bends[i] - bends[j]) for i, j in combinations(range(len(shares)), 2)]
    for i, j, bend in moves * _SWEEPS:
        step = (slopes[i] - slopes[j]) / np.maximum(bend[i] - bend[j], 1e-6)
        step = np.minimum(np.maximum(step, -shares[i]), shares[j])
        shares[i] += step
        shares[j] -= step
        slopes -= step * bend
    return shares.T
