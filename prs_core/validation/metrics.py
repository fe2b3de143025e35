"""The long table in which every statistic is reported."""

from collections.abc import Callable, Iterable

import pandas as pd

from prs_core.errors import UndefinedStatisticError
from prs_core.validation.estimate import Estimate

COLUMNS = ["group", "model", "metric", "estimate", "low", "high", "n", "cases", "note"]
EVERYONE = "all"
FEW_CASES = 30
"""Below this many cases a figure is marked. It is this program's own rule of thumb."""
FEWEST_CASES = 5
"""Fewer cannot show how much cases vary, so tests and resampled intervals would be far too sure."""


def caution(cases: int) -> str:
    """The warning for a figure that rests on few cases; empty if there are enough."""
    return f"Few cases ({cases}): interpret with caution." if cases < FEW_CASES else ""


def attempt(compute: Callable[[], Estimate], cases: int) -> tuple[Estimate, str]:
    """The statistic and any caution, or NaN and the reason why it is undefined."""
    try:
        return compute(), caution(cases)
    except UndefinedStatisticError as reason:
        return Estimate(float("nan")), f"Undefined. {reason}"


class Metrics:
    """Collects one row per group, model and metric."""

    def __init__(self) -> None:
        self._rows: list[tuple[object, ...]] = []

    def add(
        self,
        group: str,
        model: str,
        metric: str,
        compute: Callable[[], Estimate],
        *,
        n: int,
        cases: int,
    ) -> Estimate:
        """Run `compute` now. If the data cannot give it, the row is empty and says why."""
        found, note = attempt(compute, cases)
        self._rows.append(
            (group, model, metric, found.value, found.low, found.high, int(n), int(cases), note)
        )
        return found

    def frame(self) -> pd.DataFrame:
        """The rows so far, under `COLUMNS`."""
        return pd.DataFrame(self._rows, columns=COLUMNS)


def metric_files(metrics: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """`metrics` with only its eight fixed columns, and `metric_notes` for the rows with a note."""
    metrics = metrics.reindex(columns=COLUMNS)
    noted = metrics.loc[metrics["note"] != "", ["group", "model", "metric", "note"]]
    return {"metrics": metrics.drop(columns="note"), "metric_notes": noted.reset_index(drop=True)}


def stack(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Tables of the same columns as one. None at all give an empty table."""
    filled = [part for part in parts if len(part)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def labelled(table: pd.DataFrame, **labels: str) -> pd.DataFrame:
    """The table with constant columns in front."""
    return table.assign(**labels)[[*labels, *table.columns]]


def fit_test(
    group: str, model: str, test: str, compute: Callable[[], Estimate], cases: int
) -> dict[str, object]:
    """One row of the table of goodness-of-fit tests."""
    found, note = attempt(compute, cases)
    row = {"group": group, "model": model, "test": test}
    return {**row, "statistic": found.value, "p": found.p, "note": note}
