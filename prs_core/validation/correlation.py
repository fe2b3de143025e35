"""How far the included women's scores go with their risk factors and with each other."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from prs_core.arrays import Floats, Integers
from prs_core.fields import patient
from prs_core.validation.cohort import Cohort
from prs_core.validation.estimate import NORMAL_95


def _risk_factors(cohort: Cohort) -> Iterator[tuple[str, Floats]]:
    for name in (field.name for field in patient.HISTORY if field.name in cohort.columns):
        values = cohort.columns.values(name)
        if not isinstance(values, pd.Categorical):
            yield name, values[cohort.rows]
        elif name == "density":
            yield name, np.where(values.codes < 0, np.nan, values.codes)[cohort.rows]


def correlations(cohort: Cohort) -> pd.DataFrame:
    """Spearman's correlation of each score with each risk factor and each other score."""
    scores = {name: _levels(values) for name, values in cohort.included(cohort.scores).items()}
    factors = {name: _levels(values) for name, values in _risk_factors(cohort)} if scores else {}
    rows = [(s, f, *_spearman(scores[s], factors[f])) for s in scores for f in factors]
    rows += [(a, b, *_spearman(scores[a], scores[b])) for a, b in combinations(scores, 2)]
    return pd.DataFrame(rows, columns=["score", "factor", "n", "spearman", "low", "high"])


def _levels(values: Floats) -> Integers:
    """Each value's place among the distinct ones; -1 if unknown. Ranks then need no sorting."""
    return pd.factorize(np.where(np.isfinite(values), values, np.nan), sort=True)[0]


def _spearman(first: Integers, second: Integers) -> tuple[int, float, float, float]:
    both = (first >= 0) & (second >= 0)
    n, ranks = int(both.sum()), []
    for level in (first[both], second[both]):
        tied = np.bincount(level)
        if n < 4 or tied.max() == n:
            return n, np.nan, np.nan, np.nan
        ranks.append((tied.cumsum() - tied / 2)[level])
    rho = float(np.corrcoef(*ranks)[0, 1])
    centre = np.arctanh(np.clip(rho, -1 + 1e-15, 1 - 1e-15))
    margin = NORMAL_95 / np.sqrt(n - 3)
    return n, rho, np.tanh(centre - margin), np.tanh(centre + margin)
