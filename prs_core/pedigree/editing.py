"""Building and changing a family by relationship, so that nobody has to type a parent's id."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count

from prs_core.errors import PedigreeError, TooLargeError
from prs_core.pedigree import kinship
from prs_core.pedigree.family import MAX_PEOPLE, Ancestry, Pedigree, Person, Sex

_PARENT_SEXES: tuple[Sex, Sex] = ("male", "female")
COUNTED = {
    "sisters": ("self", "sister"),
    "brothers": ("self", "brother"),
    "daughters": ("self", "daughter"),
    "sons": ("self", "son"),
    "maternal aunts": ("mother", "sister"),
    "maternal uncles": ("mother", "brother"),
    "paternal aunts": ("father", "sister"),
    "paternal uncles": ("father", "brother"),
}
"""What a counselor counts to start a family: whose relatives they are, and of what kind."""
RELATIONS = (
    "sister",
    "brother",
    "daughter",
    "son",
    "parents",
    "identical twin",
    "half sister by the mother",
    "half brother by the mother",
    "half sister by the father",
    "half brother by the father",
    "daughter with a new partner",
    "son with a new partner",
)


def alone() -> Pedigree:
    """A woman of whose relatives nothing is known."""
    return Pedigree((Person("1", "female"),), "1")


def three_generations(counts: Mapping[str, int]) -> Pedigree:
    """A woman, her parents and grandparents, and as many of each of `COUNTED` as `counts` says."""
    if min(counts.values(), default=0) < 0:
        raise PedigreeError("A number of relatives cannot be below zero.")
    _check_size(sum(counts.values()))
    pedigree = _with_parents(alone(), "1")
    father, mother = pedigree["1"].parents
    pedigree = _with_parents(_with_parents(pedigree, father), mother)
    anchors = {"self": "1", "mother": mother, "father": father}
    for kind, number in counts.items():
        anchor, relation = COUNTED[kind]
        for _ in range(number):
            pedigree, _ = add_relative(pedigree, anchors[anchor], relation)
    return pedigree


def add_relative(pedigree: Pedigree, of: str, relation: str) -> tuple[Pedigree, str]:
    """Give a person one of `RELATIONS`, with any parents or partner that it implies.

    A child is by the person's first partner, and a half sibling joins those
    already on that side. Returns the family and the new person's id.
    """
    _check_size(len(pedigree.people) + 1)
    sex: Sex = "male" if "brother" in relation or relation.startswith("son") else "female"
    if relation.startswith(("daughter", "son")):
        return _with_child(pedigree, of, sex, new_partner=relation.endswith("partner"))
    if relation == "parents" and len(pedigree[of].parents) == 2:
        raise PedigreeError("Both parents are already in the family.")
    pedigree = _with_parents(pedigree, of)
    person = pedigree[of]
    father, mother = person.parents
    if relation == "parents":
        return pedigree, mother
    if relation.startswith("half"):
        shared, other = (mother, father) if relation.endswith("mother") else (father, mother)
        return _with_child(pedigree, shared, sex, not_with=other)
    sibling = Person(next(_new_ids(pedigree)), sex, father, mother)
    if relation == "identical twin":
        twin = person.twin or _new_twin_mark(pedigree)
        pedigree = pedigree.with_person(replace(person, twin=twin))
        age = None if person.dead else person.age
        sibling = replace(sibling, sex=person.sex, twin=twin, age=age, birth_year=person.birth_year)
    return _added(pedigree, sibling), sibling.id


def removable(pedigree: Pedigree, who: str) -> bool:
    """Whether that person is neither the counselee nor one of her ancestors."""
    return who not in _ancestors(pedigree, pedigree.counselee)


def removed_with(pedigree: Pedigree, who: str) -> set[str]:
    """Who leaves the family with that person: they, their descendants, and anyone who is then no
    longer connected to the counselee."""
    if not removable(pedigree, who):
        raise PedigreeError("The patient and her ancestors cannot be removed.")
    gone = _descendants(pedigree, who)
    left = [person for person in pedigree.people if person.id not in gone]
    connected = _connected(left, pedigree.counselee)
    were_connected = _connected(list(pedigree.people), pedigree.counselee)
    return gone | (were_connected - connected)


def remove(pedigree: Pedigree, who: str) -> Pedigree:
    """The family without `removed_with` that person."""
    gone = removed_with(pedigree, who)
    left = [person for person in pedigree.people if person.id not in gone]
    return _without_lone_twins(replace(pedigree, people=tuple(left)))


def possible_twins(pedigree: Pedigree, who: str) -> list[str]:
    """The full siblings of the same sex."""
    person = pedigree[who]
    return [
        other.id
        for other in pedigree.people
        if other.id != who
        and person.parents
        and (other.parents, other.sex) == (person.parents, person.sex)
    ]


def with_twin(pedigree: Pedigree, who: str, twin: str | None) -> Pedigree:
    """Make a person the identical twin of a sibling, or of nobody."""
    mark = None
    if twin is not None:
        mark = pedigree[twin].twin or _new_twin_mark(pedigree)
        pedigree = pedigree.with_person(replace(pedigree[twin], twin=mark))
    return _without_lone_twins(pedigree.with_person(replace(pedigree[who], twin=mark)))


def possible_partners(pedigree: Pedigree, who: str) -> list[str]:
    """Those of the other sex who are neither ancestors nor descendants of that person."""
    line, sex = _descendants(pedigree, who) | _ancestors(pedigree, who), pedigree[who].sex
    return [other.id for other in pedigree.people if other.sex != sex and other.id not in line]


def add_child_with(pedigree: Pedigree, who: str, partner: str, sex: Sex) -> tuple[Pedigree, str]:
    """A child of two people who are both in the family already, such as cousins."""
    father, mother = (who, partner) if pedigree[who].sex == "male" else (partner, who)
    child = Person(next(_new_ids(pedigree)), sex, father, mother)
    return _added(pedigree, child), child.id


def with_ancestry(pedigree: Pedigree, side: str, ancestry: Ancestry) -> Pedigree:
    """Set the ancestry of the counselee's "mother" or "father", through the founders above them.

    Founders on neither side, such as partners, keep what they count as now.
    """
    before = ancestry_of(pedigree, None)
    pedigree = _with_parents(pedigree, pedigree.counselee)
    line = _ancestors(pedigree, getattr(pedigree[pedigree.counselee], side))
    people = []
    for person in _ancestry_in_founders(pedigree).people:
        if not person.parents and person.id in line:
            person = replace(person, ancestry=ancestry)
        elif not person.parents and person.ancestry is None:
            person = replace(person, ancestry=before)
        people.append(person)
    return replace(pedigree, people=tuple(people))


def with_founder_ancestry(pedigree: Pedigree, who: str, ancestry: Ancestry | None) -> Pedigree:
    """Set the ancestry of one person who has no parents in the family."""
    pedigree = _ancestry_in_founders(pedigree)
    return pedigree.with_person(replace(pedigree[who], ancestry=ancestry))


def ancestry_of(pedigree: Pedigree, who: str | None) -> Ancestry:
    """The ancestry that a person counts as: that of the founder at the top of the mother's line."""
    while who is not None and pedigree[who].parents:
        who = pedigree[who].parents[-1]
    if who is not None and (stated := pedigree[who].ancestry):
        return stated
    anyone = any(person.ancestry == "ashkenazi" for person in pedigree.people)
    return "ashkenazi" if anyone else "non_ashkenazi"


def with_both_parents(pedigree: Pedigree) -> Pedigree:
    """The family with an unnamed second parent for everyone who has only one."""
    for person in pedigree.people:
        if len(person.parents) == 1:
            pedigree = _with_parents(pedigree, person.id)
    return pedigree


def _ancestry_in_founders(pedigree: Pedigree) -> Pedigree:
    """The same family with ancestry stated for founders only, since only theirs can be changed.

    A descendant's Ashkenazi mark would outlast a correction, and count for the whole family.
    """
    marked = any(person.parents and person.ancestry == "ashkenazi" for person in pedigree.people)
    unstated: Ancestry | None = "ashkenazi" if marked else None
    people = (
        replace(person, ancestry=None if person.parents else person.ancestry or unstated)
        for person in pedigree.people
    )
    return replace(pedigree, people=tuple(people))


def _with_parents(pedigree: Pedigree, who: str) -> Pedigree:
    """Fill in a person's missing parents. Full siblings and identical twins get the same ones."""
    person, ids = pedigree[who], _new_ids(pedigree)
    if len(person.parents) == 2:
        return pedigree
    father, mother = person.father or next(ids), person.mother or next(ids)
    # A founder's ancestry would otherwise stop counting, since only founders' does.
    ancestry = None if person.parents else person.ancestry
    new = [
        Person(parent, sex, ancestry=ancestry)
        for parent, sex in zip((father, mother), _PARENT_SEXES, strict=True)
        if parent not in person.parents
    ]

    def shares_parents(other: Person) -> bool:
        if person.parents:
            return other.parents == person.parents
        return other.id == who or (person.twin is not None and other.twin == person.twin)

    people = (
        replace(other, father=father, mother=mother) if shares_parents(other) else other
        for other in pedigree.people
    )
    return replace(pedigree, people=(*people, *new))


def _with_child(
    pedigree: Pedigree, who: str, sex: Sex, *, new_partner: bool = False, not_with: str = ""
) -> tuple[Pedigree, str]:
    for child in pedigree.children(who):
        if len(child.parents) == 1:
            pedigree = _with_parents(pedigree, child.id)
    partners = [
        parent
        for child in pedigree.children(who)
        for parent in child.parents
        if parent not in (who, not_with)
    ]
    if new_partner or not partners:
        other_sex: Sex = "female" if pedigree[who].sex == "male" else "male"
        partners = [next(_new_ids(pedigree))]
        pedigree = _added(pedigree, Person(partners[0], other_sex))
    return add_child_with(pedigree, who, partners[0], sex)


def _added(pedigree: Pedigree, person: Person) -> Pedigree:
    return replace(pedigree, people=(*pedigree.people, person))


def _new_ids(pedigree: Pedigree) -> Iterator[str]:
    taken = {person.id for person in pedigree.people}
    return (text for text in map(str, count(1)) if text not in taken)


def _new_twin_mark(pedigree: Pedigree) -> str:
    taken = {person.twin for person in pedigree.people}
    return next(text for text in map(str, count(1)) if text not in taken)


def _without_lone_twins(pedigree: Pedigree) -> Pedigree:
    marks = [person.twin for person in pedigree.people]
    people = (
        replace(person, twin=None) if person.twin and marks.count(person.twin) == 1 else person
        for person in pedigree.people
    )
    return replace(pedigree, people=tuple(people))


def _descendants(pedigree: Pedigree, who: str) -> set[str]:
    """That person and all below them."""
    return kinship.reach(kinship.children_of(pedigree), who)


def _ancestors(pedigree: Pedigree, who: str) -> set[str]:
    """That person and all above them."""
    return kinship.reach({person.id: person.parents for person in pedigree.people}, who)


def _connected(people: list[Person], start: str) -> set[str]:
    links = kinship.children_of(Pedigree(tuple(people), start))
    for person in people:
        links[person.id] += person.parents
    return kinship.reach(links, start)


def _check_size(people: int) -> None:
    if people > MAX_PEOPLE:
        raise TooLargeError(f"A family can have at most {MAX_PEOPLE:,} people.")
