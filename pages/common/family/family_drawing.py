"""The pedigree on screen. Clicking a person selects them."""

from collections.abc import Callable

import streamlit as st

from pages.common import state
from prs_core.figures.pedigree import pedigree_svg
from prs_core.pedigree.family import Pedigree

_STYLE = """
figure { margin: 0; background: #FFFFFF; border: 1px solid var(--st-border-color); overflow: auto;
      border-radius: var(--st-base-radius); max-height: max(300px, 100vh - 240px); }
figure::-webkit-scrollbar { width: 10px; height: 10px; }
figure::-webkit-scrollbar-thumb { background: #A9B2BE; border-radius: 5px; }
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
  drawing.style.minWidth = `${0.65 * drawing.getAttribute("width")}px`
  const chosen = frame.querySelector("[aria-current]")
  if (chosen && chosen.dataset.person !== frame.dataset.shown) {
    frame.dataset.shown = chosen.dataset.person
    const [inner, outer] = [chosen, frame].map(element => element.getBoundingClientRect())
    frame.scrollBy(
      Math.min(inner.left - outer.left, Math.max(inner.right - outer.right + 20, 0)),
      Math.min(inner.top - outer.top, Math.max(inner.bottom - outer.bottom + 20, 0)),
    )
  }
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
