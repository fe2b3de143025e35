"""The one result object that every screen and document of a visit is drawn from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prs_core.assessment import guidelines
from prs_core.assessment.concordance import checked_threshold
from prs_core.assessment.family import variant_genes, with_every_race
from prs_core.assessment.patient import PatientAssessment, assess_patient
from prs_core.assessment.relatives import FamilyReview, joined_review
from prs_core.assessment.results import ModelResult
from prs_core.assessment.verdict import Verdict, verdict
from prs_core.errors import VisitError
from prs_core.models.women import Women
from prs_core.pedigree.evidence import NO_FAMILY
from prs_core.pedigree.family import GENES, Gene, gene_name
from prs_core.visit.record import Visit
from prs_core.wording import listing


@dataclass(frozen=True)
class VisitResults:
    """A visit and what follows from it.

    `assessment` and `family` depend on her history, pedigree and genetics alone, so a visit that
    differs in anything else can be put in with `dataclasses.replace`.
    """

    visit: Visit
    assessment: PatientAssessment
    family: FamilyReview | None

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(self.assessment, checked_threshold(self.visit.threshold))

    @cached_property
    def findings(self) -> tuple[guidelines.Finding, ...]:
        return guidelines.findings(self.assessment, self.visit.guidelines)

    @property
    def decisions_met(self) -> set[str]:
        """The keys of `guidelines.DECISIONS` for which she meets some rule."""
        return {f.rule.decision for f in self.findings if f.status is guidelines.Status.MET}

    @property
    def alerts(self) -> list[str]:
        """What must be seen before any number."""
        woman = self.assessment.woman
        own = _own_variant(woman, self.her_genes)
        return [text for text in (own, woman.families.alert[0]) if text]

    @property
    def her_genes(self) -> list[Gene]:
        """Those in which her history or her pedigree gives her a pathogenic variant."""
        stated = variant_genes(str(self.assessment.woman.history(0).get("pathogenic_variant")))
        genes = [gene for gene in GENES if gene in stated]
        if self.family:
            her = self.family.pedigree[self.family.pedigree.counselee]
            genes += [test.gene for test in her.tests if test.result == "positive"]
        return list(dict.fromkeys(genes))

    @property
    def carries_brca(self) -> bool:
        """Whether she is known to carry a BRCA1/2 variant, with or without another."""
        return bool(self.assessment.woman.carries_brca[0])

    @property
    def awaits_pedigree(self) -> bool:
        """Whether she has no risk yet, and would have one with a pedigree."""
        refusals = [result.refusals for result in self.assessment.results.values()]
        return all(refusals) and (NO_FAMILY,) in refusals

    @property
    def explained(self) -> ModelResult | None:
        """The result shown to the patient: the counselor's choice, else the usual one for her."""
        numbered = self.assessment.numbered
        chosen = [result for result in numbered if result.card.key == self.visit.explained_model]
        if chosen or not numbered:
            return next(iter(chosen), None)
        with_pedigree = [result for result in numbered if "pedigree" in result.card.needs]
        if with_pedigree and self.assessment.woman.families.overlooked[0]:
            return max(with_pedigree, key=lambda result: len(result.card.inputs))
        first = numbered[0]
        if not first.may_be_understated:
            return first
        # Its figure is only a lower bound, which must not reassure her if another is higher.
        floor = first.risks["5y"].value
        # BRCAPRO is passed over: with no cancers to count, it knows little more than her age.
        others = (r for r in numbered if "pedigree" not in r.card.needs)
        higher = (r for r in others if not r.may_be_understated and r.risks["5y"].value > floor)
        return next(higher, first)


def _own_variant(woman: Women, genes: list[Gene]) -> str:
    if not woman.is_carrier[0]:
        return ""
    gene = str(woman.history(0)["pathogenic_variant"])
    scored = not np.isnan(woman.polygenic.z[0])
    no_offset = ", and her polygenic score does not offset it" * scored
    if gene.startswith("BRCA"):
        return (
            f"She carries a pathogenic variant in {gene.replace('+', ' and ')}. Only BRCAPRO "
            f"accounts for it{no_offset}."
        )
    named = listing(map(gene_name, genes)) or "a gene that is not named"
    if len(genes) > 1:
        return f"She carries pathogenic variants in {named}. No model here accounts for them all."
    return f"She carries a pathogenic variant in {named}. No model here accounts for it{no_offset}."


def her_woman(visit: Visit) -> Women:
    """Her history and score as a cohort of one, without her pedigree."""
    woman = Women.one(visit.history)
    return woman.with_polygenic(visit.genetics.polygenic()) if visit.genetics else woman


def assess_visit(visit: Visit) -> VisitResults:
    """Every model's result. An impossible or contradictory answer is a `VisitError`."""
    woman, family = her_woman(visit), None
    if woman.problems:
        raise VisitError("Correct her history first. " + " ".join(p.text for p in woman.problems))
    if visit.pedigree:
        woman, family = joined_review(woman, visit.pedigree)
        woman = with_every_race(woman, family.pedigree)
    if woman.unknown("age")[0]:
        raise VisitError("Her age is needed before any risk can be given.")
    return VisitResults(visit, assess_patient(woman), family)
