"""What each member of a family is to the counselee, in a counselor's words."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from prs_core.pedigree.family import Pedigree, Person

# By generations up from the counselee to the shared ancestor, and down again to the relative.
_NAMES = {
    (0, 1): ("daughter", "son"),
    (0, 2): ("granddaughter", "grandson"),
    (0, 3): ("great-granddaughter", "great-grandson"),
    (1, 0): ("mother", "father"),
    (1, 1): ("sister", "brother"),
    (1, 2): ("niece", "nephew"),
    (1, 3): ("great-niece", "great-nephew"),
    (2, 0): ("grandmother", "grandfather"),
    (2, 1): ("aunt", "uncle"),
    (2, 2): ("cousin", "cousin"),
    (2, 3): ("cousin's daughter", "cousin's son"),
    (3, 0): ("great-grandmother", "great-grandfather"),
    (3, 1): ("great-aunt", "great-uncle"),
}
COUNSELEE = "patient"


def roles(pedigree: Pedigree) -> dict[str, str]:
    """Each person's relationship by id, such as "maternal aunt 2". No two are alike.

    Blood relatives come first, nearest first, and the counselee before them all.
    """
    found = blood_relatives(pedigree)
    named = _numbered(found)
    others = {}
    for person in pedigree.people:
        if person.id not in found:
            partners = [
                parent
                for child in pedigree.children(person.id)
                for parent in child.parents
                if parent in named
            ]
            others[person.id] = f"partner of {named[partners[0]]}" if partners else "in-law"
    return named | _numbered(others)


def labels(pedigree: Pedigree) -> dict[str, str]:
    """`roles`, followed by the person's name where there is one: "sister 2 (Example A)"."""
    names = {person.id: person.name for person in pedigree.people}
    return {
        who: f"{role} ({names[who]})" if names[who] else role
        for who, role in roles(pedigree).items()
    }


def blood_relatives(pedigree: Pedigree) -> dict[str, str]:
    """The counselee and all who share an ancestor with her, with their unnumbered relationship."""
    people = {person.id: person for person in pedigree.people}
    if pedigree.counselee not in people:
        return {}
    children = {
        parent: [people[child] for child in found]
        for parent, found in children_of(pedigree).items()
    }
    found = {pedigree.counselee: (0, 0, COUNSELEE)}
    for ancestor, through, up, side in _ancestors(people, people[pedigree.counselee]):
        found.setdefault(ancestor.id, (up, 0, _name(ancestor, up, 0, side, half=False)))
        queue = [
            (child, 1, up > 0 and child.parents != through.parents)
            for child in children.get(ancestor.id, ())
        ]
        for person, down, half in queue:
            if person.id not in found:
                found[person.id] = (up, down, _name(person, up, down, side, half=half))
                queue += [(child, down + 1, half) for child in children.get(person.id, ())]
    # Within one relationship the order is that of entry, so that adding someone renumbers nobody.
    kinds = list(dict.fromkeys(name for _, _, name in found.values()))
    nearest_first = sorted(
        (who for who in people if who in found),
        key=lambda who: (_degree(*found[who][:2]), kinds.index(found[who][2])),
    )
    return {who: found[who][2] for who in nearest_first}


def children_of(pedigree: Pedigree) -> defaultdict[str, list[str]]:
    """Each person's children, all by id."""
    children = defaultdict(list)
    for person in pedigree.people:
        for parent in person.parents:
            children[parent].append(person.id)
    return children


def reach(links: Mapping[str, Sequence[str]], start: str) -> set[str]:
    """A person, and everyone that can be reached from them along the links."""
    found, waiting = {start}, [start]
    while waiting:
        new = set(links.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found


def _degree(up: int, down: int) -> tuple[int, int]:
    """The degree of kinship, and within it the older generation first."""
    return up + down - (up > 0 and down > 0), down - up


def _ancestors(
    people: dict[str, Person], counselee: Person
) -> list[tuple[Person, Person, int, str]]:
    """The counselee and her ancestors: each with the child that leads to her, the generations
    above her, and the side of the family."""
    line = [(counselee, counselee, 0, "")]
    seen = {counselee.id}
    for person, _, up, side in line:
        for parent, own_side in ((person.mother, "maternal"), (person.father, "paternal")):
            if parent in people and parent not in seen:
                seen.add(parent)
                line.append((people[parent], person, up + 1, side or own_side))
    return line


def _name(person: Person, up: int, down: int, side: str, *, half: bool) -> str:
    name = _NAMES.get((up, down), ("relative", "relative"))[person.sex == "male"]
    words = [side if up > 1 or half else "", "half" if half else "", name]
    return " ".join(word for word in words if word)


def _numbered(names: dict[str, str]) -> dict[str, str]:
    total = Counter(names.values())
    seen: Counter[str] = Counter()
    numbered = {}
    for who, name in names.items():
        seen[name] += 1
        numbered[who] = f"{name} {seen[name]}" if total[name] > 1 else name
    return numbered
