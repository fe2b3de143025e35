"""Carrier probabilities, ovarian risk and whom to test, for any screen that shows results."""

import streamlit as st

from pages.common import display, state
from pages.common.display import literal
from prs_core.assessment.relatives import FamilyReview, Relative, review_family
from prs_core.models.women import Women
from prs_core.pedigree.family import MODELLED_GENES
from prs_core.wording import capital, percent

_SHOWN_AT_FIRST = 8


def current_review() -> FamilyReview | None:
    """The open visit's family, reviewed; None if it has none."""
    pedigree, history = state.current().pedigree, state.current().history
    if pedigree is None:
        return None
    return state.remembered(
        state.key("family-review"),
        (pedigree, history),
        lambda: review_family(Women.one(history), pedigree),
    )


def show(review: FamilyReview, *, with_alert: bool = True) -> None:
    """Her own figures, then her relatives'. Omit the alert only if the screen has it already."""
    if with_alert and review.alert:
        st.warning(literal(review.alert), icon=":material/warning:")
    if review.patient is None:
        st.info(literal(review.reason), icon=":material/info:")
        return
    her, (in_5_years, in_10_years, to_80) = review.patient, review.ovarian
    either, brca1, brca2, ovarian = st.columns(4)
    either.metric(
        "Carries BRCA1 or BRCA2",
        percent(her.p_carrier),
        help="Her chance of carrying a pathogenic variant in either gene, by BRCAPRO.",
    )
    brca1.metric("BRCA1", percent(her.p_brca1))
    brca2.metric("BRCA2", percent(her.p_brca2))
    ovarian.metric("Ovarian cancer by age 80", percent(to_80))
    if in_5_years is not None:
        ovarian.caption(f"{percent(in_5_years)} in 5 years, {percent(in_10_years)} in 10")
    if review.ovarian_note:
        ovarian.caption(literal(review.ovarian_note))

    st.markdown(f"**Whom to test.** {literal(review.advice)}")
    rows = [_row(relative) for relative in review.relatives]
    display.table(rows[:_SHOWN_AT_FIRST])
    if rest := rows[_SHOWN_AT_FIRST:]:
        with st.expander(f"The other {len(rest)}"):
            display.table(rest)
    if review.note:
        st.caption(literal(review.note))


def _row(relative: Relative) -> dict[str, str]:
    person = relative.person
    age = "age unknown" if person.age is None else str(person.age)
    tests = [f"{test.gene} {test.result}" for test in person.tests if test.gene in MODELLED_GENES]
    return {
        "Person": capital(relative.label),
        "Age": f"Dead, {age}" if person.dead else capital(age),
        "Cancers": capital(", ".join(person.cancers)),
        "Test": ", ".join(tests) or "Untested",
        "Either gene": percent(relative.p_carrier),
        "BRCA1": percent(relative.p_brca1),
        "BRCA2": percent(relative.p_brca2),
    }
