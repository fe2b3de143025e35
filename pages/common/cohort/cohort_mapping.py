"""The step in which a user says what her table's headings and codes mean."""

from dataclasses import replace

import streamlit as st

from pages.common.cohort import cohort_state
from pages.common.cohort.cohort_state import kept
from pages.common.display import literal
from prs_core.errors import TableError
from prs_core.fields import Choice, Text, patient
from prs_core.tables import Sheet, Table
from prs_core.tables.patients import is_bcra
from prs_core.validation import layout as layouts
from prs_core.validation import outcomes
from prs_core.validation.layout import FIELDS, Code, Layout
from prs_core.wording import counted

_FIRST = ("id", "age", "site", *(field.name for field in outcomes.FIELDS))
_UNKNOWN = "unknown"
_ACROSS = 4


def chosen_layout(sheet: Sheet, serial: str) -> Layout | None:
    """Draw the step. None while a code is still unexplained. `serial` differs for each sheet."""
    guess = cohort_state.remembered("guess", serial, lambda: _first_guess(sheet))
    layout, needs_help = guess
    with st.expander("Columns and codes", expanded=needs_help, icon=":material/view_column:"):
        layout = _columns(sheet, layout, serial)
        table = cohort_state.remembered("typed", (serial, layout), lambda: _typed(sheet, layout))
        if isinstance(table, str):
            st.warning(literal(table), icon=":material/help:")
            return None
        if others := [name for name in table.unused if name not in layout.risks + layout.scores]:
            st.caption(
                f"Not read: {literal(', '.join(others)[:600])}. Choose any risk or score among "
                "these under “Your own risks and scores”."
            )
        codes = _codes(table, serial)
        if codes is None:
            st.warning("Say what each code above stands for.", icon=":material/help:")
            return None
    return replace(layout, codes=codes)


def _first_guess(sheet: Sheet) -> tuple[Layout, bool]:
    headings = {} if is_bcra(sheet) else layouts.recognised(sheet)
    layout = Layout(headings=headings)
    table = _typed(sheet, layout)
    if isinstance(table, str):
        return layout, True
    unplaced = set(table.unused) - {"synthetic", "true_risk"}
    return layout, bool(unplaced) or any(problem.unreadable for problem in table.problems)


def _typed(sheet: Sheet, layout: Layout) -> Table | str:
    """The table, or what the user must still choose."""
    lacking = [name for name in ("id", "age") if layout.headings.get(name, "") is None]
    if layout.assess and lacking:
        return (
            f"Choose the column for her {' and for her '.join(lacking)}. To compare only your own "
            "risks or scores, choose those and switch off our models."
        )
    if not (layout.assess or layout.risks or layout.scores):
        return "Choose a column of your own risks or scores, or switch on our models."
    try:
        return layouts.type_cohort(sheet, layout)
    except TableError as error:
        return str(error)


def _columns(sheet: Sheet, guess: Layout, serial: str) -> Layout:
    offered = list(sheet.cells.columns)
    headings: dict[str, str | None] = {}
    who, history, own = st.tabs(["Women and outcomes", "Risk factors", "Your own risks and scores"])
    for tab, names in ((who, _FIRST), (history, [name for name in FIELDS if name not in _FIRST])):
        if not guess.headings and tab is history:
            tab.caption("The table has the columns and codes of the R package BCRA.")
            continue
        names = [name for name in names if guess.headings or name not in patient.FIELDS]
        for start in range(0, len(names), _ACROSS):
            cells = tab.columns(_ACROSS, vertical_alignment="bottom")
            for cell, name in zip(cells, names[start : start + _ACROSS], strict=False):
                found = guess.headings.get(name)
                chosen = cell.selectbox(
                    FIELDS[name].label,
                    [None, *offered],
                    offered.index(found) + 1 if found else 0,
                    format_func=lambda heading: "(none)" if heading is None else heading,
                    help=FIELDS[name].help,
                    **kept(f"{serial}-heading-{name}"),
                )
                if guess.headings or chosen:
                    headings[name] = chosen
    left, right = own.columns(2)
    risks = left.multiselect(
        "Your 5-year risks",
        offered,
        help="Proportions, or percentages with a % sign.",
        **kept(f"{serial}-risks"),
    )
    scores = right.multiselect(
        "Your scores",
        offered,
        help="A higher score must mean a higher risk.",
        **kept(f"{serial}-scores"),
    )
    assess = own.toggle("Apply our models too", value=True, **kept(f"{serial}-assess"))
    return Layout(assess, tuple(risks), tuple(scores), headings)


def _codes(table: Table, serial: str) -> dict[str, dict[str, str | None]] | None:
    coded = [name for name in table.headings if not isinstance(FIELDS[name], Text)]
    foreign = [p.field for p in table.problems if p.unreadable and p.field in coded]
    asked = st.container()
    also = st.multiselect(
        "Change the meaning of codes in",
        [name for name in coded if name not in foreign],
        format_func=lambda name: FIELDS[name].label,
        help="For a column in which 1 and 2 mean something else, or 99 stands for unknown.",
        placeholder="Choose columns",
        **kept(f"{serial}-recode"),
    )
    codes: dict[str, dict[str, str | None]] = {}
    for name in dict.fromkeys([*foreign, *also]):
        with asked if name in foreign else st.container():
            codes[name] = _meanings(table, name, serial)
    if any(None in meanings.values() for meanings in codes.values()):
        return None
    return codes


def _meanings(table: Table, name: str, serial: str) -> dict[str, str | None]:
    heading, found = table.headings[name], layouts.codes_of(table, name)
    st.markdown(f"**{FIELDS[name].label}**: the codes of “{literal(heading)}”")
    if not found:
        st.caption("Every value is understood.")
    meanings = {}
    for start in range(0, len(found), _ACROSS):
        for cell, code in zip(st.columns(_ACROSS), found[start : start + _ACROSS], strict=False):
            with cell:
                meanings[code.text] = _meaning(name, code, f"{serial}-{name}-{heading}")
    return meanings


def _meaning(name: str, code: Code, prefix: str) -> str | None:
    """What the code stands for, in words that the table reader knows. None if not yet said."""
    field = FIELDS[name]
    label = f"{literal(code.text[:40])} ({counted(code.rows, 'row')})"
    keep = kept(f"{prefix}-{code.text}")
    if not isinstance(field, Choice):
        hint = "A number, none or unknown" if getattr(field, "never", "") else "A number or unknown"
        typed = st.text_input(
            label, code.meaning or "", placeholder=hint, autocomplete="off", **keep
        )
        return typed.strip() or None
    options = [*field.values, _UNKNOWN]
    return st.selectbox(
        label,
        options,
        options.index(code.meaning) if code.meaning else None,
        format_func=lambda value: field.labels.get(value, "Unknown"),
        placeholder="Stands for…",
        **keep,
    )
