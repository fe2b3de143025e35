"""From a cohort to the studies of its risks and of its scores, with every omission counted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats
from prs_core.errors import InputError, UndefinedStatisticError
from prs_core.validation.cohort import Cohort, Roll
from prs_core.validation.columns import column_label
from prs_core.validation.regression import covariate_matrix
from prs_core.validation.study import TUMOURS, Study
from prs_core.wording import listing

NO_OUTCOMES = (
    "The table has no outcomes. Add follow_up_years and outcome, or for a case-control study "
    "the column case."
)
_MOST_GROUPINGS = 20


@dataclass(frozen=True)
class Design:
    """A study and the account of who is not in it."""

    study: Study
    roll: Roll

    @property
    def losses(self) -> str:
        """How the women lost to follow-up are treated; empty if there are none."""
        lost = int((~self.study.outcomes.known).sum())
        if not lost:
            return ""
        return (
            f"Of those included, {lost:,} left follow-up before 5 years. The statistics of risks "
            "are weighted for that, and hazard ratios use the time that they were followed. Odds "
            "ratios and DeLong's AUC leave them out."
        )


def widely_assessed(cohort: Cohort) -> list[str]:
    """The risks to compare unless the user chooses.

    Models are compared on the same women, so one of ours that reaches under half as many as the
    widest, say for want of pedigrees, would shrink the study for all the others.
    """
    reach = {name: (~np.isnan(risk)).sum() for name, risk in cohort.included(cohort.risks).items()}
    ours = cohort.assessment.models if cohort.assessment else {}
    widest = max(reach.values(), default=0)
    return [name for name, women in reach.items() if name not in ours or 2 * women >= widest]


def risk_design(cohort: Cohort, models: Sequence[str], by: Sequence[str]) -> Design:
    """The women who have an outcome and a risk from every one of `models`."""
    if unknown := [model for model in models if model not in cohort.risks]:
        known = listing(cohort.risks) or "none"
        raise InputError(f"No woman has a risk from “{unknown[0]}”. The models here are: {known}.")
    risks = {model: cohort.risks[model] for model in models}
    lacking = {f"No risk from {cohort.labels[m]}": np.isnan(risk) for m, risk in risks.items()}
    return _design(cohort, _study(cohort, risks, by), lacking)


def score_design(cohort: Cohort, by: Sequence[str], adjust: Sequence[str]) -> Design:
    """The women who have an outcome, every score and every covariate."""
    columns = cohort.columns
    covariates = {}
    for name in map(columns.resolve, adjust):
        columns.refuse_stray_text(name)
        covariates[name] = columns.covariate(name)
    lacking = {f"No {cohort.labels[name]}": np.isnan(s) for name, s in cohort.scores.items()}
    lacking |= {f"{column_label(name)} unknown": pd.isna(c) for name, c in covariates.items()}
    plain = _study(cohort, cohort.scores, by)
    matrix = covariate_matrix(pd.DataFrame(covariates)) if covariates else None
    study = replace(
        plain, covariates=matrix, modifiers=_modifiers(cohort), log_odds=cohort.log_odds
    )
    return _design(cohort, study, lacking)


def _modifiers(cohort: Cohort) -> dict[str, Floats]:
    columns, modifiers = cohort.columns, {}
    if "age" in columns:
        modifiers["age, per 10 years"] = columns.values("age") / 10
    if "family_history" in columns:
        history = pd.Categorical(columns.values("family_history"))
        modifiers["family history"] = np.where(history.isna(), np.nan, history == "yes")
    return modifiers


def _study(cohort: Cohort, predictors: Mapping[str, Floats], by: Sequence[str]) -> Study:
    if cohort.outcomes is None:
        raise UndefinedStatisticError(NO_OUTCOMES)
    if len(by) > _MOST_GROUPINGS:
        raise InputError(f"Group by at most {_MOST_GROUPINGS} columns.")
    # Tumours divide the cases only, and every validation reports them anyway.
    names = [name for name in map(cohort.columns.resolve, by) if name not in TUMOURS]
    return Study(
        predictors, cohort.outcomes, {name: cohort.columns.grouping(name) for name in names}
    )


def _design(cohort: Cohort, study: Study, lacking: Mapping[str, Flags]) -> Design:
    roll = cohort.roll.without({"No usable outcome": ~study.outcomes.recorded, **lacking})
    if not roll.included.any():
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in roll.counts().items())
        raise UndefinedStatisticError(f"No woman is left to validate. {reasons}.")
    return Design(study.take(roll.included), roll)
