"""How likely each person's own history is under each genotype (Parmigiani et al. 1998).

An unknown age adds nothing that was not observed. A healthy person of unknown age counts as one
year old, and a diagnosis at an unknown age is summed over every age at which it could have come.
"""

from typing import NamedTuple

import numpy as np

from prs_core.arrays import Floats, Integers
from prs_core.pedigree.columns import ANCESTRIES, NEGATIVE, POSITIVE, TARGETED, Families
from prs_core.pedigree.family import MODELLED_GENES
from prs_core.pedigree.penetrance import (
    CARRIES,
    Onset,
    Penetrance,
    allele_frequencies,
    marker_chances,
    missed_by_test,
    other_breast,
)

_UNDATED, _NEVER = 0, 127
"""In place of an age. `_NEVER` is later than any age, so that comparisons need no special case."""
_YOUNG_BEFORE = 40


class _Course(NamedTuple):
    """People's histories of one cancer, as whole ages."""

    group: Integers
    end: Integers
    """The last age at which the person was observed."""
    latest: Integers
    """The highest age that an undated diagnosis can have."""
    first: Integers
    second: Integers
    mastectomy: Integers
    oophorectomy: Integers

    def take(self, rows: Integers) -> "_Course":
        return _Course(*(column[rows] for column in self))


def likelihoods(families: Families, race: Integers, penetrance: Penetrance) -> Floats:
    """People × genotypes. `race` is each family's place in `RACES`."""
    people = families.people
    last = penetrance.last_age

    def whole(event: str) -> Integers:
        age = people.event(event)
        dated = np.where(np.isinf(age), _UNDATED, np.minimum(age, last))
        return np.where(np.isnan(age), _NEVER, dated).astype(np.int64)

    breast, second, ovarian = map(whole, ("breast_age", "contralateral_age", "ovarian_age"))
    last_event = np.where(np.isfinite(people.events), people.events, 1).max(axis=1)
    end = np.minimum(np.where(np.isnan(people.age), last_event, people.age), last).astype(np.int64)
    latest = np.where(np.isnan(people.age), last, np.maximum(end, 1))
    # After both cancers BRCAPRO stops watching: treatment has changed the risks.
    both = (np.maximum(breast, ovarian) < _NEVER) & (np.minimum(breast, ovarian) > _UNDATED)
    last_diagnosis = np.maximum(np.maximum(breast, ovarian), second % _NEVER)
    end = np.where(both & (second != _UNDATED), last_diagnosis, end)

    # Surgery on organs that already had cancer is treatment, and an undated one cannot be placed.
    mastectomy, oophorectomy = (
        np.where((age == _UNDATED) | (age >= treated), _NEVER, age)
        for age, treated in (
            (whole("mastectomy_age"), second),
            (whole("oophorectomy_age"), ovarian),
        )
    )
    group = 2 * race[families.family] + people.male
    course = _Course(group, end, latest, breast, second, mastectomy, oophorectomy)
    chance = _summed(penetrance.breast, course)
    chance *= _summed(
        penetrance.ovarian, course._replace(first=ovarian, second=np.full_like(second, _NEVER))
    )
    chance *= penetrance.other_cancer_free[group % 2, end]
    marked = np.flatnonzero(people.markers.any(axis=1))
    chance[marked] *= marker_chances()[tuple(people.markers[marked].T)]
    _weigh_tests(chance, families)
    return chance


def variant_frequencies(families: Families) -> Floats:
    """People × BRCA1 and BRCA2: the allele frequency in each person's ancestry."""
    stated = families.people.ancestry
    return allele_frequencies()[np.where(stated, stated, usual_ancestry(families)[families.family])]


def usual_ancestry(families: Families) -> Integers:
    """Per family, the ancestry of members who have none stated: Ashkenazi if anyone's is."""
    ashkenazi = ANCESTRIES.index("ashkenazi")
    return np.where(families.count(families.people.ancestry == ashkenazi), ashkenazi, 0)


def _weigh_tests(chance: Floats, families: Families) -> None:
    """Multiply in the gene tests. A negative result says more once the variant is known."""
    people, family = families.people, families.family
    if not people.tests[:, : len(MODELLED_GENES)].any():
        return
    frequencies = variant_frequencies(families)
    # Without a stated order, searches come before targeted tests and the counselee comes last.
    place_in_line = 4 * np.nan_to_num(people.test_order, nan=1e6)
    place_in_line[families.counselee] += 1
    for gene, name in enumerate(MODELLED_GENES):
        turn = place_in_line + 2 * (people.tests[:, gene] & TARGETED > 0)
        positive, negative = (
            np.flatnonzero(people.result(name) == result) for result in (POSITIVE, NEGATIVE)
        )
        first_positive = np.full(len(families), np.inf)
        np.minimum.at(first_positive, family[positive], turn[positive])
        variant_known = turn[negative] > first_positive[family[negative]]
        missed = np.where(variant_known, 2 * frequencies[negative, gene], missed_by_test()[gene])
        chance[negative] *= np.where(CARRIES[gene], missed[:, None], 1)
        chance[positive] *= CARRIES[gene]


def _summed(onset: Onset, everyone: _Course) -> Floats:
    """`_chance`, once for each distinct history, summed over the ages of undated diagnoses."""
    key = np.ravel_multi_index(everyone, (_NEVER + 1,) * len(everyone))
    _, example, history = np.unique(key, return_index=True, return_inverse=True)
    course = everyone.take(example)

    first_ceiling = np.where(course.second % _NEVER, course.second, course.latest)
    origin, first = _each_age(course.first, np.ones_like(course.first), first_ceiling)
    course = course.take(origin)._replace(first=first)
    again, second = _each_age(course.second, course.first, np.maximum(course.latest, course.first))
    course = course.take(again)._replace(second=second)
    end = np.maximum(course.end, np.maximum(course.first % _NEVER, course.second % _NEVER))

    total = np.zeros((len(example), onset.density.shape[-1]))
    np.add.at(total, origin[again], _chance(onset, course._replace(end=end)))
    return total[history]


def _each_age(age: Integers, lowest: Integers, highest: Integers) -> tuple[Integers, Integers]:
    """Repeat each undated entry for every age in its range: the entries' places, and the ages."""
    undated = age == _UNDATED
    counts = np.where(undated, highest - lowest + 1, 1)
    origin = np.repeat(np.arange(len(age)), counts)
    step = np.arange(len(origin)) - (np.cumsum(counts) - counts)[origin]
    return origin, np.where(undated, lowest, age)[origin] + step


def _chance(onset: Onset, course: _Course) -> Floats:
    """The chance of fully dated histories: the years up to any surgery, times those after it."""
    operated = np.minimum(course.mastectomy, course.oophorectomy)
    chance = _before_surgery(onset, course._replace(end=np.minimum(course.end, operated)))
    later = np.flatnonzero(operated < course.end)
    if len(later):
        chance[later] *= _after_surgery(onset, course.take(later))
    return chance


def _before_surgery(onset: Onset, course: _Course) -> Floats:
    group, end = course.group, course.end
    first, second = np.minimum(course.first, end), np.minimum(course.second, end)
    free = onset.free[group, end]
    affected = onset.density[group, first]
    if onset.cancer == "breast":
        other_free = np.sqrt(free / onset.free[group, first])
        other_affected = other_breast()[0][(first < _YOUNG_BEFORE).astype(int), second - first]
        affected *= np.where((course.second <= end)[:, None], other_affected, other_free)
    return np.where((course.first <= end)[:, None], affected, free)


def _after_surgery(onset: Onset, course: _Course) -> Floats:
    """Katki 2007. After a second operation, its own hazard ratios alone apply."""
    hazard, risk = onset.after_surgery
    group, end = course.group, course.end
    earlier = (course.oophorectomy < course.mastectomy).astype(int)
    start = np.minimum(course.mastectomy, course.oophorectomy)
    switch = np.minimum(np.maximum(course.mastectomy, course.oophorectomy), end)

    def free(age: Integers) -> Floats:
        stretches = (
            (earlier, start, np.clip(age, start, switch)),
            (1 - earlier, switch, np.maximum(age, switch)),
        )
        return np.prod(
            [1 - risk[kind, group, to] + risk[kind, group, since] for kind, since, to in stretches],
            axis=0,
        )

    def operation(age: Integers) -> Integers:
        return np.where(age > switch, 1 - earlier, earlier)

    # A second cancer whose first came before the surgery is the only one in these years.
    two = (course.first > start) & (course.second < _NEVER)
    diagnosed = np.where(course.first > start, course.first, course.second)
    one = (diagnosed > start) & (diagnosed < _NEVER)
    age, second = np.minimum(diagnosed, end), np.minimum(course.second, end)
    affected = hazard[operation(age), group, age] * free(age - 1)
    if onset.cancer == "breast":
        young = (age < _YOUNG_BEFORE).astype(int)
        other_affected = other_breast()[1][operation(second), young, second - age] * free(
            second - 1
        )
        affected *= np.where(two[:, None], other_affected, np.sqrt(free(end) / free(age)))
    return np.where(one[:, None], affected, free(end))
