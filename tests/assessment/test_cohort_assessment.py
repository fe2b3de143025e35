"""What holds for every model in the registry, and agreement between them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import cohen_kappa_score

from prs_core.assessment.cohort import assess_cohort
from prs_core.assessment.concordance import concordance
from prs_core.assessment.evaluation import WOMEN_AT_ONCE
from prs_core.assessment.family import with_families
from prs_core.assessment.joining import join_ids, with_genotypes
from prs_core.assessment.patient import assess_patient
from prs_core.errors import InputError
from prs_core.models.registry import MODELS
from prs_core.models.women import Women
from prs_core.simulation.families import simulate_families
from prs_core.simulation.women import simulate_women
from tests.models.support import women_of


def simulated(count, seed, **answers):
    frame, random = simulate_women(count, seed=seed), np.random.default_rng(seed)
    frame = frame.assign(prs_z=random.normal(size=count), prs_ancestry="AFR")
    frame = frame.assign(**{"age": frame["age"] + random.random(count).round(1) * 0.9} | answers)
    ids = frame.pop("id").to_numpy(object)
    women = Women.of(ids, dict(frame.drop(columns="site").items()))
    relatives = women.number("first_degree_relatives")
    return with_families(women, simulate_families(ids, women.age, relatives, seed=seed))


def numbers(women):
    models = assess_cohort(women).models.values()
    return np.array([[m.risk_5y, m.risk_10y, m.risk_to_80] for m in models])


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_risks_are_ordered_probabilities_that_do_not_depend_on_other_rows(seed):
    women = simulated(30, seed)
    risks, rows = numbers(women), np.random.default_rng(seed).integers(0, 30, 7)
    assert (risks[:, 0] > 0).all()
    assert (risks[:, 0] < risks[:, 1]).all()
    assert np.nanmax(risks) < 1
    assert_allclose(numbers(women.take(rows)), risks[..., rows], rtol=1e-13)


def test_a_cohort_of_several_chunks_equals_its_parts():
    women = simulated(WOMEN_AT_ONCE + 100, 1)
    assert_allclose(numbers(women)[..., -200:], numbers(women.take(slice(-200, None))), rtol=1e-13)


def test_one_patient_gets_her_row_of_the_cohort():
    women = simulated(6, 2)
    risks = numbers(women)
    for row in range(len(women)):
        results = assess_patient(women.take(np.array([row]))).results.values()
        for result, expected in zip(results, risks[..., row], strict=True):
            hers = [risk.value for risk in result.risks.values()]
            assert_allclose(hers, expected[~np.isnan(expected)], rtol=1e-13)


@pytest.mark.parametrize(
    ("answers", "reason", "still_apply"),
    [
        ({"breast_cancer": "yes"}, "after breast cancer", set()),
        ({"dcis": "yes"}, "after DCIS", set()),
        ({"biopsies": 1, "biopsy_result": "lcis"}, "after LCIS", set()),
        ({"chest_radiation": "yes"}, "after chest radiation", set()),
        ({"pathogenic_variant": "PALB2"}, "carrier", set()),
        ({"pathogenic_variant": "yes"}, "carrier", set()),
        ({"pathogenic_variant": "BRCA1"}, "carrier", {"brcapro"}),
        ({"mastectomy": "yes"}, "mastectomy", {"brcapro"}),
        ({"implants": "yes"}, "implants", set(MODELS) - {"bcsc", "bcsc_prs"}),
        ({"density": None}, "density", set(MODELS) - {"bcsc", "bcsc_prs"}),
        ({"bmi": 2.0}, "Body mass", set(MODELS) - {"icare_lit", "icare_lit_prs"}),
        ({"prs_ancestry": None}, "ancestry", {key for key in MODELS if "prs" not in key}),
        ({"age": 83}, "For ages", {"gail", "gail_prs", "brcapro", "brcapro_bcrat"}),
    ],
)
def test_who_gets_no_number_and_why(answers, reason, still_apply):
    assessment = assess_cohort(simulated(3, 3, **answers))
    assert set(assessment.five_year) == still_apply
    for key in set(MODELS) - still_apply:
        model = assessment.models[key]
        assert np.isnan([model.risk_5y, model.risk_10y, model.risk_to_80]).all()
        assert all(reason in note for note in model.note)


@pytest.mark.parametrize(
    "answers",
    [
        {"menarche_age": 51},
        {"menarche_age": 15, "first_birth_age": 14},
        {"births": 0, "first_birth_age": 25},
        {"biopsies": 0, "biopsy_result": "atypical_hyperplasia"},
        {"biopsies": -1},
    ],
)
def test_a_contradiction_is_refused(answers):
    assert assess_cohort(Women.one({"age": 50, **answers})).five_year == {}


def test_a_horizon_beyond_the_model_is_empty_and_says_so():
    gail = assess_cohort(women_of(age=[80, 82])).models["gail"]
    assert np.isnan([gail.risk_10y, gail.risk_to_80]).tolist() == [[False, True], [True, True]]
    assert "No 10-year risk" in gail.note[1]


def test_her_own_columns_are_kept_even_under_one_of_our_headings():
    frame = assess_cohort(women_of(age=50)).frame(pd.DataFrame({"gail_5y": ["hers"]}))
    assert frame["gail_5y_given"][0] == "hers"
    assert frame["gail_5y"][0] > 0


def test_genotypes_outrank_a_laboratorys_score_unless_they_give_none():
    women = women_of(age=50, prs_z=[1, 2, None], prs_ancestry="EUR")
    scored = replace(women.polygenic, z=np.array([-1, np.nan, np.nan]))
    assert_allclose(with_genotypes(women, scored).polygenic.z, [-1, 2, np.nan])


def test_ids_join_as_text():
    ids = np.array(["007", "8"], dtype=object)
    join = join_ids("genotypes", ids, ["7", "8"])
    assert (list(join.patients_without), list(join.without_patient)) == (["007"], ["7"])
    with pytest.raises(InputError, match="leading zeros"):
        join_ids("genotypes", ids, ["7"])


def test_concordance_reproduces_mccarthys_table_6_for_bcrat_and_bcsc():
    counts = [15_995, 13_401, 6756, 86_404]
    at, under = 0.0167, 0.016699
    a, b = np.repeat([at, at, under, under], counts), np.repeat([at, under, at, under], counts)
    row = concordance({"a": np.r_[a, np.nan, at], "b": np.r_[b, at, np.nan]}).iloc[0]
    assert row[["both_high", "only_a_high", "only_b_high", "both_low"]].tolist() == counts
    assert row["n"] == 122_556
    assert row["discordance"] == pytest.approx(0.1093 + 0.0551, abs=1e-4)
    assert row["kappa"] == pytest.approx(cohen_kappa_score(a >= at, b >= at))


def test_kappa_is_undefined_when_everyone_is_on_one_side():
    assert np.isnan(concordance({"a": np.zeros(3), "b": np.zeros(3)})["kappa"][0])


def test_a_threshold_typed_as_a_percentage_is_refused():
    with pytest.raises(InputError, match=r"0\.0167"):
        concordance({}, 1.67)
