"""The risk models' bootstrapped metrics and tests, in some groups of a study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

import pandas as pd

from prs_core.arrays import Floats, Integers
from prs_core.progress import Progress
from prs_core.validation.bootstrap import (
    Resamples,
    Sample,
    bootstrap,
    difference_test,
    percentile_interval,
    share_at_or_above,
)
from prs_core.validation.comparisons import Comparison, comparison_table
from prs_core.validation.estimate import Estimate, require_both
from prs_core.validation.metrics import Metrics, stack
from prs_core.validation.outcomes import Outcomes
from prs_core.validation.study import UNKNOWN, Settings, Study, group_name
from prs_core.validation.usefulness import brier


@dataclass(frozen=True)
class Group:
    """Some of the study's women."""

    name: str
    grouping: str
    rows: Integers
    outcomes: Outcomes
    weight: Floats
    calibrated: bool
    """False where cases were selected, by the study's design or by their tumour."""

    @cached_property
    def cases(self) -> int:
        return int(self.outcomes.case.sum())

    def require_horizon(self) -> None:
        if self.outcomes.follow_up is not None:
            self.outcomes.follow_up.require_horizon()

    def checked(self, draws: Floats) -> Floats:
        """The draws of a statistic, unless this group cannot give any."""
        self.require_horizon()
        require_both(self.outcomes.case)
        return draws

    def interval(self, metric: str, draws: Floats) -> Estimate:
        among = None if metric == "fpr" else self.cases
        return percentile_interval(self.checked(draws), among=among)


class Resampled:
    """One run of the bootstrap. A group's figures do not depend on which others are in the run."""

    def __init__(
        self, study: Study, groups: Sequence[Group], settings: Settings, progress: Progress
    ) -> None:
        self.study, self.groups = study, groups
        self._resamples = Resamples.of(len(study), settings.replicates, settings.seed)
        self._metrics: dict[float, pd.DataFrame] = {}
        self._draws = bootstrap(
            list(study.predictors.values()),
            study.outcomes.case,
            [Sample(group.rows, group.weight) for group in self.groups],
            self._resamples,
            progress,
        )

    def metrics(self, threshold: float) -> pd.DataFrame:
        """AUC, O/E, the Brier score, TPR and FPR. A new threshold repeats only the last two."""
        if threshold not in self._metrics:
            table = stack([self._at_any_threshold, self._rates(threshold)])
            order = table.groupby(["group", "model"], sort=False).ngroup().argsort(kind="stable")
            self._metrics = {threshold: table.iloc[order].reset_index(drop=True)}
        return self._metrics[threshold]

    @cached_property
    def _at_any_threshold(self) -> pd.DataFrame:
        table = Metrics()
        for number, group in enumerate(self.groups):
            for place, (model, risk) in enumerate(self.study.predictors.items()):
                add = partial(table.add, group.name, model, n=len(group.rows), cases=group.cases)
                for metric, draws in self._draws.items():
                    if group.calibrated or metric != "observed_expected":
                        add(metric, partial(group.interval, metric, draws[place, number]))
                if group.calibrated and (follow_up := group.outcomes.follow_up):
                    add("brier", partial(brier, risk[group.rows], follow_up))
        return table.frame()

    def _rates(self, threshold: float) -> pd.DataFrame:
        table, risks = Metrics(), self.study.predictors
        for group in self.groups:
            size = {"n": len(group.rows), "cases": group.cases}
            for metric, side in (("tpr", group.outcomes.case), ("fpr", ~group.outcomes.case)):
                shares = share_at_or_above(
                    list(risks.values()),
                    Sample(group.rows[side], group.weight[side]),
                    self._resamples,
                    threshold=threshold,
                )
                for model, draws in zip(risks, shares, strict=True):
                    interval = partial(group.interval, metric, draws)
                    table.add(group.name, model, metric, interval, **size)
        return table.frame()

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """AUCs of each pair of models in each group, and of each pair of groups for each model."""
        return comparison_table(self._comparisons(), "bootstrap")

    def _areas(self, model: str, group: int) -> Floats:
        place = list(self.study.predictors).index(model)
        return self.groups[group].checked(self._draws["auc"][place, group])

    def _gap(self, first: tuple[str, int], second: tuple[str, int]) -> Estimate:
        return difference_test(self._areas(*first), self._areas(*second))

    def _comparisons(self) -> Iterator[Comparison]:
        numbered = list(enumerate(self.groups))
        for number, group in numbered:
            for first, second in combinations(self.study.predictors, 2):
                test = partial(self._gap, (first, number), (second, number))
                yield Comparison(group.name, "models", group.name, first, second, test, group.cases)
        named = [(n, g) for n, g in numbered if g.name != group_name(g.grouping, UNKNOWN)]
        for (i, one), (j, other) in combinations(named, 2):
            for model in self.study.predictors if one.grouping == other.grouping else ():
                test = partial(self._gap, (model, i), (model, j))
                cases = min(one.cases, other.cases)
                yield Comparison(one.grouping, "groups", model, one.name, other.name, test, cases)
