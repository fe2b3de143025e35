"""The published spread and effect of each built-in score, by ancestry."""

import math
from functools import cache

from prs_core import data

ANCESTRIES = {
    "EUR": "European",
    "AFR": "African",
    "EAS": "East Asian",
    "SAS": "South Asian",
    "AMR": "Hispanic or Latina",
}
"""The groups that a score can be standardised for."""
AUTO = "auto"
"""In place of a group: her own mix of `COMPONENTS`, estimated from her genotypes."""
COMPONENTS = {
    "EUR": "European",
    "AFR": "African",
    "EAS": "East Asian",
    "SAS": "South Asian",
    "NAT": "Indigenous American",
}
"""In the order of `ANCESTRIES`, whose SD and effect size each takes."""
NOISE = 0.05
"""A share below this cannot be told from none."""
MAINLY = 0.8
"""From this share on, a woman is of one ancestry."""


@cache
def _references() -> list[dict[str, str]]:
    return data.rows("scores/references")


def reference_rows(score: str) -> dict[str, dict[str, str]]:
    """The rows of the references table for one built-in score, by ancestry."""
    return {row["ancestry"]: row for row in _references() if row["score"] == score}


def log_or_per_sd(score: str, ancestry: str) -> float:
    """ln(odds ratio) per SD of her own ancestry; NaN where no study gives one.

    Ho 2020 reports its Asian figures per European SD, so those are rescaled.
    """
    row = reference_rows(score).get(ancestry)
    if row is None or not row["odds_ratio"]:
        return math.nan
    scale = float(row["own_sd"]) / float(row["european_sd"]) if row["own_sd"] else 1.0
    return math.log(float(row["odds_ratio"])) * scale
