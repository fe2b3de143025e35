"""The pedigree on screen. Clicking a person selects them."""

from collections.abc import Callable

import streamlit as st

from pages.common import state
from prs_core.figures.pedigree import pedigree_svg
from prs_core.pedigree.family import Pedigree

_STYLE = """
figure { margin: 0; background: #FFFFFF; border: 1px solid var(--st-border-color); overflow-x: auto;
      border-radius: var(--st-base-radius); }
svg { display: block; margin: auto; max-width: 100%; height: auto; font-family: var(--st-font); }
[data-person] { cursor: pointer; }
[data-person]:hover > rect:first-child { fill: #2A7AB9; fill-opacity: 0.16; }
"""
# The drawing shrinks to fit, but only so far as its text stays legible; then it scrolls.
_SCRIPT = """
export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.querySelector("figure")
  frame.innerHTML = data
  const drawing = frame.firstElementChild
  drawing.style.minWidth = `${0.8 * drawing.getAttribute("width")}px`
  frame.onclick = event => {
    const person = event.target.closest("[data-person]")
    if (person) setTriggerValue("person", person.dataset.person)
  }
}
"""


def show(pedigree: Pedigree, selected: str, on_select: Callable[[str], None]) -> None:
    """Draw the family, with one person marked."""
    key = state.key("family-drawing")
    component = st.components.v2.component(
        "pedigree", html="<figure></figure>", css=_STYLE, js=_SCRIPT
    )
    component(
        key=key,
        data=pedigree_svg(pedigree, selected=selected),
        on_person_change=lambda: on_select(st.session_state[key].person),
    )
