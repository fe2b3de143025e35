"""The validation screen's tabs on scores."""

import streamlit as st

from pages.common import display
from pages.common.cohort import cohort_view
from pages.common.cohort.cohort_view import View
from pages.common.display import literal
from prs_core.figures import validation as figures
from prs_core.figures.cohort import looks_of
from prs_core.reports import cohort_text
from prs_core.validation.analysis import Analysis
from prs_core.validation.columns import column_label
from prs_core.validation.groups import level_of
from prs_core.validation.metrics import EVERYONE
from prs_core.validation.scores import ScoreValidation
from prs_core.wording import listing


def show(view: View, analysis: Analysis) -> None:
    """The finding for the chosen cancers, then a tab for each question."""
    by_name, name = {each.name: each for each in analysis.scores}, EVERYONE
    if len(by_name) > 1:
        name = st.radio(
            "Cancers",
            list(by_name),
            format_func=lambda name: "All cancers" if name == EVERYONE else level_of(name),
            horizontal=True,
            label_visibility="collapsed",
            key=view.key("cancers"),
        )
    scores = by_name[name]
    with st.spinner("Fitting the models"):
        cohort_view.finding(cohort_text.score_finding(scores.main_metrics, view.cohort.labels))
    if analysis.adjust:
        st.caption(
            literal(f"Ratios are adjusted for: {listing(map(column_label, analysis.adjust))}.")
        )
    parts = {
        "Overall": _overall,
        "Percentile bands": _bands,
        "By group": _by_group,
        "Fit and interactions": _fit,
        "Who counts": lambda view, _: cohort_view.who_counts(view, analysis.score_design),
    }
    with st.spinner("Fitting the models"):
        cohort_view.tabs(parts, view.key("score-tab"), view, scores)


def _overall(view: View, scores: ScoreValidation) -> None:
    cohort, metrics = view.cohort, scores.main_metrics
    cohort_view.text_table(
        cohort_text.side_by_side(metrics, cohort_text.SCORE_METRICS, cohort.labels)
    )
    st.caption(
        "The odds ratio (OR) is per standard deviation (SD) or interquartile range (IQR) of the "
        "controls' scores. Intervals are 95%."
    )
    cohort_view.download(metrics, cohort, "score_metrics")
    box = cohort_view.on_request("Hazard ratio and further statistics", view.key("further-scores"))
    if box.open:
        with box:
            cohort_view.summary(
                scores.further_metrics, cohort, "further_metrics", without=("group",)
            )
    box = cohort_view.on_request("Do the AUCs differ?", view.key("score-tests"))
    if box.open:
        with box:
            cohort_view.summary(
                scores.comparisons, cohort, "score_comparisons", without=("between",)
            )


def _bands(view: View, scores: ScoreValidation) -> None:
    cohort, bands = view.cohort, scores.bands
    if bands.empty:
        st.caption("The middle band has no cases or no controls, so the bands cannot be compared.")
        return
    model = cohort_view.one_of(view, "Score", list(dict.fromkeys(bands["model"])), "banded")
    bands = bands[bands["model"] == model]
    display.chart(
        figures.band_plot(bands, looks_of(cohort)[model]), "Odds ratios by percentile band"
    )
    cohort_view.summary(bands, cohort, "bands", without=("group", "model"))


def _by_group(view: View, scores: ScoreValidation) -> None:
    if scores.group_metrics.empty:
        st.caption("Choose the columns to group by under Settings.")
        return
    cohort, groupings = view.cohort, list(scores.women.groupings)
    by = st.selectbox(
        "Group by", groupings, format_func=column_label, width=320, key=view.key("study")
    )
    rows = cohort_text.in_grouping(scores.group_metrics, by, scores.name)
    cohort_view.forest(view, rows, "or_per_sd")
    with st.expander("The figures"):
        cohort_view.text_table(cohort_text.side_by_side(rows, ("auc", "or_per_sd"), cohort.labels))
        cohort_view.download(rows.drop(columns="label"), cohort, "group_metrics")
    st.subheader("Fixed-effect meta-analysis")
    pooled = scores.meta_analysis[scores.meta_analysis["across"] == by]
    cohort_view.summary(pooled, cohort, "meta_analysis", without=("group", "across"))


def _fit(view: View, scores: ScoreValidation) -> None:
    cohort, deciles = view.cohort, scores.odds_ratio_deciles
    st.markdown("**Interactions**: the factor by which the OR per SD changes")
    cohort_view.summary(scores.interactions, cohort, "interactions", without=("group",))
    st.markdown("**Goodness of fit**: a small p says that the effect is not log-linear")
    cohort_view.summary(scores.fit_tests, cohort, "fit_tests", without=("group",))
    if len(deciles):
        st.markdown("**Observed and expected odds ratios**, for a score on its own log-odds scale")
        model = cohort_view.one_of(view, "Score", list(dict.fromkeys(deciles["model"])), "sloped")
        figure = figures.odds_ratio_plot(
            deciles[deciles["model"] == model], looks_of(cohort)[model]
        )
        display.chart(figure, "Observed against expected odds ratios by decile")
        cohort_view.download(deciles, cohort, "odds_ratio_deciles")
