"""From hazards that are constant within age bands to absolute risks."""

from collections.abc import Callable

import numpy as np

from prs_core.arrays import Floats

BandRates = Callable[[int], tuple[Floats, Floats]]
"""Gives each woman's hazard and competing hazard in one band, per year. Their sum is positive."""


def integrate(
    edges: Floats, rates: BandRates, ages: Floats, end_ages: Floats
) -> tuple[Floats, Floats]:
    """The risk of the event from each age to each end age, and the chance of neither event.

    `edges` bound bands of equal width, and `end_ages` is (horizons, women). The integral is exact.
    """
    width, oldest = edges[1] - edges[0], ages.max()
    end_band = np.minimum((end_ages.ravel() - edges[0]) / width, len(edges) - 2).astype(np.int8)
    by_band = np.argsort(end_band, kind="stable")
    ending = np.searchsorted(end_band[by_band], np.arange(len(edges))).tolist()

    # One band at a time, in place: arrays of bands by women would not fit the processor's cache.
    state = np.zeros((4, len(ages)))
    risk, surviving, total, share = state
    surviving += 1
    at_end = np.empty((4, end_ages.size))
    last = int(end_band.max())
    for band in range(min(int((ages.min() - edges[0]) / width), last), last + 1):
        hazard, competing = rates(band)
        np.add(hazard, competing, out=total)
        np.divide(hazard, total, out=share)
        if ending[band] < ending[band + 1]:
            cells = by_band[ending[band] : ending[band + 1]]
            at_end[:, cells] = state.take(cells % len(ages), axis=1)
        years = width if oldest <= edges[band] else _clipped(edges[band + 1] - ages, width)
        lost = surviving * (1 - np.exp(total * -years))
        risk += share * lost
        surviving -= lost

    risk, surviving, total, share = at_end.reshape(4, *end_ages.shape)
    years = end_ages - np.maximum(edges[end_band].reshape(end_ages.shape), ages)
    lost = surviving * (1 - np.exp(total * -years))
    return risk + share * lost, surviving - lost


def _clipped(years: Floats, most: float) -> Floats:
    """`np.clip(years, 0, most)`, without the overhead that would dominate for one woman."""
    return np.minimum(np.maximum(years, 0), most)


def constrained_baseline(incidence: Floats, relative_risks: Floats, weights: Floats) -> Floats:
    """The baseline hazards under which a mixed population has the given incidence.

    The population is a set of nodes with `weights`. `incidence` is (outcomes, years) from age 0,
    and `relative_risks` is (outcomes, ..., nodes); the result is (outcomes, ..., years). Women
    with high relative risks leave the pool first, so the baseline is found year by year.
    """
    free = np.broadcast_to(weights, relative_risks.shape[1:]).copy()
    baseline = np.empty((*relative_risks.shape[:-1], incidence.shape[1]))
    for year, rates in enumerate(incidence.T):
        mean_risk = (free * relative_risks).sum(axis=-1) / free.sum(axis=-1)
        baseline[..., year] = (rates / mean_risk.T).T
        free *= np.exp(-(baseline[..., year, None] * relative_risks).sum(axis=0))
    return baseline


def normal_nodes(count: int) -> tuple[Floats, Floats]:
    """Gauss-Hermite nodes and weights for the standard normal distribution."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return nodes, weights / weights.sum()
