"""The sample model of docs/architecture.md is everywhere once it is in the registry."""

from dataclasses import replace

import pytest

import prs_core
from prs_core.assessment.patient import assess_patient
from prs_core.models.registry import MODELS
from prs_core.models.women import Women
from prs_core.reports.documents import DOCUMENTS
from prs_core.simulation.cohort import simulate_cohort
from prs_core.validation.intake import build_cohort
from prs_core.validation.layout import Layout, cohort_sheet
from prs_core.visit.results import assess_visit
from tests.docs.test_manual import ROOT, blocks
from tests.validation.test_screens_on_odd_cohorts import screen
from tests.validation.test_validate_command import metrics_of, validate
from tests.visit.test_every_screen import VIEWS, shown, started
from tests.visit.visits import EXAMPLES, example, pdf_pages

LABEL = "Her age group"


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    names = {}
    exec(blocks(ROOT / "docs/architecture.md", "python")[0][1], names)
    monkeypatch.setitem(MODELS, "age_group", names["AgeGroup"]())


def test_one_patient_and_her_open_questions():
    result = assess_patient(Women.one({"age": 50})).results["age_group"]
    assert result.risks["5y"].value == result.risks["5y"].average > 0
    assert [question.field for question in result.questions] == ["race"]


def test_documents():
    results = assess_visit(example("models-disagree"))
    assert LABEL in " ".join(pdf_pages(DOCUMENTS[".pdf"](results)))
    assert LABEL.encode() in DOCUMENTS[".txt"](results)
    assert LABEL.encode() in DOCUMENTS[".json"](results)


def test_patient_screens():
    app = started()
    state = {"visit-0-inputs": replace(example("models-disagree"), explained_model="age_group")}
    for name, tab in [*VIEWS, ("models", None)]:
        shown(app, name, **state | ({f"{name}-tab": tab} if tab else {}))
        if name in ("explain", "models") or tab in ("5-year risk", "Over time"):
            assert LABEL in " ".join(str(getattr(each, "proto", "")) for each in app.main)


def test_assess_and_concordance():
    assessed = prs_core.assess(EXAMPLES / "patients.csv")
    assert assessed["age_group_5y"].count() > 0
    assert "age_group" in prs_core.concordance(assessed).to_numpy()


def test_validation_and_cohort_screens(tmp_path):
    table = simulate_cohort(1500, seed=1).table
    table.to_csv(tmp_path / "cohort.csv", index=False)
    assert validate(tmp_path / "cohort.csv", tmp_path / "out", "--bootstrap", 0) == 0
    assert 0 < metrics_of(tmp_path / "out").loc[("all", "age_group", "auc"), "estimate"] < 1
    assert LABEL in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    cohort = build_cohort(cohort_sheet(table), Layout())
    for name in ("review", "validation"):
        app = screen(name, cohort)
        assert not app.exception
        assert LABEL in " ".join(str(getattr(each, "proto", "")) for each in app.main)
