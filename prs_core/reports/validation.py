"""A cohort's review and validation as one HTML report. It lists no single woman."""

import io
import zipfile
from collections.abc import Iterator

import pandas as pd

from prs_core.figures import cohort as cohort_figures
from prs_core.figures import validation as figures
from prs_core.progress import Progress, silent
from prs_core.reports import cohort_text as words
from prs_core.reports.html import Block, Chart, Heading, Table, Text, html_report
from prs_core.tables import csv_bytes
from prs_core.validation.analysis import Analysis
from prs_core.validation.columns import column_label
from prs_core.validation.metrics import EVERYONE
from prs_core.validation.review import group_label
from prs_core.validation.risks import RiskValidation
from prs_core.validation.scores import ScoreValidation

_NOTICE = "For research and education. Not a cleared medical device."


def validation_report(analysis: Analysis, progress: Progress = silent) -> str:
    """The whole report, to be saved as UTF-8."""
    title = "Cohort validation" if analysis.cohort.outcomes else "Cohort review"
    marked = f"{title} (synthetic data)" if analysis.cohort.synthetic else title
    return html_report(marked, _Report(analysis, analysis.tables(progress)).blocks())


def tables_archive(analysis: Analysis) -> bytes:
    """Every table that has rows, as CSV files in a ZIP archive."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, table in (analysis.tables() | analysis.row_tables()).items():
            if len(table):
                archive.writestr(f"{name}.csv", csv_bytes(table))
    return stream.getvalue()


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
        yield Table(self.tables["settings"].rename(columns=str.capitalize))
        yield Text(_NOTICE)

    def _table(self, table: pd.DataFrame, caption: str) -> Iterator[Block]:
        if len(table):
            yield Table(words.readable(table, self.labels), caption)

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
        deciles = self._of_everyone("calibration")
        for model in risks.study.predictors if len(deciles) else ():
            caption = f"Calibration of {self.labels[model]}."
            yield Chart(figures.calibration_plot(deciles, looks, model), caption)
        if len(roc := self._of_everyone("roc")):
            yield Chart(figures.roc_curves(roc, looks), "ROC curves.")
        for grouping in risks.groupings:
            yield Heading(f"By group: {column_label(grouping)}", 3)
            rows = words.in_grouping(metrics, grouping)
            yield from self._forest(rows, "auc")
            yield from self._forest(rows, "observed_expected")
            yield Table(words.side_by_side(rows, words.RISK_METRICS, self.labels))
        yield from self._risk_details(risks)

    def _forest(self, rows: pd.DataFrame, metric: str) -> Iterator[Block]:
        name = words.metric_name(metric)
        if figure := figures.metric_forest(rows, metric, name, self.looks):
            yield Chart(figure, f"{name} with 95% intervals. An open marker rests on few cases.")

    def _risk_details(self, risks: RiskValidation) -> Iterator[Block]:
        if len(tests := risks.comparisons):
            yield Heading("Tests of AUC", 3)
            main = tests[(tests["within"] == EVERYONE) | (tests["between"] == "groups")]
            caption = "Models within each group are compared in comparisons.csv."
            yield from self._table(main.drop(columns="between"), caption)
        yield Heading("Usefulness and further statistics", 3)
        if len(benefits := self.tables["decision_curve"]):
            figure = figures.decision_curves(benefits, self.looks, self.threshold)
            yield Chart(figure, "Decision curves.")
        if len(incidence := self.tables["incidence"]):
            for model, rows in incidence.groupby("model", sort=False):
                caption = f"{self.labels[model]}: observed and predicted incidence by risk group."
                yield Chart(figures.incidence_curves(rows), caption)
        for table, caption in (
            (self.tables["reclassification"], "Reclassification."),
            (risks.further_metrics, "Further statistics."),
            (risks.fit_tests, "Goodness of fit."),
        ):
            yield from self._table(table.drop(columns="group", errors="ignore"), caption)

    def _scores(self, scores: ScoreValidation) -> Iterator[Block]:
        subset = "" if scores.name == EVERYONE else f" ({group_label(scores.name)})"
        yield Heading(f"Scores against outcomes{subset}")
        yield Text(words.score_finding(scores.main_metrics, self.labels))
        adjusted = ", ".join(map(column_label, self.analysis.adjust)) or "nothing"
        everything = pd.concat([scores.main_metrics, scores.further_metrics])
        yield from self._table(everything.drop(columns="group"), f"Adjusted for: {adjusted}.")
        for table, draw, caption in (
            (scores.bands, figures.band_plot, "odds ratios by percentile band."),
            (scores.odds_ratio_deciles, figures.odds_ratio_plot, "observed and expected ratios."),
        ):
            for model, rows in table.groupby("model", sort=False) if len(table) else ():
                yield Chart(draw(rows, self.looks[model]), f"{self.labels[model]}: {caption}")
        for grouping in scores.women.groupings if len(scores.group_metrics) else ():
            yield Heading(f"By group: {column_label(grouping)}", 3)
            rows = words.in_grouping(scores.group_metrics, grouping, scores.name)
            yield from self._forest(rows, "or_per_sd")
        for table, caption in (
            (scores.meta_analysis, "Fixed-effect meta-analysis."),
            (scores.interactions, "Interactions: the factor by which the OR per SD changes."),
            (scores.fit_tests, "Goodness of fit."),
            (scores.comparisons, "Tests of AUC."),
        ):
            yield from self._table(
                table.drop(columns=["group", "between"], errors="ignore"), caption
            )

    def _review(self) -> Iterator[Block]:
        tables, looks, threshold = self.tables, self.looks, self.threshold
        yield Heading("The cohort")
        yield Table(tables["table_one"], "Characteristics of the included women.")
        if len(histograms := tables["risk_distribution"]):
            over, pairs = tables["over_threshold"], tables["concordance"]
            yield Text(words.review_finding(over, pairs, threshold, self.labels))
            yield Chart(cohort_figures.risk_distributions(histograms, looks, threshold))
            yield from self._table(over, "Women at or above the threshold.")
            if pairs["n"].any():
                matrix = cohort_figures.concordance_matrix(pairs, looks)
                yield Chart(matrix, "The share of women on different sides of the threshold.")
                yield from self._table(pairs, "Concordance.")
        if len(percentiles := tables["percentile_distribution"]):
            yield Chart(cohort_figures.percentile_distribution(percentiles))
        yield from self._table(tables["moved_by_score"], "Moved across the threshold by the score.")
        yield from self._table(tables["correlations"], "Correlation of scores with risk factors.")

    def _account(self) -> Iterator[Block]:
        yield Heading("Every row accounted for")
        for name, flow in self.tables["flow"].groupby("of", sort=False):
            what = "The cohort." if name == "cohort" else f"The validation of {name}."
            yield Chart(cohort_figures.flow_chart(flow), what)
        designs = filter(None, (self.analysis.risk_design, self.analysis.score_design))
        yield from map(Text, filter(None, dict.fromkeys(design.losses for design in designs)))
        yield from (Text(join.summary) for join in self.analysis.cohort.joins)
        yield from self._table(self.tables["defaults"], "Unanswered questions.")
        yield from self._table(self.tables["refusals"], "Women to whom a model gave no risk.")
