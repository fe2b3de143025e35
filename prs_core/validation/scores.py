"""Scores against outcomes, as Mavaddat 2019, Gao 2022 and Hou 2022 evaluate them.

The logistic models and AUCs use the women whose outcome is known. Cox's model, Harrell's C and the
time-dependent AUC use everyone.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats
from prs_core.errors import UndefinedStatisticError
from prs_core.validation import association, calibration, discrimination
from prs_core.validation.bootstrap import Resamples, Sample, bootstrap, percentile_interval
from prs_core.validation.comparisons import Comparison, comparison_table
from prs_core.validation.estimate import Estimate, require_both
from prs_core.validation.metrics import EVERYONE, Metrics, attempt, fit_test, labelled, stack
from prs_core.validation.regression import logistic
from prs_core.validation.study import UNKNOWN, Settings, Study, group_name, levels

_CASES_FOR_CENTILE_TAILS = 1000
_ADJUSTED_REPLICATES = 200


@dataclass(frozen=True)
class _Subgroup:
    grouping: str
    name: str
    women: Study
    studied: bool
    """False for the women whose group is unknown."""


class ScoreValidation:
    """Every score against all cancers or against those of one ER status.

    Each table is made when it is first asked for.
    """

    def __init__(self, study: Study, settings: Settings, er_status: str | None = None) -> None:
        outcomes = study.outcomes
        wanted = np.ones(len(study), bool) if er_status is None else outcomes.er_status == er_status
        self.name = EVERYONE if er_status is None else group_name("er_status", er_status)
        self.everyone, self.settings, self._wanted = study, settings, wanted
        self._compared = wanted | ~outcomes.case
        self.women = study.take(outcomes.comparable & self._compared)
        self._case, self._covariates = self.women.outcomes.case, self.women.covariates
        self.cases = int(self._case.sum())

    @property
    def metrics(self) -> pd.DataFrame:
        return stack([self.main_metrics, self.further_metrics, self.group_metrics])

    @cached_property
    def main_metrics(self) -> pd.DataFrame:
        """AUC and the odds ratios, adjusted for any covariates."""
        table = Metrics()
        for model, score in self.women.predictors.items():
            add = partial(table.add, self.name, model, n=len(score), cases=self.cases)
            adjusted = score, self._case, self._covariates
            add("auc", partial(discrimination.auc, score, self._case))
            add("or_per_sd", partial(association.or_per_sd, *adjusted))
            add("or_per_iqr", partial(association.or_per_iqr, *adjusted))
        return table.frame()

    @cached_property
    def further_metrics(self) -> pd.DataFrame:
        """The hazard ratio and the statistics that only some papers report."""
        table = Metrics()
        for model, score in self.women.predictors.items():
            for metric, compute in self._on_known_outcomes(model, score).items():
                table.add(self.name, model, metric, compute, n=len(score), cases=self.cases)
            self._add_follow_up(table, model)
        return table.frame()

    def _on_known_outcomes(self, model: str, score: Floats) -> dict[str, Callable[[], Estimate]]:
        case, covariates = self._case, self._covariates
        log_odds = self.women.log_odds.get(model, score)
        computed: dict[str, Callable[[], Estimate]] = {
            "or_top_quartile": partial(association.or_top_quartile, score, case, covariates),
            "auc_hanley_mcneil": partial(discrimination.hanley_mcneil, score, case),
            "odds_ratio_slope": partial(calibration.odds_ratio_slope, log_odds, case),
            "liability_r2": lambda: association.liability_r2(score, case, self._prevalence()),
        }
        if covariates is not None:
            computed["or_per_sd_crude"] = partial(association.or_per_sd, score, case)
            computed["auc_adjusted"] = partial(
                discrimination.adjusted_auc,
                *(score, case, covariates),
                replicates=min(self.settings.replicates, _ADJUSTED_REPLICATES),
                seed=self.settings.seed,
            )
        for grouping, column in self.women.groupings.items():
            strata = [rows for _, rows in levels(column)]
            stratified = partial(discrimination.stratified_auc, score, case, strata)
            computed[f"auc_within_{grouping}"] = stratified
        return computed

    def _prevalence(self) -> float:
        """The stated prevalence, scaled to this ER status; in a cohort, the 5-year incidence."""
        outcomes, prevalence = self.everyone.outcomes, self.settings.prevalence
        if prevalence is None:
            if outcomes.follow_up is None:
                raise UndefinedStatisticError("It needs the disease's prevalence.")
            prevalence = outcomes.follow_up.incidence().value
        if self.name == EVERYONE:
            return prevalence
        return prevalence * self.cases / pd.notna(outcomes.er_status[outcomes.case]).sum()

    def _add_follow_up(self, table: Metrics, model: str) -> None:
        follow_up, score = self.everyone.outcomes.follow_up, self.everyone.predictors[model]
        if follow_up is None:
            return
        cancer: Flags = follow_up.cancer & self._wanted
        timed = score, follow_up.time, cancer
        add = partial(table.add, self.name, model, n=len(score), cases=cancer.sum())
        add("hr_per_sd", partial(association.hr_per_sd, *timed, self.everyone.covariates))
        add("harrell_c", partial(discrimination.harrell_c, *timed))
        if not follow_up.known.all():
            size = {"n": self._compared.sum(), "cases": self.cases}
            add("auc_time_dependent", partial(self._time_dependent_auc, score), **size)

    def _time_dependent_auc(self, score: Floats) -> Estimate:
        outcomes, settings = self.everyone.outcomes, self.settings
        require_both(self._case)
        rows = np.flatnonzero(self._compared)
        draws = bootstrap(
            [score],
            outcomes.case,
            [Sample(rows, outcomes.weight[rows])],
            Resamples.of(len(score), settings.replicates, settings.seed),
        )
        return percentile_interval(draws["auc"][0, 0], among=self.cases)

    def _subgroups(self) -> Iterator[_Subgroup]:
        prefix = "" if self.name == EVERYONE else f"{self.name}, "
        for grouping, column in self.everyone.groupings.items():
            for level, rows in levels(column):
                kept = rows[self.everyone.outcomes.take(rows).comparable & self._compared[rows]]
                if len(kept):
                    name = prefix + group_name(grouping, level)
                    yield _Subgroup(grouping, name, self.everyone.take(kept), level != UNKNOWN)

    def _group_odds_ratio(self, model: str, group: Study) -> Estimate:
        """Per SD of all the controls, so that the groups' ratios share a unit."""
        sd = association.control_sd(self.women.predictors[model], self._case)
        score, case = group.predictors[model], group.outcomes.case
        return association.odds_ratio(score, case, group.covariates, per=sd)

    @cached_property
    def _by_group(self) -> tuple[pd.DataFrame, dict[tuple[str, str], list[Estimate]]]:
        table = Metrics()
        ratios: dict[tuple[str, str], list[Estimate]] = {}
        for group in self._subgroups():
            case = group.women.outcomes.case
            for model, score in group.women.predictors.items():
                add = partial(table.add, group.name, model, n=len(case), cases=case.sum())
                add("auc", partial(discrimination.auc, score, case))
                found = add("or_per_sd", partial(self._group_odds_ratio, model, group.women))
                if group.studied:
                    ratios.setdefault((model, group.grouping), []).append(found)
        return table.frame(), ratios

    @property
    def group_metrics(self) -> pd.DataFrame:
        """AUC and the odds ratio per SD in each group."""
        return self._by_group[0]

    @cached_property
    def meta_analysis(self) -> pd.DataFrame:
        """The groups' odds ratios per SD pooled, with a test of their heterogeneity."""
        rows = []
        for (model, grouping), ratios in self._by_group[1].items():
            try:
                pooled, note = association.meta_analysis(ratios), ""
            except UndefinedStatisticError as reason:
                pooled = association.Pooled(Estimate(np.nan), np.nan, np.nan, np.nan)
                note = f"Undefined. {reason}"
            used = sum(ratio.se > 0 for ratio in ratios)
            ratio = pooled.ratio.value, pooled.ratio.low, pooled.ratio.high
            spread = pooled.q, pooled.p_heterogeneity, pooled.i_squared
            rows.append((self.name, model, grouping, used, *ratio, *spread, note))
        labels = ["group", "model", "across", "groups"]
        figures = ["or_per_sd", "low", "high", "q", "p_heterogeneity", "i_squared", "note"]
        return pd.DataFrame(rows, columns=labels + figures)

    def _each_score(self, table_of: Callable[[str, Floats], pd.DataFrame]) -> pd.DataFrame:
        parts = []
        for model, score in self.women.predictors.items():
            with suppress(UndefinedStatisticError):
                parts.append(labelled(table_of(model, score), group=self.name, model=model))
        return stack(parts)

    @cached_property
    def bands(self) -> pd.DataFrame:
        """Odds ratios by percentile band. Large studies also get the top and bottom 1%."""
        many = self.cases >= _CASES_FOR_CENTILE_TAILS
        edges = association.MAVADDAT_BANDS if many else association.GAO_BANDS
        return self._each_score(
            lambda _, score: association.percentile_bands(
                score, self._case, self._covariates, edges
            )
        )

    @cached_property
    def odds_ratio_deciles(self) -> pd.DataFrame:
        """The points through which the O/E odds-ratio slope runs."""
        return self._each_score(
            lambda model, score: calibration.odds_ratio_deciles(
                self.women.log_odds.get(model, score), self._case
            )
        )

    def _hosmer_lemeshow(self, score: Floats) -> Estimate:
        fitted = logistic(self._case, score, self._covariates).fitted
        return calibration.hosmer_lemeshow(fitted, self._case, fitted=True)

    @cached_property
    def fit_tests(self) -> pd.DataFrame:
        """Whether the log odds are linear in the score, over deciles and in the tails."""
        return pd.DataFrame(
            fit_test(self.name, model, test, compute, self.cases)
            for model, score in self.women.predictors.items()
            for test, compute in (
                ("hosmer_lemeshow", partial(self._hosmer_lemeshow, score)),
                ("tail", partial(calibration.tail_test, score, self._case, self._covariates)),
            )
        )

    @cached_property
    def interactions(self) -> pd.DataFrame:
        """How each modifier changes the odds ratio per SD; 1 is no change."""
        rows = []
        for modifier, values in self.women.modifiers.items():
            women = self.women.take(np.isfinite(values))
            case, others = women.outcomes.case, (women.modifiers[modifier], women.covariates)
            for model, score in women.predictors.items():
                compute = partial(association.interaction, score, case, *others)
                found, note = attempt(compute, int(case.sum()))
                figures = found.value, found.low, found.high, found.p
                rows.append((self.name, model, modifier, *figures, len(case), case.sum(), note))
        columns = ["group", "model", "modifier", "ratio", "low", "high", "p", "n", "cases", "note"]
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """DeLong's tests of each pair of scores, and of each pair of groups for each score."""
        return comparison_table(self._comparisons(), "delong")

    def _comparisons(self) -> Iterator[Comparison]:
        scores = self.women.predictors
        for first, second in combinations(scores, 2):
            test = partial(discrimination.auc_difference, scores[first], scores[second], self._case)
            yield Comparison(self.name, "models", self.name, first, second, test, self.cases)
        groups = [group for group in self._subgroups() if group.studied]
        for model in scores:
            areas = [(group, _area(model, group.women)) for group in groups]
            for (one, first_area), (other, second_area) in combinations(areas, 2):
                if one.grouping == other.grouping:
                    sizes = len(one.women), len(other.women)
                    yield Comparison(
                        *(one.grouping, "groups", model, one.name, other.name),
                        partial(discrimination.unpaired_difference, first_area, second_area, sizes),
                        min(int(group.women.outcomes.case.sum()) for group in (one, other)),
                    )


def _area(model: str, women: Study) -> Estimate:
    return attempt(partial(discrimination.auc, women.predictors[model], women.outcomes.case), 0)[0]


def by_er_status(study: Study, settings: Settings) -> list[ScoreValidation]:
    """The validation for all cancers, then for each ER status that some case has."""
    found = study.outcomes.er_status[study.outcomes.case].remove_unused_categories().categories
    return [ScoreValidation(study, settings, status) for status in (None, *found)]
