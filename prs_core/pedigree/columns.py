"""Any number of families as columns, which is the form that is checked and computed on."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, cast, get_args

import numpy as np

from prs_core.arrays import Flags, Floats, Integers, Texts
from prs_core.pedigree import kinship
from prs_core.pedigree.family import (
    EVENTS,
    GENES,
    MARKERS,
    UNKNOWN,
    Ancestry,
    EventAge,
    Gene,
    GeneTest,
    Pedigree,
    Person,
)

NOBODY = -1
"""In place of a row: a parent who is not listed."""
NO_COUNSELEE = "exactly one person must be marked as the counselee"
SOMETIME = np.inf
"""In place of an age: the event happened at an unknown age. NaN is an event that has not."""
ANCESTRIES = (None, *get_args(Ancestry))
RESULTS = (None, "negative", "positive", "uncertain")
UNTESTED, NEGATIVE, POSITIVE, UNCERTAIN = range(len(RESULTS))
RESULT_BITS, TARGETED, HOMOZYGOUS = 3, 4, 8
"""A test is coded as its place in `RESULTS`, plus `TARGETED` and `HOMOZYGOUS` where they apply."""


@dataclass(frozen=True)
class Members:
    """One entry per person, with the meanings of `Person`. Unknown numbers are NaN."""

    id: Texts
    name: Texts
    label: Texts
    """What messages call the person; empty to use the id and name."""
    male: Flags
    age: Floats
    dead: Flags
    birth_year: Floats
    ancestry: Integers
    """A place in `ANCESTRIES`."""
    twin: Texts
    events: Floats
    """People × `EVENTS`."""
    tests: Integers
    """People × `GENES`."""
    test_order: Floats
    markers: Integers
    """People × `MARKERS`, as places in `RESULTS`."""

    @classmethod
    def blank(cls, ids: Texts, male: Flags) -> "Members":
        """People of whom nothing else is known. The caller fills in the arrays."""
        count = len(ids)
        name, label, twin = np.full((3, count), "", dtype=object)
        age, birth_year, test_order = np.full((3, count), np.nan)
        return cls(
            id=ids,
            name=name,
            label=label,
            male=male,
            age=age,
            dead=np.zeros(count, dtype=bool),
            birth_year=birth_year,
            ancestry=np.zeros(count, dtype=np.int8),
            twin=twin,
            events=np.full((count, len(EVENTS)), np.nan, order="F"),
            tests=np.zeros((count, len(GENES)), dtype=np.int8),
            test_order=test_order,
            markers=np.zeros((count, len(MARKERS)), dtype=np.int8),
        )

    def __len__(self) -> int:
        return len(self.id)

    def event(self, name: str) -> Floats:
        """The ages at one of `EVENTS`, as a view."""
        return self.events[:, list(EVENTS).index(name)]

    def has(self, name: str) -> Flags:
        """Who has had one of `EVENTS`, at a known age or not."""
        return ~np.isnan(self.event(name))

    def result(self, gene: str) -> Integers:
        """Everyone's result for one of `GENES`, as a place in `RESULTS`."""
        return self.tests[:, GENES.index(gene)] & RESULT_BITS

    def called(self, row: int) -> str:
        """The person in a message: "maternal aunt 2", or "person 17 (Example A)"."""
        name = f" ({self.name[row]})" if self.name[row] else ""
        return self.label[row] or f"person {self.id[row]}{name}"

    def take(self, rows: Integers | slice) -> "Members":
        """The same for some of the people."""
        return Members(*(getattr(self, column.name)[rows] for column in fields(self)))


@dataclass(frozen=True)
class Families:
    """Families laid end to end. A row is a place in `people`."""

    ids: Texts
    sizes: Integers
    counselee: Integers
    """Each family's counselee, as a row."""
    fault: Texts
    """Per family, what kept its ids from being linked; empty if nothing did."""
    people: Members
    father: Integers
    """Per person, a row or `NOBODY`."""
    mother: Integers
    headers: tuple[Mapping[str, str], ...] = ()
    """Per family, a CanRisk file's values about the counselee; none for other sources."""

    @classmethod
    def link(
        cls, family: Texts, people: Members, father: Texts, mother: Texts, counselee: Flags
    ) -> "Families":
        """From people in any order, each with the ids of family and parents (empty for none)."""
        import pandas as pd

        family_code, ids = pd.factorize(family)
        if (np.diff(family_code) < 0).any():
            order = np.argsort(family_code, kind="stable")
            return cls.link(
                family[order], people.take(order), father[order], mother[order], counselee[order]
            )
        sizes = np.bincount(family_code, minlength=len(ids))
        codes, names = pd.factorize(np.concatenate([people.id, father, mother]))
        own, *parents = codes.reshape(3, -1) + family_code * len(names)
        known, first = np.unique(own, return_index=True)
        places = np.minimum(np.searchsorted(known, parents), len(known) - 1)
        father_row, mother_row = np.where(known[places] == parents, first[places], NOBODY)

        counselee_row = np.cumsum(sizes) - sizes
        counselee_row[family_code[counselee]] = np.flatnonzero(counselee)
        marked = np.bincount(family_code[counselee], minlength=len(ids))
        fault = np.full(len(ids), "", dtype=object)
        for role, given, row in (("father", father, father_row), ("mother", mother, mother_row)):
            absent = np.flatnonzero(row == NOBODY)
            for child in absent[given[absent] != ""]:
                fault[family_code[child]] = (
                    f"the {role} of {people.called(child)}, {given[child]}, is not in the family"
                )
        for row in np.flatnonzero(np.bincount(first, minlength=len(own)) == 0):
            fault[family_code[row]] = f"the id {people.id[row]} is used for more than one person"
        fault[marked != 1] = NO_COUNSELEE
        return cls(np.asarray(ids), sizes, counselee_row, fault, people, father_row, mother_row)

    @classmethod
    def of(cls, pedigrees: Mapping[str, Pedigree]) -> "Families":
        """From pedigrees by id. Messages will call their members by relationship."""
        everyone = [person for pedigree in pedigrees.values() for person in pedigree.people]
        people = Members.blank(
            _texts([person.id for person in everyone]),
            np.array([person.sex == "male" for person in everyone], dtype=bool),
        )
        for row, person in enumerate(everyone):
            _store(people, row, person)
        family, counselee, called = [], [], []
        for family_id, pedigree in pedigrees.items():
            labels = kinship.labels(pedigree)
            for person in pedigree.people:
                family.append(family_id)
                counselee.append(person.id == pedigree.counselee)
                called.append(labels[person.id])
        return cls.link(
            _texts(family),
            replace(people, label=_texts(called)),
            _texts([person.father or "" for person in everyone]),
            _texts([person.mother or "" for person in everyone]),
            np.array(counselee, dtype=bool),
        )

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def starts(self) -> Integers:
        """Each family's first row."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def family(self) -> Integers:
        """Per person, the place of the family in `ids`."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def count(self, chosen: Flags) -> Integers:
        """Per family, how many of its people are chosen."""
        return np.bincount(self.family[chosen], minlength=len(self))

    def twin_of(self) -> Integers:
        """Per person, the row of the first of their identical twins, or else their own."""
        first = np.arange(len(self.people))
        seen: dict[tuple[int, str], int] = {}
        for row in np.flatnonzero(self.people.twin != ""):
            first[row] = seen.setdefault((self.family[row], self.people.twin[row]), int(row))
        return first

    def take(self, chosen: Integers | slice) -> "Families":
        """A copy of some of the families, in the order given."""
        places = np.arange(len(self))[chosen]
        sizes = self.sizes[places]
        shift = self.starts[places] - (np.cumsum(sizes) - sizes)
        person_shift = np.repeat(shift, sizes)
        rows = np.arange(len(person_shift)) + person_shift
        father, mother = (
            np.where(parent[rows] == NOBODY, NOBODY, parent[rows] - person_shift)
            for parent in (self.father, self.mother)
        )
        return Families(
            self.ids[places],
            sizes,
            self.counselee[places] - shift,
            self.fault[places],
            self.people.take(rows),
            father,
            mother,
            tuple(self.headers[place] for place in places) if self.headers else (),
        )

    def pedigree(self, place: int) -> Pedigree:
        """One family as plain values."""
        rows = range(self.starts[place], self.starts[place] + self.sizes[place])
        people = tuple(self._person(row) for row in rows)
        return Pedigree(people, self.people.id[self.counselee[place]])

    def _person(self, row: int) -> Person:
        people = self.people
        father, mother = (
            None if parent[row] == NOBODY else people.id[parent[row]]
            for parent in (self.father, self.mother)
        )
        history: dict[str, Any] = dict(zip(EVENTS, map(_event, people.events[row]), strict=True))
        history |= zip(MARKERS, (RESULTS[code] for code in people.markers[row]), strict=True)
        return Person(
            id=people.id[row],
            sex="male" if people.male[row] else "female",
            father=father,
            mother=mother,
            name=people.name[row],
            age=_whole(people.age[row]),
            dead=bool(people.dead[row]),
            birth_year=_whole(people.birth_year[row]),
            ancestry=ANCESTRIES[people.ancestry[row]],
            twin=people.twin[row] or None,
            tests=tuple(
                _test(gene, code)
                for gene, code in zip(GENES, people.tests[row], strict=True)
                if code & RESULT_BITS
            ),
            test_order=_whole(people.test_order[row]),
            **history,
        )


def code_of(test: GeneTest) -> int:
    """A test as an entry of `Members.tests`."""
    return RESULTS.index(test.result) + TARGETED * test.targeted + HOMOZYGOUS * test.homozygous


def _test(gene: Gene, code: int) -> GeneTest:
    result = cast("Any", RESULTS[code & RESULT_BITS])
    return GeneTest(gene, result, bool(code & TARGETED), bool(code & HOMOZYGOUS))


def _store(people: Members, row: int, person: Person) -> None:
    people.name[row] = person.name
    people.age[row] = person.age
    people.dead[row] = person.dead
    people.birth_year[row] = person.birth_year
    people.ancestry[row] = ANCESTRIES.index(person.ancestry)
    people.twin[row] = person.twin or ""
    ages = [getattr(person, event) for event in EVENTS]
    people.events[row] = [SOMETIME if age == UNKNOWN else age for age in ages]
    people.test_order[row] = person.test_order
    people.markers[row] = [RESULTS.index(getattr(person, marker)) for marker in MARKERS]
    for test in person.tests:
        people.tests[row, GENES.index(test.gene)] = code_of(test)


def _texts(values: list[str]) -> Texts:
    return np.array(values, dtype=object)


def _whole(value: float) -> int | None:
    return None if np.isnan(value) else int(value)


def _event(age: float) -> EventAge:
    return UNKNOWN if age == SOMETIME else _whole(age)
