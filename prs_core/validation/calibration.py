"""Whether risks, and the odds ratios that a score implies, are of the right size."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc, chdtri, logit, logsumexp, stdtrit

from prs_core.arrays import Flags, Floats, Integers
from prs_core.errors import UndefinedStatisticError
from prs_core.validation.estimate import Estimate, require_both, wald
from prs_core.validation.follow_up import FollowUp
from prs_core.validation.metrics import attempt
from prs_core.validation.regression import independent, logistic, logistic_intercept

_TAILS = np.array([0.01, 0.05, 0.10, 0.25])


def observed_expected(risk: Floats, follow_up: FollowUp) -> Estimate:
    """Observed over expected cases: above 1, the model predicts too few.

    With complete follow-up the interval is Poisson's exact one. Otherwise the observed risk is
    the Aalen-Johansen estimate, because leaving out the women who were lost inflates the ratio.
    """
    incidence = follow_up.incidence()
    if risk.sum() == 0:
        raise UndefinedStatisticError("The model expects no cases.")
    if not follow_up.known.all():
        mean = risk.mean()
        return Estimate(incidence.value / mean, incidence.low / mean, incidence.high / mean)
    observed, expected = follow_up.case.sum(), risk.sum()
    low = chdtri(2 * observed, 0.975) / 2 if observed else 0.0
    high = chdtri(2 * observed + 2, 0.025) / 2
    return Estimate(observed / expected, low / expected, high / expected)


def decile_of(risk: Floats) -> Integers:
    """Groups (low, high] at the deciles, numbered from 0. Repeated cut points are merged."""
    cuts = np.unique(np.quantile(risk, np.arange(11) / 10))
    group = np.searchsorted(cuts[1:-1], risk, side="left")
    return (np.cumsum(np.bincount(group) > 0) - 1)[group]


def calibration_deciles(risk: Floats, follow_up: FollowUp) -> pd.DataFrame:
    """The mean predicted and the observed risk in each decile of predicted risk."""
    decile = decile_of(risk)
    rows = []
    for number in range(decile.max() + 1):
        members = np.flatnonzero(decile == number)
        women = follow_up.take(members)
        cases = int(women.case.sum())
        seen, note = attempt(women.incidence, cases)
        predicted = risk[members].mean()
        rows.append(
            (number + 1, len(members), cases, predicted, seen.value, seen.low, seen.high, note)
        )
    columns = ["decile", "n", "cases", "predicted", "observed", "low", "high", "note"]
    return pd.DataFrame(rows, columns=columns)


def _chi_square(statistic: float, freedom: int) -> Estimate:
    if freedom < 1:
        raise UndefinedStatisticError("There are too few distinct values to form groups.")
    return Estimate(float(statistic), p=float(chdtrc(freedom, statistic)))


def hosmer_lemeshow(risk: Floats, case: Flags, *, fitted: bool) -> Estimate:
    """The chi-square over deciles. Risks `fitted` to these data cost two degrees of freedom."""
    require_both(case)
    decile = decile_of(risk)
    size, observed, expected = (np.bincount(decile, weights) for weights in (None, case, risk))
    variance = expected * (1 - expected / size)
    if (variance <= 0).any():
        raise UndefinedStatisticError("A whole decile has a risk of 0 or of 1.")
    return _chi_square(((observed - expected) ** 2 / variance).sum(), len(size) - 2 * fitted)


def _log_odds(risk: Floats) -> Floats:
    if ((risk <= 0) | (risk >= 1)).any():
        raise UndefinedStatisticError("Some risks are exactly 0 or 1.")
    return logit(risk)


def calibration_slope(risk: Floats, case: Flags) -> Estimate:
    """The coefficient of the predicted log odds. Below 1, the risks are too spread out."""
    fit = logistic(case, _log_odds(risk))
    return wald(fit.coefficient[0], fit.se[0])


def calibration_intercept(risk: Floats, case: Flags) -> Estimate:
    """What must be added to every predicted log odds; 0 is ideal."""
    fit = logistic_intercept(case, _log_odds(risk))
    return wald(fit.coefficient[0], fit.se[0])


def odds_ratio_deciles(log_odds: Floats, case: Flags) -> pd.DataFrame:
    """The observed and expected log odds ratio of each decile of the controls, against everyone.

    The score must be on its own log-odds scale, not standardised. Deciles with no case are left
    out.
    """
    require_both(case)
    controls = log_odds[~case]
    if abs(controls.mean()) < 0.2 and abs(controls.std() - 1) < 0.1:
        raise UndefinedStatisticError("It needs the raw score, and this one looks standardised.")
    decile = np.searchsorted(np.quantile(controls, np.arange(1, 10) / 10), log_odds, side="left")
    overall = logsumexp(controls) - np.log(len(controls))
    rows = []
    for number in range(10):
        cases, members = int((decile[case] == number).sum()), controls[decile[~case] == number]
        if cases and len(members):
            observed = np.log(cases / len(members) * len(controls) / case.sum())
            expected = logsumexp(members) - np.log(len(members)) - overall
            rows.append((number + 1, len(members), cases, expected, observed))
    return pd.DataFrame(rows, columns=["decile", "controls", "cases", "expected", "observed"])


def odds_ratio_slope(log_odds: Floats, case: Flags) -> Estimate:
    """The slope of observed on expected log odds ratios over deciles (Hou 2022); 1 is ideal."""
    from scipy.stats import linregress

    deciles = odds_ratio_deciles(log_odds, case)
    if len(deciles) < 3:
        raise UndefinedStatisticError("Fewer than three deciles have a case.")
    line = linregress(deciles["expected"], deciles["observed"])
    margin = stdtrit(len(deciles) - 2, 0.975) * line.stderr
    return Estimate(line.slope, line.slope - margin, line.slope + margin, line.stderr)


def tail_test(score: Floats, case: Flags, covariates: Floats | None = None) -> Estimate:
    """Whether a logistic model of the score fits in the tails of risk (after Song 2015).

    Residuals are summed over the lowest and highest 1%, 5%, 10% and 25% of fitted risks. The value
    is the largest of the four standardised sums, and the p-value allows for taking the largest.
    """
    from scipy.stats import multivariate_normal

    risk = logistic(case, score, covariates).fitted
    low, high = np.quantile(risk, [_TAILS, 1 - _TAILS])
    tails = ((risk[:, None] <= low) | (risk[:, None] >= high)).astype(float)
    terms = score[:, None] if covariates is None else np.column_stack([score, covariates])
    design = np.column_stack([np.ones(len(risk)), independent(terms, len(risk))])
    spread = (risk * (1 - risk))[:, None]
    shared = tails.T @ (spread * design)
    explained = shared @ np.linalg.pinv(design.T @ (spread * design)) @ shared.T
    covariance = tails.T @ (spread * tails) - explained
    if (np.diag(covariance) < 1e-6).any():
        raise UndefinedStatisticError("There are too few distinct values to form tails.")
    sd = np.sqrt(np.diag(covariance))
    largest = float(np.abs(tails.T @ (case - risk) / sd).max())
    normal = multivariate_normal(cov=covariance / np.outer(sd, sd), allow_singular=True, seed=0)
    inside = normal.cdf(np.full(len(sd), largest), lower_limit=np.full(len(sd), -largest))
    return Estimate(largest, p=float(np.clip(1 - inside, 0, 1)))
