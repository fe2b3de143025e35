from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from prs_core.errors import PedigreeError, TooLargeError
from prs_core.pedigree import checks, editing, kinship
from prs_core.pedigree.columns import Families
from prs_core.pedigree.family import Pedigree, Person
from tests.pedigree.builders import family, pedigrees, probabilities, shapes


def find(pedigree, role):
    return next(who for who, name in kinship.roles(pedigree).items() if name == role)


def test_counts_give_three_generations():
    pedigree = editing.three_generations(dict.fromkeys(editing.COUNTED, 1) | {"sisters": 2})
    assert list(kinship.roles(pedigree).values()) == [
        *("patient", "mother", "father", "sister 1", "sister 2", "brother", "daughter", "son"),
        *("maternal grandmother", "maternal grandfather"),
        *("paternal grandmother", "paternal grandfather"),
        *("maternal aunt", "maternal uncle", "paternal aunt", "paternal uncle"),
        "partner of patient",
    ]


@pytest.mark.parametrize(("count", "error"), [(-1, PedigreeError), (10**9, TooLargeError)])
def test_an_impossible_count_is_refused(count, error):
    with pytest.raises(error):
        editing.three_generations({"sisters": count})


@pytest.mark.parametrize(
    ("of", "relation", "role"),
    [
        ("patient", "half sister by the mother", "maternal half sister"),
        ("patient", "half brother by the father", "paternal half brother"),
        ("mother", "son", "brother"),
        ("mother", "son with a new partner", "maternal half brother"),
        ("mother", "half sister by the father", "maternal half aunt"),
        ("sister", "daughter", "niece"),
        ("paternal aunt", "son", "paternal cousin"),
        ("maternal grandmother", "sister", "maternal great-aunt"),
        ("paternal grandfather", "parents", "paternal great-grandmother"),
        ("father", "identical twin", "paternal uncle"),
    ],
)
def test_adding_by_relationship(of, relation, role):
    pedigree = family({"sisters": 1, "paternal aunts": 1})
    pedigree, new = editing.add_relative(pedigree, find(pedigree, of), relation)
    assert kinship.roles(pedigree)[new] == role


def test_a_child_of_a_parent_with_two_partners_is_the_patients_full_sibling():
    pedigree, _ = editing.add_relative(family(), "1", "half sister by the mother")
    pedigree, new = editing.add_relative(pedigree, find(pedigree, "mother"), "son")
    assert kinship.roles(pedigree)[new] == "brother"


def test_adding_a_cousin_renumbers_nobody():
    pedigree = family({"maternal aunts": 2})
    for aunt, number in (
        ("maternal aunt 2", ""),
        ("maternal aunt 1", " 2"),
        ("maternal aunt 2", " 3"),
    ):
        pedigree, new = editing.add_relative(pedigree, find(pedigree, aunt), "son")
        assert kinship.roles(pedigree)[new] == f"maternal cousin{number}"


@given(shapes(most=6), st.data())
def test_no_edit_makes_a_family_impossible(pedigree, data):
    for _ in range(6):
        who = data.draw(st.sampled_from(pedigree.people)).id
        relation = data.draw(st.sampled_from([*editing.RELATIONS, "remove", "cousins", "twin"]))
        if relation == "remove":
            pedigree = (
                editing.remove(pedigree, who) if editing.removable(pedigree, who) else pedigree
            )
        elif relation == "cousins":
            for partner in editing.possible_partners(pedigree, who)[:1]:
                pedigree, _ = editing.add_child_with(pedigree, who, partner, "female")
        elif relation == "twin":
            twin = data.draw(st.sampled_from([None, *editing.possible_twins(pedigree, who)]))
            pedigree = editing.with_twin(pedigree, who, twin)
        elif relation != "parents" or len(pedigree[who].parents) < 2:
            pedigree, _ = editing.add_relative(pedigree, who, relation)
        assert checks.problems(Families.of({"": pedigree}))[0] == ""
        assert len(set(kinship.roles(pedigree).values())) == len(pedigree.people)


def test_removing_takes_descendants_and_their_other_parent():
    before = family({"sisters": 1})
    pedigree, aunt = editing.add_relative(before, find(before, "mother"), "identical twin")
    pedigree, _ = editing.add_relative(pedigree, aunt, "daughter")
    assert len(editing.removed_with(pedigree, aunt)) == 3
    assert editing.remove(pedigree, aunt) == before
    with pytest.raises(PedigreeError, match="ancestors cannot be removed"):
        editing.remove(pedigree, find(before, "maternal grandfather"))


def test_ancestry_on_one_side_stays_on_that_side():
    one = editing.with_ancestry(family(), "mother", "ashkenazi")
    both = editing.with_ancestry(one, "father", "ashkenazi")
    neither, half, whole = (1 - probabilities(p)[0, 0] for p in (family(), one, both))
    assert half == pytest.approx((neither + whole) / 2, rel=0.02)
    older, _ = editing.add_relative(one, find(one, "paternal grandfather"), "parents")
    assert 1 - probabilities(older)[0, 0] == pytest.approx(half, rel=0.01)


@given(pedigrees(most=7))
def test_naming_an_unlisted_parent_changes_nothing(pedigree):
    pedigree = replace(pedigree, people=tuple(replace(p, twin=None) for p in pedigree.people))
    named = probabilities(editing.with_both_parents(pedigree))[: len(pedigree.people)]
    np.testing.assert_allclose(named, probabilities(pedigree), atol=5e-4)


def test_only_the_living_of_known_age_grow_older():
    people = (
        Person("1", "female", age=40),
        Person("2", "male", age=70, dead=True),
        Person("3", "male"),
    )
    assert [person.age for person in Pedigree(people, "1").older_by(2).people] == [42, 70, None]


@given(pedigrees(most=4))
def test_a_pedigree_survives_json(pedigree):
    adapter = TypeAdapter(Pedigree)
    assert adapter.validate_json(adapter.dump_json(pedigree)) == pedigree


def test_twins_are_joined_and_parted():
    pedigree = family({"sisters": 2})
    her, first, second = (find(pedigree, role) for role in ("patient", "sister 1", "sister 2"))
    assert editing.possible_twins(pedigree, her) == [first, second]

    def twins(pedigree):
        assert len({person.twin for person in pedigree.people} - {None}) <= 1
        return {person.id for person in pedigree.people if person.twin}

    pair = editing.with_twin(pedigree, her, first)
    assert twins(pair) == {her, first}
    assert twins(editing.with_twin(pair, second, her)) == {her, first, second}
    assert twins(editing.with_twin(pair, her, second)) == {her, second}
    assert twins(editing.with_twin(pair, first, None)) == set()


def test_each_side_keeps_its_own_ancestry():
    pedigree = editing.with_ancestry(family({"sisters": 1}), "father", "ashkenazi")
    found = [editing.ancestry_of(pedigree, find(pedigree, role)) for role in ("father", "mother")]
    assert found == ["ashkenazi", "non_ashkenazi"]
