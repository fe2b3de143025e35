"""Everything that leaves the program. No input is on this screen, so no file can be stale."""

import streamlit as st

from pages.common import display, state
from pages.common.display import literal
from pages.common.patient import visit_bar
from pages.common.patient.results import offer, offer_report, required_results, show_waiting_sample
from prs_core.assessment.relatives import FamilyReview
from prs_core.reports.documents import DOCUMENTS
from prs_core.visit.results import VisitResults
from prs_core.wording import capital

visit = state.current()


def offer_pedigree(results: VisitResults, family: FamilyReview) -> None:
    from prs_core.figures.pedigree import pedigree_svg
    from prs_core.pedigree import formats
    from prs_core.pedigree.columns import Families
    from prs_core.reports import canrisk

    pedigree = family.pedigree
    st.subheader("Pedigree", anchor=False)
    with st.container(horizontal=True):
        offer("Drawing (SVG)", "pedigree.svg", lambda: pedigree_svg(pedigree).encode())
        offer("CanRisk file", "pedigree.canrisk", lambda: canrisk.canrisk_file(results, pedigree))
        offer(
            "Table (CSV)",
            "pedigree.csv",
            lambda: formats.table_bytes(Families.of({"family": pedigree})),
        )
    if losses := canrisk.left_out(results, pedigree):
        with st.expander("What CanRisk will not get"):
            display.bullets([f"{capital(loss)}." for loss in losses])


st.title("Documents")
show_waiting_sample()
left, right = st.columns(2, border=True)
with right:
    st.subheader("Save the visit", anchor=False)
    st.write("Her history, family and score, without her genotype file. Reopen it from Start.")
    visit_bar.offer_save("save")
with left:
    st.subheader("Report", anchor=False)
    results = required_results()
    model = f", with {results.explained.card.label}," if results.explained else ""
    st.write(literal(f"A page for the patient{model} and then pages for the clinician."))
    with st.container(horizontal=True):
        offer_report(results)
        offer("FHIR R4 (JSON)", "fhir.json", lambda: DOCUMENTS[".json"](results), "data_object")

st.subheader("Chart note", anchor=False)
note = state.remembered(state.key("note"), visit, lambda: DOCUMENTS[".txt"](results))
st.code(note.decode(), language=None, wrap_lines=True)
offer("Chart note (text)", "note.txt", lambda: note)
if results.family:
    offer_pedigree(results, results.family)
