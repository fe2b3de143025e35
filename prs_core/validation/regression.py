"""Unpenalised logistic and Cox regression, and the covariates that adjust them."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats
from prs_core.errors import UndefinedStatisticError
from prs_core.validation.estimate import require_both

# A log ratio with a larger standard error per SD of its term is running off to infinity.
_LARGEST_SE = 20.0
_SEPARATED = "Cases and controls are completely separated, so the ratio has no finite estimate."


@dataclass(frozen=True)
class Fit:
    """The coefficients and standard errors of the terms that were asked about."""

    coefficient: Floats
    se: Floats
    fitted: Floats
    """Each woman's fitted probability."""


def covariate_matrix(columns: pd.DataFrame) -> Floats:
    """Numbers as they are and categories as indicators. A row with an unknown holds NaN."""
    matrix = pd.get_dummies(columns, drop_first=True).to_numpy(dtype=float, na_value=np.nan)
    return np.where(columns.isna().any(axis=1).to_numpy()[:, None], np.nan, matrix)


def independent(covariates: Floats | None, count: int) -> Floats:
    """Uncorrelated unit-variance columns that adjust exactly as `covariates` do.

    Constant and redundant columns drop out, as "site" does within one site.
    """
    if covariates is None:
        return np.empty((count, 0))
    varying = covariates[:, np.ptp(covariates, axis=0) > 0]
    scaled = (varying - varying.mean(axis=0)) / varying.std(axis=0)
    variance, axes = np.linalg.eigh(scaled.T @ scaled / count)
    kept = variance > 1e-10
    return scaled @ (axes[:, kept] / np.sqrt(variance[kept]))


def _design(terms: Floats, covariates: Floats | None) -> tuple[Floats, Floats]:
    """The standardised terms followed by the covariates, and each term's SD."""
    if (np.ptp(terms, axis=0) == 0).any():
        raise UndefinedStatisticError("Every woman has the same value.")
    sd = terms.std(axis=0)
    design = np.column_stack(
        [(terms - terms.mean(axis=0)) / sd, independent(covariates, len(terms))]
    )
    if np.linalg.eigvalsh(design.T @ design / len(design))[0] < 1e-10:
        raise UndefinedStatisticError("The covariates determine it completely.")
    return design, sd


def logistic(case: Flags, terms: Floats, covariates: Floats | None = None) -> Fit:
    """Regress `case` on the columns of `terms`, with an intercept and any covariates."""
    require_both(case)
    design, sd = _design(terms.reshape(len(case), -1), covariates)
    start = np.append(np.zeros(design.shape[1]), np.log(case.sum() / (~case).sum()))
    fit = _fit_logit(case, np.column_stack([design, np.ones(len(case))]), start, len(sd))
    return Fit(fit.coefficient / sd, fit.se / sd, fit.fitted)


def logistic_intercept(case: Flags, offset: Floats) -> Fit:
    """The intercept alone, with `offset` added to every woman's log odds."""
    require_both(case)
    start = np.log([case.sum() / (~case).sum()]) - offset.mean()
    return _fit_logit(case, np.ones((len(case), 1)), start, 1, offset)


def _fit_logit(
    case: Flags, design: Floats, start: Floats, terms: int, offset: Floats | None = None
) -> Fit:
    from statsmodels.discrete.discrete_model import Logit

    # A covariate's level with no case never converges, and does no harm to the terms. So the
    # library's warnings are set aside and the terms' own standard errors decide.
    with warnings.catch_warnings(action="ignore"):
        model = Logit(case.astype(float), design, offset=offset, check_rank=False, hasconst=True)
        try:
            fit = model.fit(start_params=start, disp=False, maxiter=25, tol=1e-6)
            se = fit.bse[:terms]
        except (np.linalg.LinAlgError, ValueError):
            raise UndefinedStatisticError(_SEPARATED) from None
        if not (se < _LARGEST_SE).all():
            raise UndefinedStatisticError(_SEPARATED)
        return Fit(fit.params[:terms], se, fit.predict())


def cox(
    time: Floats, cancer: Flags, term: Floats, covariates: Floats | None = None
) -> tuple[float, float]:
    """The log hazard ratio per unit of `term` and its standard error, with Efron's ties."""
    from lifelines import CoxPHFitter
    from lifelines.exceptions import ConvergenceError

    if not cancer.any():
        raise UndefinedStatisticError("There are no cases.")
    design, sd = _design(term[:, None], covariates)
    # Only the order of the cancers and who was still at risk matter. Numbering time by the
    # cancers so far changes no estimate, and lets lifelines take the censored in batches.
    step = np.searchsorted(np.unique(time[cancer]), time, side="right")
    frame = pd.DataFrame(design).rename(columns=str).assign(step=step, cancer=cancer)
    with warnings.catch_warnings(action="ignore"):
        try:
            fit = CoxPHFitter().fit(
                frame, "step", "cancer", batch_mode=True, fit_options={"r_precision": 1e-13}
            )
        except ConvergenceError:
            raise UndefinedStatisticError("The Cox model did not converge.") from None
    coefficient, se = fit.params_.iloc[0], fit.standard_errors_.iloc[0]
    if not se < _LARGEST_SE:
        raise UndefinedStatisticError(_SEPARATED)
    return float(coefficient / sd[0]), float(se / sd[0])
