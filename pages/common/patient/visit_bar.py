"""The strip that says whose visit is open, and the guard against losing it."""

import datetime
from collections.abc import Callable

import streamlit as st

from pages.common import screens, state
from pages.common.display import literal
from prs_core.visit import Visit
from prs_core.wording import counted

LEAVING = "leaving"
"""The key of a button that leaves the site after asking, so that the browser need not ask too."""


def show() -> None:
    """Her label, age and date, the mark on synthetic data, and "New patient"."""
    visit = state.current()
    parts = [f"**{literal(visit.label)}**" if visit.label.strip() else "**Unnamed patient**"]
    if "age" in visit.history:
        parts.append(f"age {visit.history['age']:g}")
    parts.append(f"assessed {visit.assessed_on.isoformat()}")
    mark = " :orange-badge[Synthetic example]" if visit.synthetic else ""
    with st.container(horizontal=True, vertical_alignment="center", key="visit_bar"):
        st.markdown(":material/person: " + " · ".join(parts) + mark, width="stretch")
        if st.button("New patient", icon=":material/person_add:", key="new_patient"):
            switch_to(Visit, "history")
    _offer_new_ages(visit)


def _offer_new_ages(visit: Visit) -> None:
    """For a visit of an earlier year, until she answers."""
    today, declined = datetime.date.today(), state.key("ages-kept")
    opened = state.as_opened()
    years = opened.years_until(today)
    if not years or st.session_state.get(declined):
        return
    later, changes = visit.brought_up_to(today, opened), []
    if later.history != visit.history:
        changes.append(f"her {later.history['age']:g}")
    if later.pedigree != visit.pedigree:
        changes.append(f"her living relatives {counted(years, 'year')} older")
    if not changes:
        return
    edited = " Ages that you have retyped stay." * (visit.assessed_on != opened.assessed_on)
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"The ages are out of date. Make {', and '.join(changes)}?{edited}", width="stretch"
        )
        buttons = st.container(horizontal=True, width="content")
        if buttons.button("Update ages", type="primary"):
            state.open_visit(later, saved=False)
            screens.go("history")
        buttons.button(
            "Keep as saved", on_click=st.session_state.__setitem__, args=(declined, True)
        )


def switch_to(make_visit: Callable[[], Visit], screen: str) -> None:
    """Open another visit on `screen`, asking first if that would lose unsaved work."""
    if state.has_unsaved_work():
        _confirm(make_visit, screen)
    else:
        state.open_visit(make_visit())
        screens.go(screen)


@st.dialog("Close the open visit?")
def _confirm(make_visit: Callable[[], Visit], screen: str) -> None:
    unsaved = state.has_unsaved_work()
    st.write(
        "It has changes that are not saved. Nothing is kept unless you save it as a file."
        if unsaved
        else "The visit is saved among your browser's downloads."
    )
    with st.container(horizontal=True):
        # Saving does not close the visit too: that could remove the file before it is fetched.
        offer_save("save-and-close", primary=unsaved)
        if st.button("Discard") if unsaved else st.button("Close the visit", type="primary"):
            state.open_visit(make_visit())
            screens.go(screen)
        if st.button("Cancel", type="tertiary"):
            st.rerun()


def offer_save(key: str, *, primary: bool = False) -> None:
    """The button that saves the open visit as a file."""
    from prs_core.visit.file import visit_bytes

    visit = state.current()
    st.download_button(
        "Save visit",
        state.remembered(state.key("visit-file"), visit, lambda: visit_bytes(visit)),
        state.file_name("visit.json"),
        key=key,
        type="primary" if primary else "secondary",
        icon=":material/save:",
        on_click=state.mark_saved,
        disabled=visit.is_blank,
    )


def guard_reload() -> None:
    """Have the browser ask before a reload or a closed tab loses unsaved work."""
    ask = f"e => {{ document.querySelector('.st-key-{LEAVING}') || e.preventDefault() }}"
    handler = ask if state.has_unsaved_work() else "null"
    st.html(f"<script>window.onbeforeunload = {handler}</script>", unsafe_allow_javascript=True)
