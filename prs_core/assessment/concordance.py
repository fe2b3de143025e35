"""Whether models put the same women at or above a threshold: Table 6 of McCarthy 2021."""

import itertools
from collections.abc import Mapping

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats
from prs_core.assessment import THRESHOLD
from prs_core.errors import InputError

_COUNTS = ["n", "both_high", "only_a_high", "only_b_high", "both_low"]


def checked_threshold(threshold: float) -> float:
    """The threshold, if it is a proportion that a 5-year risk could be compared with."""
    if not 0 < threshold < 1:
        raise InputError("The threshold must lie between 0% and 100%; as a proportion, 0.0167.")
    return threshold


def at_or_above(risks: Floats, threshold: float) -> Flags:
    """Who is at or above the threshold, before any rounding. False where there is no risk."""
    return risks >= threshold


def concordance(risks: Mapping[str, Floats], threshold: float = THRESHOLD) -> pd.DataFrame:
    """A row for each pair of models, counting only the women to whom both gave a risk.

    Columns: `model_a`, `model_b`, `n`, `both_high`, `only_a_high`, `only_b_high`, `both_low`,
    `discordance` (the share on different sides) and Cohen's `kappa`, which is NaN where both
    models put everyone on the same side.
    """
    checked_threshold(threshold)
    high = {key: at_or_above(risk, threshold) for key, risk in risks.items()}
    low = {key: ~np.isnan(risk) & ~high[key] for key, risk in risks.items()}
    rows = []
    for a, b in itertools.combinations(risks, 2):
        sides = itertools.product((high[a], low[a]), (high[b], low[b]))
        cells = [np.count_nonzero(one & other) for one, other in sides]
        rows.append([a, b, sum(cells), *cells])
    table = pd.DataFrame(rows, columns=["model_a", "model_b", *_COUNTS])
    n, both, only_a, only_b, neither = (table[name].astype(float) for name in _COUNTS)
    by_chance = (both + only_a) * (only_a + neither) + (both + only_b) * (only_b + neither)
    return table.assign(
        discordance=(only_a + only_b) / n, kappa=1 - (only_a + only_b) * n / by_chance
    )
