"""The rules that a possible family obeys."""

from collections.abc import Iterator

import numpy as np

from prs_core.arrays import Flags, Texts
from prs_core.errors import PedigreeError
from prs_core.pedigree.columns import NEGATIVE, NOBODY, POSITIVE, RESULT_BITS, Families, Members
from prs_core.pedigree.family import EVENTS, MAX_AGE, MAX_PEOPLE, Pedigree

Broken = Iterator[tuple[Flags, str]]
"""For each rule, who breaks it and a message with `{}` in the person's place."""


def problems(families: Families) -> Texts:
    """Per family, the first rule that it breaks and who breaks it; empty if it is possible."""
    found = _structure(families)
    for rules in (_ages(families.people), _body(families.people), _twins(families)):
        _record(found, families, rules)
    return found


def require_structure(pedigree: Pedigree) -> None:
    """Refuse a pedigree that cannot even be drawn: one with repeated ids, a missing parent or
    counselee, or someone who is their own ancestor."""
    if not pedigree.people:
        raise PedigreeError("The family has nobody in it.")
    for person in pedigree.people:
        if "" in (person.id, *person.parents):
            raise PedigreeError("The family is impossible: an id is empty.")
        if len({test.gene for test in person.tests}) < len(person.tests):
            raise PedigreeError(f"Person {person.id} has two results for one gene.")
    _require_structure(Families.of({"": pedigree}))


def drawable(families: Families, place: int) -> Pedigree:
    """One family as plain values. It is refused if those would hide or keep a fault of structure:
    they cannot say that no counselee was marked, or that a parent was not found."""
    _require_structure(families.take(slice(place, place + 1)))
    return families.pedigree(place)


def _require_structure(one: Families) -> None:
    if found := _structure(one)[0]:
        raise PedigreeError(f"The family is impossible: {found}.")


def _structure(families: Families) -> Texts:
    found = families.fault.copy()
    found[families.sizes > MAX_PEOPLE] = f"it has more than {MAX_PEOPLE:,} people, the limit"
    _record(found, families, _descent(families, (found == "")[families.family]))
    return found


def _record(found: Texts, families: Families, rules: Broken) -> None:
    for broken, message in rules:
        for row in np.flatnonzero(broken).tolist():
            family = families.family[row]
            found[family] = found[family] or message.format(families.people.called(row))


def _descent(families: Families, linked: Flags) -> Broken:
    male, father, mother = families.people.male, families.father, families.mother
    yield (father != NOBODY) & ~male[father], "the father of {} is entered as a woman"
    yield (mother != NOBODY) & male[mother], "the mother of {} is entered as a man"

    # Strike out founders, then their children, and so on; then the same from the youngest up.
    # Whoever is left lies on a circle. The extra last entry stands for NOBODY.
    left = np.append(linked, False)
    rows = np.flatnonzero(left)
    while (done := ~(left[father[rows]] | left[mother[rows]])).any():
        left[rows[done]] = False
        rows = rows[~done]
    while (childless := ~np.isin(rows, [father[rows], mother[rows]])).any():
        left[rows[childless]] = False
        rows = rows[~childless]
    yield left[:-1], "{} is their own ancestor"


def _ages(people: Members) -> Broken:
    yield (people.age < 0) | (people.age > MAX_AGE), f"the age of {{}} must be 0 to {MAX_AGE}"
    for event, name in EVENTS.items():
        age = people.event(event)
        dated = np.isfinite(age)
        yield (
            dated & ((age < 1) | (age > MAX_AGE)),
            f"the age of {{}} at {name} must be 1 to {MAX_AGE}",
        )
        yield (
            dated & (age > people.age),
            f"the age of {{}} at {name} is above their age now or at death",
        )
    first, second = people.event("breast_age"), people.event("contralateral_age")
    yield (
        np.isfinite(first) & (second < first),
        "the cancer in the other breast of {} comes before the first",
    )


def _body(people: Members) -> Broken:
    for event in ("ovarian_age", "oophorectomy_age"):
        yield people.male & people.has(event), f"{{}} is a man, and cannot have had {EVENTS[event]}"
    yield (
        ~people.male & people.has("prostate_age"),
        "{} is a woman, and cannot have had prostate cancer",
    )
    unaffected = ~people.has("breast_age")
    yield (
        unaffected & people.has("contralateral_age"),
        "{} has cancer in the other breast but no first breast cancer",
    )
    yield unaffected & people.markers.any(axis=1), "{} has tumour markers but no breast cancer"


def _twins(families: Families) -> Broken:
    people, first = families.people, families.twin_of()
    yield people.male != people.male[first], "{} has an identical twin of the other sex"
    yield (
        (families.father != families.father[first]) | (families.mother != families.mother[first]),
        "{} has an identical twin with other parents",
    )
    rows = np.flatnonzero(people.twin != "")
    results = people.tests[rows] & RESULT_BITS
    marks, group = np.unique(first[rows], return_inverse=True)
    positive = np.zeros((len(marks), results.shape[1]), dtype=bool)
    np.logical_or.at(positive, group, results == POSITIVE)
    conflict = np.zeros(len(people), dtype=bool)
    conflict[rows] = ((results == NEGATIVE) & positive[group]).any(axis=1)
    yield conflict, "{} tested negative in a gene in which their identical twin tested positive"
