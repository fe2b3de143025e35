"""The chart note: a few lines of plain text. It says what was computed, not what was discussed."""

import secrets

from prs_core.assessment.guidelines import Status
from prs_core.assessment.results import ModelResult
from prs_core.reports import rows
from prs_core.scores.describe import RESEARCH, range_text, rank_sentence
from prs_core.visit.results import VisitResults
from prs_core.wording import NOTICE, percent, threshold_percent

# Our own typography, which record systems often mangle. A name keeps its letters.
_PLAIN = str.maketrans(
    {"–": "-", "−": "-", "≥": ">=", "²": "2", "×": "x", "“": '"', "”": '"', "’": "'"}
)


def chart_note(results: VisitResults) -> str:
    """Plain ASCII, but for any other letters in the labels that the user typed."""
    visit, answers = results.visit, rows.inputs(results)
    known = "; ".join(f"{label}: {text}" for label, text in answers if text != "Unknown")
    unknown = "; ".join(label for label, text in answers if text == "Unknown")
    met, open_rules = (
        "; ".join(
            f"{f.rule.source}: {f.rule.criterion} ({f.basis.rstrip('.')})"
            for f in results.findings
            if f.status is status
        )
        for status in (Status.MET, Status.CANNOT_TELL)
    )
    cautions = [*rows.caveats(results), *rows.own_models(results.assessment.numbered)]
    lines = [
        *(f"ALERT: {alert}" for alert in results.alerts),
        f"History: {known}.",
        f"Unknown: {unknown or 'nothing'}.",
        f"Family: {_family(results)}",
        f"Polygenic score: {_score(results)}",
        f"Risk of invasive breast cancer. {results.verdict.headline}",
        *(_model_line(result, visit.threshold) for result in results.assessment.numbered),
        *(f"- No number from {refusal}" for refusal in rows.refusals(results)),
        f"Cautions: {' '.join(cautions) or 'none.'}",
        f"{visit.guidelines} guideline rules met: {met or 'none of those judged here'}."
        + f" Cannot tell yet: {open_rules}." * bool(open_rules),
        f"Versions: {rows.VERSIONS} {NOTICE} Document {secrets.token_hex(8)}.",
    ]
    title = f"Breast cancer risk assessment, {visit.assessed_on.isoformat()}"
    title += f": {' '.join(visit.label.split())}" * bool(visit.label.strip())
    title += " (SYNTHETIC EXAMPLE)" * visit.synthetic
    return "\n".join([title, *(line.translate(_PLAIN) for line in lines)]) + "\n"


def _model_line(result: ModelResult, threshold: float) -> str:
    five, *longer = result.risks.values()
    parts = [
        f"{rows.risk_text(five, (threshold,))} from age {five.from_age:g} to {five.to_age:g} "
        f"(average {percent(five.average)}; against {threshold_percent(threshold)}: "
        f"{result.side(threshold).value.lower()})",
        *(
            f"{rows.risk_text(risk)} to age {risk.to_age:g}"
            for risk in longer
            if risk.to_age > five.to_age
        ),
    ]
    return f"- {result.card.label}: {'; '.join(parts)}."


def _family(results: VisitResults) -> str:
    family = results.family
    if family is None:
        return "no pedigree entered."
    if family.patient is None:
        return family.reason
    her = family.patient
    return (
        f"pedigree of {len(family.pedigree.people)}. {rows.affected_relatives(family)} "
        f"Chance of a BRCA1/2 variant (BRCAPRO) {rows.carrier_chance(results)}: "
        f"BRCA1 {percent(her.p_brca1)}, BRCA2 {percent(her.p_brca2)}."
    )


def _score(results: VisitResults) -> str:
    genetics = results.visit.genetics
    if genetics is None:
        return "none."
    span = range_text(genetics)
    ranged = f" 95% range from unread variants: {span} percentile." * bool(span)
    research = f" {RESEARCH}" * genetics.score.research
    return f"{genetics.score.label}. {rank_sentence(genetics)}{ranged}{research}"
