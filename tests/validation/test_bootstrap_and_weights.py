"""The fast statistics against slow ones written from their definitions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from prs_core.errors import UndefinedStatisticError
from prs_core.validation import association, calibration, discrimination
from prs_core.validation.bootstrap import (
    Resamples,
    Sample,
    bootstrap,
    difference_test,
    share_at_or_above,
)
from prs_core.validation.follow_up import FollowUp

seeds = st.integers(0, 10_000)


def followed(seed, count=60):
    """Whole years, so that cancers, deaths and losses tie with each other and with year 5."""
    random = np.random.default_rng(seed)
    event = random.choice(3, count, p=[0.5, 0.3, 0.2])
    time = random.integers(0, 9, count).astype(float)
    time[:2], event[:2] = (8, 1), (0, 1)
    return FollowUp(time, event == 1, event == 2)


def counts_of(resamples):
    """Women by replicates."""
    return resamples.pool[resamples.starts[:, None] + np.arange(resamples.replicates)]


def test_every_replicate_equals_scikit_learn_on_the_same_resample():
    random = np.random.default_rng(3)
    risks = [random.integers(1, 9, 300) / 100, random.random(300) / 10]
    case = random.random(300) < 0.2
    overlapping = np.arange(300), np.arange(0, 300, 2), np.arange(100, 200)
    samples = [Sample(rows, random.uniform(0.5, 2, len(rows))) for rows in overlapping]
    resamples = Resamples.of(300, 130, seed=7)
    draws = bootstrap(risks, case, samples, resamples)
    counts = np.column_stack([np.ones(300), counts_of(resamples)])
    for model, group, replicate in np.ndindex(2, 3, 131):
        if replicate not in (0, 1, 127, 128, 130):
            continue
        rows = samples[group].rows
        risk, y, drawn = risks[model][rows], case[rows], counts[rows, replicate]
        weight = drawn * samples[group].weight
        assert {
            name: each[model, group, replicate] for name, each in draws.items()
        } == pytest.approx(
            {
                "auc": roc_auc_score(y, risk, sample_weight=weight),
                "observed_expected": weight @ y / (drawn @ risk),
            },
            abs=1e-12,
        )


@pytest.mark.parametrize("unusual", [0, 0.2, 1])
def test_a_share_is_spread_as_if_each_woman_were_drawn(unusual):
    random = np.random.default_rng(4)
    risk = random.integers(1, 9, 400) / 100
    weight = np.where(random.random(400) < unusual, random.choice(9, 400) / 2, 1.3)
    sample = Sample(np.arange(400), weight)
    [draws] = share_at_or_above([risk], sample, Resamples.of(400, 8000, seed=0), threshold=0.06)
    drawn = random.poisson(1, (8000, 400)) * weight
    naive = drawn @ (risk >= 0.06) / drawn.sum(axis=1)
    assert draws[0] == pytest.approx(np.average(risk >= 0.06, weights=weight))
    assert draws[1:].std() == pytest.approx(naive.std(), rel=0.04)
    ends = [0.025, 0.975]
    assert np.quantile(draws[1:], ends) == pytest.approx(np.quantile(naive, ends), abs=0.004)


def test_counts_are_poisson_and_independent_between_replicates():
    counts = counts_of(Resamples.of(5000, 1000, seed=0))[:, ::8].astype(float)
    assert (counts.mean(), counts.var()) == pytest.approx((1, 1), abs=0.01)
    assert np.abs(np.corrcoef(counts.T) - np.eye(125)).max() < 0.07


def test_replicates_are_uncorrelated_even_when_the_women_use_the_whole_pool():
    women, random = 300_000, np.random.default_rng(5)
    case = np.arange(women) < 3000  # sorted, as exports often are
    score = random.normal(size=women) + 0.5 * case
    everyone = [Sample(np.arange(women), np.ones(women))]
    areas = bootstrap([score], case, everyone, Resamples.of(women, 1000, seed=0))["auc"][0, 0, 1:]
    assert areas.std() == pytest.approx(discrimination.auc(score, case).se, rel=0.07)
    lagged = [np.corrcoef(areas[lag:], areas[:-lag])[0, 1] for lag in range(1, 30)]
    assert np.abs(lagged).max() < 0.11  # 3.5 standard errors


def test_pairing_gives_the_variance_of_delongs_paired_test():
    random = np.random.default_rng(0)
    first = random.normal(size=4000)
    second = first + random.normal(0, 0.5, 4000)
    case = random.random(4000) < 0.05 * np.exp(0.4 * first)
    everyone = [Sample(np.arange(4000), np.ones(4000))]
    areas = bootstrap([first, second], case, everyone, Resamples.of(4000, 2000, seed=1))["auc"]
    paired = discrimination.auc_difference(first, second, case)
    assert difference_test(areas[0, 0], areas[1, 0]).se == pytest.approx(paired.se, rel=0.05)
    assert difference_test(areas[0, 0], areas[0, 0]).p == 1


@given(seeds)
def test_incidence_and_weights_agree_with_the_life_table(seed):
    women = followed(seed)
    free, incidence = 1.0, 0.0
    for year in range(6):
        at_risk, now = (women.time >= year).sum(), women.time == year
        incidence += free * (now & women.cancer).sum() / at_risk
        free *= 1 - (now & (women.cancer | women.death)).sum() / at_risk
    assert women.incidence().value == pytest.approx(incidence)
    assert (women.weight * women.case).mean() == pytest.approx(incidence)
    assert women.weight.mean() == pytest.approx(1)
    assert women.incidence_at(np.array([5.0])) == pytest.approx(incidence)


def test_follow_up_cut_off_at_five_years_keeps_its_controls():
    women = FollowUp(np.array([1.0, 2, 5, 5, 5, 5.01]), np.arange(6) == 0, np.zeros(6, bool))
    assert women.weight.tolist() == pytest.approx([1, 0, 1.25, 1.25, 1.25, 1.25])


@given(seeds)
def test_auc_and_its_curve_follow_from_the_pairs(seed):
    case = followed(seed).case
    score = np.random.default_rng(seed).integers(0, 6, len(case)).astype(float)
    pairs = (np.sign(score[case, None] - score[~case]) + 1) / 2
    assert discrimination.auc(score, case).value == pytest.approx(pairs.mean())
    assert discrimination.auc(-score, case).value == pytest.approx(1 - pairs.mean())
    _, fpr, tpr = discrimination.roc_curve(score, case, np.ones(len(case)))
    assert np.trapezoid(tpr, fpr) == pytest.approx(pairs.mean())


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_a_scores_unit_changes_no_odds_ratio(scale):
    random = np.random.default_rng(0)
    score, case = random.normal(size=500), random.random(500) < 0.3
    found = association.or_per_sd(scale * (score + 40), case)
    assert found.high == pytest.approx(association.or_per_sd(score, case).high)


def test_theoretical_band_ratios_are_what_a_normal_score_gives():
    random = np.random.default_rng(0)
    case = np.arange(120_000) % 2 == 0
    bands = association.percentile_bands(random.normal(size=len(case)) + 0.5 * case, case)
    assert bands["odds_ratio"].tolist() == pytest.approx(bands["theoretical"].tolist(), rel=0.08)


def test_a_site_without_cases_does_not_spoil_the_adjusted_ratio():
    random = np.random.default_rng(0)
    score, barren = random.normal(size=900), np.arange(900) < 100
    case = (random.random(900) < 0.2) & ~barren
    found = association.or_per_sd(score, case, barren[:, None].astype(float))
    sd = association.control_sd(score, case)
    expected = association.odds_ratio(score[~barren], case[~barren], per=sd)
    assert found.high == pytest.approx(expected.high, abs=1e-6)


RISING = np.arange(40.0)
TOP_TEN = RISING >= 30


@pytest.mark.parametrize(
    ("compute", "reason"),
    [
        (lambda: discrimination.auc(RISING, RISING < 0), "no cases"),
        (lambda: discrimination.auc(RISING, RISING >= 0), "no controls"),
        (lambda: association.or_per_sd(RISING, TOP_TEN), "separated"),
        (lambda: association.or_per_sd(RISING * 0, TOP_TEN), "same value"),
        (lambda: association.or_per_sd(RISING, RISING % 2 == 0, RISING[:, None]), "covariates"),
        (lambda: association.or_top_quartile(RISING, TOP_TEN), "reference band"),
        (lambda: association.meta_analysis([]), "Fewer than two"),
        (lambda: calibration.calibration_slope(RISING / 39, TOP_TEN), "exactly 0 or 1"),
        (lambda: calibration.odds_ratio_slope((RISING - 14.5) / 8.7, TOP_TEN), "standardised"),
        (lambda: FollowUp(RISING / 10, RISING < 5, RISING < 0).incidence(), "followed for 5"),
    ],
)
def test_an_undefined_statistic_says_why(compute, reason):
    with pytest.raises(UndefinedStatisticError, match=reason):
        compute()
