"""Risk models against outcomes, all on the same women (McCarthy 2021)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

import numpy as np
import pandas as pd

from prs_core.arrays import Floats, Integers
from prs_core.errors import UndefinedStatisticError
from prs_core.progress import Progress, silent
from prs_core.validation import calibration, curves
from prs_core.validation.bootstrap import Sample, bootstrap, difference_test, percentile_interval
from prs_core.validation.comparisons import Comparison, comparison_table
from prs_core.validation.discrimination import Placements
from prs_core.validation.estimate import Estimate, require_both
from prs_core.validation.metrics import EVERYONE, Metrics, fit_test, labelled, stack
from prs_core.validation.outcomes import Outcomes
from prs_core.validation.study import TUMOURS, UNKNOWN, Settings, Study, group_name, levels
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


def _groups(study: Study) -> Iterator[Group]:
    everyone = study.outcomes
    cohort = everyone.follow_up is not None
    yield Group(EVERYONE, "", np.arange(len(study)), everyone, everyone.weight, cohort)
    for grouping, column in study.groupings.items():
        for level, rows in levels(column):
            # Sites differ in how soon they lose women, so each group has weights of its own.
            own = everyone.take(rows)
            yield Group(group_name(grouping, level), grouping, rows, own, own.weight, cohort)
    for grouping in TUMOURS:
        tumour = getattr(everyone, grouping)
        for level in tumour[everyone.case].remove_unused_categories().categories:
            rows = np.flatnonzero(~everyone.case | (tumour == level))
            name, weight = group_name(grouping, level), everyone.weight[rows]
            yield Group(name, grouping, rows, everyone.take(rows), weight, calibrated=False)


class RiskValidation:
    """The bootstrap runs at once. Each table is made when it is first asked for."""

    def __init__(self, study: Study, settings: Settings, progress: Progress = silent) -> None:
        self.study, self.settings = study, settings
        self.groups = list(_groups(study))
        self._curves: dict[tuple[str, str], pd.DataFrame] = {}
        self._draws = bootstrap(
            list(study.predictors.values()),
            study.outcomes.case,
            [Sample(group.rows, group.weight) for group in self.groups],
            threshold=settings.threshold,
            replicates=settings.replicates,
            seed=settings.seed,
            progress=progress,
        )

    @property
    def groupings(self) -> list[str]:
        """The columns by which the women or their tumours are divided."""
        return list(dict.fromkeys(group.grouping for group in self.groups[1:]))

    def _drawn(self, metric: str, model: str, group: int) -> Floats:
        outcomes = self.groups[group].outcomes
        if outcomes.follow_up is not None:
            outcomes.follow_up.require_horizon()
        require_both(outcomes.case)
        return self._draws[metric][list(self.study.predictors).index(model), group]

    def _bootstrapped(self, metric: str, model: str, group: int) -> Estimate:
        return percentile_interval(self._drawn(metric, model, group))

    @cached_property
    def main_metrics(self) -> pd.DataFrame:
        """O/E, AUC, TPR and FPR with bootstrap intervals, and the Brier score, in every group."""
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
    def further_metrics(self) -> pd.DataFrame:
        """For everyone: intervals by formula, and the calibration line."""
        table, outcomes = Metrics(), self.study.outcomes
        known, cases = outcomes.known, self.groups[0].cases
        case = outcomes.case[known]
        for model, risk in self.study.predictors.items():
            add = partial(table.add, EVERYONE, model, n=known.sum(), cases=cases)
            add("auc_delong", partial(self._delong_auc, model))
            if outcomes.follow_up is not None:
                formula = partial(calibration.observed_expected, risk, outcomes.follow_up)
                add("observed_expected_formula", formula, n=len(risk))
                add("calibration_slope", partial(calibration.calibration_slope, risk[known], case))
                intercept = partial(calibration.calibration_intercept, risk, outcomes.case)
                add("calibration_intercept", partial(self._if_complete, intercept))
        return table.frame()

    @property
    def metrics(self) -> pd.DataFrame:
        return stack([self.main_metrics, self.further_metrics])

    def _if_complete(self, compute: Callable[[], Estimate]) -> Estimate:
        if not self.study.outcomes.known.all():
            raise UndefinedStatisticError("It would be biased by the women lost before 5 years.")
        return compute()

    @cached_property
    def fit_tests(self) -> pd.DataFrame:
        """Hosmer and Lemeshow's test of each model's risks."""
        everyone = self.groups[0]
        rows = []
        for model, risk in self.study.predictors.items() if everyone.calibrated else ():
            test = partial(calibration.hosmer_lemeshow, risk, everyone.outcomes.case, fitted=False)
            test = partial(self._if_complete, test)
            rows.append(fit_test(EVERYONE, model, "hosmer_lemeshow", test, everyone.cases))
        return pd.DataFrame(rows)

    @cached_property
    def _placements(self) -> dict[str, Placements]:
        known = self.study.take(self.study.outcomes.known)
        return {
            model: Placements.of(risk, known.outcomes.case)
            for model, risk in known.predictors.items()
        }

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """AUCs of each pair of models in each group, and of each pair of groups for each model."""
        by_delong = (
            Comparison(
                *(EVERYONE, "models", EVERYONE, first, second),
                partial(self._delong, first, second),
                self.groups[0].cases,
            )
            for first, second in combinations(self.study.predictors, 2)
        )
        by_bootstrap = comparison_table(self._bootstrap_comparisons(), "bootstrap")
        return stack([by_bootstrap, comparison_table(by_delong, "delong")])

    def _delong_auc(self, model: str) -> Estimate:
        return self._placements[model].auc()

    def _delong(self, first: str, second: str) -> Estimate:
        return self._placements[first].less(self._placements[second])

    def _gap(self, first: tuple[str, int], second: tuple[str, int]) -> Estimate:
        return difference_test(self._drawn("auc", *first), self._drawn("auc", *second))

    def _bootstrap_comparisons(self) -> Iterator[Comparison]:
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

    def curve(self, kind: str, group_name: str = EVERYONE) -> pd.DataFrame:
        """One of `curves.KINDS` in one group, for every model. Empty where it is undefined."""
        if (kind, group_name) not in self._curves:
            group = next(group for group in self.groups if group.name == group_name)
            self._curves[kind, group_name] = self._curve(kind, group)
        return self._curves[kind, group_name]

    def _curve(self, kind: str, group: Group) -> pd.DataFrame:
        risks = {model: risk[group.rows] for model, risk in self.study.predictors.items()}
        follow_up = group.outcomes.follow_up if group.calibrated else None
        women = curves.Followed(risks, group.outcomes.case, group.weight, follow_up)
        try:
            return labelled(curves.KINDS[kind](women, self.settings.threshold), group=group.name)
        except UndefinedStatisticError:
            return pd.DataFrame()
