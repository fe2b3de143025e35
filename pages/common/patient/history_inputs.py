"""A widget for any declared field. Each starts empty, and empty means unknown."""

import streamlit as st

from pages.common import display, state
from prs_core.fields import Choice, Number, patient
from prs_core.fields.kinds import NEVER
from prs_core.visit import body

# These labels say it all, and each help icon is one more stop for the Tab key.
_NEED_NO_HELP = {"age", "menarche_age", "first_birth_age", "births", "height_cm"}
_NEED_NO_HELP |= {"mastectomy", "implants", "contraceptive_use"}


def ask(name: str) -> None:
    """The input for one field of the open visit's history."""
    field = patient.FIELDS[name]
    if isinstance(field, Number):
        _ask_number(field)
    else:
        _ask_choice(field)


def _ask_choice(field: Choice) -> None:
    answer = state.current().history.get(field.name)
    key = state.bound(f"history-{field.name}", answer)
    options = [value for value in field.values if value in field.probes or value == answer]

    def keep() -> None:
        state.answer(field.name, st.session_state[key])

    if field.values == ("no", "yes") or field.name == "density":
        st.segmented_control(
            field.label,
            options,
            format_func=field.labels.__getitem__,
            key=key,
            help=_help(field),
            on_change=keep,
            wrap=True,
        )
        return
    st.selectbox(
        field.label,
        options,
        index=None,
        format_func=field.labels.__getitem__,
        key=key,
        help=_help(field),
        on_change=keep,
        placeholder=_placeholder(field.name),
    )


def _help(field: Choice | Number) -> str | None:
    return None if field.name in _NEED_NO_HELP else field.help


def _placeholder(name: str) -> str:
    if name == "biopsy_result" and state.current().history.get("biopsies") == 0:
        return "No biopsy"
    return "By her race, in the US" if name == "population" else "Unknown"


def _ask_number(field: Number) -> None:
    answer = state.current().history.get(field.name)
    key = state.bound(f"history-{field.name}", None if answer == NEVER else answer)
    # With limits, the widget would show an impossible number while keeping the old one in force.
    st.number_input(
        field.label + (f" ({field.unit})" if field.unit not in ("", "years") else ""),
        value=None,
        step=1.0,
        format="%g",
        key=key,
        help=_help(field),
        on_change=lambda: state.answer(field.name, st.session_state[key]),
        placeholder="Required" if field.required else "–" if answer == NEVER else "Unknown",
        disabled=answer == NEVER,
    )
    if field.never:
        _tick(field.never, field.name, NEVER)


def ask_past_menopause() -> None:
    """For a woman who does not know when; the box is offered while nothing else says so."""
    history = state.current().history
    if "menopause_age" not in history or "postmenopausal" in history:
        if history.get("postmenopausal") == "no":  # from a cohort's table
            ask("postmenopausal")
        else:
            _tick("Past menopause, age unknown", "postmenopausal", "yes")


@st.dialog("Her height and body mass index")
def ask_height_and_weight() -> None:
    """Both fields from what a chart holds, in either system of units."""
    us = st.radio("Units", ("Feet and pounds", "Metric"), horizontal=True) != "Metric"
    labels = ("Feet", "Inches", "Pounds") if us else ("Centimetres", "Kilograms")
    with st.form(state.key(f"body-{us}"), border=False):
        typed = [
            column.number_input(label, value=None, step=1.0, format="%g")
            for column, label in zip(st.columns(len(labels)), labels, strict=True)
        ]
        if st.form_submit_button("Use these", type="primary"):
            with display.input_errors():
                answers = body.from_us_units(*typed) if us else body.from_metric(*typed)
                state.update(history={**state.current().history, **answers})
                st.rerun()


def _tick(label: str, name: str, answer: float | str) -> None:
    """A box that gives one answer, and makes it unknown again when cleared."""
    box = state.bound(f"history-{name}-box", state.current().history.get(name) == answer)
    st.checkbox(
        label,
        key=box,
        wrap=True,
        on_change=lambda: state.answer(name, answer if st.session_state[box] else None),
    )
