"""One woman under every model, with all that a counselor needs to explain the numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from prs_core.arrays import Floats
from prs_core.assessment import evaluation
from prs_core.assessment.drivers import added_score, drivers
from prs_core.assessment.results import Curve, ModelResult, Risk, Span
from prs_core.assessment.unknowns import open_questions
from prs_core.fields import patient
from prs_core.models.base import Kind, ModelCard, RiskModel, Rule
from prs_core.models.registry import MODELS
from prs_core.models.women import Women
from prs_core.wording import listing

NEGLIGIBLE_MARGIN = 1e-6
"""Under this, in SDs, a score counts as fully read and its risks get no range."""


@dataclass(frozen=True)
class PatientAssessment:
    """The woman, and each model's result by its key."""

    woman: Women
    results: Mapping[str, ModelResult]

    @property
    def numbered(self) -> list[ModelResult]:
        """The results that hold risks."""
        return [result for result in self.results.values() if not result.refusals]

    @property
    def assumed_eligible(self) -> str:
        """Names the open questions that could rule the models out; empty if there are none."""
        names = [name for name in patient.ELIGIBILITY if self.woman.unknown(name)[0]]
        phrases = listing(patient.FIELDS[name].phrase for name in names)
        return f"Not answered, and taken as no: {phrases}." if names else ""


def assess_patient(woman: Women) -> PatientAssessment:
    """Apply every model to a cohort of one."""
    results = {key: _result(model, woman) for key, model in MODELS.items()}
    for key, result in results.items():
        if result.card.adds_to and result.risks:
            ratio = result.risks["5y"].value / results[result.card.adds_to].risks["5y"].value
            results[key] = replace(result, drivers=(added_score(woman, ratio),))
    return PatientAssessment(woman, results)


def _result(model: RiskModel, woman: Women) -> ModelResult:
    card, rules = model.card, evaluation.rules_of(model, woman)
    if refusals := _texts(rules, Kind.REFUSAL):
        questions = open_questions(model, woman)[0] if len(refusals) == 1 else ()
        # It is no use asking for more if the model would still refuse her.
        lacking = [woman.polygenic.reason[0], woman.families.reason[0]]
        lacking += [rule.text for rule in rules if rule.for_want_of_answer]
        decisive = tuple(text for text in refusals if text not in lacking)
        return ModelResult(card, decisive or refusals, questions=questions)
    rules.append(evaluation.unknown_rule(card, woman))
    curve = risk_curve(model, woman)
    ends = evaluation.horizon_ages(card, woman)[:, 0]
    risks = {
        horizon: _risk_at(curve, end)
        for horizon, end in zip(evaluation.HORIZONS, ends, strict=True)
        if end in curve.ages
    }
    questions, open_span = open_questions(model, woman)
    return ModelResult(
        card,
        cautions=_texts(rules, Kind.CAUTION),
        assumptions=_texts(rules, Kind.ASSUMPTION),
        risks=risks,
        curve=curve,
        drivers=() if card.adds_to else drivers(model, woman, risks["5y"].value),
        questions=questions,
        open_span=open_span,
    )


def _texts(rules: list[Rule], kind: Kind) -> tuple[str, ...]:
    applying = [rule.text for rule in rules if rule.kind is kind and rule.applies[0]]
    return tuple(dict.fromkeys(text if isinstance(text, str) else text[0] for text in applying))


def _curve_ages(card: ModelCard, woman: Women) -> Floats:
    """Yearly from her age to 80, or for ten years if that is longer, within the model's reach."""
    age, horizons = float(woman.age[0]), evaluation.horizon_ages(card, woman)[:, 0]
    last = min(np.nanmax(horizons), card.last_age)
    return np.union1d(age + np.arange(np.floor(last - age) + 1), horizons[horizons <= last])


def risk_curve(model: RiskModel, woman: Women) -> Curve:
    """Her curve under a model that does not refuse her."""
    ages = _curve_ages(model.card, woman)
    average = model.average(woman, ages[:, None])[:, 0]
    score = woman.polygenic
    if "score" not in model.card.needs or score.margin[0] < NEGLIGIBLE_MARGIN:
        return Curve(ages, model.risk(woman, ages[:, None])[:, 0], average)
    three = woman.take(np.zeros(3, dtype=int))
    z = score.z + score.margin * np.array([0, -1, 1])
    three = three.with_polygenic(replace(three.polygenic, z=z))
    risks = model.risk(three, ages[:, None].repeat(3, axis=1))
    return Curve(ages, risks[:, 0], average, risks.min(axis=1), risks.max(axis=1))


def _risk_at(curve: Curve, end_age: float) -> Risk:
    at = int(np.searchsorted(curve.ages, end_age))
    score_range = None
    if curve.low is not None and curve.high is not None:
        score_range = Span(float(curve.low[at]), float(curve.high[at]))
    return Risk(
        from_age=float(curve.ages[0]),
        to_age=float(end_age),
        value=float(curve.risk[at]),
        average=float(curve.average[at]),
        score_range=score_range,
    )
