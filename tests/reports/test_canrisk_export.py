"""Her score goes into a CanRisk file only with an alpha that CanRisk states for it."""

import datetime
from dataclasses import replace

import pytest

from prs_core.pedigree import editing
from prs_core.pedigree.formats import patient_answers, read_families
from prs_core.reports.canrisk import canrisk_file, left_out
from prs_core.scores.laboratory import laboratory_genetics
from prs_core.sources import Upload
from prs_core.visit.results import assess_visit
from tests.visit.visits import example


def exported(**changes):
    results = assess_visit(replace(example("models-disagree"), **changes))
    pedigree = results.family.pedigree
    return canrisk_file(results, pedigree), left_out(results, pedigree)


def test_a_european_prs313_is_written_and_read_back():
    file, lost = exported()
    assert b"##PRS_BC=alpha=0.501,zscore=1.3" in file
    z = patient_answers(read_families(Upload("a.canrisk", file)).headers[0])["prs_z"]
    assert z == pytest.approx(example("models-disagree").genetics.shown.z, abs=0.0005)
    assert [loss.count("grand") for loss in lost] == [4]


@pytest.mark.parametrize(
    ("genetics", "reason"),
    [
        (lambda: example("african-ancestry").genetics, "no alpha"),
        (lambda: example("consumer-array").genetics, "only part"),
        (lambda: laboratory_genetics("EUR", z=1, is_hers=False), "year of birth"),
    ],
)
def test_any_other_score_is_left_out(genetics, reason):
    file, lost = exported(genetics=genetics())
    assert b"PRS_BC" not in file
    assert reason in lost[0]


def test_what_raises_her_risk_and_has_no_place_in_the_file_is_listed():
    history = {"age": 50, "biopsies": 1, "biopsy_result": "lcis", "first_degree_relatives": 2}
    lost = exported(history=history, pedigree=editing.alone(), genetics=None)[1]
    assert lost == ["her LCIS", "the affected relatives whom only her history counts"]


def test_a_year_of_birth_counts_from_the_day_on_which_the_ages_held():
    file, _ = exported(
        history={"age": 50},
        pedigree=editing.alone(),
        ages_on=datetime.date(2020, 6, 1),
        assessed_on=datetime.date(2024, 6, 1),
    )
    assert b"\t50\t1970\t" in file
