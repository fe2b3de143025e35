"""The risk models' bootstrapped metrics and tests, in some groups of a study."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

import pandas as pd

from prs_core.arrays import Floats, Integers
from prs_core.progress import Progress
from prs_core.validation.bootstrap import Sample, bootstrap, difference_test, percentile_interval
from prs_core.validation.comparisons import Comparison, comparison_table
from prs_core.validation.estimate import Estimate, require_both
from prs_core.validation.metrics import Metrics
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


class Resampled:
    """One run of the bootstrap. A group's figures do not depend on which others are in the run."""

    def __init__(
        self, study: Study, groups: Sequence[Group], settings: Settings, progress: Progress
    ) -> None:
        self.study, self.groups = study, groups
        self._draws = bootstrap(
            list(study.predictors.values()),
            study.outcomes.case,
            [Sample(group.rows, group.weight) for group in self.groups],
            threshold=settings.threshold,
            replicates=settings.replicates,
            seed=settings.seed,
            progress=progress,
        )

    def _drawn(self, metric: str, model: str, group: int) -> Floats:
        outcomes = self.groups[group].outcomes
        if outcomes.follow_up is not None:
            outcomes.follow_up.require_horizon()
        require_both(outcomes.case)
        return self._draws[metric][list(self.study.predictors).index(model), group]

    def _bootstrapped(self, metric: str, model: str, group: int) -> Estimate:
        return percentile_interval(self._drawn(metric, model, group))

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """O/E, AUC, TPR and FPR with bootstrap intervals, and the Brier score."""
        table = Metrics()
        for number, group in enumerate(self.groups):
            for model, risk in self.study.predictors.items():
                add = partial(table.add, group.name, model, n=len(group.rows), cases=group.cases)
                for metric in self._draws:
                    if group.calibrated or metric != "observed_expected":
                        add(metric, partial(self._bootstrapped, metric, model, number))
                if group.calibrated and (follow_up := group.outcomes.follow_up):
                    add("brier", partial(brier, risk[group.rows], follow_up))
        return table.frame()

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """AUCs of each pair of models in each group, and of each pair of groups for each model."""
        return comparison_table(self._comparisons(), "bootstrap")

    def _gap(self, first: tuple[str, int], second: tuple[str, int]) -> Estimate:
        return difference_test(self._drawn("auc", *first), self._drawn("auc", *second))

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
