"""One family, as plain values.

These classes are saved inside visit files, so their fields are a file format: add fields with
defaults, and never rename one or change its meaning. A `Pedigree` holds what was entered, right
or wrong; `prs_core.pedigree.checks` says whether it is possible.
"""

from dataclasses import dataclass, replace
from typing import Final, Literal, get_args

Sex = Literal["female", "male"]
Ancestry = Literal["non_ashkenazi", "ashkenazi", "italian"]
Gene = Literal[
    "BRCA1", "BRCA2", "PALB2", "ATM", "CHEK2", "BARD1", "RAD51D", "RAD51C", "BRIP1", "HOXB13",
    "TP53", "PTEN", "CDH1", "STK11", "NF1", "OTHER",
]  # fmt: skip
Result = Literal["negative", "positive", "uncertain"]
Marker = Literal["negative", "positive"]
EventAge = int | Literal["unknown"] | None
"""The age at a diagnosis or operation: `"unknown"` if it happened at an unknown age, and None if
it has not happened."""

UNKNOWN: Final = "unknown"
GENES: tuple[Gene, ...] = get_args(Gene)
MODELLED_GENES = GENES[:2]
MARKERS = ("er", "pr", "her2", "ck14", "ck56")
CANCERS = {
    "breast_age": "breast cancer",
    "contralateral_age": "cancer in the other breast",
    "ovarian_age": "ovarian cancer",
    "prostate_age": "prostate cancer",
    "pancreatic_age": "pancreatic cancer",
}
SURGERIES = {
    "mastectomy_age": "removal of both breasts",
    "oophorectomy_age": "removal of both ovaries",
}
EVENTS = CANCERS | SURGERIES
MAX_PEOPLE = 1_000
MAX_AGE = 125


@dataclass(frozen=True)
class GeneTest:
    """A germline test of one gene. A gene with no `GeneTest` is untested."""

    gene: Gene
    result: Result
    """`"positive"` is a pathogenic or likely pathogenic variant. `"uncertain"` is a variant of
    uncertain significance, which counts as neither positive nor negative."""
    targeted: bool = False
    """Whether only a known variant was looked for, rather than the whole gene."""
    homozygous: bool = False
    """Whether both copies have the variant, which CanRisk records for HOXB13."""


@dataclass(frozen=True)
class Person:
    """A member of a family. Ages are whole years."""

    id: str
    sex: Sex
    father: str | None = None
    mother: str | None = None
    name: str = ""
    age: int | None = None
    """Now, or at death. None is unknown."""
    dead: bool = False
    birth_year: int | None = None
    ancestry: Ancestry | None = None
    """None takes Ashkenazi if anyone in the family is, and non-Ashkenazi otherwise."""
    twin: str | None = None
    """A mark shared by identical twins. Fraternal twins are ordinary siblings."""
    breast_age: EventAge = None
    contralateral_age: EventAge = None
    ovarian_age: EventAge = None
    prostate_age: EventAge = None
    pancreatic_age: EventAge = None
    mastectomy_age: EventAge = None
    """Both breasts removed."""
    oophorectomy_age: EventAge = None
    """Both ovaries removed."""
    tests: tuple[GeneTest, ...] = ()
    test_order: int | None = None
    """1 for the first in the family to have a gene test."""
    er: Marker | None = None
    """This and the four markers below describe the first breast tumour."""
    pr: Marker | None = None
    her2: Marker | None = None
    ck14: Marker | None = None
    ck56: Marker | None = None

    def test(self, gene: str) -> GeneTest | None:
        """The test of that gene, if there was one."""
        return next((test for test in self.tests if test.gene == gene), None)

    @property
    def parents(self) -> tuple[str, ...]:
        """The ids of the parents who are listed, the father first."""
        return tuple(parent for parent in (self.father, self.mother) if parent is not None)

    @property
    def cancers(self) -> list[str]:
        """Each diagnosis in words, such as "breast cancer at 42"."""
        return [
            name if age == UNKNOWN else f"{name} at {age}"
            for cancer, name in CANCERS.items()
            if (age := getattr(self, cancer)) is not None
        ]


@dataclass(frozen=True)
class Pedigree:
    """A family, and the id of the member who is being counseled."""

    people: tuple[Person, ...]
    counselee: str

    def __getitem__(self, person_id: str) -> Person:
        for person in self.people:
            if person.id == person_id:
                return person
        raise KeyError(person_id)

    def children(self, parent_id: str) -> tuple[Person, ...]:
        """That person's children, by any partner."""
        return tuple(person for person in self.people if parent_id in person.parents)

    def with_person(self, changed: Person) -> "Pedigree":
        """A copy in which `changed` replaces the person with the same id."""
        people = tuple(changed if person.id == changed.id else person for person in self.people)
        return replace(self, people=people)

    def older_by(self, years: int) -> "Pedigree":
        """A copy in which every living person of known age is that much older."""
        people = tuple(
            person if person.dead or person.age is None else replace(person, age=person.age + years)
            for person in self.people
        )
        return replace(self, people=people)


def gene_name(gene: Gene) -> str:
    """A gene as it stands in a sentence."""
    return "another gene" if gene == "OTHER" else gene
