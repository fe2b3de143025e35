"""Peeling against a sum over every assignment of genotypes."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from prs_core.data import table
from prs_core.pedigree import editing
from prs_core.pedigree.carriers import inherit
from prs_core.pedigree.columns import Families
from prs_core.pedigree.family import Pedigree, Person
from prs_core.pedigree.likelihood import likelihoods
from prs_core.pedigree.peeling import MAX_LOOPS
from prs_core.pedigree.penetrance import shipped_penetrance
from tests.pedigree.builders import POSITIVE_BRCA1, family, pedigrees, probabilities

COPIES = np.array([(0, 0), (1, 0), (0, 1), (1, 1)])


def enumerated(pedigree, likelihood):
    """Everyone's probabilities, from the weight of each of the 4ⁿ assignments."""
    frequencies = table("pedigree/allele_frequencies").set_index("ancestry")
    usual = "ashkenazi" if "ashkenazi" in [p.ancestry for p in pedigree.people] else "non_ashkenazi"
    egg = {p.id: ("twins", p.twin) if p.twin else p.id for p in pedigree.people}
    eggs = {}
    for person in pedigree.people:
        parents = ()
        if person.parents:
            parents = [egg[who] for who in person.parents]
            if len(parents) == 1:
                parents.append(("partner of", parents[0]))
                eggs[parents[1]] = ((), usual)
        eggs.setdefault(egg[person.id], (parents, person.ancestry or usual))

    genotype = dict(zip(eggs, np.indices((4,) * len(eggs), sparse=True), strict=True))
    weight = np.ones((4,) * len(eggs))
    for one, (parents, ancestry) in eggs.items():
        for gene, q in enumerate(frequencies.loc[ancestry]):
            u, v = [COPIES[genotype[parent], gene] / 2 for parent in parents] or (q, q)
            weight *= np.where(
                COPIES[genotype[one], gene], u * (1 - v) + v * (1 - u), (1 - u) * (1 - v)
            )
    for person, own in zip(pedigree.people, likelihood, strict=True):
        weight *= (own / own.max())[genotype[egg[person.id]]]
    axes = [list(eggs).index(egg[person.id]) for person in pedigree.people]
    return (
        np.array([np.moveaxis(weight, axis, 0).reshape(4, -1).sum(1) for axis in axes])
        / weight.sum()
    )


def check(*cases):
    families = Families.of({str(place): case for place, case in enumerate(cases)})
    likelihood = likelihoods(families, np.zeros(len(cases), dtype=int), shipped_penetrance())
    expected = [enumerated(case, likelihood[families.family == n]) for n, case in enumerate(cases)]
    np.testing.assert_allclose(
        inherit(families, likelihood), np.vstack(expected), rtol=1e-9, atol=0
    )


def from_text(text):
    """People as "id:father,mother". Ids that start with m are men. Each has some history."""
    people = []
    for number, entry in enumerate(text.split()):
        who, _, parents = entry.partition(":")
        people.append(
            Person(
                who,
                "male" if who[0] == "m" else "female",
                *(parents.split(",") if parents else ()),
                age=80 - 3 * number,
                breast_age=35 + number if number % 3 == 1 else None,
                ancestry="ashkenazi",
            )
        )
    return Pedigree(tuple(people), people[-1].id)


LOOPS = {
    "cousins": "m1 f1 m2:m1,f1 f2:m1,f1 f3 m3 m4:m2,f3 f4:m3,f2 f5:m4,f4",
    "brothers wed sisters": "m1 f1 m2 f2 m3:m1,f1 m4:m1,f1 f3:m2,f2 f4:m2,f2 f5:m3,f3 f6:m4,f4",
    "uncle and niece": "m1 f1 m2:m1,f1 f2:m1,f1 m3 f3:m3,f2 f4:m2,f3",
    "three loops in a row": "m1 f1 m2:m1,f1 f2:m1,f1 m3:m2,f2 f3:m2,f2 m4:m3,f3 f4:m3,f3 f5:m4,f4",
    "partners exchanged": "m1 m2 f1 f2 f3:m1,f1 f4:m1,f2 f5:m2,f1 f6:m2,f2",
}


@given(st.lists(pedigrees(most=6), min_size=1, max_size=3))
def test_random_families(cases):
    check(*cases)


@pytest.mark.parametrize("name", LOOPS)
def test_loops(name):
    pedigree = from_text(LOOPS[name])
    carrier = pedigree.with_person(replace(pedigree.people[2], tests=POSITIVE_BRCA1))
    check(pedigree, carrier)


def test_many_random_families_with_loops():
    rng = np.random.default_rng(4)
    cases = []
    for _ in range(60):
        entries, men, women = ["m0", "f0"], ["m0"], ["f0"]
        for number in range(1, 6):
            group = men if rng.random() < 0.5 else women
            entries.append(f"{group[0][0]}{number}:{rng.choice(men)},{rng.choice(women)}")
            group.append(f"{group[0][0]}{number}")
        cases.append(from_text(" ".join(entries)))
    check(*cases)


def inbred(generations):
    pairs = (f"m{n + 1}:m{n},f{n} f{n + 1}:m{n},f{n}" for n in range(generations))
    people = from_text(" ".join(["m0 f0", *pairs])).people
    return Pedigree(tuple(replace(p, age=50, breast_age=None) for p in people), people[-1].id)


def test_too_many_loops_cost_only_that_family():
    tangled, ordinary = inbred(3 * MAX_LOOPS), family()
    found = probabilities(tangled, ordinary)
    assert np.isnan(found[: len(tangled.people)]).all()
    np.testing.assert_allclose(found[len(tangled.people) :], probabilities(ordinary), rtol=1e-12)


def test_a_family_at_the_limit_of_loops_is_solved():
    np.testing.assert_allclose(probabilities(inbred(MAX_LOOPS + 1)).sum(axis=1), 1)


def test_the_limit_of_loops_is_sharp():
    assert np.isnan(probabilities(inbred(MAX_LOOPS + 2))).all()


def test_loops_solved_in_turn_give_the_same_answer(monkeypatch):
    monkeypatch.setattr("prs_core.pedigree.peeling._EDGES_AT_ONCE", 0)
    check(*map(from_text, LOOPS.values()))


def test_a_huge_family_does_not_underflow():
    pedigree = editing.three_generations({"sisters": 400})
    people = (
        replace(p, age=60, breast_age=30) if p.sex == "female" else p for p in pedigree.people
    )
    found = probabilities(replace(pedigree, people=tuple(people)))
    np.testing.assert_allclose(found.sum(axis=1), 1)
    # So many affected daughters leave no doubt that the parents carry both genes between them.
    assert (found[1:3].sum(axis=0) @ COPIES > 1 - 1e-9).all()
