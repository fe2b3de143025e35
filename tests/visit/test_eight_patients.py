"""A counselor's day: each patient gets a clear answer or a clear reason, and a report."""

import datetime
from dataclasses import replace

import pytest

from prs_core.assessment.guidelines import Status
from prs_core.assessment.results import Side
from prs_core.errors import VisitError
from prs_core.fields.kinds import NEVER
from prs_core.pedigree import editing
from prs_core.pedigree.family import GeneTest
from prs_core.reports import rows, sentences
from prs_core.reports.note import chart_note
from prs_core.reports.pdf import pdf_report
from prs_core.scores.individual import person_genetics
from prs_core.scores.laboratory import laboratory_genetics
from prs_core.sources import Upload
from prs_core.visit import Visit, body
from prs_core.visit.file import read_visit, visit_bytes
from prs_core.visit.results import assess_visit
from prs_core.wording import percent
from tests.visit.test_every_screen import shown, started
from tests.visit.visits import COMPLETE, EXAMPLES, VISITS, example, pdf_pages


def seen(visit):
    """Her results, the text of her own page of the report, and that of the clinician's."""
    results = assess_visit(visit)
    hers, *clinicians = pdf_pages(pdf_report(results))
    assert results.verdict.headline in clinicians[0]
    assert results.verdict.headline in chart_note(results)
    return results, hers, " ".join(clinicians)


def five_years(results):
    return {result.card.key: result.risks["5y"].value for result in results.assessment.numbered}


def without(*names):
    return {name: answer for name, answer in COMPLETE.items() if name not in names}


def test_a_23andme_file_gives_a_range_to_her_rank_and_to_her_risks():
    genetics = person_genetics(EXAMPLES / "example-d-array.txt")
    results, hers, clinicians = seen(Visit(history=COMPLETE, genetics=genetics))
    assert rows.key_findings(results) == [("Polygenic score", "73rd percentile (50th to 89th)")]
    risk = results.assessment.results["gail_prs"].risks["5y"]
    assert risk.score_range.low < risk.value < risk.score_range.high
    assert "between 50 and 89" in hers
    assert f"score added it would be about {round(risk.value * 1000)} of 1,000" in hers
    assert "23andMe v5 proxy table" in clinicians
    assert "Page 3 of 3" in clinicians, "a usual visit's report"


def test_a_laboratorys_percentile_raises_each_model_that_adds_it():
    genetics = laboratory_genetics("EUR", percentile=95, is_hers=True)
    results, hers, clinicians = seen(Visit(history=COMPLETE, genetics=genetics))
    risks = five_years(results)
    for model in ("gail", "bcsc", "icare_lit"):  # 1.61 ** 1.645, less the centring
        assert risks[f"{model}_prs"] / risks[model] == pytest.approx(1.955, rel=0.02)
    assert results.verdict.reasons == (
        "Polygenic score (z = +1.64) raises her risk, but only in the models that include it.",
    )
    assert "Some other models give you a higher figure" in hers
    assert "It is not a 95% chance" in hers
    assert "Reported by a laboratory" in clinicians
    assert "not validated: BCSC-style and the models “+ PRS”" in clinicians
    chosen = replace(results.visit, explained_model="gail_prs")
    assert "to that model has not been validated" in seen(chosen)[1]


def test_a_brca2_carrier_is_one_click_from_brcapro_and_the_mri_rule():
    visit = Visit(history=COMPLETE | {"age": 41.0, "pathogenic_variant": "BRCA2"})
    assert "applies to you needs your family tree" in seen(visit)[1]
    app = shown(started(), "results", **{"visit-0-inputs": visit})
    next(button for button in app.button if "as a carrier" in button.label).click().run()
    results, hers, clinicians = seen(app.session_state["visit-0-inputs"])
    assert list(five_years(results)) == ["brcapro"]
    assert results.explained.risks["to_80"].value > 0.5
    assert rows.key_findings(results) == [
        (
            "Ovarian cancer by age 80, with her ovaries in place",
            percent(results.family.ovarian[-1]),
        ),
        ("US guideline rules met", "MRI and added screening"),
    ]
    assert "You carry an inherited gene variant" in hers
    assert "Your risk of ovarian cancer" in hers
    assert "Every model but BRCAPRO: Does not apply to a carrier" in clinicians
    assert "No relatives entered. Known carriers: patient (BRCA2)." in clinicians
    assert "Pathogenic variant: BRCA2" in clinicians
    assert "offset" not in clinicians, "she has no score to speak of"


def test_a_carrier_is_offered_no_screening_of_organs_that_she_has_had_removed():
    alone = editing.alone()
    pedigree = alone.with_person(replace(alone[alone.counselee], oophorectomy_age=40))
    history = COMPLETE | {"pathogenic_variant": "BRCA1", "mastectomy": "yes"}
    results = assess_visit(Visit(history=history, pedigree=pedigree))
    assert sentences.topics(results) == ["What your variant means for your relatives"]


def test_a_carrier_of_two_genes_is_not_told_that_she_might_carry_one():
    alone = editing.alone()
    her = replace(alone[alone.counselee], tests=(GeneTest("BRCA1", "positive"),))
    history = COMPLETE | {"pathogenic_variant": "CHEK2"}
    results, hers, _ = seen(Visit(history=history, pedigree=alone.with_person(her)))
    assert "CHEK2 and BRCA1" in results.alerts[0]
    assert "A gene test can show" not in hers
    assert "Your risk of ovarian cancer" in hers


def test_a_black_woman_of_38_is_told_what_her_fathers_side_means():
    visit = example("paternal-history")
    visit = replace(visit, history=visit.history | {"race": "black"}, genetics=None)
    results, hers, _ = seen(visit)
    risks = five_years(results)
    assert max(risks["gail"], risks["bcsc"]) < 0.01 < 0.0167 < risks["brcapro"]
    assert [reason.split(" (")[0] for reason in results.verdict.reasons] == ["Wider family history"]
    found = dict(rows.key_findings(results))
    assert found["US guideline rules met"] == "MRI and added screening; Genetic testing"
    chance = round(results.family.patient.p_carrier * 1000)
    assert chance > 100
    assert f"about {chance} carry an inherited variant" in hers
    assert "BRCAPRO+BCRAT model" in hers
    assert "The lowest does not count all the cancers in your family" in hers


def test_a_lower_band_is_not_passed_off_as_the_rule_for_mri():
    found = dict(rows.key_findings(assess_visit(VISITS["high risk"]())))
    assert "screening (lower band only: moderate-risk category)" in found["UK guideline rules met"]


def test_a_woman_of_80_is_asked_for_nothing_that_could_not_help():
    history = without("density", "menopause_age") | {"age": 80.0, "postmenopausal": "yes"}
    results, hers, clinicians = seen(Visit(history=history | {"first_birth_age": 31.0}))
    assert list(five_years(results)) == ["gail", "icare_lit"]
    assert results.assessment.results["bcsc"].refusals == ("For ages 35 to 74.",)
    assert all("to_80" not in result.risks for result in results.assessment.numbered)
    assert "by age 90" in hers
    assert "The average at her age: also reaches 1.67%" in clinicians
    assert "Past menopause, age unknown" in clinicians
    after_menopause = [finding for finding in results.findings if finding.rule.after_menopause]
    assert {finding.status for finding in after_menopause} == {Status.MET}


@pytest.mark.parametrize("typed", [(5.0, 4.0, 150.0), (None, 64.0, 150.0)])
def test_feet_and_pounds(typed):
    answers = body.from_us_units(*typed)
    assert answers["height_cm"] == 162.6
    assert answers["bmi"] == round(703.07 * 150 / 64**2, 1)


def test_a_height_that_is_missing_or_could_mean_two_things_is_refused():
    assert body.from_metric(170.0, None) == {"height_cm": 170.0}
    for typed in ((5.4, None, 150.0), (None, None, 150.0)):
        with pytest.raises(VisitError, match="Give"):
            body.from_us_units(*typed)


def test_past_menopause_and_its_age_must_agree():
    for answer, age in (("yes", NEVER), ("no", 50.0)):
        with pytest.raises(VisitError, match="contradict"):
            assess_visit(Visit(history=COMPLETE | {"postmenopausal": answer, "menopause_age": age}))
    not_yet = assess_visit(Visit(history=without("menopause_age") | {"postmenopausal": "no"}))
    assert ("Age at menopause", "No menopause yet") in rows.inputs(not_yet)


def test_lcis_gives_one_reason_and_no_reassurance():
    history = without("biopsies", "density") | {"biopsy_result": "lcis"}
    results, hers, clinicians = seen(Visit(history=history))
    assert rows.refusals(results) == ["Every model: Does not apply after LCIS."]
    assert rows.key_findings(results) == [("US guideline rules met", "Risk-reducing medication")]
    assert "women who have had LCIS" in hers
    assert "does not mean that your risk is low" in hers
    assert "1,000" not in hers
    assert "Tyrer-Cuzick (IBIS)" in clinicians


def test_an_adopted_woman_is_neither_reassured_nor_asked_about_her_relatives():
    history = without("first_degree_relatives") | {"age": 48.0}
    results, hers, _ = seen(Visit(history=history, pedigree=editing.alone()))
    assert results.assessment.results["gail"].side(0.0167) is Side.CANNOT_TELL
    assert "Her family history is not known" in results.verdict.unsettled[0]
    assert "Ask about" not in results.verdict.unsettled[0]
    assert "cannot rule out" in results.assessment.results["brcapro"].cautions[-1]
    assert rows.key_findings(results) == []
    assert "missing (first-degree relatives" in hers

    nothing, hers, _ = seen(Visit(history={"age": 45.0}, pedigree=editing.alone()))
    assert nothing.verdict.kind == "undecided"
    assert "give you 9 to 10 of 1,000" in hers, "Gail's 5 counts all unknowns as the lowest risk"
    risk = nothing.explained.risks["5y"]
    assert (nothing.explained.card.key, risk.value) == (
        "icare_lit",
        pytest.approx(risk.average, rel=0.02),
    )


def test_last_years_file_is_one_click_from_this_years_ages():
    today = datetime.date.today()
    old = replace(example("paternal-history"), assessed_on=today - datetime.timedelta(days=400))
    reopened = read_visit(Upload("visit.json", visit_bytes(old)))
    app = shown(started(), "results", **{"visit-0-inputs": reopened})
    next(button for button in app.button if button.label == "Update ages").click().run()
    results, hers, _ = seen(app.session_state["visit-1-inputs"])
    assert f"age 39 · Synthetic example Assessed {today}" in hers
    assert results.visit.pedigree["mother"].age == old.pedigree["mother"].age + 1
    assert results.visit.genetics == old.genetics


def test_a_changed_answer_dates_an_old_visit_today_and_keeps_the_offer_of_new_ages():
    today = datetime.date.today()
    old = Visit(history=COMPLETE, assessed_on=today - datetime.timedelta(days=400))
    app = shown(started(), "history", **{"visit-0-inputs": old})
    app.number_input(key="visit-0-history-biopsies").set_value(1).run()
    assert app.session_state["visit-0-inputs"].assessed_on == today
    assert any("Make her 53" in each.value for each in app.markdown)


def test_a_sample_that_was_read_but_not_confirmed_is_pointed_out():
    app = shown(started(), "genotypes", **{"visit-0-inputs": Visit(history=COMPLETE)})
    app.file_uploader[0].upload("a.vcf", (EXAMPLES / "example-a.vcf").read_bytes()).run()
    for screen in ("results", "documents"):
        assert "not used yet" in shown(app, screen).warning[0].value
    shown(app, "genotypes")
    next(button for button in app.button if "go to results" in button.label).click().run()
    assert app.title[0].value == "Results"
    assert any("91st percentile" in each.value for each in app.markdown)
