"""Her history. No risk appears here, since the patient may be watching the screen."""

from collections.abc import Mapping

import streamlit as st

from pages.common import screens, state
from pages.common.display import literal
from pages.common.patient import assessing
from pages.common.patient.history_inputs import ask, ask_height_and_weight, ask_past_menopause
from prs_core.fields import patient
from prs_core.models.women import Women
from prs_core.pedigree.columns import Families
from prs_core.pedigree.findings import first_degree_described

REPRODUCTIVE = ("menarche_age", "first_birth_age", "births", "menopause_age")
BREASTS_AND_FAMILY = ("biopsies", "biopsy_result", "first_degree_relatives")
PLACED = {"age", "race", "postmenopausal", "density", "population"}
PLACED |= {*patient.ELIGIBILITY, *REPRODUCTIVE, *BREASTS_AND_FAMILY}
OPTIONAL = (*(field.name for field in patient.HISTORY if field.name not in PLACED), "population")

visit = state.current()
problems = Women.one(visit.history).problems


def counted_from_pedigree() -> bool:
    """Not while her mother, a sister or a daughter is blank in it: then her answer counts too."""
    if (pedigree := visit.pedigree) is None:
        return False
    return state.remembered(
        state.key("close-family-described"),
        pedigree,
        lambda: bool(first_degree_described(Families.of({"": pedigree}))[0]),
    )


def ask_in(column: st.delta_generator.DeltaGenerator, name: str) -> None:
    with column:
        if name == "first_degree_relatives" and counted_from_pedigree():
            st.markdown(f":small[{patient.FIELDS[name].label}]")
            screens.link("family", "Counted from her pedigree")
        else:
            ask(name)
        if name == "menopause_age":
            ask_past_menopause()
        for problem in problems:
            if problem.field == name:
                st.error(literal(problem.text))


def ask_all(names: tuple[str, ...], across: int = 3) -> None:
    for start in range(0, len(names), across):
        for column, name in zip(st.columns(across), names[start:], strict=False):
            ask_in(column, name)


def heading(title: str, shortcut: str, answers: Mapping[str, float | str], disabled: bool) -> None:
    """A box's title, with a button for its commonest answers. It overwrites none that is given."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(title, anchor=False, width="stretch")
        st.button(
            shortcut,
            on_click=lambda: state.update(history={**answers, **state.current().history}),
            disabled=disabled,
        )


st.title("History")
st.caption(
    "Leave an answer empty if it is not known: the results say what it could change. "
    "A second click takes back a choice."
)

label, age, race = st.columns([2, 1, 2])
label_key = state.key("label")
label.text_input(
    "Patient label",
    visit.label,
    max_chars=80,
    key=label_key,
    on_change=lambda: state.update(label=st.session_state[label_key]),
    autocomplete="off",
    placeholder="A name, initials or number",
)
ask_in(age, "age")
ask_in(race, "race")

with st.container(border=True):
    answered = [name in visit.history for name in patient.ELIGIBILITY]
    heading(
        "Has she had any of these?",
        "No to the rest" if any(answered) else "No to all",
        dict.fromkeys(patient.ELIGIBILITY, "no"),
        disabled=all(answered),
    )
    ask_all(patient.ELIGIBILITY)
    st.caption("Enter LCIS or atypical hyperplasia below, as her biopsy finding.")

with st.container(border=True):
    st.subheader("Periods and births", anchor=False)
    ask_all(REPRODUCTIVE, across=4)

with st.container(border=True):
    counts = ["biopsies"] + ["first_degree_relatives"] * (not visit.pedigree)
    heading(
        "Breasts and close family",
        "No biopsy" if visit.pedigree else "No biopsy, no affected relative",
        dict.fromkeys(counts, 0.0),
        disabled=any(name in visit.history for name in (*counts, "biopsy_result")),
    )
    ask_all(BREASTS_AND_FAMILY)
    ask("density")

with st.container(border=True):
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Optional: body, habits and country", anchor=False, width="stretch")
        if st.button("Convert height and weight"):
            ask_height_and_weight()
    st.caption("Only iCARE-Lit reads these; the population rates also serve the polygenic score.")
    ask_all(OPTIONAL)

screens.onward("family", "genotypes", "results")
assessing.begin_in_a_pause()
