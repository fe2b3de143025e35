"""The validation screen's tabs on risk models."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from pages.common import display
from pages.common.cohort import cohort_view
from pages.common.cohort.cohort_view import View
from pages.common.display import literal
from prs_core.figures import validation as figures
from prs_core.figures.cohort import looks_of
from prs_core.reports import cohort_text
from prs_core.validation.analysis import Analysis
from prs_core.validation.columns import column_label
from prs_core.validation.curves import risk_cuts
from prs_core.validation.groups import group_label
from prs_core.validation.metrics import EVERYONE
from prs_core.validation.resampled import Resampled
from prs_core.validation.risks import RiskValidation
from prs_core.wording import listing, threshold_percent

_UNDEFINED = "This cannot be drawn for these women: there are no cases, or nobody reached 5 years."
_INSTANT = 10**9
"""Women x models x replicates up to which a progress bar would only flash."""


def show(view: View, analysis: Analysis) -> None:
    """The finding, then a tab for each question."""
    risks = analysis.risks
    if risks is None:
        st.info("Choose at least one model under Settings.")
        return
    risks.move_threshold(view.threshold)
    overall = _resampled(risks, EVERYONE).metrics(view.threshold)
    cohort_view.finding(cohort_text.risk_finding(overall, view.cohort.labels))
    for note in analysis.models_left_out:
        st.caption(literal(note))
    parts: dict[str, Callable[..., None]] = {
        "Overall": partial(_overall, rows=overall),
        "Calibration": _calibration,
        "Discrimination": _discrimination,
        "By group": _by_group,
        "Usefulness": partial(_usefulness, overall=overall),
        "Who counts": lambda view, _: cohort_view.who_counts(view, analysis.risk_design),
    }
    if not risks.everyone.calibrated:
        del parts["Calibration"]
    cohort_view.tabs(parts, view.key("risk-tab"), view, risks)


def _resampled(risks: RiskValidation, grouping: str) -> Resampled:
    if len(risks.study) * len(risks.study.predictors) * risks.settings.replicates <= _INSTANT:
        return risks.resampled(grouping)
    with display.progress_bar() as progress:
        return risks.resampled(grouping, progress)


def _overall(view: View, risks: RiskValidation, rows: pd.DataFrame) -> None:
    cohort = view.cohort
    cohort_view.text_table(cohort_text.side_by_side(rows, cohort_text.RISK_METRICS, cohort.labels))
    st.caption(cohort_text.reading_guide(view.threshold))
    rows = rows.assign(label=rows["model"].map(cohort.labels))
    for column, metric in zip(st.columns(2), ("auc", "observed_expected"), strict=True):
        with column:
            cohort_view.forest(view, rows, metric)
    cohort_view.download(rows.drop(columns="label"), cohort, "risk_metrics")
    box = cohort_view.on_request("Further statistics", view.key("further-risks"))
    if box.open:
        with box:
            cohort_view.summary(
                risks.further_metrics, cohort, "further_metrics", without=("group",)
            )
            if len(risks.fit_tests):
                cohort_view.summary(risks.fit_tests, cohort, "fit_tests", without=("group",))


def _group(view: View, names: list[str], name: str) -> str:
    return st.selectbox("Women", names, format_func=group_label, width=320, key=view.key(name))


def _calibration(view: View, risks: RiskValidation) -> None:
    cohort = view.cohort
    with st.container(horizontal=True):
        model = cohort_view.one_of(view, "Model", list(risks.study.predictors), "calibrated-model")
        group = _group(view, [each.name for each in risks.groups if each.calibrated], "calibrated")
    deciles = risks.curve("calibration", group)
    if deciles.empty:
        st.caption(_UNDEFINED)
        return
    display.chart(
        figures.calibration_plot(deciles, looks_of(cohort), model), "Observed and predicted risk"
    )
    if deciles["note"].any():
        st.caption("Some deciles have few cases, so their points are uncertain.")
    cohort_view.download(deciles, cohort, "calibration")
    st.subheader("Incidence by risk group")
    incidence = risks.curve("incidence", group)
    figure = figures.incidence_curves(incidence[incidence["model"] == model])
    display.chart(figure, "Observed and predicted cumulative incidence by risk group")
    cohort_view.download(incidence, cohort, "incidence")


def _discrimination(view: View, risks: RiskValidation) -> None:
    group = _group(view, [group.name for group in risks.groups], "discriminated")
    roc = risks.curve("roc", group)
    if roc.empty:
        st.caption(_UNDEFINED)
        return
    display.chart(figures.roc_curves(roc, looks_of(view.cohort)), "ROC curves")
    cohort_view.download(roc, view.cohort, "roc")
    if len(risks.study.predictors) > 1:
        st.subheader("Do the models' AUCs differ?")
        grouping = next(each.grouping for each in risks.groups if each.name == group)
        tests = _resampled(risks, grouping).comparisons.query("between == 'models'")
        tests = tests[tests["within"] == group].sort_values("p")
        st.markdown(cohort_text.comparison_finding(tests))
        cohort_view.summary(
            tests,
            view.cohort,
            "model_comparisons",
            without=("between", "within", "method", "tests"),
        )


def _by_group(view: View, risks: RiskValidation) -> None:
    if not risks.groupings:
        st.caption("Choose the columns to group by under Settings.")
        return
    cohort = view.cohort
    choices = st.container(horizontal=True)
    grouping = choices.selectbox(
        "Group by", risks.groupings, format_func=column_label, width=320, key=view.key("by")
    )
    rows = cohort_text.in_grouping(_resampled(risks, grouping).metrics(view.threshold), grouping)
    offered = [name for name in cohort_text.RISK_METRICS if (rows["metric"] == name).any()]
    metric = choices.segmented_control(
        "Statistic",
        offered,
        default="auc",
        required=True,
        format_func=cohort_text.metric_name,
        key=view.key(f"statistic-{len(offered)}"),
    )
    cohort_view.forest(view, rows, metric)
    st.caption("Lines are 95% intervals. An open marker rests on few cases.")
    with st.expander("The figures"):
        cohort_view.text_table(cohort_text.side_by_side(rows, offered, cohort.labels))
        cohort_view.download(rows.drop(columns="label"), cohort, "group_metrics")
    box = cohort_view.on_request("Do the groups' AUCs differ?", view.key("group-tests"))
    if box.open:
        with box:
            tests = _resampled(risks, grouping).comparisons
            tests = tests[tests["between"] == "groups"] if len(tests) else tests
            cohort_view.summary(tests, cohort, "group_comparisons", without=("between", "method"))


def _usefulness(view: View, risks: RiskValidation, overall: pd.DataFrame) -> None:
    cohort = view.cohort
    if len(benefits := risks.curve("decision_curve")):
        figure = figures.decision_curves(benefits, looks_of(cohort), view.threshold)
        display.chart(figure, "Net benefit by threshold")
        st.caption("A model helps at the thresholds where its curve lies above both grey lines.")
        cohort_view.download(benefits, cohort, "decision_curve")
        with st.expander("Brier scores"):
            brier = overall.query("metric == 'brier'")
            cohort_view.summary(brier, cohort, "brier", without=("group",))
    box = cohort_view.on_request("Reclassification", view.key("reclassification"))
    if box.open:
        with box:
            _reclassification(view, risks.curve("reclassification"))


def _reclassification(view: View, moves: pd.DataFrame) -> None:
    if moves.empty:
        st.caption("Reclassification needs two models, and both cases and controls.")
        return
    old = cohort_view.one_of(view, "Moving from", list(dict.fromkeys(moves["old"])), "old")
    cuts = listing(map(threshold_percent, risk_cuts(view.threshold)))
    st.caption(
        f"Categories are cut at {cuts}; “continuous” counts any change. The net "
        "reclassification improvement (NRI) is cases moved up plus controls moved down, net."
    )
    cohort_view.summary(
        moves[moves["old"] == old], view.cohort, "reclassification", without=("group", "old")
    )
