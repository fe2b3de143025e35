"""Gao et al. (2022): a new score joined with an outside one, and the hybrid of the ER scores.

Neither is in log-odds units; the odds ratio per SD that is saved with it gives it its scale.
"""

from collections.abc import Mapping

import numpy as np

from prs_core.errors import UndefinedStatisticError
from prs_core.training.development import Development
from prs_core.training.models import Additive, Fitted, Model
from prs_core.training.settings import ER_NEGATIVE, ER_POSITIVE, OVERALL
from prs_core.validation.association import control_sd
from prs_core.validation.regression import logistic


def joint_score(study: Development, own: Additive, outside: Additive, outcome: str) -> Additive:
    """Both scores, per SD of the validation controls, mixed by their joint coefficients there."""
    members, case, covariates = study.validation.compared(outcome)
    scores = np.column_stack([study.validation_scores(each)[members] for each in (own, outside)])
    sd = np.array([control_sd(score, case) for score in scores.T])
    coefficients = np.maximum(logistic(case, scores / sd, covariates).coefficient, 0)
    if not coefficients.any():
        raise UndefinedStatisticError("Neither score raises the odds in validation.")
    alpha = coefficients[0] / coefficients.sum()
    parts = [(alpha / sd[0], own), ((1 - alpha) / sd[1], outside)]
    return Additive.mixed(parts, f"the new score's share is {alpha:.2f}")


def hybrid_score(study: Development, by_subtype: Mapping[str, Model]) -> Additive | None:
    """The two ER scores, mixed by the subtypes' shares of the training cases."""
    positive, negative = by_subtype.get(ER_POSITIVE), by_subtype.get(ER_NEGATIVE)
    if not isinstance(positive, Additive) or not isinstance(negative, Additive):
        return None
    share = float(np.nanmean(study.train.er_positive))
    parts = [(share, positive), (1 - share, negative)]
    return Additive.mixed(parts, f"the ER-positive share is {share:.2f}")


def with_hybrid(study: Development, fitted: Fitted, name: str) -> list[Fitted]:
    """`fitted`, followed by the hybrid of its ER scores if it has both."""
    hybrid = hybrid_score(study, fitted.models)
    if hybrid is None:
        return [fitted]
    description = f"{fitted.description} The ER-positive and ER-negative scores were then mixed."
    return [fitted, Fitted(name, description, {OVERALL: hybrid})]


def join(study: Development, fitted: Fitted, outside_name: str) -> list[Fitted]:
    """The joint scores of an additive method, and their hybrid."""
    models = {}
    for outcome in study.outcomes:
        own = fitted.models.get(outcome, fitted.models[OVERALL])
        if not isinstance(own, Additive):
            raise UndefinedStatisticError("It has no weight per variant.")
        outside = study.outside.get(outcome, study.outside[OVERALL])
        try:
            models[outcome] = joint_score(study, own, outside, outcome)
        except UndefinedStatisticError:
            if outcome == OVERALL:
                raise
    description = f"{fitted.description} Joined with {outside_name} in validation (Gao 2022)."
    joint = Fitted(f"{fitted.name}-joint", description, models)
    return with_hybrid(study, joint, f"{fitted.name}-joint-hybrid")
