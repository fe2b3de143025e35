"""What this is, and the three ways in: a new patient, a saved visit or an example."""

import datetime
from dataclasses import replace
from functools import partial

import streamlit as st

from pages.common import display, screens, state
from pages.common.hosting import mode
from pages.common.patient import visit_bar
from pages.common.uploads import pick_files
from prs_core.sources import Source
from prs_core.visit import Visit

EXAMPLES = {
    "models-disagree": (
        "The models disagree",
        "Aged 52, with dense breasts, a high score and no family history.",
    ),
    "african-ancestry": (
        "African ancestry",
        "Aged 47. A European reference would wrongly put her score in the top tenth.",
    ),
    "paternal-history": (
        "Cancer on her father's side",
        "Aged 38, with breast and ovarian cancer in relatives whom Gail does not count.",
    ),
    "consumer-array": (
        "A consumer DNA file",
        "Aged 56. The file covers part of the score, so her risks come with a range.",
    ),
    "below-threshold": (
        "All models below",
        "Aged 44, with a low score and no risk factor that stands out.",
    ),
    "brca2-carrier": (
        "A known BRCA2 carrier",
        "Aged 41. One model applies to her, and the rest say why they do not.",
    ),
}


def saved_visit(source: Source) -> Visit:
    from prs_core.visit.file import read_visit

    return read_visit(source)


def example(name: str) -> Visit:
    visit = saved_visit(screens.ASSETS / "examples" / f"{name}.json")
    return replace(visit, assessed_on=datetime.date.today())


def offer_examples() -> None:
    st.header("Try a synthetic example", anchor=False)
    names = list(EXAMPLES)
    for start in range(0, len(names), 3):
        for column, name in zip(st.columns(3, border=True), names[start:], strict=False):
            title, story = EXAMPLES[name]
            if column.button(title, icon=":material/play_arrow:", width="stretch"):
                visit_bar.switch_to(partial(example, name), "results")
            column.write(story)


def offer_visit() -> None:
    st.header("Begin a visit", anchor=False)
    new, saved = st.columns([1, 2])
    if not mode.current().demo:
        new.markdown(":small[A first visit]")
    if new.button("Enter a patient", type="primary", icon=":material/person_add:", width="stretch"):
        visit_bar.switch_to(Visit, "history")
    if mode.current().demo:
        return
    with saved, display.input_errors():
        key = state.key("saved-visit")
        if picked := pick_files("Reopen a saved visit", key, limit_mb=5):
            del st.session_state[key]
            visit = saved_visit(picked.sources[0])
            visit_bar.switch_to(lambda: visit, "results")


st.title("Breast cancer risk, every model side by side")
st.write(
    "From a woman's history, family and genotype file, breast-risk gives her risk under Gail, "
    "BCSC-style, BRCAPRO and iCARE-Lit, with her polygenic score placed for her ancestry. "
    "It shows where the models disagree and why, and keeps nothing unless you save it."
)
if mode.current().demo:
    offer_examples()
    offer_visit()
else:
    offer_visit()
    offer_examples()
