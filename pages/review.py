"""A cohort's risks, and where the models disagree. No outcomes are needed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from plotly.graph_objects import Figure

from pages.common import display
from pages.common.cohort import cohort_state, cohort_view
from pages.common.cohort.cohort_view import View
from pages.common.display import literal
from prs_core.assessment.concordance import concordance
from prs_core.figures import cohort as figures
from prs_core.reports import cohort_text
from prs_core.validation import review
from prs_core.validation.characteristics import table_one
from prs_core.validation.columns import column_label
from prs_core.validation.correlation import correlations
from prs_core.validation.groups import group_label
from prs_core.validation.polygenic import PRS
from prs_core.wording import percent, threshold_percent


def group_by(view: View, name: str, preferred: str) -> str | None:
    names = view.cohort.columns.names
    return st.selectbox(
        "Group by",
        [None, *names],
        names.index(preferred) + 1 if preferred in view.cohort.columns.usual_groupings else 0,
        format_func=lambda column: "Nothing" if column is None else column_label(column),
        width=320,
        key=view.key(name),
        persist_state="session",
    )


def distributions(view: View) -> None:
    cohort = view.cohort
    histograms = cohort_state.remembered(
        "histograms", view.identity, partial(review.risk_histograms, cohort)
    )
    if len(histograms):
        figure = figures.risk_distributions(histograms, figures.looks_of(cohort), view.threshold)
        display.chart(figure, "Each model's distribution of 5-year risk")
        cohort_view.download(histograms, cohort, "risk_distribution")


def over_threshold(view: View) -> None:
    cohort, by = view.cohort, group_by(view, "over-by", "race")
    table = review.over_threshold(cohort, view.threshold, by)
    if table.empty:
        return
    figure = figures.over_threshold(table, figures.looks_of(cohort), view.threshold)
    points = selected(view, figure, "The share at or above the threshold", f"over-{by}")
    if points:
        *_, group, model = points[0]["customdata"]
        chosen = review.sides(cohort, view.threshold, {model: True}) & review.in_group(
            cohort, group, by
        )
        title = f"{group_label(group)}; at or above the threshold by {cohort.labels[model]}"
        cohort_view.women_list(view, chosen, title, "over")
    else:
        st.caption("Select a bar to list its women.")
    with st.expander("The figures"):
        cohort_view.summary(table, cohort, "over_threshold")


def selected(view: View, figure: Figure, alt: str, name: str) -> list[dict[str, Any]]:
    event = display.chart(
        figure, alt, on_select="rerun", selection_mode="points", key=view.key(name)
    )
    return event.selection.points


def agreement(view: View, pairs: pd.DataFrame) -> None:
    cohort = view.cohort
    if not pairs["n"].any():
        st.caption("Agreement needs two models with risks for the same women.")
        return
    st.caption(
        "The share of women whom two models put on different sides. Select a cell for its pair."
    )
    matrix = figures.concordance_matrix(pairs, figures.looks_of(cohort))
    points = selected(view, matrix, "Discordance of each pair of models", "matrix")
    indexed = pairs.set_index(["model_a", "model_b"])
    # The selection stays while the threshold moves, so that one pair can be followed.
    if points:
        st.session_state[view.key("pair")] = tuple(points[0]["customdata"])
    first, second = st.session_state.get(view.key("pair"), indexed["discordance"].idxmax())
    one_pair(view, first, second, indexed.loc[first, second])
    with st.expander("Every pair, with kappa"):
        cohort_view.summary(pairs, cohort, "concordance")


def one_pair(view: View, first: str, second: str, counts: pd.Series) -> None:
    cohort, looks = view.cohort, figures.looks_of(view.cohort)
    a, b = cohort.labels[first], cohort.labels[second]
    st.subheader(literal(f"{a} and {b}"))
    if not counts["n"]:
        st.caption("No woman here has a risk from both.")
        return
    cells = {
        "only_a_high": (f"High only by {a}", True, False),
        "only_b_high": (f"High only by {b}", False, True),
        "both_high": ("High by both", True, True),
        "both_low": ("Below by both", False, False),
    }
    left, right = st.columns([2, 3])
    with left:
        cell = st.radio(
            "List the women who are",
            list(cells),
            format_func=lambda name: literal(cells[name][0]),
            captions=[
                f"{counts[name]:,.0f} ({percent(counts[name] / counts['n'])})" for name in cells
            ],
            key=view.key(f"cell-{first}-{second}"),
        )
    with right:
        grid = review.pair_grid(cohort, first, second, view.threshold)
        figure = figures.pair_scatter(grid, looks[first], looks[second], view.threshold)
        points = selected(
            view, figure, "One model's risks against the other's", f"grid-{first}-{second}-{cell}"
        )
    title, *high = cells[cell]
    chosen = review.sides(cohort, view.threshold, dict(zip((first, second), high, strict=True)))
    if points:
        x, y = points[0]["x"], points[0]["y"]
        title = f"Near {percent(x)} by {a} and {percent(y)} by {b}"
        chosen = review.in_grid_cell(cohort, {first: x, second: y}, view.threshold)
    cohort_view.women_list(view, chosen, title, "pair")


def score_effect(view: View) -> None:
    cohort = view.cohort
    if not cohort.scores:
        st.caption(
            "The cohort has no scores. Add genotypes, or choose a column of your own scores."
        )
        return
    if len(moved := review.moved_by_score(cohort, view.threshold)):
        st.markdown(f"**Whom the score moves across {threshold_percent(view.threshold)}**")
        cohort_view.summary(moved.drop(columns="with_score"), cohort, "moved_by_score")
        moved_women(view)
    if PRS in cohort.scores:
        st.markdown("**Percentiles**")
        histogram = review.percentile_histogram(cohort)
        display.chart(
            figures.percentile_distribution(histogram), "Women by percentile of the score"
        )
        cohort_view.download(histogram, cohort, "percentile_distribution")
    box = cohort_view.on_request("Correlation with risk factors", view.key("correlations-box"))
    if box.open:
        with box:
            table = cohort_state.remembered(
                "correlations", view.identity, partial(correlations, cohort)
            )
            cohort_view.summary(table, cohort, "correlations")


def moved_women(view: View) -> None:
    cohort = view.cohort
    moves = {
        f"{cohort.labels[without]}: moved {way}": {without: not up, with_score: up}
        for without, with_score in review.score_pairs(cohort)
        for way, up in (("up", True), ("down", False))
    }
    move = st.selectbox("List the women", list(moves), None, width=320, key=view.key("moved"))
    if move:
        cohort_view.women_list(
            view, review.sides(cohort, view.threshold, moves[move]), move, "moved"
        )


def characteristics(view: View) -> None:
    by = group_by(view, "table-by", "site")
    table = cohort_state.remembered(
        "table-one", (view.identity, by), partial(table_one, view.cohort, by)
    )
    repeated = table["Characteristic"].duplicated()
    shown = table.assign(Characteristic=table["Characteristic"].mask(repeated, ""))
    st.dataframe(shown, hide_index=True, height=560 if len(shown) > 15 else "content")
    cohort_view.download(table, view.cohort, "table_one")


view = cohort_view.controls("Review")
pairs = concordance(view.cohort.included(view.cohort.risks), view.threshold)
if view.cohort.risks:
    over = review.over_threshold(view.cohort, view.threshold)
    cohort_view.finding(cohort_text.review_finding(over, pairs, view.threshold, view.cohort.labels))
parts: dict[str, Callable[[View], None]] = {
    "Risks": distributions,
    "Over the threshold": over_threshold,
    "Agreement": partial(agreement, pairs=pairs),
    "Polygenic score": score_effect,
    "Table 1": characteristics,
}
if not view.cohort.risks:
    parts = {"Scores": score_effect, "Table 1": characteristics}
cohort_view.tabs(parts, view.key("review-tab"), view)
