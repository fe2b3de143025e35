"""Differences in AUC, corrected for making many comparisons."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from prs_core.errors import UndefinedStatisticError
from prs_core.validation.estimate import Estimate
from prs_core.validation.metrics import FEWEST_CASES, attempt


@dataclass(frozen=True)
class Comparison:
    """Two models within a group, or two groups under a model."""

    family: str
    """The comparisons that are corrected together."""
    between: str
    within: str
    first: str
    second: str
    test: Callable[[], Estimate]
    cases: int
    """The smaller number of cases on either side."""

    def run(self) -> Estimate:
        if self.cases < FEWEST_CASES:
            raise UndefinedStatisticError(f"The test needs at least {FEWEST_CASES} cases.")
        return self.test()


def comparison_table(comparisons: Iterable[Comparison], method: str) -> pd.DataFrame:
    """Run the tests. `p_bonferroni` is p times the number of tests in its family, at most 1."""
    rows = []
    for each in comparisons:
        found, note = attempt(each.run, each.cases)
        labels = each.family, each.between, each.within, each.first, each.second, method
        rows.append((*labels, found.value, found.low, found.high, found.p, note))
    if not rows:
        return pd.DataFrame()
    labelled = ["family", "between", "within", "first", "second", "method"]
    table = pd.DataFrame(rows, columns=[*labelled, "difference", "low", "high", "p", "note"])
    tests = table.groupby(["between", "family"])["p"].transform("count")
    table.insert(table.shape[1] - 1, "tests", tests)
    table.insert(table.shape[1] - 1, "p_bonferroni", np.minimum(table["p"] * tests, 1))
    return table.drop(columns="family")
