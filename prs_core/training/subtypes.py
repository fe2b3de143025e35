"""Mavaddat's four ways from an overall score to scores for ER-positive and ER-negative disease."""

import numpy as np
import pandas as pd

from prs_core.arrays import Floats
from prs_core.training.chunks import Dosages
from prs_core.training.development import Development
from prs_core.training.logistic import fit_logistic, with_intercept
from prs_core.training.models import Additive
from prs_core.training.penalised import PenalisedPath
from prs_core.training.settings import CASE_ONLY, ER_NEGATIVE, ER_POSITIVE, SUBTYPES

HYBRID_CUT_OFF = 0.025
CASE_ONLY_PENALTIES = (0.05, 0.03, 0.02, 0.01, 0.005, 0.003)
_MOST_REFITTED = 1_000


def joint_weights(study: Development, dosages: Dosages, outcome: str) -> Floats | None:
    """One regression on all these variants and the covariates; None where it has no estimate."""
    dosages, covariates, case = study.regression(dosages, outcome)
    fit = fit_logistic(with_intercept(covariates, dosages.astype(float)), case)
    return None if fit is None else fit.coefficients[1 + len(covariates) :]


def subtype_scores(
    study: Development, method: str, overall: Additive
) -> tuple[dict[str, Additive], list[pd.DataFrame]]:
    """Each subtype's score, by the way asked for or the best in validation, and the comparison."""
    scores, tables = {}, []
    if CASE_ONLY in study.scans and len(overall.rows):
        for outcome, ways in subtype_candidates(study, overall).items():
            asked = study.settings.subtype_weights
            allowed = [each for name in ways if asked in ("best", name) for each in ways[name]]
            scores[outcome], table = study.choose(method, outcome, allowed or ways["overall"])
            tables.append(table)
    return scores, tables


def subtype_candidates(
    study: Development, overall: Additive
) -> dict[str, dict[str, list[Additive]]]:
    """By subtype and way. Refitting is left out where a subtype has too few cases for it."""
    places = pd.Index(study.rows).get_indexer(overall.rows)
    dosages = study.dosages(places)
    differs = study.scans[CASE_ONLY].p[places] < HYBRID_CUT_OFF
    path = PenalisedPath(*study.regression(dosages, CASE_ONLY))
    differences = list(path.fits(CASE_ONLY_PENALTIES))
    # A difference d between the subtypes is shared out so that their mix keeps the overall weight.
    negative_share = 1 - np.nanmean(study.validation.er_positive)
    shares = {ER_POSITIVE: negative_share, ER_NEGATIVE: negative_share - 1}

    def score(weights: Floats, setting: str) -> Additive:
        return Additive.of(overall.rows, weights, setting)

    candidates = {}
    for outcome in SUBTYPES:
        ways = {"overall": [score(overall.weights, "overall weights")]}
        refitted = joint_weights(study, dosages, outcome) if len(places) <= _MOST_REFITTED else None
        if refitted is not None:
            hybrid = np.where(differs, refitted, overall.weights)
            ways["refitted"] = [score(refitted, "weights refitted in the subtype")]
            ways["hybrid"] = [score(hybrid, f"refitted where case-only p < {HYBRID_CUT_OFF}")]
        ways["case-only"] = [
            score(
                overall.weights + shares[outcome] * fit.weights,
                f"case-only lasso, penalty {fit.penalty:g}",
            )
            for fit in differences
        ]
        candidates[outcome] = ways
    return candidates
