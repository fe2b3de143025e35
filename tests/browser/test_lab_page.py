"""The score lab in a browser: a job that is left and cancelled, and a score taken to the clinic."""

import io
import zipfile

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from prs_core.scores.scoring import score_genotypes
from prs_core.sources import Upload
from tests.training.reference import DATA

STUDY = [DATA / f"study.{ending}" for ending in ("bed", "bim", "fam")]


def test_the_example_survives_another_page_and_can_be_cancelled(app):
    app.go("Score lab")
    app.main.get_by_role("button", name="Run the example study").click()
    cancel = app.main.get_by_role("button", name="Cancel")
    expect(cancel).to_be_visible()
    app.go("Start")
    expect(cancel).to_have_count(0)
    app.page.get_by_test_id("stSidebarNav").get_by_role("link", name="Score lab").click()
    expect(app.main.get_by_role("progressbar")).to_be_visible()
    cancel.click()
    expect(app.main).to_contain_text("Cancelled.")
    expect(app.main.get_by_role("button", name="Run the example study")).to_be_visible()


def test_a_score_trained_here_loads_by_file_and_on_the_patient_page(app):
    app.go("Score lab").click("Train")
    assert "Add the genotype files and the phenotype table first." in app.text
    app.upload("Genotypes", *STUDY).upload("Phenotype table", DATA / "people.csv")
    app.choose("The study's ancestry", "East Asian")
    app.main.get_by_role("button", name="Train").click()
    expect(app.main).to_contain_text("The score is lasso", timeout=120_000)
    app.settle()
    assert "Its AUC in 387 test people" in app.text
    for tab in ("Quality control", "Association scan"):
        app.click(tab, "tab")
        expect(app.main.get_by_test_id("stPlotlyChart")).to_have_count(2)

    archive = zipfile.ZipFile(io.BytesIO(app.download("All files")))
    tested = pd.read_csv(archive.open("sets.csv")).query("split == 'test'").set_index("id")
    app.click("Use the score", "tab")
    saved = Upload("score.txt", app.download("Save the score"))
    found = score_genotypes(STUDY, saved, ancestry="EAS").table().set_index("sample_id")
    np.testing.assert_allclose(found["raw_score"][tested.index], tested["lasso"], atol=1e-6)

    app.go("Genotypes")
    app.main.get_by_role("combobox", name="Score").click()
    app.page.get_by_role("option", name="Trained: lasso").click()
    expect(app.main).to_contain_text("validation controls, of East Asian ancestry")
    expect(app.main).to_contain_text("A research score")
