"""Risk models and scores against a cohort's outcomes."""

from dataclasses import replace
from typing import Any

import streamlit as st

from pages.common import display, screens
from pages.common.cohort import cohort_risks, cohort_scores, cohort_state, cohort_view
from pages.common.cohort.cohort_view import View
from pages.common.display import literal
from pages.common.hosting import mode
from prs_core.validation import design
from prs_core.validation.analysis import Analysis, Plan
from prs_core.validation.columns import column_label
from prs_core.validation.study import Settings


def chosen_plan(view: View) -> Plan:
    """All but the threshold, which must not start an analysis anew."""
    cohort, columns = view.opened.cohort, view.opened.cohort.columns

    def kept(name: str) -> dict[str, Any]:
        return cohort_state.kept(f"{view.opened.serial}-plan-{name}")

    models = st.multiselect(
        "Models",
        list(cohort.risks),
        design.widely_assessed(cohort),
        format_func=cohort.labels.__getitem__,
        help="They are compared on the women who have a risk from all of them.",
        width=520,
        **kept("models"),
    )
    named: dict[str, Any] = {"options": columns.names, "format_func": column_label, "width": 520}
    by = st.multiselect("Groups", default=columns.usual_groupings, **named, **kept("by"))
    adjust = st.multiselect("Adjust scores for", **named, **kept("adjust"))
    with st.container(horizontal=True, width=520):
        replicates = st.number_input("Bootstrap replicates", value=1000, step=100, **kept("draws"))
        seed = st.number_input("Seed", value=0, **kept("seed"))
        prevalence = st.number_input(
            "Prevalence, %",
            value=None,
            step=1.0,
            help="For the liability scale. If empty, a cohort's own 5-year incidence.",
            **kept("prevalence"),
        )
    mode.check_demo_limit(replicates, "bootstrap replicates")
    share = None if prevalence is None else prevalence / 100
    return Plan(Settings(replicates=replicates, seed=seed, prevalence=share), models, by, adjust)


def analysis_for(name: str, view: View, plan: Plan) -> Analysis:
    return cohort_state.remembered(name, (view.identity, plan), lambda: Analysis(view.cohort, plan))


def risk_models(view: View, plan: Plan) -> None:
    # What only the scores use is left out, so that changing it repeats no bootstrap.
    plan = replace(plan, adjust=(), settings=replace(plan.settings, prevalence=None))
    cohort_risks.show(view, analysis_for("risk-analysis", view, plan))


def scores(view: View, plan: Plan) -> None:
    cohort_scores.show(view, analysis_for("score-analysis", view, replace(plan, models=())))


def report(view: View, plan: Plan) -> None:
    from prs_core.reports.validation import tables_archive, validation_report

    st.markdown("Everything on these screens, for the women and the settings chosen here.")
    plan = replace(plan, settings=replace(plan.settings, threshold=view.threshold))
    asked = cohort_state.key("report-asked")
    if st.session_state.get(asked) != (view.identity, plan):
        place = st.empty()
        if not place.button("Prepare the report", type="primary"):
            return
        place.empty()
        st.session_state[asked] = view.identity, plan
    analysis = analysis_for("whole-analysis", view, plan)
    with display.progress_bar() as progress:
        analysis.tables(progress)
    name = "synthetic-validation" if view.cohort.synthetic else "validation"
    quiet: dict[str, Any] = {"on_click": "ignore", "icon": ":material/download:"}
    with st.container(horizontal=True):
        st.download_button(
            "Report (HTML)",
            lambda: validation_report(analysis),
            f"{name}.html",
            "text/html",
            **quiet,
        )
        st.download_button(
            "Every table (ZIP)",
            lambda: tables_archive(analysis),
            f"{name}.zip",
            "application/zip",
            **quiet,
        )
    st.caption("The report lists no single woman. The archive does: treat it as patient data.")


view = cohort_view.controls("Validation")
if view.cohort.outcomes is None:
    st.info(literal(design.NO_OUTCOMES), icon=":material/info:")
    screens.link("cohort", "Choose the outcome columns")
    st.stop()
subjects = {"Risk models": risk_models} if view.cohort.risks else {}
subjects |= {"Scores": scores} if view.cohort.scores else {}
subjects |= {"Report": report}
strip = st.container(horizontal=True, vertical_alignment="center")
subject = strip.segmented_control(
    "Subject",
    list(subjects),
    default=next(iter(subjects)),
    required=True,
    label_visibility="collapsed",
    key=view.key("subject"),
    persist_state="session",
)
for note in view.cohort.notes:
    st.warning(literal(note), icon=":material/info:")
with display.input_errors():
    with strip.popover("Settings", icon=":material/tune:"):
        plan = chosen_plan(view)
    subjects[subject](view, plan)
