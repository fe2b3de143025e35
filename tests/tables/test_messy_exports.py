"""Every reader of tables gives a messy export the clean file's result, or names the cause."""

import datetime
import io
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from streamlit.testing.v1 import AppTest

import prs_core
from pages.common.uploads import Picked
from prs_core.cli import main
from prs_core.simulation.genotype_files import dosage_table_bytes
from prs_core.simulation.genotypes import simulate_genotypes
from prs_core.sources import Upload
from prs_core.tables import read_sheet, sheet_names
from prs_core.training.genes import read_edges, read_genes
from prs_core.training.phenotypes import match_phenotypes, read_phenotype_table
from tests.tables.exports import (
    EXPORTS,
    as_text,
    as_workbook,
    rows_of,
    with_cells,
)

IDS = ["007", "070", "700", "701"]
WOMEN = rows_of("""id,age,race,bmi,implants,biopsies,site,risk,follow_up_years,outcome
007,45,white,22.5,no,,Zürich,0.018,6.25,none
070,52.5,black,31.125,yes,1,Orléans,0.031,2.5,cancer
700,60,,,no,0,Zürich,0.009,3.125,death
701,61,white,27,no,2,Orléans,0.024,7,none""")
FAMILIES = rows_of("""family,id,father,mother,sex,counselee,age,dead,breast_age
007,01,02,03,F,yes,45,no,
007,02,,,M,no,74,no,
007,03,,,F,no,61.5,yes,42
070,01,,,F,yes,52.5,no,
700,01,,,F,yes,60,no,""")
DOSAGES = with_cells(
    rows_of(dosage_table_bytes(simulate_genotypes(IDS, seed=1, panel=False)).decode()),
    lambda _, cell, n: {"1": ["1.125", "0.9", "1", ""][n]}.get(cell, cell),
)
PHENOTYPES = rows_of("""id,case,er_status,bmi,study
007,yes,positive,22.5,Zürich
070,no,,31.125,Orléans
700,yes,negative,,Zürich
701,no,,27,Zürich""")


def assessed(women=WOMEN, dosages=DOSAGES, families=FAMILIES):
    women, dosages, families = (
        as_text(each) if isinstance(each, list) else each for each in (women, dosages, families)
    )
    risks = prs_core.assess(women, genotypes=dosages, pedigrees=families, ancestry="EUR")
    return risks.filter(regex="^id$|_5y|_note|p_brca").reset_index(drop=True)


def validated(file, **options):
    return prs_core.validate(file, risks="risk", by="site", bootstrap=20, **options)["metrics"]


def trained_on(file):
    settings = prs_core.TrainingSettings(adjust=("bmi", "study"))
    people = match_phenotypes(read_phenotype_table(file), IDS, settings).people
    return people.covariates.assign(case=people.case, er_positive=people.er_positive)


@pytest.fixture(scope="module")
def clean_risks():
    risks = assessed()
    assert risks["id"].tolist() == IDS
    assert risks["prs_5y"].notna().all()
    assert risks["brcapro_5y"].notna().tolist() == [True, True, True, False]
    return risks


@pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)
class TestTheCleanResult:
    def test_patients_joined_to_dosages_and_pedigrees(self, export, clean_risks):
        assert_frame_equal(assessed(*map(export, (WOMEN, DOSAGES, FAMILIES))), clean_risks)

    def test_dosages_of_nobody_else(self, export):
        assert prs_core.score(export(DOSAGES), ancestry="EUR")["sample_id"].tolist() == IDS

    def test_a_cohort_with_her_own_risks(self, export):
        assert_frame_equal(validated(export(WOMEN)), validated(as_text(WOMEN)))

    def test_phenotypes(self, export):
        assert_frame_equal(trained_on(export(PHENOTYPES)), trained_on(as_text(PHENOTYPES)))


@pytest.mark.parametrize("saved", [(";", "cp1252"), ("\t", "utf-16"), (",", "utf-8-sig")])
def test_genes_and_edges(saved):
    genes = [
        ["Genes – build 37"],
        ["chrom", "start", "end", "name"],
        ["1", "9", "20", "A"],
        [""] * 4,
    ]
    assert read_genes(as_text(genes, *saved)).to_numpy().tolist() == [["1", 10, 20, "A"]]
    edges = [["Known pairs – 2024"], [], ["from", "to"], ["b", "A"], ["Total", "1"]]
    assert read_edges(as_text(edges, *saved), {"A", "B"}).to_numpy().tolist() == [["A", "B"]]
    with pytest.raises(prs_core.InputError, match="is a workbook"):
        read_edges(as_workbook(edges), {"A", "B"})


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as stopped:
        main(list(map(str, arguments)))
    return stopped.value.code, *capsys.readouterr()


def test_the_commands_and_the_page_agree_and_say_what_they_left_out(tmp_path, capsys):
    export, left_out = EXPORTS["all at once"](WOMEN), "rows 11, 13 and 14: left out"
    (path := tmp_path / export.name).write_bytes(export.data)
    clean = prs_core.assess(as_text(WOMEN))["gail_5y"].tolist()
    _, out, err = command(capsys, "assess", path)
    assert pd.read_csv(io.StringIO(out))["gail_5y"].tolist() == pytest.approx(clean)
    assert left_out in err
    _, _, err = command(capsys, "validate", path, "--risk", "risk", "-o", tmp_path / "out")
    assert "4 of 4 rows" in err
    assert left_out in err

    page = AppTest.from_file(Path(__file__).parents[2] / "pages/cohort.py", default_timeout=60)
    page.session_state["cohort-0-table"] = Picked((export,), ("export",))
    cohort = page.run().session_state["cohort-0-opened"].cohort
    assert cohort.risks["gail"].tolist() == clean
    assert left_out in " ".join(each.value for each in page.caption).replace("\\", "")


def test_her_own_codes_on_the_command_and_in_python(tmp_path, capsys):
    numbers = {"none": 1, "cancer": 2, "death": 3}
    export = as_text(with_cells(WOMEN, lambda _, cell, n: numbers.get(cell, cell)))
    codes = {"outcome": {number: word for word, number in numbers.items()}}
    clean = validated(as_text(WOMEN))
    assert_frame_equal(validated(export, codes=codes), clean)

    (path := tmp_path / export.name).write_bytes(export.data)
    run = [capsys, "validate", path, "--risk", "risk", "--by", "site", "-o", tmp_path / "out"]
    assert "--code outcome:CODE=VALUE" in command(*run)[2]
    assert "meaning of “1” and “2” too" in command(*run, "--code", "outcome:3=death")[2]
    assert "must stand for unknown, or none" in command(*run, "--code", "outcome:3=tot")[2]
    assert command(*run, *(f"--code=outcome:{n}={word}" for word, n in numbers.items()))[0] == 0
    written = pd.read_csv(tmp_path / "out/metrics.csv")["estimate"].tolist()
    assert written == pytest.approx(clean["estimate"].tolist(), nan_ok=True)


@pytest.mark.parametrize(
    ("last", "ids"),
    [
        ("Mean,50,", ["W1", "W2"]),
        ("Grand Total:,,", ["W1", "W2"]),
        ("(2 rows)", ["W1", "W2"]),
        ("\nConfidential,,", ["W1", "W2"]),
        ("W3,,", ["W1", "W2", "W3"]),
        ("\nW3,,", ["W1", "W2", "W3"]),
        ("W 3,50,", ["W1", "W2", "W 3"]),
        ("Totally,50,", ["W1", "W2", "Totally"]),
    ],
)
def test_only_totals_and_notes_are_left_out(last, ids):
    sheet = read_sheet(Upload("a.csv", f"id,age,bmi\nW1,40,20\nW2,60,\n{last}\n".encode()))
    assert sheet.cells["id"].tolist() == ids


def test_a_value_that_is_usual_in_its_column_is_no_total():
    assert len(read_sheet(Upload("a.csv", b"risk,id\naverage,1\nhigh,2\naverage,3\n")).cells) == 3


def without_zeros(rows):
    return as_text([rows[0], *([row[0].lstrip("0"), *row[1:]] for row in rows[1:])])


def with_a_date(rows):
    """Excel takes a typed 22.5 for the 22nd of May."""
    book, stream = openpyxl.load_workbook(io.BytesIO(as_workbook(rows).data)), io.BytesIO()
    book["Data"]["D2"] = datetime.date(2024, 5, 22)
    book.save(stream)
    return Upload("export.xlsx", stream.getvalue())


def with_a_three(rows):
    return as_text(with_cells(rows, lambda _, cell, n: "3" if cell == "2" else cell))


CAUSES = {
    "“7” in the patients table is “007” in the genotypes": lambda: assessed(without_zeros(WOMEN)),
    "“007” in the patients table is “7” in the pedigrees": lambda: assessed(
        families=without_zeros(FAMILIES)
    ),
    "“7” in export.csv is “007” in the genotype": lambda: trained_on(without_zeros(PHENOTYPES)),
    "row 2, column “bmi” holds “2024-05-22”": lambda: assessed(with_a_date(WOMEN)),
    "not a number from 0 to 2": lambda: assessed(dosages=with_a_three(DOSAGES)),
    "UTF-16 without a byte-order mark": lambda: validated(as_text(WOMEN, "\t", "utf-16-le")),
    "row 6: 1 cell where 10": lambda: validated(as_text([*WOMEN, ["70"]])),
    "row 3: 1 cell where 10": lambda: validated(as_text([*WOMEN[:2], ["a note"], *WOMEN[2:]])),
}


@pytest.mark.parametrize("cause", CAUSES)
def test_names_the_cause(cause):
    with pytest.raises(prs_core.InputError, match=cause):
        CAUSES[cause]()


def test_a_measurement_with_many_error_cells_does_not_become_categories():
    ids = list(map(str, range(60)))
    table = pd.DataFrame({"id": ids, "case": [0, 1] * 30, "stage": ["1", "2", "3+"] * 20})
    table["bmi"] = [str(20 + n % 20) if n % 3 else "#DIV/0!" for n in range(60)]

    def covariate(name):
        settings = prs_core.TrainingSettings(adjust=name)
        return match_phenotypes(read_phenotype_table(table), ids, settings).people.covariates[name]

    assert covariate("stage").cat.categories.tolist() == ["1", "2", "3+"]
    with pytest.raises(prs_core.InputError, match="column “bmi” holds “#DIV/0!”"):
        covariate("bmi")


def test_a_workbooks_sheets_are_offered():
    assert sheet_names(as_workbook(WOMEN)) == ["Sheet", "Data", "Empty"]
    assert sheet_names(as_text(WOMEN)) == []
