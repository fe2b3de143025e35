"""What a risk model is: a card that describes it, rules for whom it applies, and its risks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Literal, Protocol

from prs_core.arrays import Flags, Floats, Texts
from prs_core.models.women import Women


@dataclass(frozen=True, kw_only=True)
class ModelCard:
    """All that screens, reports and exports need to present a model."""

    key: str
    """Names its columns, as in `gail_5y`."""
    label: str
    colour: str
    inputs: tuple[str, ...]
    """The patient's fields that change its risk, besides age."""
    needs: tuple[Literal["score", "pedigree"], ...] = ()
    summary: str
    for_whom: str
    source: str
    limits: tuple[str, ...]
    last_age: float
    """The oldest age that it gives a risk to."""
    longest_span: float = math.inf
    """The most years ahead that it gives a risk for."""
    unknown_counts_as: Literal["the lowest risk", "the average", "no information"]
    """How it scores an unanswered question, to end the sentence "Counted as …"."""
    adds_to: str = ""
    """The key of the model that this one adds the polygenic score to."""


class Kind(Enum):
    """What a rule does to the women to whom it applies."""

    REFUSAL = "refusal"
    """She gets no number."""
    CAUTION = "caution"
    """Her number may mislead."""
    ASSUMPTION = "assumption"
    """Her number rests on something that she did not say."""


@dataclass(frozen=True)
class Rule:
    """A sentence about some of the women."""

    kind: Kind
    applies: Flags
    text: str | Texts
    """One text for all, or one for each woman."""
    for_want_of_answer: bool = False
    """Whether it is a refusal that one more answer would lift."""


class RiskModel(Protocol):
    """A model of first invasive breast cancer, with death from other causes competing.

    `end_ages` has a row for each horizon and a column for each woman, and the result has the
    same shape. `risk` and `average` are called only for women whom no rule refuses, and only
    with end ages that the card allows. A woman's result never depends on the others.
    """

    @property
    def card(self) -> ModelCard: ...

    def rules(self, women: Women) -> Iterable[Rule]:
        """Whom the model refuses, and what to know of the others' numbers."""

    def risk(self, women: Women, end_ages: Floats) -> Floats:
        """Her risk from her age now to each end age, as a proportion."""

    def average(self, women: Women, end_ages: Floats) -> Floats:
        """The same for the average woman of her age and group."""


class ClinicalModel(RiskModel, Protocol):
    """A model to which the polygenic score can be added."""

    def risk(self, women: Women, end_ages: Floats, hazard_ratio: Floats | float = 1) -> Floats:
        """Her risk, with her breast cancer hazard multiplied by `hazard_ratio`."""

    def counted_relatives(self, women: Women) -> Floats:
        """How many affected first-degree relatives the model has already counted."""
