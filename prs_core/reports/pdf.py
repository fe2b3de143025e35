"""The printed report: a page for the patient, then pages for the clinician."""

import json
import secrets
from pathlib import Path
from typing import Any

import typst

from prs_core.assessment import guidelines, medication
from prs_core.assessment.results import ModelResult
from prs_core.figures import svg
from prs_core.figures.pedigree import pedigree_svg
from prs_core.reports import rows, sentences
from prs_core.scores.describe import score_facts
from prs_core.visit.results import VisitResults
from prs_core.wording import NOTICE, per_thousand, percent, threshold_percent

_TEMPLATE = Path(__file__).with_name("visit.typ")
_PROBE = b'#set document(title: "x")\n#sys.inputs.text'
_SCORE_CAUTIONS = (
    "NCCN (Risk Reduction 1.2026) "
    "discourages polygenic scores in standard care. ACMG (2023) notes that a score is a prediction "
    "and not a diagnosis, that a low one does not exclude substantial risk, and that it may "
    "predict poorly in another population. Both were read second-hand."
)


def pdf_report(results: VisitResults) -> bytes:
    """Vector throughout. The template gets users' text as data, never as markup."""
    visit = results.visit
    content = {
        "label": " ".join(visit.label.split()) or "Unnamed patient",
        "date": visit.assessed_on.isoformat(),
        "age": f"{results.assessment.woman.age[0]:g}",
        "synthetic": visit.synthetic,
        "paper": "us-letter" if visit.guidelines == "US" else "a4",
        "notice": NOTICE,
        "versions": f"{rows.VERSIONS} Document {secrets.token_hex(16)}.",
        "patient": _patient_page(results),
        "models": _models(results),
        "inputs": rows.inputs(results),
        "family": _family(results),
        "score": score_facts(visit.genetics) if visit.genetics else None,
        "score_cautions": _SCORE_CAUTIONS,
        "guidelines": _guidelines(results),
    }
    text, unprintable = _printable(json.dumps(content, ensure_ascii=False))
    inputs = {"content": text, "unprintable": ", ".join(unprintable)}
    return typst.compile(_TEMPLATE.read_bytes(), sys_inputs=inputs, ignore_system_fonts=True)


def _printable(text: str) -> tuple[str, list[str]]:
    """The text with each character that the fonts lack written as its code, and those codes."""
    suspects = sorted(character for character in set(text) if not character.isascii())
    codes = {ord(character): f"[U+{ord(character):04X}]" for character in _lacking(suspects)}
    return text.translate(codes), list(codes.values())


def _lacking(characters: list[str]) -> list[str]:
    """Typst draws a box for a missing glyph, but refuses it under PDF/A, which finds them."""
    try:
        inputs = {"text": " ".join(characters)}
        typst.compile(_PROBE, sys_inputs=inputs, ignore_system_fonts=True, pdf_standards=["a-2b"])
    except typst.TypstError:
        half = len(characters) // 2
        return _lacking(characters[:half]) + _lacking(characters[half:]) if half else characters
    return []


def _patient_page(results: VisitResults) -> dict[str, Any]:
    page: dict[str, Any] = {
        "first": sentences.warnings(results),
        "family": sentences.carrier_chance(results),
        "score": sentences.score_rank(results),
        "topics": sentences.topics(results),
        "limits": sentences.LIMITS,
    }
    shown = results.explained
    if shown is None or shown.curve is None:
        return page | {"sentence": sentences.no_figure(results), "figures": None, "limits": ()}
    risk = shown.risks["5y"]
    return page | {
        "sentence": f"{sentences.frequency('5y', risk)} {sentences.average(risk)}",
        "figures": {
            "icons": [
                {"title": title, "count": per_thousand(value), "svg": svg.icon_array(value)}
                for title, value in (
                    ("Women like you", risk.value),
                    ("Average women", risk.average),
                )
            ],
            "curve": svg.risk_curve(shown.curve, shown.card.colour),
            "how_sure": sentences.how_sure(results, shown, "5y"),
        },
    }


def _models(results: VisitResults) -> dict[str, Any]:
    verdict, threshold, shown = results.verdict, results.visit.threshold, results.explained
    return {
        "alerts": results.alerts,
        "headline": verdict.headline,
        "details": [*verdict.sides, *verdict.unsettled, *verdict.reasons],
        "findings": rows.key_findings(results),
        "rows": rows.model_rows(results),
        "key": rows.models_key(results),
        "ranged": any(r.risks["5y"].score_range for r in results.assessment.numbered),
        "bars": [_bar(result, threshold) for result in results.assessment.numbered],
        "threshold": threshold,
        "threshold_text": threshold_percent(threshold),
        "refusals": rows.refusals(results),
        "caveats": rows.caveats(results),
        "explained": shown.card.label if shown else "",
        "drivers": rows.driver_rows(results),
        "drivers_key": rows.DRIVERS_KEY,
        "questions": rows.question_rows(shown, threshold) if shown else [],
    }


def _bar(result: ModelResult, threshold: float) -> dict[str, Any]:
    risk = result.risks["5y"]
    return {
        "label": result.card.label,
        "colour": result.card.colour,
        "risk": risk.value,
        "average": risk.average,
        "range": (risk.score_range.low, risk.score_range.high) if risk.score_range else (),
        "text": percent(risk.value, beside=[threshold]),
    }


def _family(results: VisitResults) -> dict[str, Any] | None:
    family = results.family
    if family is None:
        return None
    lines = [family.reason]
    if her := family.patient:
        ovarian = family.ovarian[-1]
        chance = (
            f"Her chance of a BRCA1 or BRCA2 variant is {rows.carrier_chance(results)} "
            f"(BRCA1 {percent(her.p_brca1)}, BRCA2 {percent(her.p_brca2)}), by BRCAPRO."
        )
        lines = [
            "" if results.carries_brca else chance,
            f"Her risk of ovarian cancer by age 80 is {percent(ovarian)}." if ovarian else "",
            rows.affected_relatives(family),
            family.advice,
        ]
    return {"svg": pedigree_svg(family.pedigree), "lines": [line for line in lines if line]}


def _guidelines(results: VisitResults) -> dict[str, Any]:
    assessment, findings, shown = results.assessment, results.findings, results.explained
    decisions = [
        {
            "title": title,
            "rows": rows.finding_rows(findings, decision, brief=True),
            "notes": rows.not_judged(findings, decision)
            + guidelines.notes(assessment, findings, decision),
        }
        for decision, title in guidelines.DECISIONS.items()
    ]
    drugs = []
    if shown and not medication.not_a_candidate(assessment, shown):
        drugs = rows.drug_rows(medication.drug_effects(assessment.woman, shown))
    return {
        "region": results.visit.guidelines,
        "lead": f"{guidelines.NOT_ORDERS} {rows.SECOND_HAND}",
        "decisions": [decision for decision in decisions if decision["rows"] or decision["notes"]],
        "drugs": drugs,
        "drug_caveat": medication.CAVEAT,
    }
