"""Each statistic against R's answer; `tests.validation.answers` credits the packages."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013

from prs_core.validation import association, calibration, discrimination, usefulness
from prs_core.validation.bootstrap import Resamples, Sample, bootstrap
from prs_core.validation.regression import logistic
from tests.validation.answers import (
    CASE,
    CLOSED_FORM,
    COHORT,
    DATA,
    FITTED,
    KNOWN,
    PRS,
    R,
    adjusters,
    follow_up_of,
)

each_risk = pytest.mark.parametrize("risk", ["risk_a", "risk_b"])
each_adjustment = pytest.mark.parametrize("kind", ["crude", "adjusted"])


def covariates(kind, women=KNOWN):
    return adjusters(women) if kind == "adjusted" else None


def same(found, answer, tolerance, **names):
    for ours, theirs in names.items():
        assert getattr(found, ours) == approx(answer[theirs], abs=tolerance), ours


def same_ratio(found, answer):
    same(found, answer, FITTED, value="ratio", low="lower", high="upper", se="se")


@pytest.mark.parametrize("name", ["prs", "risk_a", "risk_b", "minus_prs"])
def test_auc(name):
    score = -PRS if name == "minus_prs" else KNOWN[name].to_numpy()
    interval = {"low": "lower", "high": "upper", "se": "se"}
    same(
        discrimination.auc(score, CASE), R["auc_delong", name], CLOSED_FORM, value="auc", **interval
    )
    found = discrimination.hanley_mcneil(score, CASE)
    same(found, R["auc_hanley_mcneil", name], CLOSED_FORM, **interval)


def test_delong_tests():
    found = discrimination.auc_difference(*KNOWN[["risk_b", "risk_a"]].to_numpy().T, CASE)
    same(found, R["delong_paired", "risk_b-risk_a"], CLOSED_FORM, value="difference", p="p")
    history = KNOWN["famhist"].to_numpy() == 1
    areas = [discrimination.auc(PRS[rows], CASE[rows]) for rows in (history, ~history)]
    found = discrimination.unpaired_difference(*areas, (history.sum(), (~history).sum()))
    same(found, R["delong_unpaired", "prs famhist1-famhist0"], CLOSED_FORM, p="p")


def test_adjusted_aucs():
    found = discrimination.adjusted_auc(PRS, CASE, adjusters(KNOWN))
    same(found, R["adjusted_auc_linear", "prs empirical"], CLOSED_FORM, value="auc")
    assert found.se == approx(R["auc_delong", "prs"]["se"], rel=0.15)
    found = discrimination.stratified_auc(PRS, CASE, list(KNOWN.groupby("site").indices.values()))
    same(found, R["adjusted_auc_stratified", "prs by site"], CLOSED_FORM, value="auc")


@each_adjustment
def test_odds_ratios(kind):
    same_ratio(association.or_per_sd(PRS, CASE, covariates(kind)), R["or_per_sd", kind])
    same_ratio(association.or_per_iqr(PRS, CASE, covariates(kind)), R["or_per_iqr", kind])


def test_quartiles_and_interaction():
    same_ratio(association.or_top_quartile(PRS, CASE), R["or_q4_vs_q1", "crude"])
    found = association.interaction(PRS, CASE, KNOWN["famhist"].to_numpy(float), adjusters(KNOWN))
    same_ratio(found, R["interaction", "z x famhist"])
    same(found, R["interaction", "z x famhist"], FITTED, p="p")


@each_adjustment
def test_bands(kind):
    answer = pd.read_csv(DATA / "bands.csv")
    found = association.percentile_bands(PRS, CASE, covariates(kind))
    assert found[["controls", "cases"]].equals(answer[["controls", "cases"]])
    assert np.log(found["odds_ratio"]).tolist() == approx(answer[f"log_or_{kind}"], abs=FITTED)
    se = np.log(found["high"] / found["odds_ratio"]) / 1.959964
    assert se.tolist() == approx(answer[f"se_{kind}"], abs=FITTED, nan_ok=True)


@each_adjustment
def test_cox(kind):
    women = follow_up_of(COHORT)
    score = COHORT["prs"].to_numpy()
    found = association.hr_per_sd(score, women.time, women.cancer, covariates(kind, COHORT))
    same_ratio(found, R["cox_hr_per_sd", f"{kind} efron"])


def test_harrell_and_incidence():
    women = follow_up_of(COHORT)
    found = discrimination.harrell_c(COHORT["prs"].to_numpy(), women.time, women.cancer)
    same(found, R["harrell_c", "prs"], CLOSED_FORM, value="c")
    same(women.incidence(), R["aalen_johansen_5y", "all"], CLOSED_FORM, value="cancer", se="se")


@each_risk
def test_observed_expected(risk):
    found = calibration.observed_expected(KNOWN[risk].to_numpy(), follow_up_of(KNOWN))
    same(found, R["oe_binary", risk], CLOSED_FORM, value="ratio", low="exact_lower")
    same(found, R["oe_binary", risk], CLOSED_FORM, high="exact_upper")
    found = calibration.observed_expected(COHORT[risk].to_numpy(), follow_up_of(COHORT))
    same(found, R["oe_aalen_johansen", risk], CLOSED_FORM, value="ratio", low="lower", high="upper")


@each_risk
def test_calibration_with_known_outcomes(risk):
    risks = KNOWN[risk].to_numpy()
    for fitted, p in ((False, "p_external"), (True, "p_df_minus_2")):
        found = calibration.hosmer_lemeshow(risks, CASE, fitted=fitted)
        same(found, R["hosmer_lemeshow", risk], CLOSED_FORM, value="chisq", p=p)
    found = calibration.calibration_slope(risks, CASE)
    same(found, R["calibration_slope", risk], FITTED, value="slope", se="se")
    found = calibration.calibration_intercept(risks, CASE)
    same(found, R["calibration_intercept", risk], FITTED, value="intercept", se="se")
    answer = pd.read_csv(DATA / "deciles.csv").query("model == @risk")
    deciles = calibration.calibration_deciles(risks, follow_up_of(KNOWN))
    assert (deciles["n"] * deciles["observed"]).tolist() == approx(answer["observed"].tolist())
    assert (deciles["n"] * deciles["predicted"]).tolist() == approx(answer["expected"].tolist())


@each_risk
def test_brier_and_time_dependent_auc(risk):
    for women, name in ((KNOWN, "brier_binary"), (COHORT, "brier_ipcw_5y")):
        found = usefulness.brier(women[risk].to_numpy(), follow_up_of(women))
        same(found, R[name, risk], CLOSED_FORM, value="brier")
    women = follow_up_of(COHORT)
    everyone = [Sample(np.arange(len(COHORT)), women.weight)]
    draws = bootstrap(
        [COHORT[risk].to_numpy()], women.case, everyone, Resamples.of(len(COHORT), 2000, seed=0)
    )
    assert draws["auc"][0, 0, 0] == approx(R["time_auc_5y", risk]["auc"], abs=CLOSED_FORM)
    assert draws["auc"][0, 0, 1:].std() == approx(R["time_auc_5y", risk]["se"], rel=0.05)


@pytest.mark.parametrize(("name", "cuts"), [("categorical", [0.0167, 0.03]), ("continuous", None)])
def test_reclassification(name, cuts):
    old, new = KNOWN[["risk_a", "risk_b"]].to_numpy().T
    found = usefulness.reclassification(old, new, CASE, np.ones(len(CASE)), cuts)
    answer = R[f"nri_{name}", "risk_a->risk_b"]
    same(found.net, answer, CLOSED_FORM, value="nri")
    same(found, answer, CLOSED_FORM, cases_up="up_cases", cases_down="down_cases")
    same(found, answer, CLOSED_FORM, controls_up="up_controls", controls_down="down_controls")


@pytest.mark.parametrize("kind", ["binary", "competing_risk"])
@pytest.mark.parametrize("model", ["risk_a", "risk_b", "all"])
def test_net_benefit(kind, model):
    women = KNOWN if kind == "binary" else COHORT
    answer = pd.read_csv(DATA / "net_benefit.csv").query("kind == @kind and model == @model")
    risk = np.ones(len(women)) if model == "all" else women[model].to_numpy()
    found = usefulness.net_benefit(risk, follow_up_of(women), answer["threshold"].to_numpy())
    assert found == approx(answer["net_benefit"].to_numpy(), abs=CLOSED_FORM)


def test_meta_analysis():
    sd, age = association.control_sd(PRS, CASE), KNOWN[["age"]].to_numpy(float)
    sites = KNOWN.groupby("site").indices.values()
    pooled = association.meta_analysis(
        [association.odds_ratio(PRS[rows], CASE[rows], age[rows], per=sd) for rows in sites]
    )
    answer = R["meta_fixed", "sites"]
    assert np.log(pooled.ratio.value) == approx(answer["log"], abs=FITTED)
    same(pooled.ratio, answer, FITTED, se="se")
    same(pooled, answer, FITTED, q="q", p_heterogeneity="p_q")
    assert pooled.i_squared == approx(answer["i2_percent"] / 100, abs=FITTED)


@pytest.mark.parametrize("prevalence", [0.01, 0.12])
def test_liability_r2(prevalence):
    found = association.liability_r2(PRS, CASE, prevalence)
    same(found, R["r2_liability", f"prs K={prevalence}"], CLOSED_FORM, value="r2")


def test_odds_ratio_slope_and_tail_test():
    answer = R["oe_or_slope_deciles", "prs"]
    found = calibration.odds_ratio_slope(PRS, CASE)
    same(found, answer, CLOSED_FORM, value="slope", low="lower", high="upper")
    slope = logistic(CASE, PRS).coefficient[0]
    assert slope == approx(R["oe_or_slope_individual", "prs"]["slope"], abs=FITTED)
    found = calibration.tail_test(PRS, CASE)
    same(found, R["tail_test", "raw"], FITTED, value="max_abs_z")
    same(found, R["tail_test", "raw"], 1e-3, p="p")
