"""What one model says of one woman. Screens, documents and the API all show these objects."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

from prs_core.arrays import Floats
from prs_core.models.base import ModelCard


@dataclass(frozen=True)
class Span:
    """From the lowest to the highest that a risk could be."""

    low: float
    high: float

    def crosses(self, threshold: float) -> bool:
        """Whether it holds risks on both sides of the threshold."""
        return self.low < threshold <= self.high


@dataclass(frozen=True)
class Risk:
    """Her chance of a first invasive breast cancer between two ages, as a proportion."""

    from_age: float
    to_age: float
    value: float
    average: float
    """That of the average woman of her age and group."""
    score_range: Span | None
    """The 95% range that the variants missing from her file leave open."""


@dataclass(frozen=True)
class Curve:
    """Her risk from her age now to each of `ages`."""

    ages: Floats
    risk: Floats
    average: Floats
    low: Floats | None = None
    high: Floats | None = None

    def at(self, age: float) -> float:
        """Her risk to one of its ages."""
        return float(self.risk[self.ages.searchsorted(age)])


@dataclass(frozen=True)
class Question:
    """An unanswered question, and the 5-year risks over its possible answers."""

    field: str
    span: Span


@dataclass(frozen=True)
class Driver:
    """A known fact, and her 5-year risk over that of a woman who differs only in it."""

    topic: str
    answer: str
    compared_with: str
    ratio: float

    @property
    def strength(self) -> float:
        """How far the ratio is from 1, in either direction."""
        return abs(math.log(self.ratio))

    @property
    def notable(self) -> bool:
        """Whether it is worth naming in a sentence."""
        return self.strength >= math.log(1.15)


class Side(Enum):
    """Where a model puts her 5-year risk. The values are shown as they stand."""

    ABOVE = "At or above"
    BELOW = "Below"
    TOO_CLOSE = "Too close to call"
    CANNOT_TELL = "Cannot tell yet"
    NO_NUMBER = "No number"


@dataclass(frozen=True)
class ModelResult:
    """Either `refusals`, or `risks` and a `curve`."""

    card: ModelCard
    refusals: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    risks: Mapping[str, Risk] = field(default_factory=dict)
    """By horizon: "5y" always, "10y" and "to_80" where the model reaches them."""
    curve: Curve | None = None
    drivers: tuple[Driver, ...] = ()
    questions: tuple[Question, ...] = ()
    open_span: Span | None = None
    """The 5-year risks over all possible answers to all her `questions` together."""

    @property
    def may_be_understated(self) -> bool:
        """Whether the model has scored one of her open questions as the lowest risk."""
        counted = any(question.field != "race" for question in self.questions)
        return counted and self.card.unknown_counts_as == "the lowest risk"

    def side(self, threshold: float) -> Side:
        """Compared before any rounding."""
        if self.refusals:
            return Side.NO_NUMBER
        risk = self.risks["5y"]
        if self.open_span and self.open_span.crosses(threshold):
            return Side.CANNOT_TELL
        if risk.score_range and risk.score_range.crosses(threshold):
            return Side.TOO_CLOSE
        if self.open_span and risk.score_range:  # the answers and the score multiply
            low = self.open_span.low * risk.score_range.low / risk.value
            high = self.open_span.high * risk.score_range.high / risk.value
            if Span(low, high).crosses(threshold):
                return Side.CANNOT_TELL
        return Side.ABOVE if risk.value >= threshold else Side.BELOW

    def deciding_questions(self, threshold: float) -> tuple[Question, ...]:
        """The questions that could alone carry it across; all of them if only several could."""
        if self.side(threshold) is not Side.CANNOT_TELL:
            return ()
        return tuple(q for q in self.questions if q.span.crosses(threshold)) or self.questions
