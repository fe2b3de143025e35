"""The screen for the patient: one model, large and plain."""

import streamlit as st

from pages.common import display, screens, state
from pages.common.display import literal
from pages.common.patient.results import choose_model, required_results
from prs_core.figures import svg
from prs_core.figures.patient import her_curve
from prs_core.reports import sentences
from prs_core.visit.results import VisitResults


def show_figure(results: VisitResults) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = choose_model(results)
        assert shown is not None
        horizon = st.segmented_control(
            "Period",
            list(shown.risks),
            default="5y",
            required=True,
            format_func=sentences.HORIZON_LABELS.__getitem__,
            key=state.key(f"period-{len(shown.risks)}"),
        )
    risk = shown.risks[horizon]
    st.header(literal(sentences.frequency(horizon, risk)), anchor=False)
    groups = {"Women like you": risk.value, "Average women of your age": risk.average}
    for column, (title, value) in zip(st.columns(2, gap="large"), groups.items(), strict=True):
        count = f"{sentences.count_of(value)} of 1,000"
        column.markdown(f"**{title}: {count}**")
        column.image(svg.icon_array(value), width="stretch", alt=f"{title}: {count} are marked")
    st.subheader("Your risk over the years", anchor=False)
    display.chart(her_curve(shown), "Your risk from today, and the average")
    st.subheader("How sure is this?", anchor=False)
    display.bullets(sentences.how_sure(results, shown, horizon))


st.title("Your breast cancer risk")
results = required_results()
for sentence in sentences.warnings(results):
    st.warning(literal(sentence), icon=":material/info:")
if results.explained:
    show_figure(results)
else:
    st.header(literal(sentences.no_figure(results)), anchor=False)
for title, lines in (
    ("Your family history", sentences.carrier_chance(results)),
    ("Your polygenic score", sentences.score_rank(results)),
    ("Topics to discuss", sentences.topics(results)),
    ("Keep in mind", sentences.LIMITS if results.explained else ()),
):
    if lines:
        st.subheader(title, anchor=False)
        display.bullets(lines)

screens.onward("documents")
