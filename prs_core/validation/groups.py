"""The groups that a column divides a cohort into, and their names for a reader."""

from collections.abc import Iterator

import numpy as np

from prs_core.arrays import Integers
from prs_core.validation.cohort import Cohort
from prs_core.validation.columns import column_label, level_label
from prs_core.validation.metrics import EVERYONE
from prs_core.validation.study import group_name, levels


def groups_of(cohort: Cohort, by: str | None) -> Iterator[tuple[str, Integers]]:
    """Everyone and then each group, as places among the included women."""
    yield EVERYONE, np.arange(len(cohort.rows))
    if by is not None:
        for level, places in levels(cohort.columns.grouping(by)[cohort.rows]):
            yield group_name(by, level), places


def group_label(name: str) -> str:
    """A group as a reader knows it: "race=black" is "Race and ethnicity: Black"."""
    column, equals, level = name.partition("=")
    if not equals:
        return "All women" if name == EVERYONE else name
    return f"{column_label(column)}: {level_label(column, level)}"


def level_of(name: str) -> str:
    """The same without the column's name: "Black"."""
    column, equals, level = name.partition("=")
    return level_label(column, level) if equals else group_label(name)
