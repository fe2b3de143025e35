"""Mistakes that would tell a patient a wrong risk, numbered 3 to 11.

Those that need a browser (1, 2 and 12, and the prefilled form of 3) are in `test_visit_screens`.
"""

from dataclasses import replace

import numpy as np
import pytest

import prs_core
from prs_core.assessment.guidelines import Status
from prs_core.assessment.results import Side
from prs_core.errors import GenotypeError, VisitError
from prs_core.pedigree.family import GeneTest
from prs_core.reports import rows, sentences
from prs_core.reports.note import chart_note
from prs_core.scores.individual import person_genetics
from prs_core.scores.laboratory import laboratory_genetics
from prs_core.simulation.genotype_files import vcf_bytes
from prs_core.simulation.genotypes import simulate_genotypes
from prs_core.sources import Upload
from prs_core.visit import Visit
from prs_core.visit.results import assess_visit
from prs_core.wording import percent
from tests.visit.visits import COMPLETE, example


def with_score(z, visit=None, **answers):
    visit = visit or Visit(history=COMPLETE | answers)
    return assess_visit(replace(visit, genetics=laboratory_genetics("EUR", z=z, is_hers=True)))


def vcf(calls):
    return Upload("a.vcf", vcf_bytes(calls))


def test_3_unknown_never_becomes_none_without_a_word():
    results = assess_visit(Visit(history=COMPLETE | {"first_degree_relatives": None}))
    assert results.assessment.results["gail"].side(0.0167) is Side.CANNOT_TELL
    assert "lowest risk: first-degree relatives" in " ".join(rows.caveats(results))
    assert "may be too low" in sentences.warnings(results)[0]
    assert assess_visit(Visit(history={"age": 60})).explained.card.key == "icare_lit"
    unasked = assess_visit(Visit(history=COMPLETE | {"dcis": None}))
    assert rows.caveats(unasked) == ["Not answered, and taken as no: DCIS."]


@pytest.mark.parametrize("history", [{}, {"age": 50, "menarche_age": 60}, {"age": 500}])
def test_3_no_result_comes_from_a_missing_age_or_an_impossible_answer(history):
    with pytest.raises(VisitError):
        assess_visit(Visit(history=history))


def test_4_a_refused_model_is_on_neither_side():
    results = assess_visit(Visit(history=COMPLETE | {"age": 76, "first_degree_relatives": 2}))
    assert results.assessment.results["bcsc"].side(0.0167) is Side.NO_NUMBER
    assert results.verdict.headline == "Both models agree: her 5-year risk is at or above 1.67%."
    ineligible = with_score(1, chest_radiation="yes")
    assert (ineligible.assessment.numbered, ineligible.explained) == ([], None)
    assert ineligible.verdict.unsettled[0] == "Does not apply after chest radiation."


def test_5_only_brcapro_meets_the_mri_rule_and_lifetime_has_its_ages():
    def mri(results):
        return next(f for f in results.findings if f.rule.id == "nccn_mri")

    visit = example("models-disagree")
    atypia = {"biopsies": 2, "biopsy_result": "atypical_hyperplasia", "first_birth_age": 35}
    high = with_score(3, replace(visit, history=visit.history | atypia | {"menarche_age": 10}))
    assert all(high.assessment.results[key].risks["to_80"].value > 0.2 for key in ("gail", "prs"))
    assert mri(high).status is Status.NOT_MET
    assert mri(with_score(3, replace(high.visit, pedigree=None))).status is Status.NOT_JUDGED
    family = mri(assess_visit(example("paternal-history")))
    assert family.status is Status.MET
    assert "from 38 to 85" in family.basis


def test_6_rounding_never_decides():
    assert percent(0.01668, beside=[0.0167]) == "1.668%"
    assert percent(0.016699999, beside=[0.0167]) == "1.6699999%"
    assert percent(0.0167, beside=[0.0167]) == "1.67%"
    visit = Visit(history=COMPLETE)
    risk = assess_visit(visit).assessment.results["gail"].risks["5y"].value
    for threshold, side in ((risk, "At or above"), (np.nextafter(risk, 1), "Below")):
        assert (
            side in rows.model_rows(assess_visit(replace(visit, threshold=threshold)))[0].values()
        )


def test_7_a_missing_genotype_is_not_zero_and_no_sample_is_taken_unasked():
    calls = simulate_genotypes(["A", "B"], seed=1, panel=False)
    with pytest.raises(GenotypeError, match="which is hers"):
        person_genetics(vcf(calls))
    counts = calls.counts[:, [0, 0]]
    counts[::3] = [-1, 0]
    missing, zero = prs_core.score(vcf(replace(calls, counts=counts)), ancestry="EUR").itertuples()
    assert missing.observed_sum == pytest.approx(zero.observed_sum)
    assert abs(missing.raw_score - zero.raw_score) > 0.05
    assert missing.percentile_low < missing.percentile < missing.percentile_high


def test_7_either_build_gives_the_same_score():
    one, other = (
        prs_core.score(vcf(simulate_genotypes(["A"], seed=2, build=build)))
        for build in ("GRCh37", "GRCh38")
    )
    assert (one["build"][0], other["build"][0]) == ("GRCh37", "GRCh38")
    assert one["z"][0] == pytest.approx(other["z"][0])


def test_8_her_ancestry_places_the_score_and_her_race_selects_the_rates():
    visit = example("african-ancestry")
    as_white = assess_visit(replace(visit, history=visit.history | {"race": "white"}))
    assert "African" in as_white.visit.genetics.reference_group
    assert as_white.assessment.woman.polygenic.log_or[0] < np.log(1.4)
    assert ("Population rates", "US non-Hispanic White") in rows.inputs(as_white)
    not_hers = replace(visit, genetics=laboratory_genetics("EUR", z=2, is_hers=False))
    assert assess_visit(not_hers).assessment.results["prs"].refusals


def test_9_family_history_is_not_counted_twice():
    def ratio(relatives):
        results = with_score(1, first_degree_relatives=relatives).assessment.results
        return results["gail_prs"].risks["5y"].value / results["gail"].risks["5y"].value

    assert ratio(1) / ratio(0) == pytest.approx(np.exp(-(np.log(1.61) ** 2) / 2), rel=0.01)


def test_10_untested_uncertain_and_unknown_are_no_evidence_and_a_relatives_variant_is_kept():
    visit = example("paternal-history")

    def results(who, **changes):
        changed = visit.pedigree.with_person(replace(visit.pedigree[who], **changes))
        return assess_visit(replace(visit, pedigree=changed))

    def chance(who, **changes):
        return results(who, **changes).family.patient.p_carrier

    def tested(result, gene="BRCA1"):
        return {"tests": (GeneTest(gene, result),)}

    untested = chance("his_sister")
    assert chance("his_sister", **tested("uncertain")) == untested
    assert chance("his_sister", **tested("negative")) < untested
    assert chance("father", **tested("positive")) > 0.4
    assert chance("sister", age=None) > untested > chance("sister", age=80)
    other_gene = results("mother", **tested("positive", "PALB2"))
    assert "PALB2" in other_gene.alerts[0]
    assert "PALB2" in chart_note(other_gene)
    assert "PALB2" in " ".join(sentences.warnings(other_gene))


def test_11_a_low_score_reassures_neither_a_carrier_nor_a_strong_family():
    low, high = (with_score(z, example("brca2-carrier")) for z in (-3, 3))
    assert [result.risks for result in low.assessment.numbered] == [high.explained.risks]
    assert "does not offset" in low.alerts[0]
    family = with_score(-3, example("paternal-history"))
    assert family.explained.card.key == "brcapro_bcrat"
    assert family.assessment.results["prs"].cautions
    assert "does not cancel" in " ".join(sentences.score_rank(family))


def test_11_an_affected_aunt_or_an_open_question_does_not_hide_her_atypia():
    visit = example("models-disagree")
    aunt = replace(visit.pedigree["his_sister"], breast_age=75)
    history = visit.history | {"biopsies": 2, "biopsy_result": "atypical_hyperplasia"}
    with_aunt = replace(visit, history=history, pedigree=visit.pedigree.with_person(aunt))
    assert assess_visit(with_aunt).explained.card.key == "brcapro_bcrat"
    history = history | {"first_degree_relatives": 1, "density": None}
    assert (
        assess_visit(Visit(history=history | {"menarche_age": None})).explained.card.key == "gail"
    )
    uncounted = assess_visit(Visit(history=history | {"biopsies": None}))
    assert "atypical cells" in sentences.warnings(uncounted)[0]
    assert "Ignores her atypical hyperplasia" in chart_note(uncounted)


def test_10_a_relatives_variant_is_told_even_if_the_pedigree_has_an_error():
    visit = example("models-disagree")
    mother = replace(
        visit.pedigree["mother"], breast_age=99, tests=(GeneTest("BRCA1", "positive"),)
    )
    results = assess_visit(replace(visit, pedigree=visit.pedigree.with_person(mother)))
    assert "BRCA1" in sentences.warnings(results)[0]


def test_5_later_surgery_does_not_change_her_nice_category():
    visit = replace(example("brca2-carrier"), guidelines="UK")
    her = replace(visit.pedigree["patient"], oophorectomy_age=41)
    after = assess_visit(replace(visit, pedigree=visit.pedigree.with_person(her))).findings
    assert after == assess_visit(visit).findings
    removed = assess_visit(replace(visit, history=visit.history | {"mastectomy": "yes"})).findings
    assert {finding.status for finding in removed} == {Status.NOT_JUDGED}


def test_7_she_is_told_her_percentiles_range_and_an_absurd_score_gives_no_risk():
    visit = example("consumer-array")
    assert "between 50 and 89" in sentences.score_rank(assess_visit(visit))[0]
    absurd = tuple(replace(placement, z=14.0) for placement in visit.genetics.placements)
    results = assess_visit(replace(visit, genetics=replace(visit.genetics, placements=absurd)))
    assert not any(result.card.needs for result in results.assessment.numbered)
