"""A cohort's review and validation as one HTML report. It lists no single woman."""

from collections.abc import Iterator

import pandas as pd

from prs_core.figures import cohort as cohort_figures
from prs_core.figures import validation as figures
from prs_core.reports import cohort_text as words
from prs_core.reports.html import Block, Chart, Folded, Heading, Table, Text, html_report
from prs_core.sources import Upload, zipped
from prs_core.tables import csv_bytes
from prs_core.validation.analysis import Analysis
from prs_core.validation.columns import column_label
from prs_core.validation.groups import group_label
from prs_core.validation.metrics import EVERYONE
from prs_core.validation.risks import RiskValidation
from prs_core.validation.scores import ScoreValidation
from prs_core.wording import NOTICE


def validation_report(analysis: Analysis) -> str:
    """The whole report, to be saved as UTF-8."""
    title = "Cohort validation" if analysis.cohort.outcomes else "Cohort review"
    marked = f"{title} (synthetic data)" if analysis.cohort.synthetic else title
    return html_report(marked, _Report(analysis, analysis.tables()).blocks())


def tables_archive(analysis: Analysis) -> bytes:
    """Every table that has rows, as CSV files in a ZIP archive."""
    tables = (analysis.tables() | analysis.row_tables()).items()
    return zipped(Upload(f"{name}.csv", csv_bytes(table)) for name, table in tables if len(table))


class _Report:
    def __init__(self, analysis: Analysis, tables: dict[str, pd.DataFrame]) -> None:
        self.analysis, self.tables = analysis, tables
        self.labels, self.threshold = analysis.cohort.labels, analysis.settings.threshold
        self.looks = cohort_figures.looks_of(analysis.cohort)

    def blocks(self) -> Iterator[Block]:
        yield from (Text(note, notice=True) for note in self.analysis.notes)
        if risks := self.analysis.risks:
            yield from self._risks(risks)
        for scores in self.analysis.scores:
            yield from self._scores(scores)
        yield from self._review()
        yield from self._account()
        yield Heading("Settings")
        yield Table(self.tables["settings"].query("value != ''").rename(columns=str.capitalize))
        yield Text(NOTICE)

    def _table(self, table: pd.DataFrame, caption: str) -> Iterator[Block]:
        if len(table):
            yield Table(words.readable(table, self.labels), caption)

    def _folded(self, title: str, table: pd.DataFrame, *without: str, caption: str = "") -> Folded:
        shown = table.drop(columns=list(without), errors="ignore")
        return Folded(title, list(self._table(shown, caption)))

    def _of_everyone(self, name: str) -> pd.DataFrame:
        table = self.tables[name]
        return table[table["group"] == EVERYONE] if len(table) else table

    def _risks(self, risks: RiskValidation) -> Iterator[Block]:
        metrics, looks = risks.resampled().metrics(self.threshold), self.looks
        everyone = metrics[metrics["group"] == EVERYONE]
        yield Heading("Risk models against outcomes")
        yield Text(words.risk_finding(metrics, self.labels))
        shown = words.side_by_side(everyone, [*words.RISK_METRICS, "brier"], self.labels)
        yield Table(shown, words.reading_guide(self.threshold))
        overall = everyone.assign(label=everyone["model"].map(self.labels))
        yield from self._forest(overall, "auc")
        yield from self._forest(overall, "observed_expected")
        yield Folded("Calibration", list(self._calibration()))
        if len(roc := self._of_everyone("roc")):
            yield Folded("ROC curves", [Chart(figures.roc_curves(roc, looks))])
        for grouping in risks.groupings:
            rows = words.in_grouping(metrics, grouping)
            charts = *self._forest(rows, "auc"), *self._forest(rows, "observed_expected")
            table = Table(words.side_by_side(rows, words.RISK_METRICS, self.labels))
            yield Folded(f"By group: {column_label(grouping)}", [*charts, table])
        yield from self._risk_details(risks)

    def _calibration(self) -> Iterator[Block]:
        deciles, incidence = self._of_everyone("calibration"), self.tables["incidence"]
        for model, rows in incidence.groupby("model", sort=False) if len(incidence) else ():
            yield Heading(self.labels[model], 3)
            yield Chart(figures.calibration_plot(deciles, self.looks, model))
            yield Chart(figures.incidence_curves(rows), "Incidence by risk group.")

    def _forest(self, rows: pd.DataFrame, metric: str) -> Iterator[Block]:
        name = words.metric_name(metric)
        if figure := figures.metric_forest(rows, metric, name, self.looks):
            yield Chart(figure, f"{name} with 95% intervals. An open marker rests on few cases.")

    def _risk_details(self, risks: RiskValidation) -> Iterator[Block]:
        if len(tests := risks.comparisons):
            main = tests[(tests["within"] == EVERYONE) | (tests["between"] == "groups")]
            caption = "Models within each group are compared in comparisons.csv."
            yield self._folded("Tests of AUC", main, "between", caption=caption)
        if len(benefits := self.tables["decision_curve"]):
            figure = figures.decision_curves(benefits, self.looks, self.threshold)
            yield Folded("Decision curves", [Chart(figure)])
        yield self._folded("Reclassification", self.tables["reclassification"], "group")
        yield self._folded("Further statistics", risks.further_metrics, "group")
        yield self._folded("Goodness of fit", risks.fit_tests, "group")

    def _scores(self, scores: ScoreValidation) -> Iterator[Block]:
        subset = "" if scores.name == EVERYONE else f" ({group_label(scores.name)})"
        yield Heading(f"Scores against outcomes{subset}")
        yield Text(words.score_finding(scores.main_metrics, self.labels))
        adjusted = ", ".join(map(column_label, self.analysis.adjust))
        main = words.side_by_side(scores.main_metrics, words.SCORE_METRICS, self.labels)
        yield Table(main, adjusted and f"Ratios are adjusted for: {adjusted}.")
        yield self._folded("Hazard ratio and further statistics", scores.further_metrics, "group")
        for title, table, draw in (
            ("Percentile bands", scores.bands, figures.band_plot),
            ("Observed and expected ratios", scores.odds_ratio_deciles, figures.odds_ratio_plot),
        ):
            parts = table.groupby("model", sort=False) if len(table) else ()
            yield Folded(title, [Chart(draw(t, self.looks[m]), self.labels[m]) for m, t in parts])
        for grouping in scores.women.groupings if len(scores.group_metrics) else ():
            rows = words.in_grouping(scores.group_metrics, grouping, scores.name)
            yield Folded(f"By group: {column_label(grouping)}", [*self._forest(rows, "or_per_sd")])
        yield self._folded("Fixed-effect meta-analysis", scores.meta_analysis, "group")
        caption = "The factor by which the OR per SD changes."
        yield self._folded("Interactions", scores.interactions, "group", caption=caption)
        yield self._folded("Goodness of fit", scores.fit_tests, "group")
        yield self._folded("Tests of AUC", scores.comparisons, "between")

    def _review(self) -> Iterator[Block]:
        tables, looks, threshold = self.tables, self.looks, self.threshold
        yield Heading("The cohort")
        yield Folded("Characteristics of the included women", [Table(tables["table_one"])])
        if len(histograms := tables["risk_distribution"]):
            over, pairs = tables["over_threshold"], tables["concordance"]
            yield Text(words.review_finding(over, pairs, threshold, self.labels))
            yield Chart(cohort_figures.risk_distributions(histograms, looks, threshold))
            yield self._folded("Women at or above the threshold", over)
            if pairs["n"].any():
                matrix = cohort_figures.concordance_matrix(pairs, looks)
                yield Chart(matrix, "The share of women on different sides of the threshold.")
                yield self._folded("Every pair, with kappa", pairs)
        if len(percentiles := tables["percentile_distribution"]):
            yield Chart(cohort_figures.percentile_distribution(percentiles))
        yield from self._table(tables["moved_by_score"], "Moved across the threshold by the score.")
        yield self._folded("Correlation of scores with risk factors", tables["correlations"])

    def _account(self) -> Iterator[Block]:
        yield Heading("Every row accounted for")
        designs = {"risks": self.analysis.risk_design, "scores": self.analysis.score_design}
        for name, flow in self.tables["flow"].groupby("of", sort=False):
            design = designs.get(name)
            what = f"The validation of {name}. {design.losses}" if design else "The cohort."
            yield Chart(cohort_figures.flow_chart(flow), what)
        yield from map(Text, self.analysis.cohort.table.sheet.notes)
        yield from (Text(join.summary) for join in self.analysis.cohort.joins)
        yield from self._table(self.tables["defaults"], "Unanswered questions.")
        yield self._folded("Women to whom a model gave no risk", self.tables["refusals"])
