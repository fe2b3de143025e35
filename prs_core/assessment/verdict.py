"""Whether the models agree about one woman, in plain sentences. They are never averaged."""

from dataclasses import dataclass
from typing import Literal

from prs_core.assessment.drivers import SCORE, counted_topics, known_topics
from prs_core.assessment.patient import PatientAssessment
from prs_core.assessment.results import Driver, ModelResult, Side
from prs_core.fields import patient
from prs_core.pedigree.evidence import NO_FAMILY
from prs_core.wording import listing, threshold_percent

NO_MODEL = "No model here applies to her."
_MOST_REASONS = 3
_RELATIVES = "first_degree_relatives"


@dataclass(frozen=True)
class Verdict:
    """The answer to "is she over the threshold?"."""

    kind: Literal["above", "below", "disagree", "undecided", "none"]
    headline: str
    sides: tuple[str, ...]
    """Which models are on each side, unless all are on one."""
    unsettled: tuple[str, ...]
    """Which are on neither, and what would settle them."""
    reasons: tuple[str, ...]
    """Why the models differ: facts that some count and others ignore."""


def verdict(assessment: PatientAssessment, threshold: float) -> Verdict:
    """A model that gives no number is on neither side."""
    results, at = assessment.numbered, threshold_percent(threshold)
    if not results:
        return _without_numbers(assessment)
    on = {side: [r for r in results if r.side(threshold) is side] for side in Side}
    above, below = on[Side.ABOVE], on[Side.BELOW]
    sides = tuple(
        f"{side.value} {at}: {_names(on[side])}."
        for side in (Side.ABOVE, Side.BELOW)
        if 0 < len(on[side]) < len(results)
    )
    unsettled = []
    if close := on[Side.TOO_CLOSE]:
        unsettled.append(
            f"Too close to call, given the variants that her file lacks: {_names(close)}."
        )
    if waiting := on[Side.CANNOT_TELL]:
        who = f"Cannot tell yet: {_names(waiting)}. " * (len(waiting) < len(results))
        unsettled.append(who + _what_would_settle(assessment, waiting, threshold))

    kind: Literal["above", "below", "disagree", "undecided"]
    if above and below:
        kind = "disagree"
        headline = f"The models disagree on whether her 5-year risk reaches {at}."
    elif above or 2 * len(below) >= len(results):  # a minority must not reassure her
        kind = "above" if above else "below"
        headline = _one_side(
            above or below, len(results), f"{'at or above' if above else kind} {at}"
        )
    else:
        kind = "undecided"
        opening = "Cannot tell yet" if waiting else "Too close to call"
        headline = f"{opening}: her 5-year risk could be on either side of {at}."
    reasons = _reasons(results, threshold if kind == "disagree" else None)
    return Verdict(kind, headline, sides, tuple(unsettled), reasons)


def ignored(assessment: PatientAssessment, result: ModelResult) -> list[str]:
    """What is known of her that the model does not count."""
    counted = counted_topics(result.card)
    return [topic for topic in known_topics(assessment.woman) if topic not in counted]


def _names(results: list[ModelResult]) -> str:
    return listing(result.card.label for result in results)


def _what_would_settle(
    assessment: PatientAssessment, waiting: list[ModelResult], threshold: float
) -> str:
    """The questions to ask. One that she could not answer is not asked again."""
    asked = dict.fromkeys(q.field for r in waiting for q in r.deciding_questions(threshold))
    woman, sentences = assessment.woman, []
    if woman.family_unknown[0] and _RELATIVES in asked:
        del asked[_RELATIVES]
        sentences.append("Her family history is not known, and it could decide.")
    if woman.has("postmenopausal", "yes")[0] and "menopause_age" in asked:
        del asked["menopause_age"]
        sentences.append("Her age at menopause is not known, and it could matter.")
    if asked:
        # Whatever followed "relatives with breast cancer" would read as the relatives'.
        names = sorted(asked, key=lambda name: name == _RELATIVES)
        sentences.append(f"Ask about {listing(patient.FIELDS[name].phrase for name in names)}.")
    return " ".join(sentences)


def _one_side(decided: list[ModelResult], of: int, side: str) -> str:
    if of == 1:
        return f"Only {_names(decided)} applies, and it puts her 5-year risk {side}."
    if len(decided) == of:
        return f"{'Both' if of == 2 else f'All {of}'} models agree: her 5-year risk is {side}."
    verb = "puts" if len(decided) == 1 else "put"
    rest = "the other is" if of - len(decided) == 1 else "the others are"
    return f"{len(decided)} of {of} models {verb} her 5-year risk {side}; {rest} undecided."


def _without_numbers(assessment: PatientAssessment) -> Verdict:
    """The model that a pedigree would let in, or else the refusals that most models share."""
    if ready := [r for r in assessment.results.values() if r.refusals == (NO_FAMILY,)]:
        headline = f"Only {_names(ready)} applies to her, and it needs her pedigree."
        return Verdict("none", headline, (), (), ())
    refusals = [text for result in assessment.results.values() for text in result.refusals]
    shared = [text for text in refusals if refusals.count(text) > len(assessment.results) * 2 / 3]
    advice = "That does not mean that her risk is low."
    if assessment.woman.has("biopsy_result", "lcis")[0]:
        advice += " After LCIS the NCI points to Tyrer-Cuzick (IBIS), which this program lacks."
    return Verdict("none", NO_MODEL, (), (*dict.fromkeys(shared), advice), ())


def _reasons(results: list[ModelResult], split_at: float | None) -> tuple[str, ...]:
    """The strongest facts that some of the models ignore.

    Where a threshold splits the models, these are the facts that carry one across it, if any do.
    """
    if len(results) < 2:
        return ()
    notable = [d for r in results for d in r.drivers if d.notable]
    if split_at is not None:
        deciding = [d for result in results for d in _carrying_across(result, split_at)]
        notable = [d for d in deciding if d.notable and _who_counts(d.topic, results)] or notable
    sentences: dict[str, str] = {}
    if low := [r for r in results if r.may_be_understated and not r.card.adds_to]:
        sentences[""] = f"Unanswered questions count as the lowest risk in {_names(low)}."
    for driver in sorted(notable, key=lambda driver: -driver.strength):
        if who := _who_counts(driver.topic, results):
            effect = "raises" if driver.ratio > 1 else "lowers"
            sentence = f"{driver.topic} ({driver.answer}) {effect} her risk, {who}."
            sentences.setdefault(driver.topic, sentence)
    return tuple(sentences.values())[:_MOST_REASONS] or (
        "The models weigh the same facts differently, and start from different population rates.",
    )


def _carrying_across(result: ModelResult, threshold: float) -> list[Driver]:
    """The facts without which a model that has taken a side would be on the other."""
    side, risk = result.side(threshold), result.risks["5y"].value
    return [
        driver
        for driver in result.drivers
        if side is (Side.BELOW if risk / driver.ratio >= threshold else Side.ABOVE)
    ]


def _who_counts(topic: str, results: list[ModelResult]) -> str:
    """The shorter way to say it; empty if they all do. A model stands for its "+ PRS" too."""
    if topic == SCORE:
        without = any("score" not in result.card.needs for result in results)
        return "but only in the models that include it" * without
    plain = [result for result in results if not result.card.adds_to]
    counting = [result for result in plain if topic in counted_topics(result.card)]
    blind = [result for result in plain if topic not in counted_topics(result.card)]
    if len(counting) <= len(blind):
        return f"but only in {_names(counting)}"
    return f"except in {_names(blind)}" if blind else ""
