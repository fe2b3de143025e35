"""A finished training run on the screen, and the way from there to the clinic pages."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

from pages.common import display, screens
from pages.common.display import literal
from prs_core.reports.html import Block, Chart, Heading, Table, Text
from prs_core.sources import zipped

if TYPE_CHECKING:
    from prs_core.reports.training import Section
    from prs_core.training.evaluation import Trained
    from prs_core.training.result import Training

TRAINED_SCORES = "trained_scores"
"""In session state: label to saved file, for the score pickers of the other pages."""


@dataclass
class Run:
    """A result, with the sections drawn so far."""

    training: Training
    number: int
    blocks: dict[str, list[Block]] = field(default_factory=dict)
    token: str = field(default_factory=lambda: secrets.token_hex(4))
    """In each download's name, from which Streamlit derives its address."""


def receive(training: Training) -> Run:
    """Number a new result, and offer its main score on the other pages."""
    st.session_state["lab-runs"] = st.session_state.get("lab-runs", 0) + 1
    run = Run(training, st.session_state["lab-runs"])
    if training.main is not None:
        _offer(run, training.saved[0])
    return run


def show(run: Run, on_close: Callable[[], None]) -> None:
    """The finding first, then a tab for each part."""
    from pages.common.cohort import cohort_view
    from prs_core.reports import training as report

    training = run.training
    marked = "Synthetic data. " if training.synthetic else ""
    cohort_view.finding(marked + report.finding(training))
    with st.container(horizontal=True):
        _download("Report", f"report-{run.token}.html", lambda: report.training_report(training))
        _download("All files", f"score-lab-{run.token}.zip", partial(_archive, training))
        with st.popover("New run", icon=":material/restart_alt:"):
            st.caption("These results close. Scores already offered to the other pages stay.")
            st.button("Close these results", on_click=on_close)
    if training.notes:
        st.warning("\n\n".join(map(literal, training.notes)), icon=":material/info:")
    first, *others = [
        (title, partial(_section, run, title, section))
        for title, section in report.sections(training).items()
    ]
    using = [("Use the score", partial(_use, run))] if training.saved else []
    cohort_view.tabs(dict([first, *using, *others]), f"lab-tabs-{run.number}")


def _section(run: Run, title: str, section: Section) -> None:
    from pages.common.cohort import cohort_view
    from prs_core.reports.training import IN_PARTS

    if title not in run.blocks:
        run.blocks[title] = list(section(run.training))
    blocks = run.blocks[title]
    if title in IN_PARTS:
        blocks = _chosen_part(blocks, f"lab-part-{run.number}-{title}")
    for number, block in enumerate(blocks):
        match block:
            case Heading(text):
                st.subheader(literal(text), anchor=False)
            case Text(text):
                st.markdown(literal(text))
            case Table(frame):
                cohort_view.text_table(frame)
            case Chart(figure, caption):
                display.chart(figure, caption, key=f"lab-chart-{title}-{number}")
        if isinstance(block, Table | Chart) and block.caption:
            st.caption(literal(block.caption))


def _chosen_part(blocks: list[Block], key: str) -> list[Block]:
    """Those before the first heading, and those under the heading that the reader picks."""
    names = {n: block.text for n, block in enumerate(blocks) if isinstance(block, Heading)}
    first = min(names)
    start = st.selectbox(
        "Part",
        list(names),
        format_func=names.__getitem__,
        label_visibility="collapsed",
        key=key,
        width=320,
    )
    end = min((number for number in names if number > start), default=len(blocks))
    return blocks[:first] + blocks[start + 1 : end]


def _use(run: Run) -> None:
    from prs_core.training.saving import card, score_file, score_label

    training, saved = run.training, run.training.saved
    place = st.selectbox(
        "Score",
        range(len(saved)),
        format_func=lambda place: score_label(training, saved[place]),
        key=f"lab-score-{run.number}",
        width=520,
    )
    score = saved[place]
    display.bullets(card(training, score))
    offered = _label(run, score) in st.session_state.get(TRAINED_SCORES, {})
    with st.container(horizontal=True):
        file = score_file(training, score)
        _download("Save the score", file.name, lambda: file.data)
        if not offered:
            st.button("Offer it on the other pages", on_click=_offer, args=(run, score))
    if offered:
        st.success(
            f"Until you close this browser tab, the patient and cohort pages offer it as "
            f"“Trained: {literal(_label(run, score))}”, marked as a research score."
        )
        screens.onward("genotypes", "cohort")


def _label(run: Run, score: Trained) -> str:
    from prs_core.training.saving import score_label

    return f"{score_label(run.training, score)}, run {run.number}"


def _offer(run: Run, score: Trained) -> None:
    from prs_core.training.saving import score_file

    offered = st.session_state.setdefault(TRAINED_SCORES, {})
    offered[_label(run, score)] = score_file(run.training, score)


def _download(label: str, name: str, make: Callable[[], str | bytes]) -> None:
    st.download_button(label, make, name, on_click="ignore", icon=":material/download:")


def _archive(training: Training) -> bytes:
    from prs_core.reports.training import output_files

    return zipped(output_files(training))
