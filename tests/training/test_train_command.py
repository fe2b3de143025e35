"""`breast-risk train` from files to files, and its scores through `score` and PLINK 2."""

import io
import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from prs_core.cli import main
from prs_core.scores.loading import load_score
from prs_core.scores.scoring import score_genotypes
from prs_core.sources import Upload
from tests.training.reference import DATA, answers

BED, PEOPLE = DATA / "study.bed", DATA / "people.csv"
METHODS = ["stepwise", "lasso", "stepwise-bins", "marginal", "ridge", "neural"]


def train(folder, *options, phenotypes=PEOPLE):
    with pytest.raises(SystemExit) as stopped:
        main([str(w) for w in ("train", BED, "--phenotypes", phenotypes, "-o", folder, *options)])
    return stopped.value.code


def read(folder, name):
    return pd.read_csv(folder / f"{name}.csv")


def weights_in(path):
    return pd.read_csv(path, sep="\t", comment="#")


def score_paths(folder):
    """By column of sets.csv."""
    paths = {}
    for path in folder.glob("score*"):
        score = load_score(path)
        subtype = "" if score.card.outcome == "overall" else f"_{score.card.outcome}"
        paths[score.label.partition(" (")[0] + subtype] = path
    return paths


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    assert train(folder, "--method", ",".join(METHODS), "--ancestry", "eas") == 0
    return folder


@pytest.mark.parametrize("method", METHODS)
def test_default_settings_reach_the_expected_test_auc(compared, method):
    row = read(compared, "metrics").query("group == 'all' and metric == 'auc' and model == @method")
    assert 0.72 <= row["estimate"].item() < 0.83
    assert row["n"].item() == (read(compared, "sets")["split"] == "test").sum()


def test_every_saved_score_gives_the_same_values_when_loaded(compared):
    tested = read(compared, "sets").query("split == 'test'").set_index("id")
    paths = score_paths(compared)
    assert set(paths) == set(tested.columns[4:])
    for column, path in paths.items():
        found = score_genotypes(BED, path, ancestry="EAS").table().set_index("sample_id")
        np.testing.assert_allclose(found["raw_score"][tested.index], tested[column], atol=1e-6)


@pytest.mark.parametrize("method", ["lasso", "neural"])
def test_the_reference_is_the_validation_controls_of_the_stated_ancestry(compared, method):
    path = score_paths(compared)[method]
    controls = read(compared, "sets").query("split == 'validation' and case == 0")["id"]
    placed = score_genotypes(BED, path, ancestry="EAS").table().set_index("sample_id")
    assert placed["z"][controls].mean() == pytest.approx(0, abs=0.005)
    assert placed["z"][controls].std() == pytest.approx(1, abs=0.005)
    assert placed["note"].str.contains("Research score").all()
    assert score_genotypes(BED, path, ancestry="EUR").table()["percentile"].isna().all()


def test_plink_gives_the_same_values_from_the_additive_file(compared, tmp_path):
    if not shutil.which("plink2"):
        pytest.skip("plink2 is not on the PATH")
    table = weights_in(compared / "score.txt")
    table[["rsID", "effect_allele", "effect_weight"]].to_csv(tmp_path / "w", sep="\t", index=False)
    frequencies = table[["rsID", "other_allele", "effect_allele", "allelefrequency_effect"]]
    frequencies.to_csv(
        tmp_path / "f", sep="\t", index=False, header=["#ID", "REF", "ALT", "ALT_FREQS"]
    )
    options = "--read-freq f --score w header cols=scoresums --memory 700 --threads 1"
    command = ["plink2", "--bfile", BED.with_suffix(""), *options.split()]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    theirs = pd.read_csv(tmp_path / "plink2.sscore", sep="\t")["SCORE1_SUM"]
    ours = score_genotypes(BED, compared / "score.txt", ancestry="EAS").table()["raw_score"]
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_changing_the_test_outcomes_changes_no_weight(compared, tmp_path):
    people = answers("people").copy()
    tested = people["split"] == "test"
    people.loc[tested, "case"] = 1 - people["case"]
    people.loc[tested, "er"] = np.where(people["case"][tested] == 1, "negative", "")
    people.to_csv(tmp_path / "flipped.csv", index=False)
    options = "--method", ",".join(METHODS), "--ancestry", "EAS"
    assert train(tmp_path, *options, phenotypes=tmp_path / "flipped.csv") == 0
    for before in compared.glob("score*"):
        after = tmp_path / before.name
        if before.suffix == ".txt":
            assert weights_in(after).equals(weights_in(before))
        else:
            assert (
                json.loads(after.read_bytes())["model"] == json.loads(before.read_bytes())["model"]
            )
    overall = "group == 'all' and metric == 'auc'"
    areas = [read(folder, "metrics").query(overall)["estimate"] for folder in (compared, tmp_path)]
    np.testing.assert_allclose(areas[0], 1 - areas[1])
    assert "#odds_ratio_per_sd" not in (tmp_path / "score.txt").read_text(encoding="utf-8")


def test_a_seed_repeats_a_run_whatever_the_row_order_and_threads(tmp_path, monkeypatch):
    people = answers("people")[["iid", "case"]]
    people.to_csv(tmp_path / "a.csv", index=False)
    people[::-1].to_csv(tmp_path / "b.csv", index=False, sep=";", header=["Sample ID", "Case"])
    for name, table, seed, threads in [("a", "a", 3, "1"), ("b", "b", 3, "2"), ("c", "a", 4, "1")]:
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
        options = "--method", "neural", "--seed", seed
        assert train(tmp_path / name, *options, phenotypes=tmp_path / f"{table}.csv") == 0
    for path in (tmp_path / "a").iterdir():
        assert path.read_bytes() == (tmp_path / "b" / path.name).read_bytes()
    first, other = (read(tmp_path / name, "sets") for name in "ac")
    assert not first["split"].equals(other["split"])
    shares = pd.crosstab(first["split"], first["case"], normalize="columns")
    np.testing.assert_allclose(shares, [[0.2, 0.2], [0.6, 0.6], [0.2, 0.2]], atol=0.01)


def test_joining_an_outside_file_and_mapping_genes(tmp_path, capsys):
    outside = answers("outside_score").rename(columns={"snp": "rsID", "overall": "effect_weight"})
    outside.to_csv(tmp_path / "outside.txt", sep="\t", index=False)
    (tmp_path / "genes.bed").write_text("chr1\t0\t9000000\t<b>\nchr2\t0\t9000000\tB\n", "utf-8")
    (tmp_path / "edges.csv").write_text("<b>,B\n", "utf-8")
    options = ["--method", "stepwise-bins", "--join", tmp_path / "outside.txt"]
    options += ["--adjust", "AGE", "--adjust", "study", "--threshold", "0.001"]
    options += ["--genes", tmp_path / "genes.bed", "--edges", tmp_path / "edges.csv"]
    assert train(tmp_path / "out", *options) == 0
    areas = read(tmp_path / "out", "metrics").query("group == 'all' and metric == 'auc'")
    areas = areas.set_index("model")["estimate"]
    assert areas["outside.txt"] == pytest.approx(0.668, abs=0.01)
    assert areas["stepwise-bins-joint"] == pytest.approx(0.769, abs=0.02)
    assert "stepwise-bins-joint-hybrid" in areas
    text = (tmp_path / "out/score.txt").read_text(encoding="utf-8")
    assert "Joined with outside.txt" in text
    assert set(outside["rsID"]) < set(weights_in(io.StringIO(text))["rsID"])
    assert "reference_ancestry" not in text
    assert "no percentile" in capsys.readouterr().err
    assert read(tmp_path / "out", "gene_edges").to_numpy().tolist() == [["<b>", "B"]]
    assert "&lt;b&gt;, B" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_joining_a_table_with_a_column_of_weights_per_outcome(tmp_path):
    assert train(tmp_path, "--method", "marginal", "--join", DATA / "outside_score.csv") == 0
    tested = read(tmp_path, "sets").query("split == 'test'").set_index("id")
    for outcome, ending in {"overall": "", "er_pos": "_er_pos", "er_neg": "_er_neg"}.items():
        rows = answers("outside_score").rename(columns={"snp": "rsID", outcome: "effect_weight"})
        file = Upload("score.txt", rows.to_csv(sep="\t", index=False).encode())
        theirs = score_genotypes(BED, file, ancestry="EAS").table().set_index("sample_id")
        theirs = theirs.loc[tested.index].query("variants_missing == 0")["raw_score"]
        assert np.ptp(theirs - tested[f"outside_score.csv{ending}"][theirs.index]) < 1e-9


def test_an_empty_selection_is_a_result_and_sets_an_earlier_score_aside(compared, tmp_path, capsys):
    shutil.copy(compared / "score.txt", tmp_path)
    (tmp_path / "score_notes.txt").write_text("mine", "utf-8")
    assert train(tmp_path, "--method", "stepwise,stepwise-bins", "--threshold", "1e-60") == 0
    assert "No method found a score" in capsys.readouterr().err
    assert set(read(tmp_path, "metrics").query("metric == 'auc'")["estimate"]) == {0.5}
    assert [path.name for path in tmp_path.glob("score*")] == ["score_notes.txt"]
    assert (tmp_path / "earlier/score.txt").read_bytes() == (compared / "score.txt").read_bytes()


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.drop(columns="case"), [], "has no column “case”"),
        (lambda t: t.assign(case=t["case"] + 1), [], "holds 1 and 2"),
        (lambda t: t.assign(case=0), [], "The training set has 0 cases"),
        (lambda t: t.assign(iid="X" + t["iid"]), [], "No id in people.csv is in the genotype"),
        (lambda t: t.assign(split=t["split"].replace("test", "later")), [], "holds “later”"),
        (lambda t: t[:60], [], "It needs at least 25 of each"),
        (lambda t: t, ["--adjust", "bmi"], "has no column “bmi”"),
        (lambda t: t.replace({"age": {55: "55ish"}}), ["--adjust", "age"], "holds “55ish”"),
        (lambda t: t, ["--adjust", "er"], "“er” cannot be a covariate"),
        (lambda t: t.assign(copy=t["case"]), ["--adjust", "copy"], "The covariates alone"),
        (lambda t: t, ["--method", "forest"], "The method must be"),
        (lambda t: t, ["--join", "prs313"], "of the score's variants"),
        (lambda t: t, ["--join", PEOPLE], "it has no column effect_allele"),
        (lambda t: t, ["--join", "prs999"], "There is no score “prs999”"),
        (lambda t: t, ["--maf", "0.5", "--call-rate", "1"], "No variant passes"),
        (lambda t: t, ["--factors", "a="], "NAME=COL,COL"),
        (lambda t: t, ["--seed", "-1"], "The seed must be"),
    ],
)
def test_bad_input_gets_one_message_and_no_output(tmp_path, capsys, change, options, message):
    change(answers("people")).to_csv(tmp_path / "people.csv", index=False)
    code = train(
        tmp_path / "out", "--method", "ridge", *options, phenotypes=tmp_path / "people.csv"
    )
    assert code == 1
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["people.csv"]
