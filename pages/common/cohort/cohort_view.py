"""What the cohort screens share: filters, the threshold, tables and lists of women."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from pages.common import display
from pages.common.cohort import cohort_state
from pages.common.cohort.cohort_state import Opened, kept
from pages.common.display import literal
from pages.common.patient import visit_bar
from prs_core.arrays import Flags
from prs_core.assessment import THRESHOLD
from prs_core.assessment.concordance import checked_threshold
from prs_core.errors import PedigreeError
from prs_core.figures.cohort import flow_chart, looks_of
from prs_core.figures.validation import metric_forest
from prs_core.reports import cohort_text
from prs_core.validation import flow, review
from prs_core.validation.cohort import Cohort
from prs_core.validation.columns import column_label, level_label
from prs_core.validation.design import Design
from prs_core.validation.study import UNKNOWN
from prs_core.visit import Visit
from prs_core.wording import counted

_WRAPPED_ROWS, _WRAPPED_ROWS_OF_PROSE, _PROSE = 14, 80, 50
_LISTED = 500


@dataclass(frozen=True)
class View:
    """The open cohort under the user's filters."""

    opened: Opened
    cohort: Cohort
    threshold: float
    identity: tuple[object, ...]
    """Differs whenever the women do."""

    def key(self, name: str) -> str:
        """The key of a choice among this cohort's models or columns."""
        return cohort_state.key(f"{self.opened.serial}-{name}")


def controls(title: str) -> View:
    """The head of a screen: its title, the cohort, the threshold and the filters."""
    strip = st.container(horizontal=True, vertical_alignment="bottom")
    name = strip.container(width="stretch", gap="xsmall")
    name.title(title)
    opened = cohort_state.required()
    typed = strip.number_input(
        "Threshold, %",
        value=100 * THRESHOLD,
        step=0.1,
        format="%g",
        width=160,
        help="The 5-year risk from which a woman counts as high risk.",
        **kept("threshold"),
    )
    with strip.popover("Filters", icon=":material/filter_list:"):
        filters = _filters(opened)
    with strip:
        cohort_state.clear_button()
    identity = opened.serial, filters
    cohort = cohort_state.remembered("filtered", identity, lambda: opened.cohort.filtered(*filters))
    name.markdown(cohort_state.describe(cohort))
    # Below the strip, so that the open filters do not move under the pointer.
    line = st.empty()
    if cohort.filters:
        line.caption(f"Filtered from {len(opened.cohort.rows):,} to {literal(cohort.filters)}")
    if not len(cohort.rows):
        st.info("No woman is left. Loosen the filters or the rules.")
        st.stop()
    with display.input_errors(stop=True):
        threshold = checked_threshold(round(typed / 100, 12))
    return View(opened, cohort, threshold, identity)


def _filters(opened: Opened) -> tuple[dict[str, list[str]], tuple[int, int] | None]:
    columns, ages = opened.cohort.columns, None
    prefix = f"{opened.serial}-filter"
    span = columns.age_span
    if span is not None:
        chosen = st.slider("Age", *span, span, width=420, **kept(f"{prefix}-ages"))
        ages = None if chosen == span else chosen
    usual = [name for name in columns.usual_groupings if name != "age"]
    shown = st.container()
    more = st.multiselect(
        "More columns",
        [name for name in columns.names if name not in (*usual, "age")],
        format_func=column_label,
        **kept(f"{prefix}-more"),
    )
    levels = {}
    for name in [*usual, *more]:
        with shown if name in usual else st.container(), display.input_errors():
            groups = columns.grouping(name)
            levels[name] = st.pills(
                literal(column_label(name)),
                [*groups.categories, *[UNKNOWN] * bool(groups.isna().any())],
                selection_mode="multi",
                format_func=partial(_pill, name),
                **kept(f"{prefix}-of-{name}"),
            )
    return {name: chosen for name, chosen in levels.items() if chosen}, ages


def _pill(name: str, level: str) -> str:
    return literal(level_label(name, level))


def finding(sentence: str) -> None:
    """The answer, above the tabs that explain it."""
    st.container(border=True).markdown(f"**{literal(sentence)}**")


def tabs(parts: Mapping[str, Callable[..., None]], key: str, *arguments: object) -> None:
    """`display.tabs` of parts that take `arguments`. A part's `InputError` stays in its tab."""

    def show(draw: Callable[..., None]) -> None:
        with display.input_errors():
            draw(*arguments)

    display.tabs(key, {title: partial(show, draw) for title, draw in parts.items()})


def on_request(title: str, key: str) -> Any:
    """An expander whose `open` says whether its contents are worth computing."""
    return st.expander(title, key=key, on_change="rerun")


def one_of(view: View, label: str, names: list[str], key: str) -> str:
    """One of some models or scores, asking only if there are several."""
    if len(names) == 1:
        return names[0]
    return st.selectbox(
        label, names, format_func=view.cohort.labels.__getitem__, width=320, key=view.key(key)
    )


def forest(view: View, rows: pd.DataFrame, metric: str) -> None:
    """The forest plot of one metric, if any of the rows has it."""
    name = cohort_text.metric_name(metric)
    if figure := metric_forest(rows, metric, name, looks_of(view.cohort)):
        display.chart(figure, f"{name} with 95% intervals")


def who_counts(view: View, design: Design | None) -> None:
    """The flow from the table's rows to the women of one study."""
    assert design is not None
    cohort, steps = view.cohort, flow.flow(design.roll)
    display.chart(flow_chart(steps), "Rows in, excluded by reason, and included")
    if design.losses:
        st.caption(design.losses)
    with st.container(horizontal=True):
        download(steps, cohort, "flow")
        if len(problems := flow.problem_rows(cohort, {"study": design.roll})):
            download(
                problems, cohort, "problem_rows", f"Rows left out or faulty ({len(problems):,})"
            )


def text_table(shown: pd.DataFrame) -> None:
    """A table of text. It scrolls if it is long, unless it has sentences, which must wrap."""
    prose = any(len(cell) > _PROSE for cell in shown.to_numpy().ravel())
    if len(shown) <= (_WRAPPED_ROWS_OF_PROSE if prose else _WRAPPED_ROWS):
        display.table(shown.to_dict("records"))
    else:
        st.dataframe(shown, hide_index=True, height=35 * min(len(shown), 14) + 38)


def summary(
    table: pd.DataFrame, cohort: Cohort, name: str, *, without: tuple[str, ...] = ()
) -> None:
    """A summary table for reading, and the button that downloads it at full precision."""
    if table.empty:
        st.caption("There is nothing to show here for these women.")
        return
    text_table(cohort_text.readable(table.drop(columns=list(without)), cohort.labels))
    download(table, cohort, name)


def download(table: pd.DataFrame, cohort: Cohort, name: str, label: str = "Download CSV") -> None:
    """The download button, with the mark on synthetic data in the file's name."""
    display.download_table(table, f"synthetic-{name}" if cohort.synthetic else name, label)


def women_list(view: View, chosen: Flags, title: str, name: str) -> None:
    """List these women. Selecting one offers to open her as a patient."""
    cohort, rows = view.cohort, np.flatnonzero(chosen)
    st.markdown(f"**{counted(len(rows), 'woman', 'women')}**: {literal(title)}")
    if not len(rows):
        return
    listed = review.listed(cohort, rows)
    shown = listed.head(_LISTED).copy()
    shown[list(cohort.risks)] *= 100
    formats = {
        name: st.column_config.NumberColumn(
            label, format="%.3f%%" if name in cohort.risks else "%.2f"
        )
        for name, label in cohort.labels.items()
    }
    picked: Any = st.dataframe(
        shown,
        hide_index=True,
        height=35 * min(len(shown), 6) + 38,
        column_config=formats,
        on_select="rerun" if cohort.assessment else "ignore",
        selection_mode="single-row",
        # A selection is a place in the list, so it must not outlive the list.
        key=view.key(f"list-{name}-{hash(rows[:_LISTED].tobytes())}"),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if cohort.assessment:
            _open_button(view, rows[picked.selection.rows], name)
        download(listed, cohort, f"women-{name}")
        if len(rows) > _LISTED:
            st.caption(f"The first {_LISTED} are shown; the file has all.")


def _open_button(view: View, selected: np.ndarray, name: str) -> None:
    if st.button(
        "Open as a patient",
        type="primary",
        disabled=not len(selected),
        help="Select her row first.",
        key=view.key(f"open-{name}"),
    ):
        try:
            visit = _visit(view, int(selected[0]))
        except PedigreeError as error:
            st.error(literal(f"{error} Correct the pedigree file to open her."))
        else:
            visit_bar.switch_to(lambda: visit, "results")


def _visit(view: View, row: int) -> Visit:
    from prs_core.reports.cohort_visit import visit_of

    opened = view.opened
    return visit_of(view.cohort, row, opened.scored, opened.families, view.threshold)
