"""The clinician's tables as rows of text. Screens and documents print the same rows."""

from collections import defaultdict

from prs_core import __version__
from prs_core.assessment.guidelines import DECISIONS, Finding, Status
from prs_core.assessment.medication import DrugEffect
from prs_core.assessment.relatives import FamilyReview
from prs_core.assessment.results import ModelResult, Risk, Span
from prs_core.assessment.verdict import ignored
from prs_core.fields import patient
from prs_core.models import population
from prs_core.pedigree.family import gene_name
from prs_core.scores.describe import range_text
from prs_core.visit.results import VisitResults
from prs_core.wording import (
    NO_NUMBER,
    capital,
    counted,
    listing,
    per_thousand,
    percent,
    percentile_text,
    threshold_percent,
)

Row = dict[str, str]

DRIVERS_KEY = (
    "Each figure is her 5-year risk over that of a woman who differs only in that factor. "
    "A dash means that the model ignores it."
)
SECOND_HAND = "Second-hand: the figure was read in a summary, not in the body's own text."
VERSIONS = (
    f"breast-risk {__version__}; Gail as in BCRA 2.1.2; BCSC-style (v2.0 rates, v1.0 multipliers); "
    "BRCAPRO with 2020 penetrances; iCARE-Lit as in Py-iCARE 1.3; incidence SEER 22 2015-2019 "
    "and CI5 XII."
)


def span_text(span: Span, beside: tuple[float, ...] = ()) -> str:
    """Such as "1.20%–2.31%"."""
    return f"{percent(span.low, beside=beside)}–{percent(span.high, beside=beside)}"


def risk_text(risk: Risk | None, beside: tuple[float, ...] = ()) -> str:
    """A risk with its range, if the score leaves one."""
    if risk is None:
        return NO_NUMBER
    extra = f" ({span_text(risk.score_range, beside)})" if risk.score_range else ""
    return percent(risk.value, beside=beside) + extra


def key_findings(results: VisitResults) -> list[tuple[str, str]]:
    """What besides the 5-year risk may decide her care, as labels with their values."""
    findings, genetics = [], results.visit.genetics
    woman = results.assessment.woman
    if genetics and genetics.shown.percentile is not None:
        span = range_text(genetics)
        rank = f"{capital(percentile_text(genetics.shown.percentile))} percentile"
        findings.append(("Polygenic score", rank + f" ({span})" * bool(span)))
    # With no family to go on, the chance is merely the population's.
    informed = (woman.families.present & ~woman.family_unknown & ~woman.is_carrier)[0]
    if informed or "testing" in results.decisions_met:
        findings.append(("Chance of a BRCA1/2 variant", carrier_chance(results)))
    if results.carries_brca and results.family and (ovarian := results.family.ovarian[-1]):
        intact = "" if woman.families.oophorectomy[0] else ", with her ovaries in place"
        findings.append((f"Ovarian cancer by age 80{intact}", percent(ovarian)))
    averages = [result.risks["5y"].average for result in results.assessment.numbered]
    if results.verdict.kind == "above" and min(averages) >= (threshold := results.visit.threshold):
        findings.append(("The average at her age", f"also reaches {threshold_percent(threshold)}"))
    if met := [_decision_met(results, key) for key in DECISIONS if key in results.decisions_met]:
        findings.append((f"{results.visit.guidelines} guideline rules met", "; ".join(met)))
    return findings


def _decision_met(results: VisitResults, decision: str) -> str:
    """Its title, which alone would overstate a rule such as NCCN's 15% or NICE's moderate risk."""
    met = [f.rule for f in results.findings if f.status is Status.MET]
    rules = [rule for rule in met if rule.decision == decision]
    lower_only = all(rule.gives_way_to for rule in rules)
    return DECISIONS[decision] + f" (lower band only: {rules[0].meaning.lower()})" * lower_only


def model_rows(results: VisitResults) -> list[Row]:
    """A row for each model that gave a number."""
    threshold = results.visit.threshold
    return [
        {
            "Model": result.card.label,
            "5 years": risk_text(result.risks["5y"], (threshold,)),
            "Average": percent(result.risks["5y"].average),
            f"Against {threshold_percent(threshold)}": result.side(threshold).value,
            "10 years": risk_text(result.risks.get("10y")),
            "Now to age 80": risk_text(result.risks.get("to_80")),
        }
        for result in results.assessment.numbered
    ]


def own_models(numbered: list[ModelResult]) -> list[str]:
    """A sentence on those of the models that nobody has published, if there are any."""
    own = ["BCSC-style"] * any(result.card.key == "bcsc" for result in numbered)
    own += ["the models “+ PRS”"] * any(result.card.adds_to for result in numbered)
    return [f"Assembled for this program, and not validated: {listing(own)}."] * bool(own)


def models_key(results: VisitResults) -> str:
    """How to read `model_rows`."""
    ended = any({"10y", "to_80"} - result.risks.keys() for result in results.assessment.numbered)
    sentences = ["The average is the 5-year risk at her age in each model's own population."]
    sentences += ["A dash is a span that the model does not cover."] * ended
    return " ".join(sentences + own_models(results.assessment.numbered))


def _by_sentence(pairs: list[tuple[ModelResult, tuple[str, ...]]]) -> list[str]:
    """Each sentence once, after the models that it is about."""
    about = defaultdict(list)
    for result, sentences in pairs:
        for sentence in sentences:
            about[sentence].append(result.card.label)
    together = defaultdict(list)
    for sentence, labels in about.items():
        others = [result.card.label for result, _ in pairs if result.card.label not in labels]
        together[_which(labels, others)].append(sentence)
    return [f"{labels}: {' '.join(sentences)}" for labels, sentences in together.items()]


def _which(labels: list[str], others: list[str]) -> str:
    if len(labels) > 1 and not others:
        return "Every model"
    if len(labels) > 3 * len(others) > 0:
        return f"Every model but {listing(others)}"
    return listing(labels)


def refusals(results: VisitResults) -> list[str]:
    """Why the other models gave no number."""
    everything = results.assessment.results.values()
    return _by_sentence([(result, result.refusals) for result in everything])


def caveats(results: VisitResults) -> list[str]:
    """What each number assumes, and where it may mislead. Alerts are shown apart."""
    alerts, numbered = results.alerts, results.assessment.numbered
    pairs = [
        (r, tuple(text for text in (*r.cautions, *r.assumptions) if text not in alerts))
        for r in numbered
    ]
    assumed = results.assessment.assumed_eligible
    return [assumed] * bool(numbered and assumed) + _by_sentence(pairs)


def inputs(results: VisitResults) -> list[tuple[str, str]]:
    """Every answer as the models read it, with "Unknown" where there is none."""
    woman = results.assessment.woman
    history, rows = woman.history(0), []
    for field in patient.HISTORY:
        if field.name == "postmenopausal":  # told with the age
            continue
        text = patient.answer_text(field.name, history.get(field.name))
        if field.name == "population":
            text = patient.answer_text(field.name, population.KEYS[population.of(woman)[0]])
        elif field.name == "menopause_age" and field.name not in history:
            text = "Past menopause, age unknown" if woman.past_menopause[0] else text
        elif field.name == "biopsy_result" and history.get("biopsies") == 0:
            text = "No biopsy"
        elif field.name == "first_degree_relatives" and results.family and field.name in history:
            text += " (from the pedigree)" if results.family.count_is_its_own else " (as stated)"
        rows.append((field.label, text))
    return rows


def driver_rows(results: VisitResults) -> list[Row]:
    """Each known fact's effect on her 5-year risk under each model, the strongest first.

    A model "+ PRS" is left out, since its column would repeat two others. So is a fact
    that changes no model's risk.
    """
    models = [result for result in results.assessment.numbered if not result.card.adds_to]
    drivers = sorted((d for r in models for d in r.drivers), key=lambda driver: -driver.strength)

    def effect(result: ModelResult, topic: str) -> str:
        ratios = [driver.ratio for driver in result.drivers if driver.topic == topic]
        if ratios:
            return f"×\u00a0{ratios[0]:.2f}"
        return NO_NUMBER if topic in ignored(results.assessment, result) else "Counted"

    return [
        {"Factor": f"{topic}: {driver.answer}", "Against": driver.compared_with}
        | {result.card.label.replace("+", " + "): effect(result, topic) for result in models}
        for topic, driver in {driver.topic: driver for driver in drivers}.items()
        if any(d.strength > 0.005 for d in drivers if d.topic == topic)
    ]


def question_rows(result: ModelResult, threshold: float) -> list[Row]:
    """Her unanswered questions, the most telling first."""

    def row(label: str, span: Span) -> Row:
        return {
            "Unanswered": label,
            "5-year risk could be": span_text(span, (threshold,)),
            f"Could cross {threshold_percent(threshold)}": "Yes"
            if span.crosses(threshold)
            else "No",
        }

    questions = result.questions
    rows = [row(patient.FIELDS[question.field].label, question.span) for question in questions]
    if result.open_span and len(rows) > 1:
        rows.append(row("All of these together", result.open_span))
    return rows


def finding_rows(findings: tuple[Finding, ...], decision: str, *, brief: bool = False) -> list[Row]:
    """One decision's guideline rules that were judged, those that she meets first.

    `brief` leaves out what would follow from a rule that she does not meet.
    """

    def rule(finding: Finding) -> str:
        if brief and finding.status is Status.NOT_MET:
            return f"{finding.rule.criterion}."
        condition = "If met: " * (finding.status is not Status.MET)
        return f"{finding.rule.criterion}. {condition}{finding.rule.meaning}."

    chosen = [
        finding
        for finding in findings
        if finding.rule.decision == decision and finding.status is not Status.NOT_JUDGED
    ]
    chosen.sort(key=lambda finding: list(Status).index(finding.status))
    return [
        {
            "Status": finding.status.value,
            "Rule": rule(finding),
            "Body": finding.rule.source,
            "Judged by": finding.basis,
        }
        for finding in chosen
    ]


def not_judged(findings: tuple[Finding, ...], decision: str) -> list[str]:
    """A sentence for each reason, in place of a row for each rule."""
    bodies = defaultdict(list)
    for finding in findings:
        if finding.rule.decision == decision and finding.status is Status.NOT_JUDGED:
            bodies[finding.basis].append(finding.rule.body)
    return [
        f"{counted(len(names), 'rule')} not judged ({', '.join(dict.fromkeys(names))}). {basis}"
        for basis, names in bodies.items()
    ]


def drug_rows(effects: list[DrugEffect]) -> list[Row]:
    """Each drug's expected benefit beside its harms."""
    rows = []
    for effect in effects:
        benefit = effect.excluded
        if effect.avoided is not None and effect.avoided_range:
            low, high = effect.avoided_range.low, effect.avoided_range.high
            benefit = (
                f"{per_thousand(effect.avoided)} ({per_thousand(low)} to {per_thousand(high)})"
            )
        rows.append(
            {
                "Drug": f"{effect.drug}, {effect.regimen}",
                "Cases avoided per 1,000 in 5 years": benefit,
                "Harms": f"{effect.harms}."
                + f" Not with {effect.not_with}." * bool(effect.not_with),
                "Evidence": effect.study,
            }
        )
    return rows


def carrier_chance(results: VisitResults) -> str:
    """Her chance of a BRCA1/2 variant, with the digits that the testing rules need."""
    limits = [f.rule.threshold for f in results.findings if f.rule.decision == "testing"]
    return percent(results.assessment.woman.families.p_carrier[0], beside=limits)


def affected_relatives(family: FamilyReview) -> str:
    """The cancers of her blood relatives, then their positive tests: a carrier may be well."""
    cancers, carriers = [], []
    for relative in family.relatives:
        if had := relative.person.cancers:
            cancers.append(f"{relative.label} ({', '.join(had)})")
        if genes := [gene_name(t.gene) for t in relative.person.tests if t.result == "positive"]:
            carriers.append(f"{relative.label} ({', '.join(genes)})")
    none = "No relatives entered." if len(family.pedigree.people) == 1 else "No cancers recorded."
    text = f"Affected: {'; '.join(cancers)}." if cancers else none
    return text + f" Known carriers: {'; '.join(carriers)}." * bool(carriers)
