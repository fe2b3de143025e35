"""What one person's history says, where no outside answer covers it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given

from prs_core.pedigree import editing
from prs_core.pedigree.columns import Families
from prs_core.pedigree.family import GeneTest, Pedigree, Person
from prs_core.pedigree.likelihood import likelihoods
from prs_core.pedigree.penetrance import shipped_penetrance
from tests.pedigree.builders import POSITIVE_BRCA1, family, histories, probabilities


def own(*people):
    alone = {str(place): Pedigree((person,), person.id) for place, person in enumerate(people)}
    return likelihoods(Families.of(alone), np.zeros(len(people), dtype=int), shipped_penetrance())


@pytest.mark.parametrize(
    "surgery", [{}, {"oophorectomy_age": 40}, {"mastectomy_age": 35, "oophorectomy_age": 45}]
)
@pytest.mark.parametrize("cancer", ["breast_age", "ovarian_age"])
def test_an_undated_diagnosis_is_the_sum_over_its_possible_ages(cancer, surgery):
    if cancer == "ovarian_age":
        surgery = {name: age for name, age in surgery.items() if name == "mastectomy_age"}
    woman = Person("1", "female", age=55, **surgery)
    dated = own(*(replace(woman, **{cancer: age}) for age in range(1, 56)))
    np.testing.assert_allclose(own(replace(woman, **{cancer: "unknown"}))[0], dated.sum(axis=0))


def test_two_undated_breast_cancers_are_summed_in_order():
    woman = Person("1", "female", age=35)
    ages = [(first, second) for first in range(1, 36) for second in range(first, 36)]
    dated = own(*(replace(woman, breast_age=a, contralateral_age=b) for a, b in ages))
    undated = replace(woman, breast_age="unknown", contralateral_age="unknown")
    np.testing.assert_allclose(own(undated)[0], dated.sum(axis=0))


@given(histories(Person("1", "female")), histories(Person("1", "male")))
def test_any_possible_history_has_a_likelihood(woman, man):
    found = own(woman, man)
    assert np.isfinite(found).all()
    assert (found >= 0).all()
    assert (found[:, 3] > 0).all()


def test_a_sister_of_unknown_age_does_not_count_as_healthy():
    affected = family(mother={"age": 60, "breast_age": 35, "ovarian_age": 50})
    with_sister, sister = editing.add_relative(affected, "1", "sister")
    old_sister = with_sister.with_person(replace(with_sister[sister], age=85))
    without, unknown, old = (
        1 - probabilities(p)[0, 0] for p in (affected, with_sister, old_sister)
    )
    assert unknown == pytest.approx(without, rel=2e-3)
    assert old < without - 0.03


def test_an_uncertain_result_counts_as_untested():
    mother = {"age": 60, "breast_age": 35}
    untested, uncertain, negative = (
        probabilities(family(mother=mother | {"tests": tests}))
        for tests in ((), (GeneTest("BRCA1", "uncertain"),), (GeneTest("BRCA1", "negative"),))
    )
    np.testing.assert_array_equal(uncertain, untested)
    odds_after, odds_before = (found[2, 1] / found[2, 0] for found in (negative, untested))
    assert odds_after == pytest.approx(0.01 * odds_before)


def test_without_an_order_a_targeted_test_follows_a_search():
    def sisters_chance(**her_test):
        tests = (GeneTest("BRCA1", "negative", **her_test),)
        pedigree = family({"sisters": 1}, mother={"tests": POSITIVE_BRCA1}, sister={"tests": tests})
        return probabilities(pedigree)[-1, 1]

    assert sisters_chance() == pytest.approx(0.01, rel=0.02)
    assert sisters_chance(targeted=True) == pytest.approx(2 * 0.0005829, rel=0.02)


def test_surgery_that_treats_a_cancer_is_ignored():
    ovarian = Person("1", "female", age=70, ovarian_age=50)
    bilateral = Person("1", "female", age=70, breast_age=40, contralateral_age=45)
    np.testing.assert_array_equal(
        own(replace(ovarian, oophorectomy_age=50), replace(bilateral, mastectomy_age=45)),
        own(ovarian, bilateral),
    )


def test_ages_past_the_tables_count_as_their_last():
    found = own(*(Person("1", "female", age=age, breast_age=age) for age in (94, 95, 125)))
    np.testing.assert_array_equal(found, found[[0, 0, 0]])
