"""Develop a new polygenic score from case-control genotypes."""

import streamlit as st

from pages.common.lab import jobs, lab_results, lab_setup

JOB, RESULT = "lab-job", "lab-result"

st.title("Score lab")
st.caption(
    "Build a polygenic score by each paper's method, measure it in people who took no part in "
    "any choice, and use it on the patient and cohort pages."
)
with st.container():
    if (finished := jobs.watch(JOB)) is not None:
        st.session_state[RESULT] = lab_results.receive(finished)

if not jobs.running(JOB):
    if RESULT in st.session_state:
        lab_results.show(st.session_state[RESULT], on_close=lambda: st.session_state.pop(RESULT))
    elif work := lab_setup.chosen_work():
        jobs.start(JOB, work)
        st.rerun()
