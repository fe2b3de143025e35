"""The columns on which risks and scores are tested against outcomes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats, Integers
from prs_core.assessment import THRESHOLD
from prs_core.assessment.concordance import checked_threshold
from prs_core.errors import InputError, TooLargeError
from prs_core.validation.outcomes import Outcomes

MOST_REPLICATES = 20_000
UNKNOWN = "unknown"
TUMOURS = ("subtype", "er_status")
"""The groupings that divide the cases only. Each of their groups has all the controls."""


@dataclass(frozen=True)
class Settings:
    """The choices that change a validation's figures."""

    threshold: float = THRESHOLD
    replicates: int = 1000
    seed: int = 0
    prevalence: float | None = None
    """The share of the population with the disease, for the liability scale."""

    def __post_init__(self) -> None:
        checked_threshold(self.threshold)
        if self.prevalence is not None and not 0 < self.prevalence < 1:
            raise InputError("The prevalence must be a proportion between 0 and 1, such as 0.12.")
        if self.replicates < 0 or self.seed < 0:
            raise InputError("The seed and the number of bootstrap replicates cannot be negative.")
        if self.replicates > MOST_REPLICATES:
            raise TooLargeError(f"The limit is {MOST_REPLICATES:,} bootstrap replicates.")


@dataclass(frozen=True)
class Study:
    """Women with a recorded outcome and a value in every one of `predictors`."""

    predictors: Mapping[str, Floats]
    """5-year risks, or scores, by name."""
    outcomes: Outcomes
    groupings: Mapping[str, pd.Categorical] = field(default_factory=dict)
    covariates: Floats | None = None
    modifiers: Mapping[str, Floats] = field(default_factory=dict)
    """What may change a score's effect, in the units in which that change is reported."""
    log_odds: Mapping[str, Floats] = field(default_factory=dict)
    """For a standardised score, the same on its own log-odds scale."""

    def __len__(self) -> int:
        return len(self.outcomes.case)

    def take(self, rows: Integers | Flags) -> "Study":
        """The same for some of the women."""

        def some(columns: Mapping[str, Floats]) -> dict[str, Floats]:
            return {name: column[rows] for name, column in columns.items()}

        return Study(
            some(self.predictors),
            self.outcomes.take(rows),
            some(self.groupings),
            None if self.covariates is None else self.covariates[rows],
            some(self.modifiers),
            some(self.log_odds),
        )


def levels(grouping: pd.Categorical) -> Iterator[tuple[str, Integers]]:
    """Each level that somebody has, with its row numbers; the women with none come last."""
    for code, level in [*enumerate(grouping.categories), (-1, UNKNOWN)]:
        rows = np.flatnonzero(grouping.codes == code)
        if len(rows):
            yield str(level), rows


def group_name(grouping: str, level: str) -> str:
    """A group as the tables name it: "site=A"."""
    return f"{grouping}={level}"
