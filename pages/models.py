"""What each model reads, whom it is for, where it comes from and where it falls short."""

import streamlit as st

from pages.common import display
from pages.common.display import literal
from prs_core.fields import patient
from prs_core.models.base import ModelCard
from prs_core.models.registry import MODELS
from prs_core.wording import NOTICE, listing

NEEDS = {"score": "her polygenic score", "pedigree": "her pedigree"}


def describe(card: ModelCard) -> None:
    inputs = ["age", *(patient.FIELDS[name].phrase for name in card.inputs)]
    inputs += [NEEDS[need] for need in card.needs]
    st.write(literal(card.summary))
    for title, text in (
        ("For", card.for_whom),
        ("Inputs", f"Her {listing(inputs)}."),
        ("Source", card.source),
    ):
        st.markdown(f"**{title}:** {literal(text)}")
    st.markdown("**Limits**")
    display.bullets(card.limits)


st.title("Models")
st.info(f"{NOTICE} No clinician has reviewed it.", icon=":material/info:")
st.write(
    "Each model gives the chance of a first invasive breast cancer, allowing for death from other "
    "causes. None gives a risk after breast cancer, DCIS, LCIS or chest radiation. Only BRCAPRO "
    "gives one to a BRCA1 or BRCA2 carrier or after mastectomy, and none to a carrier of a "
    "variant in another gene."
)
for place, model in enumerate(MODELS.values()):
    with st.expander(f"**{model.card.label}**", expanded=place == 0):
        describe(model.card)
