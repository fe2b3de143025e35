"""The family screen: the drawing above, and below it whatever the counselor is working on."""

import streamlit as st

from pages.common import (
    family_drawing,
    family_edits,
    family_person,
    family_results,
    family_start,
    screens,
    state,
)
from pages.common.display import literal
from pages.common.family_results import capital
from prs_core.assessment.relatives import FamilyReview
from prs_core.pedigree import editing, kinship
from prs_core.pedigree.family import Pedigree

_AGES_IN_A_ROW = 6


def ages_and_ancestry(pedigree: Pedigree) -> None:
    """What is asked of everyone, in one place, to be filled with the Tab key."""
    stated = any(person.ancestry for person in pedigree.people)
    her = pedigree[pedigree.counselee]
    for column, side in zip(st.columns(3), ("mother", "father"), strict=False):
        with column:
            family_person.ancestry_input(
                f"Ancestry on her {side}'s side",
                editing.ancestry_of(pedigree, getattr(her, side)) if stated else None,
                family_edits.side_setter(side),
            )
    st.caption("Ages now, or at death. Leave an age empty if it is not known: none is guessed.")
    labels = list(kinship.labels(pedigree).items())
    for start in range(0, len(labels), _AGES_IN_A_ROW):
        columns = st.columns(_AGES_IN_A_ROW, vertical_alignment="bottom")
        for column, (who, label) in zip(columns, labels[start:], strict=False):
            with column:
                family_person.number_input(
                    pedigree[who], "age", literal(capital(label)), place="all"
                )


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


@st.dialog("Remove the whole family?")
def start_again() -> None:
    st.write("Her other answers stay as they are.")
    if st.button("Remove the family", type="primary"):
        state.update(pedigree=None)
        st.rerun()


def edit(review: FamilyReview) -> None:
    pedigree = review.pedigree
    family_drawing.show(pedigree, family_edits.selected(), family_edits.select)
    # The container is always there, so that a warning does not move the inputs out of focus.
    with st.container():
        warnings(review)
    person, ages, numbers = st.tabs(
        ["Person", "Ages and ancestry", "Show carrier probabilities"],
        key=state.key("family-tab"),
        on_change="rerun",
    )
    with person:
        if person.open:
            family_person.show(pedigree, family_edits.selected())
    with ages:
        if ages.open:
            ages_and_ancestry(pedigree)
    with numbers:
        if numbers.open:
            family_results.show(review, with_alert=False)


with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Family", width="stretch")
    if state.current().pedigree and st.button("Start again", type="tertiary"):
        start_again()
if reviewed := family_results.current_review():
    edit(reviewed)
else:
    family_start.show()
screens.onward("genotypes", "results")
