"""Hou et al. (2022), "LRR": ridge regression on the panel, with covariates unpenalised."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from prs_core.arrays import Floats, Integers
from prs_core.progress import Progress, part
from prs_core.training.chunks import Dosages
from prs_core.training.development import Development
from prs_core.training.models import Additive, Fitted
from prs_core.training.panel import choose_panel, interaction_scan
from prs_core.training.penalised import PenalisedPath, mean_deviance

PENALTIES = (3, 1, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001)
_FOLDS = 10


def fit(study: Development, progress: Progress) -> list[Fitted]:
    """The penalty has the least 10-fold cross-validated deviance within the training people."""
    panel = choose_panel(study, part(progress, 0, 0.4))
    dosages, models, tables = study.dosages(panel), {}, []
    for turn, outcome in enumerate(study.outcomes):
        progress(0.4 + 0.1 * turn, "Fitting ridge regression")
        problem = study.regression(dosages, outcome)
        folds = study.random(f"ridge {outcome}").permutation(len(problem[2])) % _FOLDS
        deviance = cross_validated_deviance(*problem, folds, PENALTIES)
        best = list(PenalisedPath(*problem, ridge=True).fits(PENALTIES))[deviance.argmin()]
        models[outcome] = Additive.of(study.rows[panel], best.weights, f"penalty {best.penalty:g}")
        chosen = np.array(PENALTIES) == best.penalty
        columns = {"outcome": outcome, "penalty": PENALTIES, "deviance": deviance, "chosen": chosen}
        tables.append(pd.DataFrame(columns))
    pairs = interaction_scan(study, panel, part(progress, 0.7, 1))
    description = "Ridge regression on the strongest variants, after Hou 2022."
    return [
        Fitted("ridge", description, models, {"ridge": pd.concat(tables), "interactions": pairs})
    ]


def cross_validated_deviance(
    dosages: Dosages, covariates: Floats, case: Floats, folds: Integers, penalties: Sequence[float]
) -> Floats:
    """For each penalty, the mean deviance of people when their own fold is held out."""
    log_odds = np.empty((len(penalties), len(case)))
    for fold in np.unique(folds):
        held = folds == fold
        path = PenalisedPath(dosages[:, ~held], covariates[:, ~held], case[~held], ridge=True)
        for row, found in zip(log_odds, path.fits(penalties), strict=True):
            genetic = found.weights @ dosages[:, held]
            row[held] = found.intercept + found.covariates @ covariates[:, held] + genetic
    return np.array([mean_deviance(row, case) for row in log_odds])
