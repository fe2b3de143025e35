"""Score the test people, once, after every choice has been made."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from prs_core.arrays import Floats
from prs_core.training.applying import apply_model, importance, mean_dosages
from prs_core.training.development import Development
from prs_core.training.models import Fitted, Model, Nonlinear
from prs_core.training.people import People
from prs_core.training.settings import ER_NEGATIVE, ER_POSITIVE, OVERALL, SUBTYPES
from prs_core.validation.association import odds_ratio, or_per_sd
from prs_core.validation.discrimination import (
    adjusted_auc,
    auc,
    auc_difference,
    average_precision,
    roc_curve,
)
from prs_core.validation.estimate import Estimate
from prs_core.validation.metrics import EVERYONE, Metrics, attempt

GROUPS = {OVERALL: EVERYONE, ER_POSITIVE: "er_positive", ER_NEGATIVE: "er_negative"}
"""Each outcome's name in the `group` column of the metrics."""


@dataclass(frozen=True)
class Trained:
    """One score, with its reference distribution and its test people's values.

    The reference is the validation controls. A score is fitted to put its training controls low,
    so their mean would place every new woman too high.
    """

    name: str
    outcome: str
    description: str
    model: Model
    frequencies: Floats
    """Of the effect alleles in the reference. Twice this fills a missing call."""
    importance: Floats
    """Per variant, the size of the score's change with one allele."""
    mean: float
    sd: float
    validation_odds_ratio: float
    test_scores: Floats
    auc: Estimate
    odds_ratio: Estimate
    """In the test people, adjusted, per SD of the reference."""

    @property
    def can_be_saved(self) -> bool:
        """Whether it tells people apart, and by genotypes alone."""
        return self.sd > 0 and not (isinstance(self.model, Nonlinear) and self.model.factors)


def evaluate(study: Development, test: People, fitted: Fitted, outcome: str) -> Trained:
    """Give one of a method's scores its reference, and apply it to the test people."""
    model, controls = fitted.models[outcome], study.validation.take(~study.validation.case)
    fill = mean_dosages(study.source, model.rows, controls.numbers)
    reference = apply_model(study.source, model, controls, fill)
    sd = float(reference.std(ddof=1)) if np.ptp(reference) > 0 else 0.0
    scores = apply_model(study.source, model, test, fill)
    members, case, covariates = test.compared(outcome)
    return Trained(
        fitted.name,
        outcome,
        fitted.description,
        model,
        fill / 2,
        importance(study.source, model, controls, fill),
        float(reference.mean()),
        sd,
        study.validation_odds_ratio(model, outcome),
        scores,
        attempt(partial(auc, scores[members], case), 0)[0],
        attempt(partial(odds_ratio, scores[members], case, covariates, per=sd), 0)[0],
    )


def scores_for(trained: Sequence[Trained], outcome: str) -> dict[str, Trained]:
    """By name, each entry's own score for the outcome, or else its overall one."""
    chosen = {each.name: each for each in trained if each.outcome == OVERALL}
    return chosen | {each.name: each for each in trained if each.outcome == outcome}


def held_out_metrics(
    trained: Sequence[Trained], test: People, published: str | None, seed: int
) -> pd.DataFrame:
    """The long table of performance, for overall disease and each subtype among the test cases."""
    metrics = Metrics()
    for outcome in (OVERALL, *SUBTYPES):
        members, case, covariates = test.compared(outcome)
        if not case.any():
            continue
        scores = {
            name: each.test_scores[members] for name, each in scores_for(trained, outcome).items()
        }
        for name, score in scores.items():
            add = partial(metrics.add, GROUPS[outcome], name, n=len(case), cases=int(case.sum()))
            add("auc", partial(auc, score, case))
            if covariates is not None:
                add("auc_adjusted", partial(adjusted_auc, score, case, covariates, seed=seed))
            add("or_per_sd", partial(or_per_sd, score, case, covariates))
            add("average_precision", partial(average_precision, score, case))
            if published is not None and name != published:
                add("auc_over_published", partial(auc_difference, score, scores[published], case))
    return metrics.frame()


def roc_table(trained: Sequence[Trained], test: People) -> pd.DataFrame:
    """Points of each entry's ROC curve for overall disease."""
    curves = []
    for name, each in scores_for(trained, OVERALL).items():
        _, false, true = roc_curve(each.test_scores, test.case, np.ones(len(test)), points=120)
        curves.append(pd.DataFrame({"model": name, "fpr": false, "tpr": true}))
    return pd.concat(curves, ignore_index=True)
