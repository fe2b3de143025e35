"""Changes to the open visit's family.

Her own age is kept in her history alone. A change to her cancer, surgery or variant is made in
both her history and her pedigree, so that neither brings back what was taken out of the other.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import streamlit as st

from pages.common import state
from prs_core.assessment.family import HER_EVENTS, variant_genes
from prs_core.pedigree import editing
from prs_core.pedigree.family import GENES, MARKERS, UNKNOWN, Ancestry, Gene, GeneTest, Pedigree
from prs_core.visit import Visit

_OF_BREAST_CANCER = ("contralateral_age", *MARKERS)


def family() -> Pedigree:
    """The family as entered."""
    pedigree = state.current().pedigree
    assert pedigree is not None
    return pedigree


def bound(name: str, value: object, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """The arguments that make a widget show `value`, and make its changes as steps to undo."""
    key = state.bound(f"family-{name}", value)

    def changed() -> None:
        with one_step():
            on_change(st.session_state[key])

    return {"key": key, "on_change": changed}


@contextmanager
def one_step() -> Iterator[None]:
    """What is changed inside can be taken back by one `undo`."""
    before, who = state.current(), st.session_state.get(state.key("family-selected"))
    yield
    after = state.current()
    if after != before:
        _steps().append((before, after, who))


def keep(pedigree: Pedigree | None, edit_next: str | None = None) -> None:
    """Replace the family, as one step, and turn to a person in it: by default the patient."""
    with one_step():
        state.update(pedigree=pedigree)
    st.session_state[state.key("family-selected")] = edit_next


def can_undo() -> bool:
    """Whether there is a step to take back."""
    return bool(_steps())


def undo() -> None:
    """Take back the last step. What she has answered on other screens since then stays."""
    if not can_undo():
        return
    before, after, who = _steps().pop()
    now = state.current()
    for name in {*before.history, *after.history}:
        if now.history.get(name) == after.history.get(name):
            state.answer(name, before.history.get(name))
    genetics = before.genetics if now.genetics is after.genetics else now.genetics
    state.update(pedigree=before.pedigree, genetics=genetics)
    st.session_state[state.key("family-selected")] = who


def _steps() -> list[tuple[Visit, Visit, str | None]]:
    """The visit before and after each step, and who was being edited."""
    return st.session_state.setdefault(state.key("family-steps"), [])


def selected() -> str:
    """The id of the person being edited."""
    who, pedigree = st.session_state.get(state.key("family-selected")), family()
    return str(who) if any(person.id == who for person in pedigree.people) else pedigree.counselee


def select(who: str) -> None:
    """Edit this person next."""
    st.session_state[state.key("family-selected")] = who
    st.session_state[state.key("family-tab")] = "Person"


def change(who: str, **changes: Any) -> None:
    """Change fields of one person. What depends on a breast cancer goes when that does."""
    pedigree = family()
    if changes.get("breast_age", "kept") is None:
        changes |= dict.fromkeys(_OF_BREAST_CANCER)
    elif pedigree[who].breast_age is None and any(map(changes.get, _OF_BREAST_CANCER)):
        changes = {"breast_age": UNKNOWN} | changes  # so far only her history held it
    if who == pedigree.counselee:
        if "age" in changes:
            state.answer("age", None if changes["age"] is None else float(changes["age"]))
            changes["age"] = None
        for name, event in HER_EVENTS.items():
            if event in changes:
                state.answer(name, "no" if changes[event] is None else "yes")
    state.update(pedigree=pedigree.with_person(replace(pedigree[who], **changes)))


def set_test(who: str, gene: Gene, test: GeneTest | None) -> None:
    """Record one person's test of one gene; None makes it untested."""
    pedigree = family()
    tests = (test if other == gene else pedigree[who].test(other) for other in GENES)
    change(who, tests=tuple(found for found in tests if found))
    stated = variant_genes(str(state.current().history.get("pathogenic_variant", "")))
    if who == pedigree.counselee and gene in stated and not (test and test.result == "positive"):
        state.answer("pathogenic_variant", next((other for other in stated if other != gene), None))


def side_setter(side: str) -> Callable[[Ancestry | None], None]:
    """Sets the ancestry of her "mother" or "father" and their ancestors."""
    return lambda ancestry: state.update(
        pedigree=editing.with_ancestry(family(), side, ancestry or "non_ashkenazi")
    )
