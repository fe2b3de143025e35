"""Risk from a score: against Py-iCARE 1.3 and R's iCARE, a naive twin, and the papers."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import prs_core
from prs_core.models import hazards, population, prs, score_bands
from prs_core.models.with_score import score_ratio
from tests.models.papers import PAPER_FIGURES, our_figure, risk
from tests.models.support import answers, naive_baseline, risks_of, yearly_sum

PLACES = st.integers(0, len(population.KEYS) - 1)
AGES = st.floats(0, 85)


def test_equals_icare_under_its_yearly_rule_and_the_exact_integral_under_ours():
    for case in answers("icare_prs_only").itertuples():
        place, log_or = population.KEYS.index(case.population), math.log(case.or_per_sd)
        hazard = prs.baseline(np.array([place]), np.array([log_or]))[:, 0] * math.exp(
            log_or * case.z
        )
        ages = case.age_start, case.age_end
        as_icare = yearly_sum(hazard, population.mortality()[:, place], *ages, icare_rule=True)
        assert as_icare == pytest.approx(case.risk_pyicare, rel=1e-5)
        assert as_icare == pytest.approx(case.risk_r_icare, rel=2e-4)
        assert risk(place, log_or, case.z, *ages)[0] == pytest.approx(
            case.risk_exact_derived, rel=1e-6
        )


@given(PLACES, st.floats(0, 1.09), st.floats(-4, 4), AGES, AGES)
def test_equals_the_naive_twin(place, log_or, z, one_age, other_age):
    start, end = sorted([one_age, other_age])
    hazard = naive_baseline(population.incidence()[:, place], log_or) * math.exp(log_or * z)
    expected = yearly_sum(hazard, population.mortality()[:, place], start, end)
    assert risk(place, log_or, z, start, end)[0] == pytest.approx(expected, rel=1e-8, abs=1e-15)


@given(PLACES, st.floats(0.05, 1), st.floats(20, 75))
def test_rises_with_the_score_and_with_time_and_stays_a_probability(place, log_or, age):
    by_score = risk(place, log_or, np.linspace(-6, 6, 13), age, 85)
    by_time = risk(place, log_or, 0, age, np.linspace(age, 85, 9))
    assert (np.diff(by_score) > 0).all()
    assert by_score[-1] < 1
    assert by_time[0] == 0
    assert (np.diff(by_time) > 0).all()


@given(PLACES, st.floats(0, 0.7))
def test_all_scores_together_have_the_populations_risk(place, log_or):
    nodes, weights = hazards.normal_nodes(13)
    expected = population.average_risk(np.array([place]), np.zeros(1), np.array([[80.0]]))[0, 0]
    assert risk(place, log_or, nodes, 0, 80) @ weights == pytest.approx(expected, rel=2e-3)
    assert risk(place, 0, 2, 0, 80)[0] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("ages", [(50, 86), (60, 50), (-1, 50), (math.nan, 50)])
def test_ages_beyond_the_rates_are_refused(ages):
    with pytest.raises(prs_core.InputError, match="at most 85"):
        prs_core.absolute_risk(0, *ages, or_per_sd=1.61, population="uk")


def test_bands_equal_the_mean_of_their_women():
    for (key, odds), cases in answers("bands_derived").groupby(["population", "or_per_sd"]):
        bands = list(zip(cases["from_pct"], cases["to_pct"], strict=True))
        for start, end in ((20, 50), (20, 80), (40, 50), (60, 70)):
            table = prs_core.band_risks(start, end, or_per_sd=odds, population=key, bands=bands)
            assert_allclose(table["risk"], cases[f"risk_{start}_{end}"], rtol=1e-3)


@pytest.mark.parametrize(
    "case", PAPER_FIGURES, ids=lambda case: f"{case.population} {case.quantity}"
)
def test_the_figures_that_the_docs_set_beside_the_papers(case):
    assert our_figure(case) == pytest.approx(case.derived, abs=0.03)


def test_a_threshold_may_never_be_reached():
    ten_year = score_bands.ten_year_risks(population.KEYS.index("china"), math.log(1.46), 0)
    assert score_bands.first_age_reaching(ten_year, 0.02) is None


def test_the_score_enters_a_clinical_model_with_mean_one_less_the_family_history():
    nodes, weights = hazards.normal_nodes(40)
    log_or = math.log(1.61)
    assert score_ratio(nodes, log_or, 0) @ weights == pytest.approx(1)
    assert_allclose(score_ratio(1.5, log_or, np.array([0, 1])), [1.8239, 1.6283], atol=5e-5)


@pytest.mark.parametrize("age", [42, 52])
@pytest.mark.parametrize("relatives", [0, 1, 3])
@pytest.mark.parametrize(
    ("key", "race", "most"),
    [("gail", "white", 2), ("gail", "chinese", 1), ("bcsc", "white", 1), ("icare_lit", "white", 1)],
)
def test_only_the_relatives_that_the_model_counts_are_taken_off(key, race, most, relatives, age):
    history = {"age": age, "race": race, "density": "c", "first_degree_relatives": relatives}
    neutral = (1 + min(relatives, most)) * math.log(1.61) / 2
    alone = risks_of(key, **history).risk_10y
    assert_allclose(
        risks_of(f"{key}_prs", **history, prs_z=neutral, prs_ancestry="EUR").risk_10y, alone
    )
    higher = risks_of(f"{key}_prs", **history, prs_z=neutral + 1, prs_ancestry="EUR").risk_10y
    assert_allclose(higher, 1 - (1 - alone) ** 1.61, rtol=0.02)
