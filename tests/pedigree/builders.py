"""Families for tests."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from prs_core.pedigree import editing, kinship
from prs_core.pedigree.carriers import genotype_probabilities
from prs_core.pedigree.columns import Families
from prs_core.pedigree.family import GENES, MARKERS, GeneTest, Pedigree, Person

POSITIVE_BRCA1 = (GeneTest("BRCA1", "positive"),)


def family(counts=None, **by_role):
    """Three generations. A keyword such as `maternal_aunt={"age": 60}` sets her fields."""
    pedigree = editing.three_generations(counts or {})
    ids = {role.replace(" ", "_"): who for who, role in kinship.roles(pedigree).items()}
    for role, changes in by_role.items():
        pedigree = pedigree.with_person(replace(pedigree[ids[role]], **changes))
    return pedigree


def probabilities(*pedigrees):
    """Everyone's genotype probabilities, with the rates of all races."""
    families = Families.of({str(place): pedigree for place, pedigree in enumerate(pedigrees)})
    return genotype_probabilities(families, np.zeros(len(pedigrees), dtype=int))


@st.composite
def histories(draw, person):
    """That person with any possible history."""
    age = draw(st.none() | st.integers(1, 100))
    event = st.none() | st.just("unknown") | st.integers(1, age or 100)
    own = ("ovarian_age", "oophorectomy_age") if person.sex == "female" else ("prostate_age",)
    changes = {
        name: draw(event) for name in ("breast_age", "pancreatic_age", "mastectomy_age", *own)
    }
    if first := changes["breast_age"]:
        later = st.integers(1 if first == "unknown" else first, age or 100)
        changes["contralateral_age"] = draw(st.none() | st.just("unknown") | later)
        changes |= {name: draw(st.sampled_from([None, "negative", "positive"])) for name in MARKERS}
    genes = () if person.twin else draw(st.sets(st.sampled_from(GENES[:2] + GENES), max_size=2))
    result = st.sampled_from(["negative", "positive", "uncertain"])
    return replace(
        person,
        age=age,
        dead=draw(st.booleans()),
        ancestry=draw(st.sampled_from([None, "non_ashkenazi", "ashkenazi", "italian"])),
        tests=tuple(GeneTest(g, draw(result), draw(st.booleans())) for g in GENES if g in genes),
        test_order=draw(st.none() | st.integers(1, 3)),
        **changes,
    )


@st.composite
def shapes(draw, most):
    """Any possible family: loops, half siblings, twins, single parents and strangers."""
    people = []
    for number in range(draw(st.integers(1, most))):
        sex = "male" if number == 0 or (number > 1 and draw(st.booleans())) else "female"
        father, mother = (
            draw(st.sampled_from([*(p.id for p in reversed(people) if p.sex == wanted), None]))
            for wanted in ("male", "female")
        )
        person = Person(f"p{number}", sex, *((father, mother) if number > 1 else ()))
        if number > 2 and draw(st.integers(0, 5)) == 5:
            people[-1] = replace(people[-1], twin=people[-1].twin or str(number))
            person = replace(people[-1], id=person.id)
        people.append(person)
    return Pedigree(tuple(draw(st.permutations(people))), draw(st.sampled_from(people)).id)


@st.composite
def pedigrees(draw, most):
    shape = draw(shapes(most))
    return replace(shape, people=tuple(draw(histories(person)) for person in shape.people))
