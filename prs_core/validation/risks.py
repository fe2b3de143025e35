"""Risk models against outcomes, all on the same women (McCarthy 2021)."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations

import numpy as np
import pandas as pd

from prs_core.errors import UndefinedStatisticError
from prs_core.progress import Progress, silent
from prs_core.validation import calibration, curves
from prs_core.validation.comparisons import Comparison, comparison_table
from prs_core.validation.discrimination import Placements
from prs_core.validation.estimate import Estimate
from prs_core.validation.metrics import EVERYONE, Metrics, fit_test, labelled, stack
from prs_core.validation.resampled import Group, Resampled
from prs_core.validation.study import TUMOURS, Settings, Study, group_name, levels


def _groups(study: Study) -> Iterator[Group]:
    everyone = study.outcomes
    cohort = everyone.follow_up is not None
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
    """Each run of the bootstrap and each table is made when it is first asked for."""

    def __init__(self, study: Study, settings: Settings) -> None:
        self.study, self.settings = study, settings
        outcomes = study.outcomes
        followed = outcomes.follow_up is not None
        self.everyone = Group(
            EVERYONE, EVERYONE, np.arange(len(study)), outcomes, outcomes.weight, followed
        )
        self._runs: dict[str | None, Resampled] = {}
        self._curves: dict[tuple[str, str], pd.DataFrame] = {}

    def move_threshold(self, threshold: float) -> None:
        """Change the threshold, and keep all that does not depend on it."""
        if threshold != self.settings.threshold:
            self.settings = replace(self.settings, threshold=threshold)
            kept = self._curves.items()
            self._curves = {key: each for key, each in kept if key[0] in curves.AT_ANY_THRESHOLD}

    @cached_property
    def groups(self) -> list[Group]:
        """Everyone, then each column's groups, then each kind of tumour."""
        return [self.everyone, *_groups(self.study)]

    @property
    def groupings(self) -> list[str]:
        """The columns by which the women or their tumours are divided."""
        return list(dict.fromkeys(group.grouping for group in self.groups[1:]))

    def resampled(self, grouping: str | None = None, progress: Progress = silent) -> Resampled:
        """The bootstrap of one column's groups, of `EVERYONE`, or by default of all."""
        if grouping not in self._runs:
            offered = [self.everyone] if grouping == EVERYONE else self.groups
            groups = [group for group in offered if grouping in (None, group.grouping)]
            self._runs[grouping] = Resampled(self.study, groups, self.settings, progress)
        return self._runs[grouping]

    @cached_property
    def further_metrics(self) -> pd.DataFrame:
        """For everyone: intervals by formula, and the calibration line."""
        table, outcomes = Metrics(), self.study.outcomes
        known, cases = outcomes.comparable, self.everyone.cases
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
        return stack([self.resampled().metrics(self.settings.threshold), self.further_metrics])

    def _if_complete(self, compute: Callable[[], Estimate]) -> Estimate:
        if not self.study.outcomes.known.all():
            raise UndefinedStatisticError("It would be biased by the women lost before 5 years.")
        return compute()

    @cached_property
    def fit_tests(self) -> pd.DataFrame:
        """Hosmer and Lemeshow's test of each model's risks."""
        everyone = self.everyone
        rows = []
        for model, risk in self.study.predictors.items() if everyone.calibrated else ():
            test = partial(calibration.hosmer_lemeshow, risk, everyone.outcomes.case, fitted=False)
            test = partial(self._if_complete, test)
            rows.append(fit_test(EVERYONE, model, "hosmer_lemeshow", test, everyone.cases))
        return pd.DataFrame(rows)

    @cached_property
    def _placements(self) -> dict[str, Placements]:
        known = self.study.take(self.study.outcomes.comparable)
        return {
            model: Placements.of(risk, known.outcomes.case)
            for model, risk in known.predictors.items()
        }

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """The bootstrap's tests of AUC, and DeLong's for each pair of models in everyone."""
        by_delong = (
            Comparison(
                *(EVERYONE, "models", EVERYONE, first, second),
                partial(self._delong, first, second),
                self.everyone.cases,
            )
            for first, second in combinations(self.study.predictors, 2)
        )
        return stack([self.resampled().comparisons, comparison_table(by_delong, "delong")])

    def _delong_auc(self, model: str) -> Estimate:
        return self._placements[model].auc()

    def _delong(self, first: str, second: str) -> Estimate:
        return self._placements[first].less(self._placements[second])

    def curve(self, kind: str, group_name: str = EVERYONE) -> pd.DataFrame:
        """One of `curves.KINDS` in one group, for every model. Empty where it is undefined."""
        if (kind, group_name) not in self._curves:
            group = next(group for group in self.groups if group.name == group_name)
            self._curves[kind, group_name] = self._curve(kind, group)
        return self._curves[kind, group_name]

    def _followed(self, group: Group) -> curves.Followed:
        risks = {model: risk[group.rows] for model, risk in self.study.predictors.items()}
        follow_up = group.outcomes.follow_up if group.calibrated else None
        return curves.Followed(risks, group.outcomes.case, group.weight, follow_up)

    @cached_property
    def _all_followed(self) -> curves.Followed:
        return self._followed(self.everyone)

    def _curve(self, kind: str, group: Group) -> pd.DataFrame:
        women = self._all_followed if group is self.everyone else self._followed(group)
        try:
            group.require_horizon()
            return labelled(curves.KINDS[kind](women, self.settings.threshold), group=group.name)
        except UndefinedStatisticError:
            return pd.DataFrame()
