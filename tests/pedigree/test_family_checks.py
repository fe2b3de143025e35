from dataclasses import replace

import pytest
from hypothesis import given

from prs_core.errors import PedigreeError
from prs_core.pedigree import checks
from prs_core.pedigree.columns import Families
from prs_core.pedigree.family import MAX_PEOPLE, GeneTest, Pedigree, Person
from tests.pedigree.builders import POSITIVE_BRCA1, family, pedigrees

SIBLINGS = {"sisters": 1, "brothers": 1}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"mother": {"age": 50, "breast_age": 51}}, "mother at breast cancer is above their age"),
        ({"mother": {"age": 50, "oophorectomy_age": 60}}, "mother at removal of both ovaries is"),
        ({"mother": {"age": 126}}, "the age of mother must be 0 to 125"),
        ({"mother": {"age": -1}}, "the age of mother must be 0 to 125"),
        ({"mother": {"breast_age": 0}}, "the age of mother at breast cancer must be 1 to 125"),
        ({"sister": {"breast_age": 50, "contralateral_age": 49}}, "sister comes before the first"),
        ({"sister": {"contralateral_age": 49}}, "sister has cancer in the other breast but no"),
        ({"sister": {"er": "positive"}}, "sister has tumour markers but no breast cancer"),
        ({"father": {"ovarian_age": "unknown"}}, "father is a man, and cannot have had ovarian"),
        ({"sister": {"prostate_age": 60, "name": "{A}"}}, "sister ({A}) is a woman"),
        ({"patient": {"twin": "1"}, "brother": {"twin": "1"}}, "brother has an identical twin of"),
        ({"patient": {"twin": "1"}, "mother": {"twin": "1"}}, "twin with other parents"),
        (
            {
                "patient": {"twin": "1", "tests": (GeneTest("BRCA1", "negative"),)},
                "sister": {"twin": "1", "tests": POSITIVE_BRCA1},
            },
            "patient tested negative in a gene in which their identical twin tested positive",
        ),
    ],
)
def test_an_impossible_history_names_the_person_and_the_rule(changes, message):
    pedigree = family(SIBLINGS, **changes)
    assert message in checks.problems(Families.of({"": pedigree}))[0]
    checks.require_structure(pedigree)


@pytest.mark.parametrize(
    ("pedigree", "message"),
    [
        (family(mother={"sex": "male"}), "the mother of patient is entered as a man"),
        (family(father={"sex": "female"}), "the father of patient is entered as a woman"),
        (family(mother={"father": "99"}), "the father of mother, 99, is not in the family"),
        (family(maternal_grandmother={"mother": "3"}), "mother is their own ancestor"),
        (family(father={"father": "2"}), "father is their own ancestor"),
        (Pedigree((Person("1", "female"), *[Person("2", "male")] * 2), "1"), "the id 2 is used"),
        (replace(family(), counselee="99"), "exactly one person must be marked"),
        (family(mother={"father": ""}), "an id is empty"),
        (family(mother={"tests": POSITIVE_BRCA1 * 2}), "two results for one gene"),
        (Pedigree((), "1"), "nobody in it"),
        (Pedigree(tuple(Person(str(n), "male") for n in range(MAX_PEOPLE + 1)), "1"), "1,000"),
    ],
)
def test_a_broken_structure_is_refused(pedigree, message):
    with pytest.raises(PedigreeError, match=message):
        checks.require_structure(pedigree)


@given(pedigrees(most=8))
def test_a_possible_family_passes_beside_an_impossible_one(pedigree):
    families = Families.of({"bad": family(father={"father": "2"}), "good": pedigree})
    assert [bool(problem) for problem in checks.problems(families)] == [True, False]
    assert families.take(slice(1, 2)).pedigree(0) == pedigree
