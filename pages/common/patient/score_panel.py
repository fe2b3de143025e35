"""Her polygenic score on its distribution, and why it is what it is."""

import streamlit as st

from pages.common import display
from pages.common.display import literal
from prs_core.figures.score import distribution_chart, drivers_chart
from prs_core.scores import describe
from prs_core.scores.person import PersonGenetics


def placement(genetics: PersonGenetics) -> None:
    """Her rank in a sentence and on the curve, or why she has none."""
    shown = genetics.shown
    if genetics.score.research:
        st.warning(describe.RESEARCH, icon=":material/science:")
    if warning := describe.ancestry_warning(genetics):
        st.warning(warning, icon=":material/warning:")
    if shown.z is None:
        st.info(literal(shown.reason), icon=":material/info:")
        if shown.raw_score is not None:
            st.caption(f"Raw score {shown.raw_score:.3f}. By itself it says nothing of her risk.")
        return
    sentence = describe.rank_sentence(genetics)
    st.markdown(literal(sentence))
    display.chart(distribution_chart(shown, genetics.reference_group), sentence)
    if span := describe.range_text(genetics):
        st.caption(
            f"Her file determines {shown.coverage:.0%} of the score. The 95% range of "
            f"her percentile is {span}."
        )
    if shown.reason:
        st.info(literal(shown.reason), icon=":material/info:")


def show(genetics: PersonGenetics) -> None:
    """The whole panel, for the results screen."""
    shown = genetics.shown
    left, right = st.columns(2, gap="large") if shown.drivers else (st.container(), None)
    with left:
        st.subheader(literal(genetics.score.label))
        placement(genetics)
    if right:
        with right:
            st.subheader(
                "Why this score",
                help="Each bar compares her with the average for her ancestry at one variant. "
                "These are common variants of small effect: none is a finding by itself.",
            )
            display.chart(drivers_chart(shown), "The variants that move her score most")
    with st.expander("How the score was worked out"):
        display.table(
            [{"Item": item, "Value": text} for item, text in describe.score_facts(genetics)]
        )
