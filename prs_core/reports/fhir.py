"""FHIR R4: a Bundle with one RiskAssessment for each model that gave a number."""

import json
import uuid
from typing import Any

from prs_core.assessment.results import ModelResult, Risk
from prs_core.reports import rows
from prs_core.visit.results import VisitResults
from prs_core.wording import NOTICE


def fhir_bundle(results: VisitResults) -> bytes:
    """The resources are `preliminary`, since no clinician has signed them.

    If no model applies, one resource without a prediction gives the reasons.
    """
    resources = [_assessment(results, result) for result in results.assessment.numbered]
    bundle = {
        "resourceType": "Bundle",
        "id": str(uuid.uuid4()),
        "type": "collection",
        "entry": [
            {"fullUrl": uuid.uuid4().urn, "resource": resource}
            for resource in resources
            or [_resource(results, "None applies", rows.refusals(results))]
        ],
    }
    return json.dumps(bundle, indent=1, ensure_ascii=False).encode() + b"\n"


def _resource(results: VisitResults, method: str, notes: list[str]) -> dict[str, Any]:
    visit = results.visit
    marks = ["Synthetic example."] * visit.synthetic
    return {
        "resourceType": "RiskAssessment",
        "status": "preliminary",
        "method": {"text": method},
        "subject": {"display": " ".join(visit.label.split()) or "Unnamed patient"},
        "occurrenceDateTime": visit.assessed_on.isoformat(),
        "note": [
            {"text": text}
            for text in dict.fromkeys([*marks, *results.alerts, *notes, rows.VERSIONS, NOTICE])
        ],
    }


def _assessment(results: VisitResults, result: ModelResult) -> dict[str, Any]:
    threshold = results.visit.threshold
    notes = [*result.cautions, *result.assumptions, results.assessment.assumed_eligible]
    notes += rows.own_models([result])
    resource = _resource(results, result.card.label, [note for note in notes if note])
    return resource | {
        "prediction": [
            _prediction(risk, (threshold,) if horizon == "5y" else ())
            for horizon, risk in result.risks.items()
        ]
    }


def _prediction(risk: Risk, beside: tuple[float, ...]) -> dict[str, Any]:
    def age(years: float) -> dict[str, Any]:
        return {"value": years, "unit": "years", "system": "http://unitsofmeasure.org", "code": "a"}

    ranged = " In brackets is the 95% range from the score's unread variants." * bool(
        risk.score_range
    )
    return {
        "outcome": {"text": "Invasive breast cancer"},
        # The element is defined as a percentage, although some published examples hold fractions.
        "probabilityDecimal": round(risk.value * 100, 6),
        "relativeRisk": round(risk.value / risk.average, 4),
        "whenRange": {"low": age(risk.from_age), "high": age(risk.to_age)},
        "rationale": f"{rows.risk_text(risk, beside)} from age {risk.from_age:g} to age "
        f"{risk.to_age:g}; probabilityDecimal is a percentage.{ranged}",
    }
