"""A whole visit in a real browser, and the mistakes that only a browser can show."""

import datetime
import io
import json
import subprocess
from dataclasses import replace

import pandas as pd
from fhir.resources.R4B.bundle import Bundle
from playwright.sync_api import expect

from prs_core.visit.file import visit_bytes
from prs_core.wording import percent
from scripts import make_docs
from tests.browser.driver import COMMAND, ROOT
from tests.visit.visits import AWKWARD_LABELS, EXAMPLES, example, pdf_pages

LABEL = "Łęcka Nguyễn"
ARRAY = EXAMPLES / "example-d-array.txt"
NUMBERS = {
    "Age": ("age", 53),
    "Age at first period": ("menarche_age", 11),
    "Age at first birth": ("first_birth_age", 31),
    "Live births": ("births", 2),
    "Age at menopause": ("menopause_age", 50),
}
SCREENS = ["History", "Family", "Genotypes", "Results", "Options", "Patient view", "Documents"]


def risk_table(app):
    """Each model's 5-year, 10-year and to-80 risk as the results screen prints them."""
    rows = app.go("Results").main.locator("table").first.locator("tbody tr").all_inner_texts()
    cells = [row.replace("\u2060", "").split("\t") for row in rows]
    return {row[0]: [row[n].partition(" (")[0] for n in (1, 4, 5)] for row in cells}


def reopen(app, path):
    app.go("Start").upload("Reopen a saved visit", path)


def opened(app, visit, folder):
    (folder / "visit.json").write_bytes(visit_bytes(visit))
    reopen(app, folder / "visit.json")
    return app


def assessed_by_the_command(folder):
    row = {"id": "her", "race": "white", "density": "c"} | dict(NUMBERS.values())
    row |= {"biopsies": 0, "first_degree_relatives": 0}
    pd.DataFrame([row]).to_csv(folder / "her.csv", index=False)
    arguments = ["assess", folder / "her.csv", "--genotypes", ARRAY]
    printed = subprocess.run(
        [*COMMAND, *arguments], capture_output=True, check=True, cwd=ROOT
    ).stdout
    return pd.read_csv(io.BytesIO(printed)).iloc[0]


def assert_nothing_is_left(app):
    for screen in SCREENS:
        app.go(screen)
        assert not any(trace in app.text for trace in (LABEL, "example-d", "age 53"))
        assert "%" not in app.text.replace("Threshold (%)", "")
    app.go("History")
    assert set(app.main.locator("input:not([type=checkbox])").evaluate_all(VALUES)) == {""}
    expect(app.main.get_by_role("radio", checked=True)).to_have_count(0)


VALUES = "boxes => boxes.map(box => box.value)"


def test_a_whole_visit(app, server, tmp_path):
    app.click("Enter a patient")
    assert set(app.main.locator("input:not([type=checkbox])").evaluate_all(VALUES)) == {""}
    app.type("Patient label", LABEL).choose("Race and ethnicity", "White, non-Hispanic")
    app.click("No to all").pick("Breast density", "c: heterogeneously dense")
    app.click("No biopsy, no affected relative")
    for label, (_, value) in NUMBERS.items():
        app.type(label, value)
    assert "%" not in app.text, "no risk appears while the patient may be watching"
    app.go("Genotypes").upload("Genotype files", ARRAY)
    pdf = " ".join(pdf_pages(app.click("It is hers: go to results").download("Report (PDF)")))
    assert app.interactions <= 15, "a usual visit: history, array file and report"

    on_screen, printed = risk_table(app), assessed_by_the_command(tmp_path)
    expected = [
        [percent(printed[f"{key}_{horizon}"]) for horizon in ("5y", "10y", "to_80")]
        for key in ("gail", "bcsc", "icare_lit", "prs", "gail_prs", "bcsc_prs", "icare_lit_prs")
    ]
    assert list(on_screen.values()) == expected

    fhir = app.go("Documents").download("FHIR")
    Bundle.model_validate(json.loads(fhir))
    for document in (pdf, fhir.decode(), app.download("Chart note").decode()):
        assert LABEL in document
        assert all(risk in document for risks in expected for risk in risks if risk != "–")

    # Mistake 1: the last patient survives "New patient", at once or after the next click.
    app.click("New patient")
    expect(app.page.get_by_role("dialog")).to_contain_text("not saved")
    with app.page.expect_download() as saving:
        app.click("Save visit", within=app.page.get_by_role("dialog"))
    saving.value.save_as(tmp_path / "saved.json")
    app.click("Close the visit")
    app.tick("No live birth").tick("No live birth")
    assert_nothing_is_left(app)

    reopen(app, tmp_path / "saved.json")
    assert risk_table(app) == on_screen
    with app.go("Documents").page.expect_download() as again:
        app.click("Save visit")
    assert again.value.suggested_filename != saving.value.suggested_filename

    # Mistake 12: an identifier reaches an address, a file name or the log.
    for place in (
        app.page.url,
        saving.value.url,
        saving.value.suggested_filename,
        app.page.title(),
    ):
        assert "Nguy" not in place
    assert "Nguy" not in server.log.read_text(encoding="utf-8")


def test_results_and_downloads_follow_the_last_keystroke(app):
    """Mistake 2. Leaving the screen must keep what was typed, and a wrong value must show."""
    app.click("The models disagree").go("History")
    app.field("Age").fill("61")
    note = app.go("Documents").download("Chart note").decode()
    assert "Age: 61 years" in note
    app.go("History").type("Age", 610)
    assert "Age must be a number from 1 to 120" in app.text
    assert "Correct her history first" in app.go("Results").text
    assert "Gail" not in app.text
    app.click("New patient").click("Discard")
    assert "Example A" not in app.text


def test_feet_and_pounds_fill_height_and_bmi_and_end_with_the_visit(app):
    dialog = (
        app.click("Enter a patient").click("Convert height and weight").page.get_by_role("dialog")
    )
    for label, value in {"Feet": "5", "Inches": "4", "Pounds": "150"}.items():
        app.field(label, dialog).fill(value)
    app.click("Use these")
    expect(app.field("Height (cm)")).to_have_value("162.6")
    expect(app.field("Body mass index (kg/m²)")).to_have_value("25.7")
    app.click("New patient").click("Discard").click("Convert height and weight")
    expect(app.field("Pounds", dialog)).to_have_value("")


def test_the_threshold_and_the_chosen_model_carry_through(app):
    app.click("The models disagree").type("Threshold (%)", 5)
    assert "All 9 models agree: her 5-year risk is below 5%" in app.text
    app.type("Threshold (%)", 500)
    expect(app.field("Threshold (%)")).to_have_value("5")
    app.field("Threshold (%)").fill("4")  # not yet sent, so the report would be for 5%
    expect(app.main.get_by_test_id("stDownloadButton")).to_have_css("pointer-events", "none")
    app.go("Patient view").choose("Model", "BCSC-style + PRS")
    expect(app.main).to_contain_text("about 29 will develop invasive breast cancer in the next 5")
    assert "It is not a 91% chance" in app.text
    assert "about 29 will develop" in pdf_pages(app.go("Documents").download("Report (PDF)"))[0]


def test_a_bad_file_leaves_the_open_visit_and_an_old_one_offers_new_ages(app, tmp_path):
    last_year = datetime.date.today() - datetime.timedelta(days=370)
    opened(app, replace(example("paternal-history"), assessed_on=last_year), tmp_path)
    (tmp_path / "cut.json").write_bytes((tmp_path / "visit.json").read_bytes()[:900])
    reopen(app, tmp_path / "cut.json")
    assert "cut short or damaged" in app.text
    assert "age 38" in app.text
    app.click("Update ages")
    expect(app.field("Age")).to_have_value("39")
    assert datetime.date.today().isoformat() in app.text


def test_the_manuals_screenshots_can_be_retaken(app, tmp_path):
    make_docs.screenshots(app, tmp_path, pause_ms=0)
    kept = (make_docs.DOCS / "images").iterdir()
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in kept}


def test_labels_stay_literal_on_every_screen(app, tmp_path):
    label = " ".join(AWKWARD_LABELS)
    visit = example("paternal-history")
    aunt = replace(visit.pedigree["his_sister"], name=label)
    opened(app, replace(visit, label=label, pedigree=visit.pedigree.with_person(aunt)), tmp_path)
    assert label in app.click("Family", "tab").main.locator("table").first.inner_text().replace(
        "\u2060", ""
    )
    for screen in SCREENS:
        assert label in app.go(screen).text
        expect(app.main.locator("b, img[src=x], a[href*='e.org'], .katex")).to_have_count(0)
