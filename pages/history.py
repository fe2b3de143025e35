"""Her history. No risk appears here, since the patient may be watching the screen."""

import streamlit as st

from pages.common import screens, state
from pages.common.display import literal
from pages.common.history_inputs import ask
from prs_core.fields import patient
from prs_core.models.women import Women

ROWS = {
    "Births and periods": ("menarche_age", "first_birth_age", "births", "menopause_age"),
    "Breasts and family": ("biopsies", "biopsy_result", "density", "first_degree_relatives"),
}
ABOUT_HER = ("age", "race")
OPTIONAL = [
    field.name
    for field in patient.HISTORY
    if field.name not in {*ABOUT_HER, *patient.ELIGIBILITY, *sum(ROWS.values(), ())}
]

visit = state.current()
problems = Women.one(visit.history).problems


def ask_in(column: st.delta_generator.DeltaGenerator, name: str) -> None:
    with column:
        if name == "first_degree_relatives" and visit.pedigree:
            st.markdown(f":small[{patient.FIELDS[name].label}]")
            screens.link("family", "Counted from her pedigree")
        else:
            ask(name)
        for problem in problems:
            if problem.field == name:
                st.error(literal(problem.text))


def answer_no_to_all() -> None:
    """Only what is still unknown: a yes is never overwritten."""
    state.update(history=dict.fromkeys(patient.ELIGIBILITY, "no") | dict(state.current().history))


st.title("History")
st.caption("Leave an answer empty if it is not known. Empty is never taken for “no” in silence.")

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
    help="It appears on the screens and documents, and is kept only if you save the visit.",
)
ask_in(age, "age")
ask_in(race, "race")

with st.container(border=True):
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Has she had any of these?", anchor=False, width="stretch")
        st.button(
            "No to the rest"
            if any(name in visit.history for name in patient.ELIGIBILITY)
            else "No to all",
            on_click=answer_no_to_all,
            disabled=all(name in visit.history for name in patient.ELIGIBILITY),
        )
    for start in (0, 3):
        for column, name in zip(st.columns(3), patient.ELIGIBILITY[start:], strict=False):
            ask_in(column, name)

for title, names in ROWS.items():
    with st.container(border=True):
        st.subheader(title, anchor=False)
        for column, name in zip(
            st.columns(len(names), vertical_alignment="top"), names, strict=True
        ):
            ask_in(column, name)

with st.container(border=True):
    st.subheader("Optional: body, habits and country", anchor=False)
    st.caption("Only iCARE-Lit reads these; the population rates also serve the polygenic score.")
    ordered = sorted(OPTIONAL, key=lambda name: name == "population")
    for start in range(0, len(ordered), 3):
        for column, name in zip(st.columns(3), ordered[start:], strict=False):
            ask_in(column, name)

screens.onward("family", "genotypes", "results")
