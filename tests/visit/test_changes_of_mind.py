"""Ordinary steps in an unusual order leave nothing of an earlier answer in force."""

import datetime
from dataclasses import replace

import pytest

from prs_core.pedigree import editing
from prs_core.reports.canrisk import canrisk_file
from prs_core.scores.individual import person_genetics
from prs_core.scores.loading import load_score
from prs_core.scores.score import with_reference
from prs_core.visit import Visit
from prs_core.visit.results import assess_visit
from tests.pedigree.test_pedigree_formats import canrisk
from tests.visit.test_every_screen import shown, started
from tests.visit.visits import COMPLETE, EXAMPLES, example

TODAY = datetime.date.today()


def opened(visit, screen):
    return shown(started(), screen, **{"visit-0-inputs": visit})


def open_visit(app):
    number = app.session_state.get("visits_opened", 0)
    return app.session_state[f"visit-{number}-inputs"]


def labelled(widgets, start):
    return next(widget for widget in widgets if widget.label.startswith(start))


def two_years_old(name):
    return replace(example(name), assessed_on=TODAY - datetime.timedelta(days=730))


def test_updating_ages_passes_over_those_that_were_retyped():
    visit = two_years_old("paternal-history")
    app = opened(visit, "family")
    labelled(app.number_input, "Age now").set_value(40).run()
    assert open_visit(app).years_until(TODAY) == 0, "nor is her age raised once it is saved"
    labelled(app.selectbox, "Person").set_value("sister").run()
    labelled(app.number_input, "Age now").set_value(50).run()
    labelled(app.button, "Update ages").click().run()
    later = open_visit(app)
    assert (later.history["age"], later.pedigree["sister"].age) == (40, 50)
    assert later.pedigree["mother"].age == visit.pedigree["mother"].age + 2
    assert later.years_until(TODAY) == 0


def test_the_offer_of_new_ages_ends_with_her_retyped_age_and_returns_with_the_old_one():
    app = opened(two_years_old("consumer-array"), "history")
    for age, years in ((58, 0), (56, 2)):
        labelled(app.number_input, "Age").set_value(age).run()
        assert open_visit(app).years_until(TODAY) == years
        assert any("Make her 58?" in each.value for each in app.markdown) == bool(years)
        assert any(button.label == "Update ages" for button in app.button) == bool(years)


def test_the_click_that_confirms_a_sample_takes_the_figure_just_typed(tmp_path):
    genotypes, weights = EXAMPLES / "example-a.vcf", tmp_path / "score.txt"
    rows = [line.split("\t") for line in genotypes.read_text().splitlines() if line[0] != "#"]
    weights.write_text(
        "#genome_build=GRCh37\nchr_name\tchr_position\teffect_allele\tother_allele\teffect_weight\n"
        + "".join(f"{row[0]}\t{row[1]}\t{row[4]}\t{row[3]}\t0.05\n" for row in rows[:60])
    )
    app = opened(Visit(), "genotypes")
    labelled(app.selectbox, "Score").set_value("A score from a file").run()
    for box in app.text_input:
        box.set_value(str(weights if "score-file" in box.key else genotypes))
    labelled(app.run().selectbox, "Reference ancestry").set_value("EUR")
    labelled(app.number_input, "Mean").set_value(2)
    labelled(app.number_input, "SD").set_value(5).run()
    labelled(app.number_input, "SD").set_value(0.5)
    labelled(app.button, "This sample is hers").click().run()
    score = with_reference(load_score(weights), ancestry="EUR", mean=2, sd=0.5)
    assert open_visit(app).genetics.shown.z == person_genetics(genotypes, score).shown.z


@pytest.mark.parametrize("confirm", ["This sample is hers", "It is hers"])
def test_the_click_that_ends_the_typing_of_another_path_confirms_nothing(confirm):
    app = opened(Visit(), "genotypes")
    app.text_input[0].set_value(str(EXAMPLES / "example-a.vcf")).run()
    app.text_input[0].set_value(str(EXAMPLES / "example-d-array.txt"))
    labelled(app.button, confirm).click().run()
    assert open_visit(app).genetics is None


def test_tumour_markers_do_not_outlast_her_cancer_unseen():
    history = COMPLETE | {"breast_cancer": "yes"}
    app = opened(Visit(history=history, pedigree=editing.three_generations({})), "family")
    labelled(app.selectbox, "ER").set_value("negative").run()
    family = assess_visit(replace(open_visit(app), history=COMPLETE)).family
    assert not family.problem
    assert "no in her history but yes in her pedigree" in family.alert


@pytest.mark.parametrize("by_side", [True, False])
def test_corrected_ancestry_leaves_no_ashkenazi_mark_for_canrisk(by_side):
    pedigree = editing.add_relative(editing.alone(), "1", "parents")[0]
    pedigree = pedigree.with_person(replace(pedigree["1"], ancestry="ashkenazi"))
    for side in ("mother", "father"):
        parent = getattr(pedigree["1"], side)
        assert editing.ancestry_of(pedigree, parent) == "ashkenazi"
        if by_side:
            pedigree = editing.with_ancestry(pedigree, side, "non_ashkenazi")
        else:
            pedigree = editing.with_founder_ancestry(pedigree, parent, "non_ashkenazi")
    results = assess_visit(Visit(history=COMPLETE, pedigree=pedigree))
    lines = canrisk_file(results, results.family.pedigree).decode().splitlines()
    heading, *people = (line.split("\t") for line in lines if "\t" in line)
    assert [person[heading.index("Ashkn")] for person in people] == ["0"] * 3


def test_a_pedigree_files_score_is_not_passed_over_in_silence():
    app = opened(example("consumer-array"), "family")
    text = canrisk(header="##PRS_BC=alpha=0.45,zscore=1.5\n")
    app.file_uploader[0].upload("family.txt", text.encode()).run()
    assert "z-score of 1.5 is ignored" in app.info[0].value
