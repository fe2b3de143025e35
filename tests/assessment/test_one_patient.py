"""One woman's verdict, open questions, drivers, what-ifs, guideline rules and medication."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from prs_core.assessment import guidelines, medication, what_if
from prs_core.assessment.alternatives import alternatives
from prs_core.assessment.evaluation import five_year_risks
from prs_core.assessment.guidelines import Status
from prs_core.assessment.patient import assess_patient
from prs_core.assessment.results import Side
from prs_core.assessment.score_curves import score_curves, subtype_curves
from prs_core.assessment.unknowns import open_questions
from prs_core.assessment.verdict import ignored, verdict
from prs_core.fields import patient
from prs_core.fields.kinds import NEVER
from prs_core.models.registry import MODELS
from prs_core.models.women import Women
from tests.visit.visits import COMPLETE


def assessed(**changes):
    return assess_patient(Women.one(COMPLETE | changes))


def statuses(assessment, region="US"):
    return {f.rule.id: f.status for f in guidelines.findings(assessment, region)}


@pytest.mark.parametrize(
    ("changes", "kind", "headline"),
    [
        ({"age": 40}, "below", "All 3 models agree: her 5-year risk is below 1.67%."),
        ({"age": 70, "first_degree_relatives": 2}, "above", "All 3 models agree"),
        ({"age": 40, "density": None}, "below", "Both models agree"),
        ({"age": 30}, "below", "Only iCARE-Lit applies"),
        ({"age": 60, "density": "d"}, "disagree", "The models disagree"),
        ({"dcis": "yes"}, "none", "No model here applies to her."),
    ],
)
def test_verdicts(changes, kind, headline):
    found = verdict(assessed(**changes), 0.0167)
    assert (found.kind, found.headline[: len(headline)]) == (kind, headline)


def test_a_disagreement_names_the_sides_and_the_fact_behind_it():
    assessment = assessed(age=60, density="d")
    found = verdict(assessment, 0.0167)
    assert found.sides[0] == "At or above 1.67%: BCSC-style."
    assert found.reasons[0].startswith(
        "Breast density (d, extremely dense) raises her risk, but only in BCSC-style."
    )
    assert "Breast density" in ignored(assessment, assessment.results["gail"])
    assert verdict(assessment, 0.05).kind == "below"


def test_unknown_is_not_below():
    assessment = assess_patient(Women.one({"age": 60, "race": "white"}))
    gail = assessment.results["gail"]
    risk = gail.risks["5y"]
    assert (risk.value, risk.average) == pytest.approx((0.0094, 0.0178), abs=5e-5)
    assert gail.side(0.0167) is Side.CANNOT_TELL
    assert gail.side(0.005) is Side.ABOVE
    found = verdict(assessment, 0.0167)
    assert found.kind == "undecided"
    assert found.reasons == ("Unanswered questions count as the lowest risk in Gail (BCRAT).",)
    assert "first-degree relatives with breast cancer" in found.unsettled[0]


def test_a_model_that_lacks_one_answer_says_what_it_could_give():
    (question,) = assessed(density=None).results["bcsc"].questions
    extremes = [assessed(density=d).results["bcsc"].risks["5y"].value for d in "ad"]
    assert (question.field, [question.span.low, question.span.high]) == ("density", extremes)


@settings(max_examples=25)
@given(st.sampled_from(["gail", "bcsc", "icare_lit"]), st.integers(35, 74), st.data())
def test_the_open_span_equals_trying_every_combination(key, age, data):
    model = MODELS[key]
    askable = sorted(set(model.card.inputs) - {"density", "population", "biopsy_result"})
    names = sorted(data.draw(st.sets(st.sampled_from(askable), min_size=1, max_size=4)))
    names += ["biopsy_result"] * ("biopsies" in names)
    woman = Women.one(COMPLETE | {"age": age} | dict.fromkeys(names))
    every = itertools.product(*((*patient.FIELDS[name].probes, None) for name in names))
    risks = five_year_risks(
        model, alternatives(woman, [dict(zip(names, each, strict=True)) for each in every])
    )
    _, span = open_questions(model, woman)
    found = (span.low, span.high) if span else (risks[-1], risks[-1])
    assert found == pytest.approx((np.nanmin(risks), np.nanmax(risks)), rel=1e-9)


def test_a_partly_read_score_gives_every_risk_a_range_and_may_be_too_close_to_call():
    woman = Women.one(COMPLETE | {"prs_z": 0.5, "prs_ancestry": "EUR"})
    assert assess_patient(woman).results["prs"].risks["5y"].score_range is None
    partly = woman.with_polygenic(replace(woman.polygenic, coverage=np.array([0.75])))
    results = assess_patient(partly).results
    assert results["gail"].risks["5y"].score_range is None
    for key in ("prs", "gail_prs", "bcsc_prs", "icare_lit_prs"):
        upper = assessed(prs_z=0.5 + 1.959964 * 0.5, prs_ancestry="EUR").results[key]
        for horizon, risk in results[key].risks.items():
            assert risk.score_range.high == pytest.approx(upper.risks[horizon].value)
        assert results[key].side(results[key].risks["5y"].value * 1.1) is Side.TOO_CLOSE


@pytest.mark.parametrize("age", [35, 47.3, 74.9, 79.5, 80])
def test_curves_start_at_zero_today_and_rise(age):
    for result in assessed(age=age, prs_z=1, prs_ancestry="EUR").numbered:
        curve = result.curve
        assert (curve.ages[0], curve.risk[0], curve.average[0]) == (age, 0, 0)
        assert (np.diff(curve.risk) > 0).all()
        assert curve.ages[-1] <= result.card.last_age


def test_her_score_lies_among_the_bands_and_its_subtypes_add_up_to_about_the_whole():
    assessment = assessed(prs_z=0, prs_ancestry="EUR")
    woman, result = assessment.woman, assessment.results["prs"]
    curves = score_curves(woman, result)
    np.testing.assert_allclose(curves.cumulative_bands[:, 3], result.curve.risk, rtol=0.01)
    assert curves.ten_year[int(woman.age[0]) - 20] == pytest.approx(result.risks["10y"].value)
    assert curves.age_reaching(0.02) < curves.age_reaching(0.026)
    both, ages = (woman.polygenic,) * 2, result.curve.ages
    first, alone = (subtype_curves(woman, ages, both, c) for c in ("competing", "separate"))
    np.testing.assert_allclose(sum(s.curve.average for s in first), result.curve.average)
    assert sum(s.curve.average[-1] for s in alone) > result.curve.average[-1]
    lacking = replace(woman.polygenic, log_or=np.array([np.nan]))
    assert subtype_curves(woman, ages, (woman.polygenic, lacking), "separate") == ()


def test_a_driver_is_the_ratio_to_the_same_woman_without_it():
    hers, without = (assessed(first_degree_relatives=n).results["gail"] for n in (2, 0))
    strongest = hers.drivers[0]
    assert strongest.topic == "Close family history"
    assert strongest.ratio == pytest.approx(hers.risks["5y"].value / without.risks["5y"].value)


def test_what_if_equals_assessing_the_changed_woman():
    assessment = assessed(alcohol_g_per_day=30, bmi=27, hormone_therapy="current_combined")
    scenarios = what_if.scenarios(assessment, what_if.lifestyle_result(assessment))
    assert [each.label for each in scenarios][1:] == [
        "No alcohol",
        "BMI under 25",
        "No hormone therapy",
        "All of these",
    ]
    changed = assessed(alcohol_g_per_day=0, bmi=22, hormone_therapy="former")
    np.testing.assert_allclose(scenarios[-1].curve.risk, changed.results["icare_lit"].curve.risk)
    unknown = assessed(alcohol_g_per_day=None, bmi=None, hormone_therapy=None)
    assert what_if.scenarios(unknown, what_if.lifestyle_result(unknown)) == []


def test_a_rule_is_judged_only_by_a_model_that_it_allows():
    assessment = assessed(age=60, density="d", prs_z=4, prs_ancestry="EUR")
    found = statuses(assessment)
    assert (found["asco_discuss"], found["nccn_discuss"]) == (Status.MET, Status.NOT_MET)
    assert found["uspstf_medication"] is Status.NOT_MET
    assert set(statuses(assessment, "UK").values()) == {Status.NOT_JUDGED}


def test_rules_met_by_a_finding_and_rules_that_are_not_about_her():
    lcis = statuses(assessed(biopsies=1, biopsy_result="lcis"))
    assert (lcis["asco_discuss"], lcis["uspstf_medication"]) == (Status.MET, Status.NOT_JUDGED)
    after_cancer = assessed(breast_cancer="yes", biopsies=1, biopsy_result="lcis")
    assert Status.MET not in statuses(after_cancer).values()
    assert statuses(assessed(first_degree_relatives=None))["nccn_discuss"] is Status.CANNOT_TELL
    assert "asco_benefit_rr_40" in statuses(assessed(age=44.5))
    assert "asco_benefit_rr_40" not in statuses(assessed(age=45))


def test_medication_is_worked_out_only_where_it_applies():
    def effects(**changes):
        assessment = assessed(first_degree_relatives=2, **changes)
        gail = assessment.results["gail"]
        assert medication.not_a_candidate(assessment, gail) == ""
        found = medication.drug_effects(assessment.woman, gail)
        return {e.drug: e.avoided / gail.risks["5y"].value for e in found if not e.excluded}

    assert effects(menopause_age=48) == pytest.approx(
        {"Tamoxifen": 0.30, "Raloxifene": 0.56, "Exemestane": 0.65, "Anastrozole": 0.61}
    )
    assert list(effects(menopause_age=NEVER)) == ["Tamoxifen"]
    assert "Tamoxifen" not in effects(menopause_age=48, hormone_therapy="current_estrogen")
    for changes, reason in (
        ({"age": 40}, "meets no US rule"),
        ({"first_degree_relatives": None}, "Cannot tell yet"),
        ({"age": 30}, "from age 35"),
        ({"pathogenic_variant": "BRCA1"}, "carrier"),
        ({"mastectomy": "yes"}, "mastectomy"),
    ):
        assessment = assessed(**changes)
        assert reason in medication.not_a_candidate(
            assessment, next(iter(assessment.numbered), None)
        )


@pytest.mark.parametrize(("age", "first_birth_age"), [(20, 20), (25, 25), (36, 33), (45, 33)])
def test_a_young_womans_open_span_holds_her_answers_taken_together(age, first_birth_age):
    raised = {"first_degree_relatives": 1, "biopsies": 1, "alcohol_g_per_day": 60, "births": 1}
    raised |= {"first_birth_age": first_birth_age}
    answered = assessed(age=age, **raised).results["icare_lit"].risks["5y"].value
    unknown = assessed(age=age, menopause_age=None, **dict.fromkeys(raised)).results["icare_lit"]
    assert unknown.open_span.high >= answered * (1 - 1e-9)


def test_no_rule_for_medication_is_met_under_35():
    lcis = {"biopsies": 1, "biopsy_result": "lcis", "menopause_age": 30}
    assert Status.MET not in statuses(assessed(age=34, **lcis)).values()
    assert statuses(assessed(age=35, **lcis))["asco_benefit_5y"] is Status.MET


def test_a_rule_stays_open_while_one_answer_could_meet_it():
    uncounted = assessed(biopsies=None, biopsy_result="atypical_hyperplasia", density="a")
    assert uncounted.results["bcsc"].risks["5y"].value < 0.0166
    assert statuses(uncounted)["asco_discuss"] is Status.CANNOT_TELL
    assert statuses(assessed(age=60, density=None))["asco_discuss"] is Status.CANNOT_TELL
    assert statuses(assessed(age=38, density=None))["asco_discuss"] is Status.NOT_MET
    early = assessed(age=36, menopause_age=35, first_degree_relatives=None)
    assert statuses(early)["fda_raloxifene"] is Status.CANNOT_TELL
