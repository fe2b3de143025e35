"""BCSC-style against the consortium's v2.0 calculator function. Its risks are in percent."""

import numpy as np
from numpy.testing import assert_allclose

from prs_core.assessment.cohort import assess_cohort
from prs_core.assessment.evaluation import evaluate
from prs_core.models import bcsc
from tests.models.support import answers, risks_of, women_of

RISKS = ["risk_pct_5y", "risk_pct_10y"]


def five_and_ten(women):
    return women.age + np.array([[5], [10]])


def test_average_woman_equals_the_official_figures():
    cases = answers("v2_average_risk")
    women = women_of(age=cases["age"], race=cases["race"])
    risks = bcsc.Bcsc().average(women, five_and_ten(women))
    assert_allclose(risks.T * 100, cases[RISKS], rtol=0, atol=1e-8)


def test_recursion_at_any_multiplier():
    cases = answers("v2_recursion_cases")
    women = women_of(age=cases["age"], race=cases["race"].replace("other_or_unknown", "other"))
    risks = bcsc.risk_with_multiplier(women, five_and_ten(women), cases["multiplier"].to_numpy())
    assert_allclose(risks.T * 100, cases[RISKS], rtol=0, atol=1e-7)


def test_whole_model_with_its_refusals():
    cases = answers("style_cases", keep_default_na=False, na_values=[""])
    findings = {
        name: name for name in ("non_proliferative", "proliferative_without_atypia", "lcis")
    }
    women = women_of(
        age=cases["age"],
        race=cases["race"].replace("other_or_unknown", "other"),
        density=cases["density"].where(cases["density"] != "unknown"),
        first_degree_relatives=cases["family_history"].map({"no": 0, "yes": 1}),
        biopsies=(cases["biopsy"] != "none").astype(float).where(cases["biopsy"] != "unknown"),
        biopsy_result=cases["biopsy"].map(
            findings | {"proliferative_with_atypia": "atypical_hyperplasia"}
        ),
    )
    result = assess_cohort(women, models=["bcsc"]).models["bcsc"]
    assert_allclose(np.c_[result.risk_5y, result.risk_10y] * 100, cases[RISKS], rtol=0, atol=1e-7)
    assert result.refusal.notna().sum() == 25


def test_no_lifetime_risk_even_within_ten_years_of_80():
    result = risks_of("bcsc", age=73, density="b")
    assert result.risk_10y[0] > 0
    assert np.isnan(result.risk_to_80[0])


def test_a_huge_multiplier_takes_all_who_do_not_die_in_the_first_year():
    woman = women_of(age=60, race="white")
    invasive, dcis, death = (rates[60, 0] for rates in bcsc._rates())
    risks = bcsc.risk_with_multiplier(woman, five_and_ten(woman), 1e6)
    assert_allclose(risks, (1 - death) * invasive / (invasive + dcis))


def test_no_risk_beyond_ten_years():
    woman, model = women_of(age=50, density="b"), bcsc.Bcsc()
    risks = evaluate(model.card, model.risk, woman, np.array([[60.0], [61.0]]), np.array([True]))
    assert np.isnan(risks[:, 0]).tolist() == [False, True]


def test_a_benign_finding_is_a_biopsy_even_without_a_count():
    her = {"age": 55, "race": "white", "density": "c"}
    found = risks_of("bcsc", **her, biopsy_result="no_atypia").risk_5y
    assert found == risks_of("bcsc", **her, biopsies=1).risk_5y
    assert found > risks_of("bcsc", **her, biopsy_result="no_atypia", biopsies=0).risk_5y
