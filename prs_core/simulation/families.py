"""Seeded synthetic families of four generations, whose cancers follow BRCAPRO's own tables.

Family sizes, ages at childbirth and life spans are round figures chosen to look plausible.
"""

from collections.abc import Sequence

import numpy as np

from prs_core.arrays import Flags, Floats, Integers, Texts
from prs_core.pedigree import findings
from prs_core.pedigree.columns import ANCESTRIES, NOBODY, Families, Members
from prs_core.pedigree.penetrance import Onset, allele_frequencies, shipped_penetrance

_MOTHERS_AGE = (20, 37)
_LIFE_SPAN = (82, 11)
_ASHKENAZI_SHARE = 0.03
_ADULT = 25


def simulate_families(
    ids: Sequence[str],
    ages: Floats,
    affected_relatives: Floats | None = None,
    *,
    seed: int,
    children: float = 1.8,
) -> Families:
    """A family for each woman, who is its counselee and has had no cancer.

    Where `affected_relatives` is not NaN, exactly that many of her mother, sisters and daughters
    have had breast cancer. `children` is a couple's mean number, beyond any that the pedigree
    needs: 1.8 gives about 28 people.
    """
    rng = np.random.default_rng(seed)
    wanted = np.full(len(ids), np.nan) if affected_relatives is None else affected_relatives
    ashkenazi = rng.random(len(ids)) < _ASHKENAZI_SHARE
    ancestry = np.where(ashkenazi, ANCESTRIES.index("ashkenazi"), ANCESTRIES.index("non_ashkenazi"))
    tree = _Tree(rng, allele_frequencies()[ancestry])
    her = _grow(tree, np.floor(ages), np.nan_to_num(wanted - 1).clip(0).astype(int), children)
    families, genotype = tree.families(np.array(ids, dtype=object), her)

    people, penetrance = families.people, shipped_penetrance()
    people.ancestry[:] = ancestry[families.family]
    life_span = rng.normal(*_LIFE_SPAN, len(people)).clip(45, 100).round()
    life_span[families.counselee] = np.inf
    people.dead[:] = people.age > life_span
    people.age[:] = np.minimum(people.age, life_span)
    for onset in (penetrance.breast, penetrance.ovarian):
        age = _age_at(onset, people.male, genotype, rng.random(len(people)))
        age[families.counselee] = np.inf
        people.event(f"{onset.cancer}_age")[:] = np.where(age <= people.age, age, np.nan)
    _set_affected(families, genotype, wanted, rng)
    return families


class _Tree:
    """People of all families, added a generation at a time. `age` is the years since birth."""

    def __init__(self, rng: np.random.Generator, frequencies: Floats) -> None:
        self.rng, self.frequencies = rng, frequencies
        self.family, self.father, self.mother = np.zeros((3, 0), dtype=np.int64)
        self.male, self.age = np.zeros(0, dtype=bool), np.zeros(0)
        self.carries = np.zeros((0, 2), dtype=bool)

    def add(
        self, family: Integers, male: Flags | bool, age: Floats, parents: Integers | None = None
    ) -> Integers:
        """Founders, or the children of `parents` (fathers and mothers). Returns their rows."""
        count = len(family)
        if parents is None:
            parents = np.full((2, count), NOBODY)
            carries = self.rng.random((count, 2)) < 2 * self.frequencies[family]
        else:
            passed = self.carries[parents] & (self.rng.random((2, count, 2)) < 0.5)
            carries = passed[0] | passed[1]
        rows = len(self.family) + np.arange(count)
        self.family, self.age = np.append(self.family, family), np.append(self.age, age)
        self.father = np.append(self.father, parents[0])
        self.mother = np.append(self.mother, parents[1])
        self.male = np.append(self.male, np.broadcast_to(male, count))
        self.carries = np.vstack([self.carries, carries])
        return rows

    def add_children(
        self, parents: Integers, counts: Integers, *, sisters: bool = False
    ) -> Integers:
        """Those of the couples' children who are born by now; with `sisters`, all, as adults."""
        parents = np.repeat(parents, counts, axis=1)
        age = self.age[parents[1]] - self.gap(parents.shape[1])
        age = np.maximum(age, _ADULT) if sisters else age
        parents, age = parents[:, age >= 1], age[age >= 1]
        male = (self.rng.random(len(age)) < 0.5) & (not sisters)
        return self.add(self.family[parents[0]], male, age, parents)

    def gap(self, count: int) -> Integers:
        return self.rng.integers(*_MOTHERS_AGE, count)

    def families(self, ids: Texts, her: Integers) -> tuple[Families, Integers]:
        """The families, and each person's place among `GENOTYPES`."""
        order = np.argsort(self.family, kind="stable")
        row = np.append(np.argsort(order), NOBODY)
        sizes = np.bincount(self.family)
        number = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        names = np.array([str(place + 1) for place in range(sizes.max())], dtype=object)
        people = Members.blank(names[number], self.male[order])
        people.age[:] = self.age[order]
        fault = np.full(len(ids), "", dtype=object)
        father, mother = row[self.father[order]], row[self.mother[order]]
        families = Families(ids, sizes, row[her], fault, people, father, mother)
        return families, self.carries[order] @ np.array([1, 2])


def _grow(tree: _Tree, ages: Floats, sisters: Integers, children: float) -> Integers:
    """Add everyone, with at least that many sisters, and return the counselees' rows."""
    rng, family = tree.rng, np.arange(len(ages))
    parents_age = ages + tree.gap(len(ages))
    parents, others = [], []
    for male in (True, False):
        elders_age = parents_age + tree.gap(len(ages))
        elders = np.array([tree.add(family, sex, elders_age + 2 * sex) for sex in (True, False)])
        parents.append(tree.add(family, male, parents_age + 2 * male, elders))
        others.append(tree.add_children(elders, rng.poisson(children, len(ages))))
    couple = np.array(parents)
    her = tree.add(family, False, ages, couple)
    tree.add_children(couple, sisters, sisters=True)
    others += [her, tree.add_children(couple, rng.poisson(children, len(ages)))]

    rows = np.concatenate(others)
    counts = rng.poisson(children, len(rows)) * (tree.age[rows] >= _MOTHERS_AGE[1])
    rows, counts = rows[counts > 0], counts[counts > 0]
    partners = tree.add(tree.family[rows], ~tree.male[rows], tree.age[rows])
    tree.add_children(np.where(tree.male[rows], [rows, partners], [partners, rows]), counts)
    return her


def _age_at(onset: Onset, male: Flags, genotype: Integers, share: Floats) -> Floats:
    """The age by which that share of such people have had the cancer; infinite if they never do."""
    age = np.empty(len(share))
    for sex in range(2):
        for kind, free in enumerate(onset.free[sex].T):
            chosen = (male == sex) & (genotype == kind)
            age[chosen] = np.searchsorted(1 - free, share[chosen])
    return np.where(age < onset.free.shape[1], age.clip(1), np.inf)


def _set_affected(
    families: Families, genotype: Integers, wanted: Floats, rng: np.random.Generator
) -> None:
    """Choose the affected among each woman's closest relatives, in proportion to their risks."""
    people, penetrance = families.people, shipped_penetrance()
    rows = np.flatnonzero(
        findings.first_degree_women(families) & ~np.isnan(wanted)[families.family]
    )
    years = np.minimum(people.age[rows], penetrance.last_age).astype(int)
    risk = 1 - penetrance.breast.free[0, years, genotype[rows]]
    order = np.lexsort((rng.exponential(size=len(rows)) / risk, families.family[rows]))
    rows, risk, family = rows[order], risk[order], families.family[rows[order]]
    chosen = np.arange(len(rows)) - np.searchsorted(family, family) < wanted[family]
    age = _age_at(
        penetrance.breast, people.male[rows], genotype[rows], risk * rng.random(len(rows))
    )
    people.event("breast_age")[rows] = np.where(chosen, age, np.nan)
