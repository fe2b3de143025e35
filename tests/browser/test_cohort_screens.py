"""The cohort screens in a real browser."""

import io
import zipfile

import pandas as pd
from playwright.sync_api import expect

from prs_core.reports.cohort_text import with_interval
from prs_core.simulation.cohort import simulate_cohort
from prs_core.validation.entry import validate

FOREIGN = {"id": "Nr", "age": "Alter", "follow_up_years": "Jahre", "outcome": "Ende"}
ENDS = {"none": "lebt", "cancer": "Krebs", "death": "tot"}
MARKUP = "![x](/mine.png) <b>north</b>"


def test_a_table_with_foreign_headings_and_codes(app, tmp_path):
    clean = simulate_cohort(3000, seed=3).table[[*FOREIGN, "biopsies", "site"]]
    clean = clean.assign(site=clean["site"].cat.rename_categories({"Site A": MARKUP}))
    foreign = clean.assign(
        outcome=clean["outcome"].map(ENDS), biopsies=clean["biopsies"].replace(2, "mehrere")
    )
    path = tmp_path / "kohorte.csv"
    foreign.rename(columns=FOREIGN).to_csv(path, sep=";", decimal=",", index=False)

    app.go("Cohort").upload("Patients table", path)
    expect(app.main).to_contain_text("Choose the column for her id and for her age")
    labels = ("Patient id", "Age", "Follow-up", "Outcome")
    for label, heading in zip(labels, FOREIGN.values(), strict=True):
        app.choose(label, heading)
    expect(app.main).to_contain_text("Say what each code above stands for")
    for code, meaning in (("lebt", "Neither"), ("Krebs", "Breast cancer"), ("tot", "Death")):
        app.choose(code, meaning)
    app.type(f"mehrere ({(clean['biopsies'] == 2).sum()} rows)", 2)
    expect(app.main).to_contain_text("3,000 of 3,000 rows included")

    expected = validate(clean)
    app.main.get_by_role("heading", name="Cohort").click()  # downloads wait for the typing to end
    results = pd.read_csv(io.BytesIO(app.download("Download results")))
    pd.testing.assert_series_equal(results["gail_5y"], expected["women"]["gail_5y"])
    app.go("Validation")
    for row in expected["metrics"].query("metric != 'brier'").head(4).itertuples():
        expect(app.main).to_contain_text(with_interval(row.metric, row.estimate, row.low, row.high))
    app.click("By group", role="tab").tick("The figures")
    expect(app.main).to_contain_text("<b>north</b>")
    assert f"Site: {MARKUP}" in app.text
    expect(app.main.locator("img[src*='mine.png'], b:text('north')")).to_have_count(0)

    app.go("Cohort")
    expect(app.main).to_contain_text("3,000 of 3,000 rows included")
    app.click("Clear cohort").tick("5,000")
    assert "kohorte" not in app.text
    assert "No cohort is open" in app.go("Review").text


def test_the_example_from_review_to_a_patient_and_a_report(app):
    app.go("Cohort").tick("5,000").click("Open the example")
    expect(app.main).to_contain_text("Genotypes joined for 5,000 women")
    women = pd.read_csv(io.BytesIO(app.download("Download results"))).query("site == 'Site B'")

    app.go("Review").type("Threshold, %", 1.667)
    expect(app.field("Threshold, %")).to_have_value("1.667")
    app.field("Threshold, %").fill("2")  # not yet sent, so a table would be for 1.667%
    expect(app.main.get_by_test_id("stDownloadButton").first).to_have_css("pointer-events", "none")
    app.type("Threshold, %", 2.5).click("Filters").tick("Site B", within=app.page)
    app.page.keyboard.press("Escape")
    assert f"{len(women):,} women Synthetic data" in " ".join(app.text.split())
    app.click("Agreement", role="tab")
    app.main.locator(".barlayer .point").first.click(force=True)
    differ = women.query("gail_5y >= 0.025 > bcsc_5y")
    expect(app.main).to_contain_text(f"{len(differ)} women: High only by Gail (BCRAT)")

    app.settle().main.get_by_test_id("stDataFrame").first.click(position={"x": 16, "y": 52})
    app.settle().click("Open as a patient")
    expect(app.main).to_contain_text(differ["id"].iloc[0])
    expect(app.main).to_contain_text("Synthetic example")

    app.go("Validation").tick("Report").click("Prepare the report")
    archive = zipfile.ZipFile(io.BytesIO(app.download("Every table")))
    settings = pd.read_csv(archive.open("settings.csv")).set_index("setting")["value"]
    assert settings[["threshold", "filters", "synthetic"]].tolist() == [
        "0.025",
        "Site: Site B",
        "yes",
    ]
    assert b"(synthetic data)" in app.download("Report (HTML)")
