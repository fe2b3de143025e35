"""The polygenic scores of an assessed cohort, as columns to review and to validate."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from prs_core.arrays import Floats
from prs_core.models.women import Women
from prs_core.scores.polygenic import Polygenic

if TYPE_CHECKING:
    from prs_core.scores.scoring import ScoredPeople

PRS = "prs_z"
"""The name of the polygenic score that our models used, standardised for her ancestry."""
_SUBTYPES = {"er_pos": "ER-positive", "er_neg": "ER-negative"}


@dataclass(frozen=True)
class ScoreColumn:
    """One score for every row of the table; NaN where she has none."""

    name: str
    label: str
    values: Floats
    log_odds: Floats | None
    """The same on the log-odds scale, if that is known for everyone who has it."""


def score_columns(
    women: Women, scored: "ScoredPeople | None", *, by_er_status: bool
) -> Iterator[ScoreColumn]:
    """The standardised score, or the raw one if it has no reference; then any subtype scores."""
    title = "Polygenic score" if scored is None else scored.score.label
    mark = ", research score" if scored is not None and scored.score.research else ""
    placed = ~np.isnan(women.polygenic.z)
    if placed.any():
        yield _standardised(PRS, f"{title} (z{mark})", women.polygenic)
    if scored is None:
        return
    ids = list(women.ids)
    if not placed.any():
        raw = pd.Series(scored.columns()["raw_score"], scored.sample_ids).reindex(ids).to_numpy()
        if not np.isnan(raw).all():
            yield ScoreColumn("prs_raw", f"{title} (raw{mark})", raw, raw)
    elif by_er_status:
        for outcome, subtype in _SUBTYPES.items():
            score = scored.polygenic(ids, outcome)
            # Scores are compared on the same women, so one that fewer have would cost the others.
            if not np.isnan(score.z[placed]).any():
                yield _standardised(f"prs_{outcome}_z", f"{title}, {subtype} (z{mark})", score)


def _standardised(name: str, label: str, score: Polygenic) -> ScoreColumn:
    scaled = not np.isnan(score.log_or[~np.isnan(score.z)]).any()
    return ScoreColumn(name, label, score.z, score.z * score.log_or if scaled else None)
