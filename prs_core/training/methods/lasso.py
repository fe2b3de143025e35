"""Mavaddat et al. (2019): the lasso on pre-selected variants, with covariates unpenalised."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from prs_core.arrays import Integers
from prs_core.progress import Progress, part
from prs_core.training.development import Development, by_rising
from prs_core.training.methods.stepwise import candidate_p
from prs_core.training.models import Additive, Fitted
from prs_core.training.penalised import PenalisedPath
from prs_core.training.settings import OVERALL
from prs_core.training.subtypes import subtype_scores

PRESELECTIONS = (0.001, 0.05)
"""The paper's p-value, and a looser one that small studies need."""
_MOST_VARIANTS = 6_000
_PENALTY_SHARES = np.geomspace(0.85, 0.03, 14)


def fit(study: Development, progress: Progress) -> list[Fitted]:
    """Choose the pre-selection and the penalty in validation."""
    p = candidate_p(study, part(progress, 0, 0.4))
    strongest = by_rising(p)[:_MOST_VARIANTS]
    candidates: list[Additive] = []
    for threshold in PRESELECTIONS:
        places = np.sort(strongest[p[strongest] < threshold])
        among = f"p < {threshold:g}" if len(places) < _MOST_VARIANTS else f"{len(places):,} best"
        for score in scores_along_path(study, places, among):
            progress(0.4 + 0.2 * len(candidates) / len(_PENALTY_SHARES), "Fitting the lasso")
            candidates.append(score)
    overall, table = study.choose("lasso", OVERALL, candidates)
    subtypes, tables = subtype_scores(study, "lasso", overall)
    description = "Lasso on variants pre-selected by p-value, after Mavaddat 2019."
    tuning = {"tuning": pd.concat([table, *tables])}
    return [Fitted("lasso", description, {OVERALL: overall, **subtypes}, tuning)]


def scores_along_path(
    study: Development, places: Integers, among: str, penalties: Sequence[float] | None = None
) -> Iterator[Additive]:
    """The non-zero weights, not refitted, at each penalty; by default from nearly none upwards."""
    if not len(places):
        yield Additive.of(places, np.empty(0), among)
        return
    path = PenalisedPath(*study.regression(study.dosages(places), OVERALL))
    for found in path.fits(penalties or list(path.largest_penalty * _PENALTY_SHARES)):
        yield Additive.of(
            study.rows[places], found.weights, f"{among}, penalty {found.penalty:.3g}"
        )
