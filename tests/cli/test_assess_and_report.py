"""`assess` and `report` as a user runs them, and the Python functions that match them."""

import io
import subprocess
import sys

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import prs_core
from prs_core.cli import main
from prs_core.models.registry import MODELS
from tests.visit.visits import EXAMPLES

PATIENTS, GENOTYPES = EXAMPLES / "patients.csv", EXAMPLES / "genotypes.vcf"


@pytest.fixture
def run(capfdbinary, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        out, err = capfdbinary.readouterr()
        return stopped.value.code, out.decode(), err.decode()

    return run


def parsed(text):
    return pd.read_csv(io.StringIO(text), float_precision="round_trip")


def test_assess_prints_her_columns_and_then_every_models_at_full_precision(run):
    status, out, err = run("assess", PATIENTS, "--genotypes", GENOTYPES)
    printed, own = parsed(out), list(pd.read_csv(PATIENTS))
    added = [f"{key}_{part}" for key in MODELS for part in ("5y", "10y", "to_80", "note")]
    assert (status, list(printed)) == (0, [*own, *added, "p_brca1", "p_brca2"])
    assert "not used for risk: site" in err
    assert "Genotypes joined for 20 women" in err
    assert printed["brcapro_note"].str.contains("No pedigree").all()
    risks = [name for name in added if not name.endswith("note")]
    from_python = prs_core.assess(pd.read_csv(PATIENTS), genotypes=GENOTYPES)
    assert_frame_equal(printed[risks], from_python[risks], check_exact=True)
    assert prs_core.concordance(from_python)["n"].tolist() == [20] * 21


def test_assess_maps_foreign_headings_and_codes(run, tmp_path):
    (tmp_path / "hers.csv").write_text("nr,alter,rasse,bx\nA,50,1,9\nB,60,2,1\n", encoding="utf-8")
    columns = {"id": "nr", "age": "alter", "race": "rasse", "biopsies": "bx"}
    options = [f"--column={field}={heading}" for field, heading in columns.items()]
    options += ["--code=biopsies:9=unknown", "--code=race:1=white"]
    assert "give the meaning of “2” too" in run("assess", "hers.csv", *options)[2]
    printed = parsed(run("assess", "hers.csv", *options, "--code=race:2=black")[1])
    ours = {"id": ["A", "B"], "age": [50, 60], "race": ["white", "black"], "biopsies": [None, 1]}
    expected = prs_core.assess(pd.DataFrame(ours))["gail_5y"].tolist()
    codes = {"race": {1: "white", 2: "black"}, "biopsies": {9: None}}
    from_python = prs_core.assess("hers.csv", columns=columns, codes=codes)
    assert printed["gail_5y"].tolist() == from_python["gail_5y"].tolist() == expected


def test_an_impossible_row_is_named_and_does_not_stop_the_rest(run, tmp_path):
    (tmp_path / "a.csv").write_text("id,age,menarche_age\nA,50,12\nB,40,45\n,,\nC,,\n")
    status, out, err = run("assess", "a.csv")
    assert (status, parsed(out)["gail_5y"].notna().tolist()) == (0, [True, False, False])
    assert "a.csv, row 3, column “menarche_age” holds “45”" in err
    assert "a.csv, row 5" in err


def test_an_array_file_has_no_id_and_so_belongs_to_the_only_woman(run, tmp_path):
    (tmp_path / "a.csv").write_text("id,age\nA,50\n")
    _, out, _ = run("assess", "a.csv", "--genotypes", EXAMPLES / "example-d-array.txt")
    assert parsed(out)["prs_5y"][0] > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["assess", "none.csv"], "none.csv cannot be opened"),
        (["assess", "bad.csv"], "bad.csv, row 2, column “age” holds “old”"),
        (["assess", GENOTYPES], "no column “id”|no column “age”"),
        (["assess", "good.csv", "--genotypes", GENOTYPES], "No id of the patients table"),
        (["assess", "good.csv", "--genotypes", EXAMPLES / "example-a.vcf"], "No id"),
        (["report", "good.csv"], "not a saved visit"),
    ],
)
def test_bad_input_gives_one_message_and_leaves_the_old_output(run, tmp_path, arguments, message):
    files = {"bad.csv": "id,age\nA,old\n", "good.csv": "id,age\nA,50\n", "out.txt": "kept"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    status, out, err = run(*arguments, "-o", "out.txt")
    assert (status, out, len(err.splitlines())) == (1, "", 1)
    assert any(part in err for part in message.split("|"))
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_an_input_is_never_overwritten(run, tmp_path):
    saved = (EXAMPLES / "models-disagree.json").read_bytes()
    (tmp_path / "visit.json").write_bytes(saved)
    status, _, err = run("report", "visit.json", "-o", "./visit.json")
    assert (status, (tmp_path / "visit.json").read_bytes()) == (1, saved)
    assert "also an input" in err


@pytest.mark.parametrize(
    ("name", "start"), [("a.PDF", b"%PDF"), ("a.txt", b"Breast cancer risk"), ("a.json", b"{")]
)
def test_report_by_the_outputs_ending(run, tmp_path, name, start):
    assert run("report", EXAMPLES / "models-disagree.json", "-o", name)[0] == 0
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("name", "message"), [("a.doc", "must end in .pdf"), ("no/a.txt", "cannot be written")]
)
def test_an_output_that_cannot_be_made(run, name, message):
    status, _, err = run("report", EXAMPLES / "models-disagree.json", "-o", name)
    assert (status, message in err) == (1, True)


HEAVY = {"streamlit", "scipy", "sklearn", "numba", "plotly", "lifelines", "statsmodels", "xgboost"}


@pytest.mark.parametrize(
    ("arguments", "also_unneeded"),
    [
        (["--help"], {"numpy", "pandas"}),
        (["score", EXAMPLES / "example-a.vcf"], {"pandas"}),
        (["assess", PATIENTS, "--genotypes", GENOTYPES], set()),
    ],
)
def test_a_small_job_imports_no_heavy_library_that_it_does_not_need(arguments, also_unneeded):
    command = [sys.executable, "-X", "importtime", "-m", "prs_core", *arguments]
    done = subprocess.run(command, capture_output=True, check=True, cwd=EXAMPLES.parents[1])
    imported = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert "typer" in imported
    assert imported & (HEAVY | also_unneeded) == set()


def test_python_is_told_what_the_command_tells():
    result = prs_core.assess(
        pd.DataFrame({"id": ["A"], "age": [50], "densty": ["d"]}), models="gail"
    )
    assert result.attrs["messages"] == ["Columns copied but not used for risk: densty."]


@pytest.mark.parametrize(
    ("z", "options", "message"),
    [
        (95, {}, "not a percentile"),
        ([0, 1, 2], {"age": [40, 50]}, "of one length"),
        (0, {"population": "mars"}, "population must be"),
        (0, {"or_per_sd": 0}, "odds ratio"),
    ],
)
def test_python_refuses_in_our_own_words(z, options, message):
    usual = {"age": 40, "end_age": 80, "or_per_sd": 1.61, "population": "uk"}
    with pytest.raises(prs_core.InputError, match=message):
        prs_core.absolute_risk(z, **usual | options)
