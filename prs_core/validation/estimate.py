"""A statistic with its uncertainty."""

import math
from dataclasses import dataclass

import numpy as np

from prs_core.arrays import Flags
from prs_core.errors import UndefinedStatisticError

NORMAL_95 = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval. What a method does not give is NaN."""

    value: float
    low: float = math.nan
    high: float = math.nan
    se: float = math.nan
    """The standard error; for a ratio, that of its logarithm."""
    p: float = math.nan
    """Two-sided: against 1 for a ratio, against 0 for a difference."""


def wald(value: float, se: float) -> Estimate:
    """The normal interval, and the test against zero."""
    margin = NORMAL_95 * se
    if se == 0:
        return Estimate(value, value, value, 0.0, 1.0 if value == 0 else math.nan)
    p = math.erfc(abs(value / se) / math.sqrt(2))
    return Estimate(float(value), float(value - margin), float(value + margin), float(se), p)


def ratio(log_value: float, se: float) -> Estimate:
    """A ratio whose logarithm is normal."""
    log = wald(log_value, se)
    value, low, high = np.exp([log.value, log.low, log.high]).tolist()
    return Estimate(value, low, high, log.se, log.p)


def share(value: float, se: float) -> Estimate:
    """The normal interval of a proportion, kept within 0 and 1."""
    low, high = np.clip([value - NORMAL_95 * se, value + NORMAL_95 * se], 0, 1).tolist()
    return Estimate(float(value), low, high, float(se))


def require_both(case: Flags) -> None:
    """Refuse a sample in which there is nobody to compare."""
    if not case.any():
        raise UndefinedStatisticError("There are no cases.")
    if case.all():
        raise UndefinedStatisticError("There are no controls.")
