"""Her risk beside that of a woman like her who drinks less, weighs less or takes no hormones."""

from dataclasses import dataclass

from prs_core.assessment.alternatives import Changes, alternatives
from prs_core.assessment.patient import PatientAssessment, risk_curve
from prs_core.assessment.results import Curve, ModelResult
from prs_core.models.registry import MODELS

ASSOCIATION = (
    "These compare her with women who differ in this way. They are associations seen in "
    "studies, and do not show what a change would do for her."
)
_CHANGEABLE = {"alcohol_g_per_day", "bmi", "hormone_therapy"}


@dataclass(frozen=True)
class Scenario:
    """The curve of a woman who differs from her as `label` says."""

    label: str
    curve: Curve


def lifestyle_result(assessment: PatientAssessment) -> ModelResult | None:
    """Her result under a model that reads these factors, with her score if she has one."""
    able = [result for result in assessment.numbered if set(result.card.inputs) >= _CHANGEABLE]
    return max(able, key=lambda result: len(result.card.needs), default=None)


def scenarios(assessment: PatientAssessment, result: ModelResult) -> list[Scenario]:
    """One for each change that her known answers leave room for, and one for all together."""
    woman = assessment.woman
    alcohol, bmi = woman.number("alcohol_g_per_day")[0], woman.number("bmi")[0]
    possible: dict[str, tuple[bool, Changes]] = {
        "Alcohol under 5 g a day": (alcohol >= 15, {"alcohol_g_per_day": 3}),
        "No alcohol": (alcohol > 0, {"alcohol_g_per_day": 0}),
        "BMI from 25 to 30": (bmi >= 30, {"bmi": 27}),
        "BMI under 25": (bmi >= 25, {"bmi": 24}),
        "No hormone therapy": (woman.on_hormones[0], {"hormone_therapy": "former"}),
    }
    changes = {label: change for label, (applies, change) in possible.items() if applies}
    together = {name: answer for change in changes.values() for name, answer in change.items()}
    if len(together) > 1:
        changes["All of these"] = together
    model = MODELS[result.card.key]
    return [
        Scenario(label, risk_curve(model, alternatives(woman, [change])))
        for label, change in changes.items()
    ]
