"""`breast-risk validate`, and R's answers through it (credited in `tests.validation.answers`)."""

import numpy as np
import pandas as pd
import pytest

import prs_core
from prs_core.cli import main
from prs_core.pedigree.formats import table_bytes
from prs_core.simulation.cohort import simulate_cohort
from prs_core.tables import csv_bytes
from tests.validation.answers import CLOSED_FORM, COHORT, DATA, FITTED, R

OWN = ["--risk", "risk_a", "--risk", "risk_b", "--score", "prs"]


def validate(source, folder, *options):
    with pytest.raises(SystemExit) as stopped:
        main(["validate", str(source), "-o", str(folder), *map(str, options)])
    return stopped.value.code


def metrics_of(folder):
    return pd.read_csv(folder / "metrics.csv").set_index(["group", "model", "metric"]).sort_index()


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    adjust = ["--adjust", "age", "--adjust", "site", "--adjust", "pc1"]
    assert validate(DATA / "cohort.csv", folder, *OWN, *adjust, "--prevalence", 0.12) == 0
    return folder


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    folder = tmp_path_factory.mktemp("known")
    options = ["--rule", "short-follow-up", "--adjust", "age", "--by", "site", "--threshold", 0.03]
    assert validate(DATA / "cohort.csv", folder, *OWN, *options) == 0
    return folder


@pytest.mark.parametrize(
    ("model", "metric", "answer", "names", "tolerance"),
    [
        ("risk_a", "auc", ("time_auc_5y", "risk_a"), "auc", CLOSED_FORM),
        ("risk_b", "auc_delong", ("auc_delong", "risk_b"), "auc lower upper", CLOSED_FORM),
        ("risk_a", "observed_expected", ("oe_aalen_johansen", "risk_a"), "ratio", CLOSED_FORM),
        (
            "risk_b",
            "observed_expected_formula",
            ("oe_aalen_johansen", "risk_b"),
            "ratio lower upper",
            CLOSED_FORM,
        ),
        ("risk_b", "brier", ("brier_ipcw_5y", "risk_b"), "brier", CLOSED_FORM),
        ("risk_a", "calibration_slope", ("calibration_slope", "risk_a"), "slope", FITTED),
        ("prs", "auc", ("auc_delong", "prs"), "auc lower upper", CLOSED_FORM),
        ("prs", "auc_adjusted", ("adjusted_auc_linear", "prs empirical"), "auc", CLOSED_FORM),
        ("prs", "auc_within_site", ("adjusted_auc_stratified", "prs by site"), "auc", CLOSED_FORM),
        ("prs", "or_per_sd", ("or_per_sd", "adjusted"), "ratio lower upper", FITTED),
        ("prs", "or_per_sd_crude", ("or_per_sd", "crude"), "ratio lower upper", FITTED),
        ("prs", "or_per_iqr", ("or_per_iqr", "adjusted"), "ratio lower upper", FITTED),
        ("prs", "hr_per_sd", ("cox_hr_per_sd", "adjusted efron"), "ratio lower upper", FITTED),
        ("prs", "harrell_c", ("harrell_c", "prs"), "c", CLOSED_FORM),
        ("prs", "liability_r2", ("r2_liability", "prs K=0.12"), "r2", CLOSED_FORM),
        (
            "prs",
            "odds_ratio_slope",
            ("oe_or_slope_deciles", "prs"),
            "slope lower upper",
            CLOSED_FORM,
        ),
    ],
)
def test_the_censored_cohort(whole, model, metric, answer, names, tolerance):
    expected = [R[answer][name] for name in names.split()]
    found = metrics_of(whole).loc[("all", model, metric), ["estimate", "low", "high"]]
    assert found.tolist()[: len(expected)] == pytest.approx(expected, abs=tolerance)


def test_metrics_has_exactly_its_eight_columns(whole):
    header = (whole / "metrics.csv").read_bytes().splitlines()[0]
    assert header == b"group,model,metric,estimate,low,high,n,cases"
    undefined = pd.read_csv(whole / "metrics.csv").query("estimate.isna()")
    notes = undefined.merge(pd.read_csv(whole / "metric_notes.csv"))["note"]
    assert notes.str.startswith("Undefined").sum() == len(undefined) > 0


def test_the_other_tables_of_the_censored_cohort(whole):
    tests = pd.read_csv(whole / "comparisons.csv").query("method == 'delong'")
    paired = tests.query("first == 'risk_a'")["p"].item()
    assert paired == pytest.approx(R["delong_paired", "risk_b-risk_a"]["p"])
    unpaired = tests.query("first == 'family_history=no'")["p"].item()
    assert unpaired == pytest.approx(R["delong_unpaired", "prs famhist1-famhist0"]["p"])
    history = pd.read_csv(whole / "interactions.csv").query("modifier == 'family history'")
    assert history["p"].item() == pytest.approx(R["interaction", "z x famhist"]["p"])
    bands = np.log(pd.read_csv(whole / "bands.csv")["odds_ratio"])
    assert bands.tolist() == pytest.approx(pd.read_csv(DATA / "bands.csv")["log_or_adjusted"])
    benefit = pd.read_csv(DATA / "net_benefit.csv").query("kind == 'competing_risk'")
    both = benefit.merge(pd.read_csv(whole / "decision_curve.csv"), on=["model", "threshold"])
    assert len(both) == 10
    assert both["net_benefit_y"].tolist() == pytest.approx(both["net_benefit_x"].tolist())
    assert not pd.read_csv(whole / "over_threshold.csv").duplicated(["group", "model"]).any()
    assert "1,318 left follow-up" in (whole / "report.html").read_text(encoding="utf-8")
    fit = pd.read_csv(whole / "fit_tests.csv").set_index("model").loc["risk_a"]
    assert np.isnan(fit["p"])
    assert "lost before 5 years" in fit["note"]


def test_the_women_with_a_known_outcome(known):
    found = metrics_of(known)
    assert found.loc[("all", "risk_a", "auc"), ["n", "cases"]].tolist() == [3682, 199]
    for metric, answer in {
        "auc": R["auc_delong", "risk_a"]["auc"],
        "observed_expected": R["oe_binary", "risk_a"]["ratio"],
        "tpr": R["threshold_0.03", "risk_a"]["tpr"],
        "fpr": R["threshold_0.03", "risk_a"]["fpr"],
        "brier": R["brier_binary", "risk_a"]["brier"],
        "calibration_intercept": R["calibration_intercept", "risk_a"]["intercept"],
    }.items():
        assert found.loc[("all", "risk_a", metric), "estimate"] == pytest.approx(answer), metric
    site = found.loc[("site=C", "prs", "or_per_sd"), "estimate"]
    assert np.log(site) == pytest.approx(R["site_or_per_sd", "C"]["log"])
    assert pd.read_csv(known / "meta_analysis.csv")["q"].item() == pytest.approx(
        R["meta_fixed", "sites"]["q"]
    )
    fit = pd.read_csv(known / "fit_tests.csv").set_index("model").loc["risk_b", "p"]
    assert fit == pytest.approx(R["hosmer_lemeshow", "risk_b"]["p_external"])
    moves = pd.read_csv(known / "reclassification.csv").set_index("kind")["nri"]
    assert moves["continuous"] == pytest.approx(R["nri_continuous", "risk_a->risk_b"]["nri"])
    assert "That inflates O/E" in (known / "report.html").read_text(encoding="utf-8")


def test_bonferroni_counts_the_tests_of_each_family(known):
    tests = pd.read_csv(known / "comparisons.csv").query(
        "between == 'groups' and method == 'bootstrap'"
    )
    assert tests["tests"].tolist() == [12] * 12
    assert tests["p_bonferroni"].tolist() == pytest.approx(np.minimum(12 * tests["p"], 1).tolist())


def test_outcomes_and_one_column_are_enough_and_leave_no_older_table(tmp_path):
    source = tmp_path / "bare.csv"
    COHORT[["time", "event", "risk_a"]].rename(columns=str.upper).to_csv(
        source, index=False, sep=";"
    )
    (tmp_path / "bands.csv").write_text("from an earlier run", encoding="utf-8")
    assert validate(source, tmp_path, "--risk", "risk_a", "--bootstrap", 0) == 0
    ratio = metrics_of(tmp_path).loc[("all", "RISK_A", "observed_expected"), "estimate"]
    assert ratio == pytest.approx(R["oe_aalen_johansen", "risk_a"]["ratio"])
    assert not (tmp_path / "bands.csv").read_text(encoding="utf-8").strip()


def test_a_cohort_with_genotypes_and_pedigrees_is_assessed_first(tmp_path, capsys):
    example = simulate_cohort(1500, seed=2)
    markup = example.table["site"].cat.rename_categories({"Site A": "=1+1<b id=mine>"})
    (tmp_path / "in.csv").write_bytes(csv_bytes(example.table.assign(site=markup).iloc[10:]))
    (tmp_path / "families.csv").write_bytes(table_bytes(example.families().take(slice(0, 300))))
    for file in example.genotype_files():
        (tmp_path / file.name).write_bytes(file.data)
    joined = (
        "--genotypes",
        tmp_path / "synthetic-genotypes.bed",
        "--pedigrees",
        tmp_path / "families.csv",
    )
    out = tmp_path / "out"
    assert validate(tmp_path / "in.csv", out, *joined, "--bootstrap", 50, "--by", "site") == 0

    assert {"gail", "bcsc_prs", "prs_z", "prs_er_neg_z"} <= set(
        pd.read_csv(out / "metrics.csv")["model"]
    )
    assert "Not compared: BRCAPRO and BRCAPRO+BCRAT" in capsys.readouterr().err
    assert pd.read_csv(out / "unmatched.csv").groupby(["source", "side"]).size().to_dict() == {
        ("genotypes", "only in the genotypes"): 10,
        ("pedigrees", "only in the pedigrees"): 10,
        ("pedigrees", "only in the table"): 1200,
    }
    assert np.corrcoef(pd.read_csv(out / "women.csv")["prs_z"], example.z[10:])[0, 1] > 0.9
    flow = pd.read_csv(out / "flow.csv").query("of == 'risks'").groupby("kind")["women"].sum()
    assert flow["excluded"] + flow["included"] == flow["in"] == 1490
    assert pd.read_csv(out / "problem_rows.csv")["not_in_risks"].count() == flow["excluded"]
    report = (out / "report.html").read_text(encoding="utf-8")
    assert "Cohort validation (synthetic data)" in report
    assert "<b id=mine>" not in report
    assert "W0011" not in report


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--risk", "risk_c"], "no column “risk_c”"),
        (["--risk", "age"], "row 2, column “age” holds “42”: a risk is a proportion"),
        (["--score", "site"], "row 2, column “site” holds “C”"),
        ([*OWN, "--by", "ward"], "no column “ward”"),
        ([*OWN, "--threshold", 1.67], "threshold must lie between"),
        ([*OWN, "--bootstrap", 10**9], "limit is 20,000"),
        ([*OWN, "--rule", "mine"], "no rule “mine”"),
        ([*OWN, "--model", "gail"], "No woman has a risk from “gail”"),
        ([*OWN, "--column", "time"], "FIELD=COL"),
        ([*OWN, "--rule", "mccarthy"], "No breast density"),
    ],
)
def test_bad_input_gives_one_message_and_no_output(tmp_path, capsys, options, message):
    assert validate(DATA / "cohort.csv", tmp_path / "out", *options) == 1
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_column_under_her_own_heading(tmp_path, capsys):
    some, options = COHORT.head(500), ["--risk", "risk_a", "--bootstrap", 0]
    some.rename(columns={"time": "obs"}).to_csv(path := tmp_path / "a.csv", index=False)
    assert validate(path, tmp_path / "out", *options, "--column", "follow_up_years = OBS") == 0
    expected = prs_core.validate(some, risks="risk_a", bootstrap=0)["metrics"]["estimate"]
    assert pd.read_csv(tmp_path / "out/metrics.csv")["estimate"].tolist() == pytest.approx(
        expected.tolist(), nan_ok=True
    )
    # Without follow-up, the outcome still tells cases from controls, but there is no O/E.
    assert validate(path, tmp_path / "bare", *options) == 0
    found = metrics_of(tmp_path / "bare").loc[("all", "risk_a")]
    assert found.loc["auc", "cases"] == (some["event"] == 1).sum()
    assert "observed_expected" not in found.index
    assert validate(path, tmp_path / "out", *options, "--column", "years=obs") == 1
    assert "There is no field “years”" in capsys.readouterr().err
