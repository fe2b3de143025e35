"""What could be done: guideline rules, medication and habits. Topics to discuss, never orders."""

import streamlit as st

from pages.common import display, screens, state
from pages.common.display import literal
from pages.common.patient.results import choose_model, required_results, show_alerts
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
    for decision in guidelines.DECISIONS:
        if any(finding.rule.decision == decision for finding in results.findings):
            show_decision(decision)
    st.caption(rows.SECOND_HAND)


def show_decision(decision: str) -> None:
    met, not_met = guidelines.Status.MET.value, guidelines.Status.NOT_MET.value
    table = rows.finding_rows(results.findings, decision)
    count = sum(row["Status"] == met for row in table)
    badge = f" :orange-badge[{count} met]" * bool(count)
    st.subheader(guidelines.DECISIONS[decision] + badge, anchor=False)
    if open_rules := [row for row in table if row["Status"] != not_met]:
        display.table(open_rules, bold=(met,))
    if rest := [row for row in table if row["Status"] == not_met]:
        with st.expander(f"{not_met}: {counted(len(rest), 'rule')}"):
            display.table([dict(list(row.items())[1:]) for row in rest])
    notes = rows.not_judged(results.findings, decision)
    if notes := notes + guidelines.notes(assessment, results.findings, decision):
        st.caption("  \n".join(map(literal, notes)))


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


display.tabs(
    "options-tab",
    {"Guidelines": show_guidelines, "Medication": show_medication, "What if": show_habits},
)
screens.onward("explain", "documents")
