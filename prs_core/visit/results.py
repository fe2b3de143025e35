"""The one result object that every screen and document of a visit is drawn from."""

from dataclasses import dataclass
from functools import cached_property

from prs_core.assessment import guidelines
from prs_core.assessment.concordance import checked_threshold
from prs_core.assessment.family import with_families
from prs_core.assessment.patient import PatientAssessment, assess_patient
from prs_core.assessment.relatives import FamilyReview, review_family
from prs_core.assessment.results import ModelResult
from prs_core.assessment.verdict import Verdict, verdict
from prs_core.errors import VisitError
from prs_core.models.women import Women
from prs_core.pedigree.columns import Families
from prs_core.visit.record import Visit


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
    def alerts(self) -> list[str]:
        """What must be seen before any number."""
        woman = self.assessment.woman
        return [text for text in (_own_variant(woman), woman.families.alert[0]) if text]

    @property
    def explained(self) -> ModelResult | None:
        """The result shown to the patient: the counselor's choice, else the first that applies.

        A model comes last if it overlooks something in her pedigree, or scores an open question
        as the lowest risk, since either would reassure her falsely.
        """
        overlooked = bool(self.assessment.woman.families.overlooked[0])
        numbered = sorted(
            self.assessment.numbered,
            key=lambda r: (overlooked and "pedigree" not in r.card.needs, r.may_be_understated),
        )
        chosen = [r for r in numbered if r.card.key == self.visit.explained_model]
        return next(iter(chosen or numbered), None)


def _own_variant(woman: Women) -> str:
    gene = woman.history(0).get("pathogenic_variant", "no")
    if gene == "no":
        return ""
    if str(gene).startswith("BRCA"):
        return (
            f"She carries a pathogenic variant in {str(gene).replace('+', ' and ')}. Only BRCAPRO "
            "accounts for it, and her polygenic score does not offset it."
        ) + " Enter her family, even just her parents, to get that risk." * (
            not woman.families.present[0]
        )
    named = "a gene that is not named" if gene in ("yes", "other") else gene
    return (
        f"She carries a pathogenic variant in {named}. No model here accounts for it, and her "
        "polygenic score does not offset it."
    )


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
        family = review_family(woman, visit.pedigree)
        woman = with_families(woman, Families.of({woman.ids[0]: visit.pedigree}))
    if woman.unknown("age")[0]:
        raise VisitError("Her age is needed before any risk can be given.")
    return VisitResults(visit, assess_patient(woman), family)
