"""Cases that risk-reducing medication would be expected to avoid, beside its harms."""

from dataclasses import dataclass

from prs_core import data
from prs_core.assessment import guidelines
from prs_core.assessment.patient import PatientAssessment
from prs_core.assessment.results import ModelResult, Span
from prs_core.fields.kinds import NEVER
from prs_core.models.women import Women

CAVEAT = (
    "Her 5-year risk times each trial's ratio, which holds for about five years and never for a "
    "lifetime. The ranges are the trials' 95% intervals. Do not rank the drugs by these figures: "
    "the trials differ, and raloxifene did no better than tamoxifen head to head (STAR 2006, "
    "second-hand). The benefit is in ER-positive cancer, and IBIS-II found no fewer deaths."
)


@dataclass(frozen=True)
class DrugEffect:
    """One drug for her. Either `excluded` says why not, or `avoided` is a number."""

    drug: str
    regimen: str
    study: str
    harms: str
    not_with: str
    excluded: str
    avoided: float | None
    """The fall in her 5-year risk, as a proportion."""
    avoided_range: Span | None


def not_a_candidate(assessment: PatientAssessment, result: ModelResult | None) -> str:
    """Why the trials' effects are not worked out for her; empty if they are."""
    woman = assessment.woman
    if reason := guidelines.past_prevention(woman):
        return reason
    if woman.is_carrier[0]:
        return "The trials' overall effects cannot be taken to hold for a known carrier."
    if result is None:
        return "No model gives her a 5-year risk to apply the trials' effects to."
    if woman.age[0] < guidelines.MEDICATION_FROM:
        return f"These drugs are considered from age {guidelines.MEDICATION_FROM}."
    found = guidelines.findings(assessment, "US")
    statuses = {finding.status for finding in found if finding.rule.decision == "medication"}
    if guidelines.Status.MET in statuses:
        return ""
    if guidelines.Status.CANNOT_TELL in statuses:
        return "Cannot tell yet whether she meets a US rule for these drugs: complete her history."
    return "These drugs are for women at increased risk, and she meets no US rule for them."


def drug_effects(woman: Women, result: ModelResult) -> list[DrugEffect]:
    """Each drug's effect on her 5-year risk under the model of `result`."""
    risk, effects = result.risks["5y"].value, []
    for row in data.rows("guidelines/medications"):
        excluded = _excluded(woman, row)
        most, usual, least = (
            risk * (1 - float(row[name])) for name in ("ratio_low", "ratio", "ratio_high")
        )
        effects.append(
            DrugEffect(
                drug=row["drug"],
                regimen=f"{row['mg_per_day']} mg a day for {row['years']} years"
                + ", only after menopause" * (row["before_menopause"] != "true"),
                study=f"Ratio {row['ratio']} for {row['outcome']}: {row['study']}",
                harms=row["harms"] + " (second-hand)" * (row["harms_evidence"] != "primary"),
                not_with=row["not_with"],
                excluded=excluded,
                avoided=None if excluded else usual,
                avoided_range=None if excluded else Span(least, most),
            )
        )
    return effects


def _excluded(woman: Women, drug: dict[str, str]) -> str:
    if drug["before_menopause"] != "true" and woman.number("menopause_age")[0] == NEVER:
        return "Only after menopause."
    if drug["with_hormones"] == "false" and woman.on_hormones[0]:
        return "Not while she takes hormone therapy."
    return ""
