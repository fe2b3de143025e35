"""One patient's family, reviewed: everyone's carrier probability, and whom to test."""

from dataclasses import dataclass

import numpy as np

from prs_core.assessment import evaluation
from prs_core.assessment.family import join
from prs_core.fields.patient import AGE
from prs_core.models import brcapro
from prs_core.models.base import Kind
from prs_core.models.women import Women
from prs_core.pedigree import kinship
from prs_core.pedigree.columns import Families
from prs_core.pedigree.evidence import carrier_chances
from prs_core.pedigree.family import MODELLED_GENES, Pedigree, Person
from prs_core.wording import listing, percent, threshold_percent

_ADULT = 18
_WORTH_NAMING = 0.01
"""Below this the likeliest carrier is often just the child of someone who married in."""


@dataclass(frozen=True)
class Relative:
    """The patient or a blood relative. `p_brca1` and `p_brca2` each count carriers of both."""

    person: Person
    label: str
    p_brca1: float
    p_brca2: float
    p_carrier: float

    def result(self, gene: str) -> str:
        """The result of their test of that gene, or "untested"."""
        test = self.person.test(gene)
        return test.result if test else "untested"

    @property
    def can_be_tested(self) -> bool:
        """Whether they are alive and not known to be a child, and a test could find a variant."""
        child = self.person.age is not None and self.person.age < _ADULT
        results = set(map(self.result, MODELLED_GENES))
        open_question = "untested" in results and "positive" not in results
        return open_question and not (self.person.dead or child)


@dataclass(frozen=True)
class FamilyReview:
    """What screens and reports show of a patient's family."""

    pedigree: Pedigree
    """As entered, completed with her age, cancer, surgery and variant from her history."""
    problem: str
    """The rule that the family breaks, and who breaks it; empty if it is possible."""
    fewer_relatives: bool
    """Whether it shows fewer affected first-degree relatives than her history counts."""
    count_is_its_own: bool
    """Whether the models take that count from it, and not from her history."""
    count_unknown: bool
    """Whether neither it nor her history says how many first-degree relatives are affected."""
    reason: str
    """Why there are no carrier probabilities; empty if there are."""
    alert: str
    note: str
    patient: Relative | None
    relatives: tuple[Relative, ...]
    """She and her blood relatives, the likeliest carriers first."""
    ovarian: tuple[float | None, ...]
    """Her ovarian cancer risk within 5 years, within 10, and to age 80."""
    ovarian_note: str

    @property
    def advice(self) -> str:
        """A sentence on whose test would tell the most."""
        if self.patient is None:
            return ""
        known = [
            gene
            for gene in MODELLED_GENES
            if any(relative.result(gene) == "positive" for relative in self.relatives)
        ]
        if known:
            untested = any(self.patient.result(gene) == "untested" for gene in known)
            own = "her own test" if untested else "a relative's test"
            return (
                f"The family has a known variant in {listing(known)}, "
                f"so {own} can look for that variant."
            )
        best = next((relative for relative in self.relatives if relative.can_be_tested), None)
        if best is None:
            return "Every living adult blood relative has had a BRCA1/2 test."
        if best.p_carrier < _WORTH_NAMING:
            return (
                "No living, untested adult in the family has as much as a "
                f"{threshold_percent(_WORTH_NAMING)} chance of carrying a BRCA1/2 variant."
            )
        return (
            "The living, untested adult most likely to carry a BRCA1/2 variant: "
            f"{best.label}, at {percent(best.p_carrier)}."
        )


def review_family(woman: Women, pedigree: Pedigree) -> FamilyReview:
    """For one woman, given by her own history: that is, before `with_families`."""
    return joined_review(woman, pedigree)[1]


def joined_review(woman: Women, pedigree: Pedigree) -> tuple[Women, FamilyReview]:
    """The woman with her family's evidence, and the review, from one pass over the pedigree."""
    joined = join(woman, Families.of({"": pedigree}))
    stated = woman.number("first_degree_relatives")[0]
    drawn = joined.affected[0]
    woman, evidence = joined.women, joined.women.families
    completed = joined.families.pedigree(0)
    relatives = []
    if evidence.present[0]:
        labels, blood = kinship.labels(completed), kinship.blood_relatives(completed)
        chances = carrier_chances(joined.genotype).T.tolist()
        relatives = [
            Relative(person, labels[person.id], *own)
            for person, own in zip(completed.people, chances, strict=True)
            if person.id in blood
        ]
    ovarian = brcapro.ovarian_risk(woman, evaluation.horizon_ages(brcapro.Brcapro.card, woman))
    rules = [rule for rule in brcapro.ovarian_rules(woman) if rule.applies[0]]
    rules = [rule for rule in rules if rule.kind is Kind.REFUSAL] or rules
    wrong_age = (f"her age must be {AGE.allowed}" for p in woman.problems if p.field == "age")
    return woman, FamilyReview(
        pedigree=completed,
        problem=joined.problem[0] or next(wrong_age, ""),
        fewer_relatives=bool(stated > drawn) and not joined.problem[0],
        count_is_its_own=bool(drawn == woman.number("first_degree_relatives")[0]),
        count_unknown=bool(woman.unknown("first_degree_relatives")[0]),
        reason=evidence.reason[0],
        alert=evidence.alert[0],
        note=evidence.note[0],
        patient=next((one for one in relatives if one.person.id == pedigree.counselee), None),
        relatives=tuple(sorted(relatives, key=lambda relative: -relative.p_carrier)),
        ovarian=tuple(None if np.isnan(risk) else float(risk) for risk in ovarian[:, 0]),
        ovarian_note=" ".join(rule.text for rule in rules if isinstance(rule.text, str)),
    )
