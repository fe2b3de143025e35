"""The open cohort, in this browser session's state, and the strip that says which it is."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from pages.common import screens, state
from pages.common.display import literal
from pages.common.uploads import forget_uploads
from prs_core.wording import counted

if TYPE_CHECKING:
    from prs_core.pedigree.columns import Families
    from prs_core.scores.scoring import ScoredPeople
    from prs_core.validation.cohort import Cohort

_PREFIX = "cohort-"
_Result = TypeVar("_Result")
_serial_numbers = itertools.count()


@dataclass(frozen=True)
class Opened:
    """A cohort with the files that were joined to it."""

    cohort: Cohort
    scored: ScoredPeople | None
    families: Families | None
    serial: int = field(default_factory=lambda: next(_serial_numbers))
    """Results are remembered by it."""


def key(name: str) -> str:
    """A key that ends with the cohort. It changes so that the browser cannot resend old inputs."""
    return f"{_PREFIX}{st.session_state.get('cohorts_cleared', 0)}-{name}"


def kept(name: str) -> dict[str, Any]:
    """The arguments that make a widget keep its value when the screen is left."""
    return {"key": key(name), "persist_state": "session"}


def remembered(name: str, depends_on: object, compute: Callable[[], _Result]) -> _Result:
    """`compute()`, kept until `depends_on` changes or the cohort is cleared."""
    return state.remembered(key(name), depends_on, compute)


def current() -> Opened | None:
    return st.session_state.get(key("opened"))


def set_current(opened: Opened | None) -> None:
    st.session_state[key("opened")] = opened


def clear() -> None:
    """Forget the cohort with its uploads, choices and results."""
    for name in list(st.session_state):
        if str(name).startswith(_PREFIX):
            del st.session_state[name]
    forget_uploads()
    st.session_state["cohorts_cleared"] = st.session_state.get("cohorts_cleared", 0) + 1


def clear_button() -> None:
    st.button("Clear cohort", icon=":material/delete:", on_click=clear)


def describe(cohort: Cohort) -> str:
    """Markdown for the table's name, the women included and the mark on synthetic data."""
    women = counted(len(cohort.rows), "woman", "women")
    mark = " :orange-badge[Synthetic data]" if cohort.synthetic else ""
    return f":material/groups: **{literal(cohort.table.sheet.name)}** · {women}{mark}"


def required() -> Opened:
    """The open cohort. Without one, the screen ends with the way to get one."""
    opened = current()
    if opened is None:
        st.info("No cohort is open. Upload one, or try the example.", icon=":material/groups:")
        screens.link("cohort", "Open a cohort")
        st.stop()
    return opened
