"""Changes to the open visit's family.

Her own age is kept in her history alone. A change to her cancer, surgery or variant is made in
both her history and her pedigree, so that neither brings back what was taken out of the other.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from pages.common import state
from prs_core.assessment.family import HER_EVENTS, variant_genes
from prs_core.pedigree import editing
from prs_core.pedigree.family import GENES, MARKERS, Ancestry, Gene, GeneTest, Pedigree


def family() -> Pedigree:
    """The family as entered."""
    pedigree = state.current().pedigree
    assert pedigree is not None
    return pedigree


def bound(name: str, value: object, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """The arguments that make a widget show `value` and hand its new value to `on_change`."""
    key = state.key(f"family-{name}")
    # Setting it on every run would overwrite what is being typed.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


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
        changes |= dict.fromkeys(("contralateral_age", *MARKERS))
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
