"""Absolute risk by percentile band of a score, and the age at which it reaches a threshold."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from prs_core.arrays import Floats
from prs_core.models import population, prs

Band = tuple[float, float]
"""From one percentile to another, 0 to 100."""

BANDS: tuple[Band, ...] = ((0, 1), (1, 10), (10, 40), (40, 60), (60, 90), (90, 99), (99, 100))
SCREENING_AGES = np.arange(20.0, 76.0)
"""The ages at which a 10-year risk can be given."""

_NORMAL = NormalDist()
_FARTHEST_Z = 7.0
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(14)


def _edges(bands: Sequence[Band]) -> Floats:
    ends = {0.0: -_FARTHEST_Z, 100.0: _FARTHEST_Z}
    return np.array([[ends.get(p) or _NORMAL.inv_cdf(p / 100) for p in band] for band in bands]).T


def band_risks(
    place: int, log_or: float, bands: Sequence[Band], ages: Floats, end_ages: Floats
) -> Floats:
    """The mean risk of each band's women who are free of cancer at `ages`.

    `end_ages` is (horizons, ages), and the result (horizons, ages, bands). The mean is not the
    risk at the band's edge or middle: the top 1% is well above the 99th percentile.
    """
    low, high = _edges(bands)
    z = (low + high)[:, None] / 2 + (high - low)[:, None] / 2 * _NODES
    baseline = prs.baseline(np.array([place]), np.array([log_or]))[:, 0]
    so_far = np.interp(ages, population.EDGES, np.concatenate([[0], np.cumsum(baseline)]))
    weights = _WEIGHTS * np.exp(-(z**2) / 2 - so_far[:, None, None] * np.exp(log_or * z))
    risks = prs.absolute_risk(
        np.full(weights.size, place),
        np.full(weights.size, log_or),
        np.broadcast_to(z, weights.shape).ravel(),
        np.repeat(ages, z.size),
        np.repeat(end_ages, z.size, axis=1),
    )
    return (risks.reshape(-1, *weights.shape) * weights).sum(axis=-1) / weights.sum(axis=-1)


def ten_year_risks(place: int, log_or: float, z: float) -> Floats:
    """The 10-year risk at each of `SCREENING_AGES`, for one score."""
    every = np.ones(len(SCREENING_AGES), dtype=int)
    ends = SCREENING_AGES[None] + 10
    return prs.absolute_risk(place * every, log_or * every, z * every, SCREENING_AGES, ends)[0]


def first_age_reaching(ten_year: Floats, threshold: float) -> int | None:
    """The first of `SCREENING_AGES` at which the 10-year risk is at the threshold, if any."""
    reached = ten_year >= threshold
    return int(SCREENING_AGES[reached.argmax()]) if reached.any() else None
