"""The open visit, in this browser session's state.

Clearing Streamlit's state does not clear the browser, which sends the old answers back with the
next click. So every patient input takes its key from `key`, which changes with each visit.
"""

import datetime
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from pages.common.uploads import forget_uploads
from prs_core.visit import Visit

_PREFIX = "visit-"
_Result = TypeVar("_Result")


def key(name: str) -> str:
    """A session-state or widget key that belongs to the open visit and ends with it."""
    return f"{_PREFIX}{st.session_state.get('visits_opened', 0)}-{name}"


def bound(name: str, value: object) -> str:
    """The `key` of a widget, set to show `value`, which something else may have changed."""
    widget = key(name)
    if widget not in st.session_state or st.session_state[widget] != value:
        st.session_state[widget] = value
    return widget


def current() -> Visit:
    """The open visit."""
    return st.session_state.setdefault(key("inputs"), Visit())


def as_opened() -> Visit:
    """The open visit before its first change."""
    return st.session_state.setdefault(key("as-opened"), current())


def update(**changes: Any) -> None:
    """Change the open visit.

    Call it from a widget's `on_change`: a callback still runs when the click that ends the
    typing also leaves the screen, and the screen's script does not.
    """
    opened, visit = as_opened(), replace(current(), **changes)
    if changes.keys() & {"history", "pedigree", "genetics"}:  # new facts make a new assessment
        visit = visit.dated(datetime.date.today(), opened)
    st.session_state[key("inputs")] = visit


def answer(name: str, value: float | str | None) -> None:
    """Change one answer of her history; None makes it unknown."""
    others = {field: known for field, known in current().history.items() if field != name}
    update(history=others if value is None else others | {name: value})


def open_visit(visit: Visit, *, saved: bool = True) -> None:
    """Forget the open visit, with its widgets, uploads and results, and open this one."""
    for name in list(st.session_state):
        if str(name).startswith(_PREFIX):
            del st.session_state[name]
    forget_uploads()
    st.session_state["visits_opened"] = st.session_state.get("visits_opened", 0) + 1
    st.session_state[key("inputs")] = visit
    if saved:
        mark_saved()


def file_name(ending: str) -> str:
    """A download's name. The time is of the visit's first offer of one, so that its files sort
    together and apart from the next patient's. It says nothing of her."""
    stamp = st.session_state.setdefault(key("first-file"), datetime.datetime.now())
    return f"breast-risk-{stamp:%Y-%m-%d-%H%M%S}-{ending}"


def mark_saved() -> None:
    """Note that the open visit, as it stands, could be had again."""
    st.session_state[key("saved")] = current()


def has_unsaved_work() -> bool:
    """Whether closing the open visit would lose anything."""
    return not current().is_blank and current() != st.session_state.get(key("saved"))


def remembered(name: str, depends_on: object, compute: Callable[[], _Result]) -> _Result:
    """`compute()`, kept in this session under `name` until `depends_on` changes.

    Streamlit's own caches are shared between users and compare only samples of large values.
    """
    kept = st.session_state.get(name)
    if kept is None or kept[0] != depends_on:
        st.session_state.pop(name, None)
        kept = st.session_state[name] = (depends_on, compute())
    return kept[1]
