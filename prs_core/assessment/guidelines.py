"""Which guideline rules she meets. Each is judged only by a model that it allows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache

import numpy as np

from prs_core import data
from prs_core.assessment.patient import PatientAssessment
from prs_core.assessment.results import ModelResult, Span
from prs_core.models import brcapro, population
from prs_core.models.registry import MODELS
from prs_core.models.women import Women
from prs_core.wording import listing, percent, threshold_percent

DECISIONS = {
    "medication": "Risk-reducing medication",
    "screening": "MRI and added screening",
    "testing": "Genetic testing",
}
NOT_ORDERS = (
    "These are topics to discuss, not recommendations. Only the rules that rest on a model's "
    "number are listed; each guideline has other criteria too."
)

MEDICATION_FROM = 35
"""The age from which the rules for medication hold, also those that state none."""

_LIFETIME_END = 85
# For each measure: how a rule words it, and for BRCAPRO's the ages that it spans (None: now).
_MEASURES: dict[str, tuple[str, tuple[int | None, int] | None]] = {
    "risk_5y": ("5-year risk", None),
    "ratio_to_average": ("5-year risk over that of US women of her age", None),
    "carrier_probability": ("Chance of a BRCA1/2 variant", None),
    "risk_lifetime": (f"Risk from now to age {_LIFETIME_END}", (None, _LIFETIME_END)),
    "risk_20_to_80": ("Risk from age 20 to 80", (20, 80)),
    "risk_40_to_50": ("Risk from age 40 to 50", (40, 50)),
}
_FINDINGS = {
    "lcis": "LCIS",
    "atypical_hyperplasia": "atypical hyperplasia",
    "relative": "an affected first-degree relative",
}


class Status(Enum):
    """The values are shown as they stand."""

    MET = "Met"
    CANNOT_TELL = "Cannot tell yet"
    NOT_MET = "Not met"
    NOT_JUDGED = "Not judged"


@dataclass(frozen=True)
class GuidelineRule:
    """A row of `data/guidelines/rules.csv`."""

    id: str
    region: str
    decision: str
    body: str
    edition: str
    measure: str
    comparator: str
    threshold: float
    gives_way_to: str
    """The rule above it, where this one is the lower of two bands."""
    age_min: float | None
    age_max: float | None
    after_menopause: bool
    """Whether it is about a drug that is given only after menopause."""
    judged_by: tuple[str, ...]
    also_met_by: tuple[str, ...]
    other_models: tuple[str, ...]
    meaning: str
    second_hand: bool
    """Whether the figure was read in a summary and not in the body's own text."""

    @property
    def source(self) -> str:
        return f"{self.body} {self.edition}".strip() + " (second-hand)" * self.second_hand

    @property
    def criterion(self) -> str:
        ratio = self.measure == "ratio_to_average"
        limit = f"{self.threshold:g}" if ratio else threshold_percent(self.threshold)
        return f"{_MEASURES[self.measure][0]} {self.comparator.replace('>=', '≥')} {limit}"

    def passed_by(self, value: float) -> bool:
        return value > self.threshold if self.comparator == ">" else value >= self.threshold


@dataclass(frozen=True)
class Finding:
    """One rule applied to her."""

    rule: GuidelineRule
    status: Status
    basis: str
    """The models and numbers that decided it, or why it was not judged."""


@cache
def _rules() -> tuple[GuidelineRule, ...]:
    return tuple(
        GuidelineRule(
            id=row["id"],
            region=row["region"],
            decision=row["decision"],
            body=row["body"],
            edition=row["edition"],
            measure=row["measure"],
            comparator=row["comparator"],
            gives_way_to=row["gives_way_to"],
            meaning=row["meaning"],
            threshold=float(row["threshold"]),
            age_min=float(row["age_min"]) if row["age_min"] else None,
            age_max=float(row["age_max"]) if row["age_max"] else None,
            after_menopause=bool(row["after_menopause"]),
            judged_by=tuple(row["judged_by"].split(";")),
            also_met_by=tuple(filter(None, row["also_met_by"].split(";"))),
            other_models=tuple(filter(None, row["other_models"].split(";"))),
            second_hand=row["evidence"] != "primary",
        )
        for row in data.rows("guidelines/rules")
    )


def findings(assessment: PatientAssessment, region: str) -> tuple[Finding, ...]:
    """The region's rules for her age. A lower band is left out where she meets the one above."""
    age = assessment.woman.age[0]
    judged = {
        rule.id: _judge(rule, assessment)
        for rule in _rules()
        if rule.region == region and not (rule.age_max and age >= rule.age_max + 1)
    }
    met = {key for key, finding in judged.items() if finding.status is Status.MET}
    return tuple(finding for finding in judged.values() if finding.rule.gives_way_to not in met)


def notes(assessment: PatientAssessment, found: tuple[Finding, ...], decision: str) -> list[str]:
    """Why she may qualify for a decision although she meets none of its rules here."""
    own = [finding for finding in found if finding.rule.decision == decision]
    statuses, texts = {finding.status for finding in own}, []
    if Status.MET in statuses:
        return []
    if decision == "screening" and any(finding.rule.region == "US" for finding in own):
        texts.append(
            "Whatever any model says, MRI is also advised for known carriers, for their untested "
            "first-degree relatives and after chest radiation before 30 (ACR 2023; second-hand)."
        )
    if decision == "screening" and Status.NOT_MET in statuses:
        texts.append(
            "Only BRCAPRO is used here, never Gail or the polygenic score. It flags few women, so "
            "a rule that it does not meet is not ruled out."
        )
    asked = [finding.rule for finding in own if not _moot(finding.rule, assessment.woman)]
    if others := dict.fromkeys(name for rule in asked for name in rule.other_models):
        texts.append(f"These bodies also name {listing(others)}, which this program lacks.")
    return texts


def _judge(rule: GuidelineRule, assessment: PatientAssessment) -> Finding:
    woman = assessment.woman
    if reason := _moot(rule, woman):
        return Finding(rule, Status.NOT_JUDGED, reason)
    if facts := [_FINDINGS[name] for name in rule.also_met_by if _has_finding(woman, name)]:
        return Finding(rule, Status.MET, f"Met by {listing(facts)}, whatever the models say.")
    if rule.measure == "carrier_probability":
        measured = list(_carrier_probability(rule, woman))
    else:
        results = [assessment.results[key] for key in rule.judged_by]
        measured = [_risk(rule, result, woman) for result in results if not result.refusals]
        if all(status is Status.NOT_MET for status, _ in measured):
            measured += _could_yet_meet(rule, results, woman)
    if not measured:
        key = rule.judged_by[0]
        reasons = " ".join(assessment.results[key].refusals)
        if rule.measure == "carrier_probability":
            reasons = woman.families.reason[0]
        return Finding(rule, Status.NOT_JUDGED, f"{MODELS[key].card.label}: {reasons}")
    status = next(status for status in Status if any(status is each for each, _ in measured))
    if len({each for each, _ in measured}) > 1:
        return Finding(
            rule, status, "; ".join(f"{t}: {s.value.lower()}" for s, t in measured) + "."
        )
    return Finding(rule, status, "; ".join(text for _, text in measured) + ".")


def _could_yet_meet(
    rule: GuidelineRule, results: list[ModelResult], woman: Women
) -> Iterator[tuple[Status, str]]:
    """The answers that could meet it, besides those that move a number which she already has."""
    for result in (result for result in results if result.refusals and result.questions):
        highest = max(question.span.high for question in result.questions)
        if result.may_be_understated or rule.passed_by(highest / _unit(rule, woman)):
            why = result.refusals[0].rstrip(".")
            yield Status.CANNOT_TELL, f"{result.card.label} {why[0].lower()}{why[1:]}"
    if "relative" in rule.also_met_by and woman.unknown("first_degree_relatives")[0]:
        yield Status.CANNOT_TELL, "An affected first-degree relative would meet it"


def _unit(rule: GuidelineRule, woman: Women) -> float:
    """What a 5-year risk is divided by to give the rule's measure."""
    if rule.measure != "ratio_to_average":
        return 1
    everyone = np.array([population.KEYS.index("us_all")])
    return float(population.average_risk(everyone, woman.age, woman.age[None] + 5)[0, 0])


def _moot(rule: GuidelineRule, woman: Women) -> str:
    """Why the rule is not about her at all."""
    if woman.unknown("age")[0]:
        return "Needs her age."
    youngest = rule.age_min or MEDICATION_FROM * (rule.decision == "medication")
    if woman.age[0] < youngest:
        return f"Applies from age {youngest:g}."
    if rule.decision == "medication" and (reason := past_prevention(woman)):
        return reason
    if rule.after_menopause and not woman.past_menopause[0]:
        return "Applies once she is known to be past menopause."
    if rule.decision == "screening" and woman.has("mastectomy", "yes")[0]:
        return "Does not apply after bilateral mastectomy."
    if rule.measure == "risk_lifetime" and woman.age[0] >= _LIFETIME_END:
        return f"Lifetime risk is counted only to age {_LIFETIME_END}."
    if rule.decision == "testing" and woman.carries_brca[0]:
        return "She is already known to carry a BRCA1 or BRCA2 variant."
    return ""


def past_prevention(woman: Women) -> str:
    """Why medication to prevent a first breast cancer is not a question for her, if so."""
    for name, what in (
        ("breast_cancer", "breast cancer"),
        ("dcis", "DCIS"),
        ("mastectomy", "bilateral mastectomy"),
    ):
        if woman.has(name, "yes")[0]:
            return f"Does not apply after {what}."
    return "For women only." if woman.families.man[0] else ""


def _has_finding(woman: Women, name: str) -> bool:
    if name == "relative":
        return bool(woman.number("first_degree_relatives")[0] > 0)
    return bool(woman.has("biopsy_result", name)[0])


def _status(rule: GuidelineRule, value: float, span: Span | None = None) -> Status:
    if span and rule.passed_by(span.high) != rule.passed_by(span.low):
        return Status.CANNOT_TELL
    return Status.MET if rule.passed_by(value) else Status.NOT_MET


def _carrier_probability(rule: GuidelineRule, woman: Women) -> Iterator[tuple[Status, str]]:
    if woman.families.present[0]:
        chance = float(woman.families.p_carrier[0])
        yield _status(rule, chance), f"BRCAPRO {percent(chance, beside=[rule.threshold])}"


def _risk(rule: GuidelineRule, result: ModelResult, woman: Women) -> tuple[Status, str]:
    label, five_year, span = result.card.label, result.risks["5y"], result.open_span
    if ages := _MEASURES[rule.measure][1]:
        start, end = ages[0] or float(woman.age[0]), ages[1]
        if ages[0]:  # these spans describe her inherited risk, which later surgery does not undo
            intact = replace(woman.families, oophorectomy=np.zeros(1, dtype=bool))
            woman = replace(woman, families=intact)
        risk = float(brcapro.risk_between(woman, start, end)[0])
        shown = percent(risk, beside=[rule.threshold])
        return _status(rule, risk), f"{label} {shown} from {start:g} to {end}"
    if rule.measure == "ratio_to_average":
        average = _unit(rule, woman)
        ratio = five_year.value / average
        span = span and Span(span.low / average, span.high / average)
        # Rounded down, so that 1.996 is not printed as the 2 that it does not reach.
        return _status(rule, ratio, span), f"{label} {int(ratio * 100) / 100:.2f}"
    shown = percent(five_year.value, beside=[rule.threshold])
    status = _status(rule, five_year.value, span)
    if span and status is Status.CANNOT_TELL:
        shown += f", or {percent(span.low)} to {percent(span.high)} with her open questions"
    return status, f"{label} {shown}"
