"""The size of a score's effect: odds and hazard ratios, percentile bands, pooling."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr, ndtri

from prs_core.arrays import Flags, Floats
from prs_core.errors import UndefinedStatisticError
from prs_core.validation.estimate import Estimate, ratio, require_both
from prs_core.validation.metrics import caution
from prs_core.validation.regression import cox, logistic

GAO_BANDS = (0, 5, 10, 20, 40, 60, 80, 90, 95, 100)
MAVADDAT_BANDS = (0, 1, 5, 10, 20, 40, 60, 80, 90, 95, 99, 100)


def control_sd(score: Floats, case: Flags) -> float:
    """The unit in which odds ratios are reported."""
    require_both(case)
    if np.ptp(score[~case]) == 0:
        raise UndefinedStatisticError("Every control has the same value.")
    return float(score[~case].std(ddof=1))


def odds_ratio(
    score: Floats, case: Flags, covariates: Floats | None = None, *, per: float
) -> Estimate:
    """The odds ratio for a rise of `per` in the score, with Wald's interval."""
    fit = logistic(case, score, covariates)
    return ratio(fit.coefficient[0] * per, fit.se[0] * per)


def or_per_sd(score: Floats, case: Flags, covariates: Floats | None = None) -> Estimate:
    """The odds ratio per standard deviation of the controls' scores."""
    return odds_ratio(score, case, covariates, per=control_sd(score, case))


def or_per_iqr(score: Floats, case: Flags, covariates: Floats | None = None) -> Estimate:
    """The odds ratio per interquartile range of the controls' scores (Hou 2022)."""
    require_both(case)
    spread = np.ptp(np.quantile(score[~case], [0.25, 0.75]))
    if spread == 0:
        raise UndefinedStatisticError("The controls' interquartile range is zero.")
    return odds_ratio(score, case, covariates, per=spread)


def or_top_quartile(score: Floats, case: Flags, covariates: Floats | None = None) -> Estimate:
    """The odds ratio of the controls' top quartile against their bottom one (Hou 2022)."""
    top = _band_ratios(score, case, covariates, (0, 25, 50, 75, 100), reference=0)[-1]
    if top.note:
        raise UndefinedStatisticError(top.note)
    return top.odds_ratio


def hr_per_sd(
    score: Floats, time: Floats, cancer: Flags, covariates: Floats | None = None
) -> Estimate:
    """Cox's hazard ratio per SD of everyone's scores, over all follow-up. Deaths are censored."""
    coefficient, se = cox(time, cancer, score, covariates)
    return ratio(coefficient * score.std(ddof=1), se * score.std(ddof=1))


def interaction(
    score: Floats, case: Flags, modifier: Floats, covariates: Floats | None = None
) -> Estimate:
    """The factor by which the odds ratio per SD changes with each unit of `modifier`."""
    sd = control_sd(score, case)
    z = (score - score.mean()) / sd
    others = [z, modifier] if covariates is None else [z, modifier, covariates]
    fit = logistic(case, z * (modifier - modifier.mean()), np.column_stack(others))
    return ratio(fit.coefficient[0], fit.se[0])


@dataclass(frozen=True)
class _Band:
    controls: int
    cases: int
    odds_ratio: Estimate
    note: str


def _band_ratios(
    score: Floats, case: Flags, covariates: Floats | None, edges: Sequence[int], reference: int
) -> list[_Band]:
    require_both(case)
    band = np.searchsorted(np.percentile(score[~case], edges[1:-1]), score, side="left")
    controls, cases = (np.bincount(band[side], minlength=len(edges) - 1) for side in (~case, case))
    usable = (controls > 0) & (cases > 0)
    if not usable[reference]:
        raise UndefinedStatisticError("The reference band has no cases or no controls.")
    ratios = {reference: Estimate(1.0)}
    if others := [int(index) for index in np.flatnonzero(usable) if index != reference]:
        rows = usable[band]
        indicators = (band[rows, None] == others).astype(float)
        fit = logistic(case[rows], indicators, None if covariates is None else covariates[rows])
        ratios |= dict(zip(others, map(ratio, fit.coefficient, fit.se), strict=True))
    return [
        _Band(
            int(controls[index]),
            int(cases[index]),
            ratios.get(index, Estimate(np.nan)),
            "" if usable[index] else "The band has no cases or no controls.",
        )
        for index in range(len(usable))
    ]


def percentile_bands(
    score: Floats, case: Flags, covariates: Floats | None = None, edges: Sequence[int] = GAO_BANDS
) -> pd.DataFrame:
    """Odds ratios of the controls' percentile bands against the 40th to 60th.

    `theoretical` is what the fitted odds ratio per SD implies if the score is normal in controls
    and its effect is log-linear (Mavaddat 2019).
    """
    middle = edges.index(40)
    bands = _band_ratios(score, case, covariates, edges, middle)
    shares = np.array(edges) / 100
    shift = np.log(or_per_sd(score, case, covariates).value)
    odds = np.diff(ndtr(ndtri(shares) - shift)) / np.diff(shares)
    return pd.DataFrame(
        {
            "band": f"{low}–{high}%",
            "controls": band.controls,
            "cases": band.cases,
            "odds_ratio": band.odds_ratio.value,
            "low": band.odds_ratio.low,
            "high": band.odds_ratio.high,
            "theoretical": theoretical,
            "note": f"Undefined. {band.note}" if band.note else caution(band.cases),
        }
        for (low, high), band, theoretical in zip(
            pairwise(edges), bands, odds / odds[middle], strict=True
        )
    )


@dataclass(frozen=True)
class Pooled:
    """A fixed-effect meta-analysis."""

    ratio: Estimate
    q: float
    p_heterogeneity: float
    i_squared: float
    """The share of the variation that lies between studies, from 0 to 1."""


def meta_analysis(ratios: Sequence[Estimate]) -> Pooled:
    """Pool the studies' ratios by inverse variance. Studies without an estimate take no part."""
    known = [study for study in ratios if study.se > 0]
    if len(known) < 2:
        raise UndefinedStatisticError("Fewer than two groups have an estimate.")
    logs = np.log([study.value for study in known])
    weight = np.array([study.se**-2 for study in known])
    pooled = np.average(logs, weights=weight)
    q, freedom = float(weight @ (logs - pooled) ** 2), len(known) - 1
    between = (q - freedom) / q if q > freedom else 0.0
    return Pooled(ratio(pooled, weight.sum() ** -0.5), q, float(chdtrc(freedom, q)), between)


def liability_r2(score: Floats, case: Flags, prevalence: float) -> Estimate:
    """The variance in liability that the score explains (Lee 2012).

    `prevalence` is the share of the population, not of the sample, that has the disease.
    """
    control_sd(score, case)
    observed = np.corrcoef(score, case)[0, 1] ** 2
    sampled = case.mean()
    threshold = ndtri(1 - prevalence)
    density = np.exp(-(threshold**2) / 2) / np.sqrt(2 * np.pi)
    excess = density / prevalence * (sampled - prevalence) / (1 - prevalence)
    scale = (prevalence * (1 - prevalence) / density) ** 2 / (sampled * (1 - sampled))
    return Estimate(scale * observed / (1 + scale * observed * excess * (excess - threshold)))
