"""A counselor takes a family history by clicking."""

import re

from playwright.sync_api import expect

from tests.pedigree.test_pedigree_formats import canrisk

FOUR = ("Gail (BCRAT)", "BCSC-style", "BRCAPRO", "BRCAPRO+BCRAT")
COUNTS = {
    "Sisters": 2,
    "Brothers": 1,
    "Daughters": 1,
    "Sons": 1,
    "Maternal aunts": 3,
    "Maternal uncles": 1,
    "Paternal aunts": 2,
    "Paternal uncles": 1,
}


def symbol(app, role):
    return app.main.locator(f'[data-person][aria-label="{role}"]').first


def select(app, role):
    symbol(app, role).click()
    app.interactions += 1
    app.settle()


def diagnose(app, role, cancer, age):
    select(app, role)
    app.click(cancer.capitalize())
    app.type(f"Age at {cancer}", age)


def probabilities(app):
    """Her carrier probability in per cent, and all that is said beside it."""
    dialog = app.click("Show carrier probabilities").page.get_by_role("dialog")
    metric = dialog.get_by_test_id("stMetric").filter(has_text="Carries BRCA1 or BRCA2")
    shown = metric.get_by_test_id("stMetricValue").inner_text(), dialog.inner_text()
    app.page.keyboard.press("Escape")
    return float(shown[0].removesuffix("%")), shown[1].replace("\u2060", "")


def above_threshold(app):
    """Which of the four models the results screen puts at or above 1.67%."""
    app.go("Results")
    rows = [
        row.replace("\u2060", "").split("\t") for row in app.main.locator("tr").all_inner_texts()
    ]
    risks = {row[0]: float(re.search(r"([\d.]+)%", row[1])[1]) for row in rows if row[0] in FOUR}
    assert len(risks) == 4
    return {model for model, risk in risks.items() if risk >= 1.67}


def test_a_family_of_twenty_changes_her_carrier_probability_and_the_models_agreement(app):
    app.go("History").type("Age", 52).type("Age at first period", 13).type("Age at first birth", 26)
    app.type("Breast biopsies", 0).pick("Breast density", "c: heterogeneously dense").go("Family")

    app.interactions = 0
    for kind, count in COUNTS.items():
        app.type(kind, count)
    app.click("Draw three generations")
    expect(app.main.locator("[data-person]")).to_have_count(20)
    assert "%" not in app.text
    to_build = app.interactions

    # Ages are typed one after another, without waiting for the screen.
    app.click("Ages and ancestry", "tab").field("Mother").click()
    for age in (78, 80, 55, 50):
        app.page.keyboard.type(str(age))
        app.page.keyboard.press("Tab")
    app.settle()
    for role, age in (("mother", 78), ("father", 80), ("sister 1", 55), ("sister 2", 50)):
        expect(symbol(app, role)).to_contain_text(f"{age} y")
    assert probabilities(app)[0] < 0.5
    assert above_threshold(app) == set()

    app.go("Family").interactions = 0
    diagnose(app, "paternal aunt 1", "ovarian cancer", 48)
    diagnose(app, "paternal aunt 2", "breast cancer", 34)
    diagnose(app, "father", "breast cancer", 60)
    assert to_build + app.interactions == 18  # the promise is at most 40
    for part in (app.main.locator("figure"), app.main.get_by_role("radiogroup", name="BRCA2")):
        expect(part).to_be_in_viewport(ratio=1)
    percent, words = probabilities(app)
    assert percent > 10
    assert "most likely to carry a BRCA1/2 variant: paternal aunt" in words
    assert above_threshold(app) == {"BRCAPRO", "BRCAPRO+BCRAT"}
    assert "The models disagree" in app.text

    app.go("Family")
    diagnose(app, "mother", "breast cancer", 50)
    assert above_threshold(app) == set(FOUR)


def test_editing_mistakes_and_her_own_facts(app):
    app.go("History").choose("Pathogenic variant", "BRCA2").go("Family")
    app.click("Draw three generations").type("Age now", 40)
    expect(symbol(app, "patient")).to_contain_text("40 yBRCA2+")
    app.pick("BRCA2 test", "Untested")
    expect(symbol(app, "patient")).not_to_contain_text("BRCA2")

    app.click("Add a relative").click("Half sister by the father", "menuitem")
    app.click("Breast cancer").type("Age at breast cancer", 50).type("Age now", 45)
    assert "the age of paternal half sister at breast cancer is above their age" in app.text
    app.type("Age at breast cancer", 44)
    assert "To put right" not in app.text
    app.tick("Other genes, markers, name, twins").type("Name or initials", "![](x)<b>")
    app.choose("Other genes, positive", "PALB2").page.keyboard.press("Escape")
    assert "PALB2: paternal half sister (![](x)<b>). No model here accounts for it" in app.text

    app.click("Remove", within=app.main.locator(".st-key-family-canvas"))
    expect(app.main.locator("[data-person]")).to_have_count(7)
    expect(app.field("Age now")).to_have_value("40")
    app.click("New patient").click("Discard").go("Family").click("Draw three generations")
    expect(app.field("Age now")).to_have_value("")


def test_an_adopted_woman_and_mistakes_undone(app):
    app.go("History").type("Age", 55).go("Family").click("Her relatives are not known")
    expect(app.main.locator("[data-person]")).to_have_count(1)
    assert "close family history counts as unknown" in app.text
    app.click("Add a relative").click("Daughter", "menuitem")
    diagnose(app, "daughter", "breast cancer", 30)
    app.click("Breast cancer").click("Remove").click("Start again")
    app.click("Undo").click("Undo").click("Undo")
    expect(symbol(app, "daughter")).to_contain_text("Br 30")
    expect(app.field("Age at breast cancer")).to_have_value("30")

    # Her own cancer goes into her history too, and must leave it again.
    select(app, "patient")
    app.click("Breast cancer").go("History").type("Age", 56).go("Family").click("Undo")
    expect(symbol(app, "patient")).to_have_text("patient56 y")
    assert "Does not apply after breast cancer" not in app.go("Results").text


def test_a_canrisk_file_fills_her_history_and_its_score_waits_for_an_answer(app, tmp_path):
    path = tmp_path / "family.txt"
    text = canrisk(header="##menarche=11\n##height=170\n##PRS_BC=alpha=0.45,zscore=1.5\n")
    path.write_text(text, encoding="utf-8")
    app.go("History").type("Height (cm)", 160).go("Family").upload("CanRisk", path)
    assert "Ignored: her history has 160 cm" in app.text
    app.click("Use this family")
    expect(symbol(app, "mother")).to_contain_text("Br 41")
    app.go("History")
    for label, value in (("Age", "40"), ("Age at first period", "11"), ("Height (cm)", "160")):
        expect(app.field(label)).to_have_value(value)
    assert "Add her genotypes" in app.go("Results").click("Polygenic score", "tab").text

    app.go("Family").click("Start again").upload("CanRisk", path)
    app.choose("The ancestry that it was standardised for", "European")
    app.tick("It is PRS313, and that ancestry is hers").click("Use this family")
    assert "93" in app.go("Results").click("Polygenic score", "tab").text
