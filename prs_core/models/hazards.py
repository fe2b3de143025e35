"""From hazards that are constant within age bands to absolute risks."""

import itertools

import numpy as np

from prs_core.arrays import Floats


def bands_reached(edges: Floats, ages: Floats, end_ages: Floats) -> slice:
    """The bands that lie between the youngest age and the oldest end age; at least one."""
    first = min(int(np.searchsorted(edges, ages.min(), side="right")) - 1, len(edges) - 2)
    return slice(first, max(int(np.searchsorted(edges, end_ages.max())), first + 1))


def integrate(
    edges: Floats, hazard: Floats, competing: Floats, ages: Floats, end_ages: Floats
) -> tuple[Floats, Floats]:
    """The risk of the event from each age to each end age, and the chance of neither event.

    `edges` bound bands of equal width. `hazard` and `competing` are per year, with a row for
    each band and a column for each woman; their sum must be positive. The integral is exact.
    """
    width = edges[1] - edges[0]
    total = hazard + competing
    # Row b of both arrays holds the value at the lower edge of band b.
    surviving = np.empty((len(edges), len(ages)))
    risk = np.empty_like(surviving)
    surviving[0], risk[0] = 1, 0

    exposure = np.subtract(ages, edges[1:, None], out=surviving[1:])
    np.clip(exposure, -width, 0, out=exposure)
    exposure *= total
    np.exp(exposure, out=exposure)
    _accumulate(np.multiply, surviving)
    share = hazard / total
    np.subtract(surviving[:-1], surviving[1:], out=risk[1:])
    risk[1:] *= share
    _accumulate(np.add, risk)

    band = np.minimum((end_ages - edges[0]) / width, len(edges) - 2).astype(np.intp)
    cell = band * len(ages) + np.arange(len(ages))
    years = end_ages - np.maximum(edges[band], ages)
    lost = surviving.take(cell) * -np.expm1(-total.take(cell) * years)
    return risk.take(cell) + share.take(cell) * lost, surviving.take(cell) - lost


def _accumulate(operation: np.ufunc, rows: Floats) -> None:
    """Running totals down the rows, in place; `accumulate` is several times slower on many."""
    for before, row in itertools.pairwise(rows):
        operation(before, row, out=row)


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
