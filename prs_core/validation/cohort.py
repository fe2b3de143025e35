"""An uploaded cohort: every row of the table, with its risks and the reason if it is left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats, Integers
from prs_core.assessment.cohort import CohortAssessment
from prs_core.assessment.joining import Join
from prs_core.tables import Table
from prs_core.validation.columns import Columns, column_label, level_label
from prs_core.validation.layout import Layout
from prs_core.validation.outcomes import Outcomes
from prs_core.validation.polygenic import PRS

SYNTHETIC_NOTICE = "Synthetic data: these women and their outcomes are simulated."


@dataclass(frozen=True)
class Roll:
    """Who is still in, and the first reason for which each of the others is not."""

    reasons: tuple[str, ...]
    reason: Integers
    """Per row, a place in `reasons`, or -1 if she is in."""

    @classmethod
    def of(cls, count: int) -> "Roll":
        return cls((), np.full(count, -1, dtype=np.int16))

    @cached_property
    def included(self) -> Flags:
        return self.reason < 0

    def without(self, exclusions: Mapping[str, Flags]) -> "Roll":
        """The roll after these exclusions, in their order."""
        reason = self.reason.copy()
        for place, applies in enumerate(exclusions.values(), len(self.reasons)):
            reason[applies & (reason < 0)] = place
        return Roll((*self.reasons, *exclusions), reason)

    def counts(self) -> dict[str, int]:
        """The women left out for each reason that applied to any."""
        counts = np.bincount(self.reason + 1, minlength=len(self.reasons) + 1)[1:]
        return {text: int(n) for text, n in zip(self.reasons, counts, strict=True) if n}

    def texts(self) -> pd.Categorical:
        """Each row's reason; missing if she is in."""
        return pd.Categorical([*self.reasons, None])[self.reason]


@dataclass(frozen=True)
class Cohort:
    """Every array has an entry for each row of the table, whether she is included or not."""

    table: Table
    layout: Layout
    columns: Columns
    roll: Roll
    risks: Mapping[str, Floats]
    """5-year risks: by key for our models, by heading for her own. NaN where there is none."""
    scores: Mapping[str, Floats]
    labels: Mapping[str, str]
    """What to call each of `risks` and `scores`."""
    outcomes: Outcomes | None
    assessment: CohortAssessment | None = None
    log_odds: Mapping[str, Floats] = field(default_factory=dict)
    """Our standardised scores on their own log-odds scale."""
    rules: tuple[str, ...] = ()
    defaulted: Mapping[str, Flags] = field(default_factory=dict)
    """By rule, whose unanswered question it filled in."""
    joins: tuple[Join, ...] = ()
    unmatched: pd.DataFrame = field(default_factory=pd.DataFrame)
    """`source`, `side` and `id` of every id that is in the table or in another file, not both."""
    notes: tuple[str, ...] = ()
    filters: str = ""
    """The filters in force, in words."""

    @cached_property
    def rows(self) -> Integers:
        """The row numbers of the women who are included."""
        return np.flatnonzero(self.roll.included)

    @cached_property
    def synthetic(self) -> bool:
        """Whether the table is one of our simulated ones, even after saving and uploading it."""
        return self.table.sheet.synthetic

    def included(self, columns: Mapping[str, Floats]) -> dict[str, Floats]:
        """Risks or scores of the included women only."""
        return {name: column[self.rows] for name, column in columns.items()}

    def filtered(
        self, levels: Mapping[str, Sequence[str]], ages: tuple[int, int] | None = None
    ) -> "Cohort":
        """Only the women in these groups of each column, and of these ages in whole years."""
        wanted, said = np.ones(len(self.table), dtype=bool), []
        for name, chosen in levels.items():
            wanted &= self.columns.matching(name, chosen)
            said.append(f"{column_label(name)}: {', '.join(level_label(name, c) for c in chosen)}")
        if ages is not None:
            age = self.columns.values("age")
            wanted &= (age >= ages[0]) & (age < ages[1] + 1)
            said.append(f"Age: {ages[0]} to {ages[1]}")
        roll = self.roll.without({"Outside the filters": ~wanted})
        return replace(self, roll=roll, filters="; ".join(said))

    def results(self) -> pd.DataFrame:
        """Every row: her own columns, our models' risks, and why she is left out if she is."""
        cells = self.table.sheet.cells
        frame = cells if self.assessment is None else self.assessment.frame(cells)
        added = {"excluded": self.roll.texts()}
        if PRS in self.scores and PRS not in frame:
            added = {PRS: self.scores[PRS], **added}
        return frame.rename(columns={"excluded": "excluded_given"}).assign(**added)
