"""What could be done: guideline rules, medication and habits. Topics to discuss, never orders."""

import streamlit as st

from pages.common import display, screens, state
from pages.common.display import literal
from pages.common.results import choose_model, required_results, show_alerts
from prs_core.assessment import guidelines, medication, what_if
from prs_core.figures.patient import what_if_chart
from prs_core.reports import rows
from prs_core.reports.sentences import count_of
from prs_core.wording import counted, percent

st.title("Options")
results = required_results()
assessment = results.assessment
show_alerts(results)


def show_guidelines() -> None:
    key = state.key("guidelines")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(guidelines.NOT_ORDERS, width="stretch")
        st.segmented_control(
            "Guidelines",
            ("US", "UK"),
            default=results.visit.guidelines,
            required=True,
            key=key,
            on_change=lambda: state.update(guidelines=st.session_state[key]),
            label_visibility="collapsed",
        )
    for decision, title in guidelines.DECISIONS.items():
        table = rows.finding_rows(results.findings, decision)
        if not table:
            continue
        met = sum(row["Status"] == guidelines.Status.MET.value for row in table)
        st.subheader(title + f" :orange-badge[{met} met]" * bool(met), anchor=False)
        settled = (guidelines.Status.NOT_MET.value, guidelines.Status.NOT_JUDGED.value)
        if open_rules := [row for row in table if row["Status"] not in settled]:
            display.table(open_rules, bold=(guidelines.Status.MET.value,))
        for status in settled:
            if rest := [row for row in table if row["Status"] == status]:
                with st.expander(f"{status}: {counted(len(rest), 'rule')}"):
                    display.table([dict(list(row.items())[1:]) for row in rest])
        if notes := guidelines.notes(assessment, results.findings, decision):
            st.caption(literal(" ".join(notes)))
    st.caption("Second-hand: the figure was read in a summary, not in the body's own text.")


def show_medication() -> None:
    if reason := medication.not_a_candidate(assessment, results.explained):
        st.write(literal(reason))
    elif shown := choose_model(results, "Her risk from"):
        risk = shown.risks["5y"].value
        st.markdown(
            f"Without medication, {literal(count_of(risk))} of 1,000 women like her develop "
            "invasive breast cancer in 5 years."
        )
        display.table(rows.drug_rows(medication.drug_effects(assessment.woman, shown)))
        st.caption(literal(medication.CAVEAT))


def show_habits() -> None:
    result = what_if.lifestyle_result(assessment)
    if result is None or result.curve is None:
        st.write("iCARE-Lit, the one model that reads these factors, does not apply to her.")
        return
    scenarios = what_if.scenarios(assessment, result)
    if not scenarios:
        st.write(
            "There is nothing to compare. This needs an alcohol intake above none, a body mass "
            "index of 25 or more, or current hormone therapy in her history."
        )
        return
    st.markdown(f"By {literal(result.card.label)}. {what_if.ASSOCIATION}")
    display.chart(what_if_chart(result, scenarios), "Her risk beside that with each change")
    curves = {"As she is": result.curve} | {each.label: each.curve for each in scenarios}
    display.table(
        [
            {
                "A woman like her": label,
                "5 years": percent(curve.at(curve.ages[0] + 5)),
                f"Now to age {curve.ages[-1]:g}": percent(curve.risk[-1]),
            }
            for label, curve in curves.items()
        ]
    )
    if assessment.woman.age[0] < 50 and assessment.woman.number("bmi")[0] >= 25:
        st.caption("In this model a higher BMI goes with less risk before 50, and more after.")


tabs = st.tabs(["Guidelines", "Medication", "What if"], key="options-tab", on_change="rerun")
for tab, show in zip(tabs, (show_guidelines, show_medication, show_habits), strict=True):
    if tab.open:
        with tab:
            show()

screens.onward("explain", "documents")
