"""Writes CanRisk version 4, within the limits of the CanRisk service."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from itertools import count

from prs_core.errors import PedigreeError
from prs_core.pedigree import kinship
from prs_core.pedigree.columns import HOMOZYGOUS, RESULTS, Families, code_of
from prs_core.pedigree.editing import with_both_parents
from prs_core.pedigree.family import (
    CANCERS,
    MARKERS,
    SURGERIES,
    UNKNOWN,
    Pedigree,
    Person,
    gene_name,
)
from prs_core.pedigree.formats.canrisk import MARKER_CODES, TESTS, TITLES, VERSION_GENES
from prs_core.pedigree.formats.canrisk_header import header_lines, header_of
from prs_core.wording import listing

_GENES = VERSION_GENES["4"]
_TWIN_MARKS = "123456789A"
_MOST_PEOPLE = 275
_ID = re.compile(r"(?!0+$)[A-Za-z0-9-]{1,7}")
_MARKER_LETTERS = {RESULTS[code]: letter for letter, code in MARKER_CODES.items()}


def canrisk_bytes(families: Families) -> bytes:
    """The families, each under its own header values. `canrisk_losses` says what is left out."""
    lines = []
    family_ids = [_plain(family_id, 13) for family_id in families.ids]
    if "" in family_ids or len(set(family_ids)) < len(family_ids):
        family_ids = [f"F{place + 1}" for place in range(len(families))]
    for place, family_id in enumerate(family_ids):
        lines += ["##CanRisk 4", *header_lines(families.headers[place] if families.headers else {})]
        lines.append("##" + "\t".join([*TITLES, *_GENES, "ER:PR:HER2:CK14:CK56"]))
        lines += _rows(family_id, with_both_parents(families.pedigree(place)))
    return "\n".join([*lines, ""]).encode()


def visit_canrisk(
    pedigree: Pedigree,
    answers: Mapping[str, float | str | None],
    year: int,
    score: tuple[float, float] | None = None,
) -> bytes:
    """One patient's family, with her answers by field name in the header.

    CanRisk leaves out anyone with no year of birth, so a living person who has none gets `year`
    less their age. `score` is her polygenic score's alpha and z.
    """
    people = tuple(
        replace(person, birth_year=year - person.age)
        if person.birth_year is None and person.age is not None and not person.dead
        else person
        for person in pedigree.people
    )
    families = Families.of({"family": replace(pedigree, people=people)})
    header = header_of(answers)
    if score:
        header["prs_bc"] = f"alpha={score[0]:g},zscore={score[1]:.3f}"
    return canrisk_bytes(replace(families, headers=(header,)))


def canrisk_losses(pedigree: Pedigree) -> list[str]:
    """What a CanRisk file cannot hold of this family, or CanRisk will not use, as phrases."""
    losses = []
    labels = kinship.labels(pedigree)
    for person in pedigree.people:
        lost = [name for surgery, name in SURGERIES.items() if getattr(person, surgery)]
        lost += [
            f"the {test.result} result in {gene_name(test.gene)}"
            for test in person.tests
            if test.gene not in _GENES or test.result == "uncertain"
        ]
        if lost:
            losses.append(f"{labels[person.id]}: {', '.join(lost)}")
    if undated := [labels[p.id] for p in pedigree.people if p.dead and p.birth_year is None]:
        losses.append(f"perhaps those who have died and have no year of birth: {listing(undated)}")
    ancestries = {person.ancestry for person in pedigree.people}
    if "italian" in ancestries or {"ashkenazi", "non_ashkenazi"} <= ancestries:
        losses.append("ancestry, other than whether the whole family is Ashkenazi")
    if len(pedigree.people) > _MOST_PEOPLE:
        losses.append(f"anyone beyond CanRisk's limit of {_MOST_PEOPLE} people")
    return losses


def _rows(family_id: str, pedigree: Pedigree) -> list[str]:
    kept = {person.id for person in pedigree.people if _ID.fullmatch(person.id)}
    spare = (text for text in map(str, count(1)) if text not in kept)
    ids: dict[str | None, str] = {None: "0"}
    ids |= {
        person.id: person.id if person.id in kept else next(spare) for person in pedigree.people
    }
    twins = list(dict.fromkeys(person.twin for person in pedigree.people if person.twin))
    if len(twins) > len(_TWIN_MARKS):
        raise PedigreeError(f"A CanRisk file holds at most {len(_TWIN_MARKS)} pairs of twins.")
    return [
        "\t".join(
            [
                family_id,
                _plain(person.name, 8) or "NA",
                str(int(person.id == pedigree.counselee)),
                *(ids[who] for who in (person.id, person.father, person.mother)),
                "M" if person.sex == "male" else "F",
                _TWIN_MARKS[twins.index(person.twin)] if person.twin else "0",
                *_history(person),
            ]
        )
        for person in pedigree.people
    ]


def _history(person: Person) -> list[str]:
    ages = [person.age, person.birth_year, *(getattr(person, cancer) for cancer in CANCERS)]
    return [
        str(int(person.dead)),
        *("AU" if age == UNKNOWN else str(age or 0) for age in ages),
        str(int(person.ancestry == "ashkenazi")),
        *(_test(person, gene) for gene in _GENES),
        ":".join(_MARKER_LETTERS[getattr(person, marker)] for marker in MARKERS),
    ]


def _test(person: Person, gene: str) -> str:
    test = person.test(gene)
    if test is None or test.result == "uncertain":
        return "0:0"
    by_copies = gene == "HOXB13" and test.result == "positive"
    code = code_of(test) if by_copies else code_of(test) & ~HOMOZYGOUS
    spellings = [text for text, value in TESTS.items() if value == code]
    return spellings[-1] if by_copies else spellings[0]


def _plain(text: str, length: int) -> str:
    """Letters, digits and hyphens only, without accents, as CanRisk requires."""
    return re.sub(r"[^A-Za-z0-9-]", "", unicodedata.normalize("NFKD", text)).lstrip("-")[:length]
