"""What the risk models need to know of each woman's polygenic score."""

import math
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

from prs_core.arrays import Floats, Integers, Texts

NO_SCORE = "No polygenic score: add genotypes or a laboratory's score."
_NORMAL_95 = 1.959964


def percentile_of(z: ArrayLike) -> Floats:
    """100·Φ(z). It spares scoring the time that importing SciPy takes."""
    scaled = np.asarray(z, dtype=np.float64) / -math.sqrt(2)
    known, tails = ~np.isnan(scaled), np.full(scaled.shape, np.nan)
    tails[known] = np.fromiter(map(math.erfc, scaled[known].tolist()), np.float64)
    return 50 * tails


def margin_of(coverage: ArrayLike) -> Floats:
    """Half the width of the 95% range of z, when a file determines this share of the variance."""
    return _NORMAL_95 * np.sqrt(np.clip(1 - np.asarray(coverage), 0, 1))


@dataclass(frozen=True)
class Polygenic:
    """One entry per woman."""

    z: Floats
    """Her score, standardised for her own ancestry. NaN where it cannot be."""
    coverage: Floats
    """The share of the score's variance that her file determines."""
    log_or: Floats
    """ln(odds ratio per SD) for her ancestry. NaN where none is known."""
    reason: Texts
    """Why she gets no risk from the score; empty where `z` and `log_or` are both known."""

    @classmethod
    def absent(cls, count: int, reason: str = NO_SCORE) -> "Polygenic":
        """For women who have no score."""
        z, coverage, log_or = np.full((3, count), np.nan)
        return cls(z, coverage, log_or, np.full(count, reason, dtype=object))

    @property
    def margin(self) -> Floats:
        """Half the width of the 95% range of her full score's z, from what the file lacks."""
        return margin_of(self.coverage)

    def take(self, rows: Integers | slice) -> "Polygenic":
        """The same for some of the women."""
        return Polygenic(*(getattr(self, column.name)[rows] for column in fields(self)))
