"""The list of screens, and ways to go from one to another."""

from pathlib import Path

import streamlit as st

_FOLDER = Path(__file__).parents[1]
ASSETS = _FOLDER.parent / "assets"

# By section: each script's name, its title and its icon.
SECTIONS = {
    "": {"start": ("Start", "home")},
    "Patient": {
        "history": ("History", "assignment"),
        "family": ("Family", "family_history"),
        "genotypes": ("Genotypes", "genetics"),
        "results": ("Results", "monitoring"),
        "options": ("Options", "alt_route"),
        "explain": ("Patient view", "person"),
        "documents": ("Documents", "print"),
    },
    "Research": {
        "cohort": ("Cohort", "groups"),
        "review": ("Review", "table_chart"),
        "validation": ("Validation", "fact_check"),
        "lab": ("Score lab", "science"),
    },
    "About": {"models": ("Models", "menu_book")},
}
_SCREENS = {name: screen for section in SECTIONS.values() for name, screen in section.items()}


def page(name: str) -> st.Page:
    """The screen whose script is `pages/NAME.py`."""
    title, icon = _SCREENS[name]
    return st.Page(
        _FOLDER / f"{name}.py", title=title, icon=f":material/{icon}:", default=name == "start"
    )


def link(name: str, label: str | None = None) -> None:
    """A link to a screen."""
    st.page_link(page(name), label=label)


def go(name: str) -> None:
    """Switch to a screen now."""
    st.switch_page(page(name))


def onward(*names: str) -> None:
    """Links to the next steps, for the foot of a screen."""
    with st.container(horizontal=True, horizontal_alignment="right"):
        for name in names:
            st.page_link(
                page(name),
                label=f"Go to {_SCREENS[name][0].lower()}",
                icon=":material/arrow_forward:",
                icon_position="right",
            )
