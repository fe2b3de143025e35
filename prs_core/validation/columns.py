"""Any column of a cohort as numbers or as groups, by our name for it or by its own heading."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats
from prs_core.errors import TableError
from prs_core.fields import Choice, simplify
from prs_core.fields.kinds import NEVER
from prs_core.models import race
from prs_core.tables import Table
from prs_core.tables.cells import as_text
from prs_core.validation import layout
from prs_core.validation.outcomes import FIELDS as OUTCOME_FIELDS
from prs_core.validation.outcomes import categories
from prs_core.validation.own_columns import numbers
from prs_core.validation.study import UNKNOWN

MOST_LEVELS = 50
USUAL_GROUPINGS = ("site", "race", "family_history", "age", "bmi")
_FEW_VALUES = 10
_SPLITS = {"age": 50, "bmi": 30}  # as in McCarthy 2021
_BROAD_RACES = {
    name: "other" if name in race.UNSPECIFIC else groups.bcsc
    for name, groups in race.GROUPS.items()
}


class Columns:
    """Each column is worked out once, for every row of the table."""

    def __init__(self, table: Table, derived: Mapping[str, Floats]) -> None:
        """`derived` holds fields that a pedigree has replaced."""
        self._table = table
        self._typed = {name: column for name, column in table.columns.items() if name != "id"}
        self._typed |= derived
        relatives = np.asarray(self._typed.get("first_degree_relatives", np.nan))
        if "family_history" not in self._typed and not np.isnan(relatives).all():
            answers = np.where(np.isnan(relatives), -1, relatives > 0)
            self._typed["family_history"] = pd.Categorical.from_codes(answers, ["no", "yes"])
        self._values: dict[str, Floats | pd.Categorical] = {}
        self._groupings: dict[str, pd.Categorical] = {}

    def __contains__(self, field: str) -> bool:
        return field in self._typed

    @property
    def names(self) -> list[str]:
        """Our fields that the table has, then its other headings."""
        outcomes = {field.name for field in OUTCOME_FIELDS}
        fields = [name for name in self._typed if name not in outcomes]
        return fields + [name for name in self._table.unused if name not in (*fields, "synthetic")]

    @cached_property
    def age_span(self) -> tuple[int, int] | None:
        """The lowest and highest age in whole years; None unless they differ."""
        ages = np.floor(self._typed.get("age", []))
        ages = ages[~np.isnan(ages)]
        return (int(ages.min()), int(ages.max())) if len(ages) and np.ptp(ages) else None

    @cached_property
    def usual_groupings(self) -> list[str]:
        """Those of McCarthy's groupings that divide this table."""
        present = [name for name in USUAL_GROUPINGS if name in self]
        return [name for name in present if self.can_group(name)]

    def resolve(self, name: str) -> str:
        """The field or heading that the user means."""
        if name in self.names:
            return name
        if field := next((f for f in self._typed if simplify(f) == simplify(name)), None):
            return field
        heading = layout.find_heading(self._table.sheet, name)
        return next((f for f, its in self._table.headings.items() if its == heading), heading)

    def values(self, name: str) -> Floats | pd.Categorical:
        """Numbers if every cell is one, else categories. Unknown is NaN or missing."""
        if name not in self._values:
            self._values[name] = self._read(name)
        return self._values[name]

    def _read(self, name: str) -> Floats | pd.Categorical:
        if name in self._typed:
            column = self._typed[name]
            is_text = isinstance(column, np.ndarray) and column.dtype == object
            return categories(column) if is_text else column
        heading = self._table.headings.get(name, name)
        typed = numbers(self._table.sheet, heading)
        if not typed.problems:
            return typed.columns[heading]
        return categories(as_text(self._table.sheet.cells[heading]))

    def covariate(self, name: str) -> Floats | pd.Categorical:
        """A column to adjust for. An age at something that has not happened is unknown."""
        values = self.values(name)
        if isinstance(values, pd.Categorical):
            return self._few_enough(name, values.remove_unused_categories())
        return np.where(values == NEVER, np.nan, values)

    def refuse_stray_text(self, name: str) -> None:
        """Mistyped cells must not turn a covariate of numbers into categories.

        Codes such as 1, 2 and 3+ are categories, if a fifth are not numbers and few are distinct.
        """
        if name not in self._typed:
            heading = self._table.headings.get(name, name)
            typed = numbers(self._table.sheet, heading)
            stray = sum(int(problem.rows.sum()) for problem in typed.problems)
            read = pd.Series(typed.columns[heading]).dropna()
            if len(read) > stray * (1 if read.nunique() > _FEW_VALUES else 4):
                typed.checked()

    def grouping(self, name: str) -> pd.Categorical:
        """Broad races, age at 50, BMI at 30, other measurements by quartile, else each value."""
        if name not in self._groupings:
            values = self.values(name)
            if not isinstance(values, pd.Categorical):
                values = _banded(values, _SPLITS.get(name))
            elif name == "race" and name in self:
                broad = list(dict.fromkeys(_BROAD_RACES.values()))
                values = pd.Categorical(values.map(_BROAD_RACES, na_action="ignore"), broad)
            self._groupings[name] = values.remove_unused_categories()
        return self._few_enough(name, self._groupings[name])

    def can_group(self, name: str) -> bool:
        """Whether the column divides the women into a readable number of groups."""
        try:
            return len(self.grouping(name).categories) > 1
        except TableError:
            return False

    def matching(self, name: str, levels: Sequence[str]) -> Flags:
        """Who is in one of these groups."""
        groups = self.grouping(name)
        return np.array([level in levels for level in (*groups.categories, UNKNOWN)])[groups.codes]

    def _few_enough(self, name: str, column: pd.Categorical) -> pd.Categorical:
        if len(column.categories) > MOST_LEVELS:
            raise TableError(
                f"{self._table.sheet.name}: the column “{name}” is not all numbers, and has more "
                f"than {MOST_LEVELS} different values, which is too many groups."
            )
        return column


def _banded(values: Floats, split: float | None) -> pd.Categorical:
    finite = values[np.isfinite(values)]
    distinct = np.unique(finite)
    if split is None and len(distinct) <= _FEW_VALUES:
        codes, names = np.searchsorted(distinct, values), [f"{value:.12g}" for value in distinct]
    else:
        cuts = np.unique(split or np.quantile(finite, [0.25, 0.5, 0.75], method="higher"))
        codes, names = np.digitize(values, cuts), band_names(cuts.tolist())
    codes = np.where(np.isnan(values), -1, np.where(values == NEVER, len(names), codes))
    return pd.Categorical.from_codes(codes, [*names, "none"])


def band_names(cuts: list[float]) -> list[str]:
    """Names for the bands [low, high) at these cuts."""
    shown = [f"{cut:.12g}" for cut in cuts]
    middle = [f"{low} to <{high}" for low, high in pairwise(shown)]
    return [f"<{shown[0]}", *middle, f"{shown[-1]}+"]


def column_label(name: str) -> str:
    """A field's label, or the user's own heading."""
    return layout.FIELDS[name].label if name in layout.FIELDS else name


def level_label(name: str, level: str) -> str:
    """One group of a column, as a reader knows it."""
    if name == "race" and level in _BROAD_RACES:
        return level.replace("_", " ").title()
    field = layout.FIELDS.get(name)
    return field.labels.get(level, level) if isinstance(field, Choice) else level
