"""Every tab of the review and validation screens, on cohorts that lack something."""

from pathlib import Path

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from pages.common.cohort import cohort_view
from pages.common.cohort.cohort_state import Opened
from prs_core.validation.intake import build_cohort
from prs_core.validation.layout import Layout, cohort_sheet
from tests.validation.answers import COHORT

PAGES = Path(cohort_view.__file__).parents[2]
SOME = COHORT.head(600)
BOTH = Layout(assess=False, risks=("risk_a", "risk_b"), scores=("prs", "pc1"))
ODD = {
    "case-control": (SOME.assign(case=SOME["event"] == 1).drop(columns=["time", "event"]), BOTH),
    "no cases": (SOME.assign(event=0), BOTH),
    "nobody reached 5 years": (SOME.assign(time=SOME["time"] / 4).query("event < 2"), BOTH),
    "one woman": (SOME.head(1), Layout(scores=("prs",))),
    "one constant risk": (SOME[["time", "event"]].assign(r=0.02), Layout(False, risks=("r",))),
    "one score": (SOME[["time", "event", "prs"]], Layout(False, scores=("prs",))),
}


@pytest.fixture(autouse=True)
def everything_open(monkeypatch):
    def all_tabs(parts, key, *arguments):
        for draw in parts.values():
            draw(*arguments)

    def open_box(title, key):
        return st.expander(title, expanded=True, key=key, on_change="rerun")

    monkeypatch.setattr(cohort_view, "tabs", all_tabs)
    monkeypatch.setattr(cohort_view, "on_request", open_box)


def screen(name, cohort):
    app = AppTest.from_file(PAGES / f"{name}.py", default_timeout=60)
    app.session_state["cohort-0-opened"] = Opened(cohort, None, None)
    return app.run()


def text_of(app):
    assert [each.value for each in (*app.exception, *app.error)] == []
    return " ".join(each.value for each in app.markdown).replace("\\", "")


@pytest.mark.parametrize(
    ("name", "finding"),
    [
        ("case-control", "has the highest AUC"),
        ("no cases", "The models cannot be judged. There are no cases."),
        ("nobody reached 5 years", "No woman was followed for 5 years."),
        ("one woman", "The models cannot be judged."),
        ("one constant risk", "r has an AUC of 0.500"),
        ("one score", "prs has an odds ratio per SD of"),
    ],
)
def test_each_tab_draws_or_says_why_not(name, finding):
    table, layout = ODD[name]
    cohort = build_cohort(cohort_sheet(table), layout)
    assert f"{len(table)} wom" in text_of(screen("review", cohort))
    app = screen("validation", cohort)
    assert finding in text_of(app)
    if cohort.scores:
        subject = next(each for each in app.button_group if each.label == "Subject")
        assert "odds ratio" in text_of(subject.set_value("Scores").run())
