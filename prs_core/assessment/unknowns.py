"""How far her unanswered questions could move a model's 5-year risk."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from prs_core.arrays import Floats
from prs_core.assessment.alternatives import Changes, alternatives
from prs_core.assessment.evaluation import five_year_risks, unanswered
from prs_core.assessment.results import Question, Span
from prs_core.fields import patient
from prs_core.models.base import RiskModel
from prs_core.models.women import Answer, Women

# Answers that interact are tried in every combination. Between these groups the effects multiply,
# so the extreme of the whole is each group at its own extreme. Race interacts with everything.
_INTERACTING = (
    ("first_birth_age", "births", "first_degree_relatives"),
    ("biopsies", "biopsy_result"),
    ("hormone_therapy", "bmi"),
)


def open_questions(model: RiskModel, woman: Women) -> tuple[tuple[Question, ...], Span | None]:
    """Each question that matters, widest first, and the span over all of them together.

    A model that refuses her only for want of one answer gets that question too.
    """
    names = [name for name in model.card.inputs if unanswered(woman, name)[0]]
    if not names:
        return (), None
    follow_ups = {"biopsies": ["biopsy_result"] * bool(woman.unknown("biopsy_result")[0])}
    alone = [_combinations([name, *follow_ups.get(name, [])]) for name in names]

    varied = {each for name in names for each in (name, *follow_ups.get(name, []))} - {"race"}
    groups = [[name for name in group if name in varied] for group in _INTERACTING]
    groups += [[name] for name in names if name in varied.difference(*_INTERACTING)]
    races = _combinations(["race"] if "race" in names else [])
    # A group may also stay unknown: at 35, every age at menopause is a contradiction.
    by_race: list[list[Changes]] = [
        [{**race, **each} for each in ({}, *_combinations(group))]
        for race in races
        for group in groups
    ]

    tried = _risks(model, woman, [[{}], *alone, *by_race])
    spans = [_span(risks) for risks in tried[1 : len(names) + 1]]
    questions = [
        Question(name, span)
        for name, span in zip(names, spans, strict=True)
        if span and span.high > span.low * (1 + 1e-9)
    ]
    questions.sort(key=lambda question: question.span.low - question.span.high)
    if np.isnan(tried[0][0]) or not questions:
        return tuple(questions), None

    options = list(zip(by_race, tried[len(names) + 1 :], strict=True))
    extremes = [
        _extreme(options[start : start + len(groups)], sign)
        for start in range(0, len(options), len(groups))
        for sign in (1, -1)
    ]
    return tuple(questions), _span(np.concatenate([*tried, *_risks(model, woman, [extremes])]))


def _combinations(names: list[str]) -> list[Changes]:
    probes: list[Sequence[Answer]] = [patient.FIELDS[name].probes for name in names]
    return [dict(zip(names, answers, strict=True)) for answers in itertools.product(*probes)]


def _risks(model: RiskModel, woman: Women, lists: list[list[Changes]]) -> list[Floats]:
    """The risks for each list of changes, from one call. A contradictory change gives NaN."""
    risks = five_year_risks(model, alternatives(woman, list(itertools.chain(*lists))))
    return np.split(risks, np.cumsum([len(each) for each in lists])[:-1])


def _extreme(options: Iterable[tuple[list[Changes], Floats]], sign: int) -> Changes:
    """Every group's answers that give the lowest risk (`sign` 1) or the highest (-1)."""
    best = [changes[np.nan_to_num(sign * risks, nan=1).argmin()] for changes, risks in options]
    return {name: answer for changes in best for name, answer in changes.items()}


def _span(risks: Floats) -> Span | None:
    possible = risks[~np.isnan(risks)]
    return Span(float(possible.min()), float(possible.max())) if len(possible) else None
