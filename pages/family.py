"""The family screen: the drawing, and beside it the person or the ages being entered."""

import streamlit as st

from pages.common import screens, state
from pages.common.display import literal
from pages.common.family import (
    family_drawing,
    family_edits,
    family_members,
    family_person,
    family_results,
    family_start,
)
from pages.common.patient import assessing
from prs_core.assessment.relatives import FamilyReview
from prs_core.pedigree import editing, kinship
from prs_core.pedigree.family import Pedigree
from prs_core.wording import capital

_PANEL_WIDTH = 340
# The drawing takes the page's margins, stays in view beside a long panel, and goes above the
# panel where the window is too narrow for both.
_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding-inline: 2rem; }
div:has(> .st-key-family-canvas) { flex: 1 1 480px; min-width: 0; }
@media (min-width: 1180px) { div:has(> .st-key-family-canvas) { position: sticky; top: 3rem; } }
@media (max-width: 1179px) {
  div:has(> .st-key-family-panel), .st-key-family-panel { flex: 1 1 100%; width: 100%; }
}
</style>"""


def ages_and_ancestry(pedigree: Pedigree) -> None:
    """What is asked of everyone, in one place, to be filled with the Tab key."""
    stated = any(person.ancestry for person in pedigree.people)
    her = pedigree[pedigree.counselee]
    for side in ("mother", "father"):
        family_person.ancestry_input(
            f"Ancestry on her {side}'s side",
            editing.ancestry_of(pedigree, getattr(her, side)) if stated else None,
            family_edits.side_setter(side),
        )
    st.caption("Ages now, or at death. Leave an age empty if it is not known: none is guessed.")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        for who, label in kinship.labels(pedigree).items():
            name = literal(capital(label))
            family_person.number_input(pedigree[who], "age", name, place="all", width=106)


def warnings(review: FamilyReview) -> None:
    """What is wrong with the family, and what no model covers."""
    if review.problem:
        st.error(literal(f"To put right: {review.problem}."), icon=":material/error:")
    elif review.alert:
        st.warning(literal(review.alert), icon=":material/warning:")
    if review.fewer_relatives:
        st.button(
            "The pedigree is complete: use its count",
            on_click=state.answer,
            args=("first_degree_relatives", None),
        )


@st.dialog("Carrier probabilities", width="large")
def probabilities(review: FamilyReview) -> None:
    family_results.show(review)


def edit(review: FamilyReview) -> None:
    pedigree, who = review.pedigree, family_edits.selected()
    both = st.container(horizontal=True)
    with both.container(key="family-canvas", gap="xsmall"):
        with st.container(horizontal=True, gap="xsmall"):
            family_members.buttons(pedigree, who)
        # The container is always there, so that a warning does not make the drawing start anew.
        with st.container():
            warnings(review)
        family_drawing.show(pedigree, who, family_edits.select)
        if review.count_unknown:
            st.caption(
                "Click a relative to enter an age or a cancer. Until her mother has one, her "
                "close family history counts as unknown."
            )
    with both.container(key="family-panel", width=_PANEL_WIDTH):
        person, ages = st.tabs(
            ["Person", "Ages and ancestry"], key=state.key("family-tab"), on_change="rerun"
        )
        with person.container(gap="xsmall"):
            if person.open:
                family_person.show(pedigree, who)
        with ages.container(gap="xsmall"):
            if ages.open:
                ages_and_ancestry(pedigree)


st.html(_STYLE)
reviewed = family_results.current_review()
with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Family", width="stretch")
    if reviewed or family_edits.can_undo():
        st.button(
            "Undo",
            icon=":material/undo:",
            type="tertiary",
            disabled=not family_edits.can_undo(),
            on_click=family_edits.undo,
        )
    if reviewed:
        st.button("Start again", type="tertiary", on_click=family_edits.keep, args=(None,))
        if st.button("Show carrier probabilities"):
            probabilities(reviewed)
if reviewed:
    edit(reviewed)
else:
    family_start.show()
screens.onward("genotypes", "results")
assessing.begin_in_a_pause()
