"""What the screens that show the open visit's results have in common."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from pages.common import screens, state
from pages.common.display import literal
from pages.common.patient import assessing
from prs_core.assessment.results import ModelResult
from prs_core.errors import VisitError
from prs_core.reports.documents import DOCUMENTS
from prs_core.visit.results import VisitResults


def required_results() -> VisitResults:
    """The results; or else the screen ends, saying what her history still needs."""
    try:
        results = assessing.results()
    except VisitError as error:
        st.info(literal(error), icon=":material/info:")
        screens.link("history", "Go to history")
        st.stop()
    return replace(results, visit=state.current())


def show_alerts(results: VisitResults) -> None:
    """What the counselor must see before any number."""
    for alert in results.alerts:
        st.error(literal(alert), icon=":material/priority_high:")
    show_waiting_sample()


def show_waiting_sample() -> None:
    """Say so if a genotype file was read and then left unconfirmed."""
    if st.session_state.get(state.key("sample-waiting")) and not state.current().genetics:
        st.warning(
            "Her genotype file is not used yet. Confirm on Genotypes that the sample is hers.",
            icon=":material/genetics:",
        )


def offer(label: str, name: str, make: Callable[[], bytes], icon: str = "download") -> None:
    """A button for a file whose name says nothing of the patient."""
    st.download_button(
        label,
        make,
        state.file_name(name),
        icon=f":material/{icon}:",
        on_click="ignore",
    )


def offer_report(results: VisitResults) -> None:
    """The button for the printed report."""
    offer("Report (PDF)", "report.pdf", lambda: DOCUMENTS[".pdf"](results), "picture_as_pdf")


def choose_model(results: VisitResults, label: str = "Model") -> ModelResult | None:
    """The one model that is explained to her, with a list from which to choose another."""
    if results.explained is None:
        return None
    labels = {result.card.key: result.card.label for result in results.assessment.numbered}
    key = state.bound("explained-model", results.explained.card.key)
    st.selectbox(
        label,
        labels,
        format_func=labels.__getitem__,
        key=key,
        on_change=lambda: state.update(explained_model=st.session_state[key]),
        width=260,
        help="The patient view, the medication figures and the report's first page all use it.",
    )
    return results.explained
