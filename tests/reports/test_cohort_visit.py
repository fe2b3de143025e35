"""A cohort's row as a visit, when her family comes from a file."""

from dataclasses import replace

import pytest

from prs_core.errors import PedigreeError
from prs_core.pedigree.formats import read_families
from prs_core.reports.cohort_visit import visit_of
from prs_core.sources import Upload
from prs_core.validation.intake import build_cohort
from prs_core.validation.layout import Layout, cohort_sheet
from prs_core.visit.results import assess_visit

FAMILY = """family,id,father,mother,sex,counselee,age,breast_age
P,4,2,3,F,,41,
P,1,2,3,F,yes,45,
P,2,,,M,,74,
P,3,,,F,,61,42
Q,1,,,F,yes,50,
"""


def her_visit(pedigrees):
    families = read_families(Upload("families.csv", pedigrees.encode()))
    sheet = cohort_sheet(Upload("patients.csv", b"id,age\nP,45\nQ,50\n"))
    return visit_of(build_cohort(sheet, Layout(), families=families), 0, None, families, 0.0167)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("F,yes,45", "F,,45", "counselee"),
        ("F,,61", "F,yes,61", "counselee"),
        ("P,1,2,3", "P,1,2,9", "9, is not in the family"),
        ("P,4,2,3", "P,3,2,", "more than one person"),
        ("P,3,,", "P,3,2,1", "their own ancestor"),
        ("P,2,,,M", "P,2,,,F", "entered as a woman"),
    ],
)
def test_a_family_that_would_give_a_relatives_risk_or_an_unreadable_file_is_refused(
    old, new, message
):
    with pytest.raises(PedigreeError, match=message):
        her_visit(FAMILY.replace(old, new))


def test_a_fault_that_the_screen_can_put_right_is_opened():
    family = assess_visit(her_visit(FAMILY.replace("61,42", "61,72"))).family
    assert "above their age" in family.problem


def test_her_age_can_be_changed_without_a_second_one_left_in_her_pedigree():
    visit = her_visit(FAMILY)
    assert visit.history["age"] == 45
    assert assess_visit(replace(visit, history=visit.history | {"age": 50.0})).alerts == []
