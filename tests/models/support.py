"""Ways to make women, and slow, obvious versions of the arithmetic."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from prs_core.assessment.cohort import assess_cohort
from prs_core.models.women import Women


def answers(name, **options):
    return pd.read_csv(Path(__file__).with_name("data") / f"{name}.csv", **options)


def women_of(**columns):
    count = max(np.size(column) for column in columns.values())
    ids = np.arange(count).astype(str).astype(object)
    return Women.of(ids, {name: np.broadcast_to(c, count) for name, c in columns.items()})


def risks_of(key, **history):
    """One woman's row of the cohort result under one model."""
    return assess_cohort(Women.one(history), models=[key]).models[key]


def yearly_sum(hazard, mortality, start, end, *, icare_rule=False):
    """Absolute risk, one year or part of a year at a time. iCARE leaves out the factor f."""
    risk, surviving = 0.0, 1.0
    for age in range(math.floor(start), math.ceil(end)):
        part = min(age + 1, end) - max(age, start)
        own, total = hazard[age] * part, (hazard[age] + mortality[age]) * part
        f = 1 if icare_rule or total == 0 else -math.expm1(-total) / total
        risk += own * f * surviving
        surviving *= math.exp(-total)
    return risk


def naive_baseline(incidence, log_or):
    z = np.linspace(-10, 10, 401)
    free, baseline = np.exp(-(z**2) / 2), []
    for rate in incidence:
        baseline.append(rate * free.sum() / (free * np.exp(log_or * z)).sum())
        free = free * np.exp(-baseline[-1] * np.exp(log_or * z))
    return np.array(baseline)
