"""Whole runs on awkward studies, through the Python interface."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from prs_core.errors import ScoreError
from prs_core.reports.training import output_files
from prs_core.scores.scoring import score_genotypes
from prs_core.simulation.genotype_files import dosage_table_bytes, plink1_files, vcf_bytes
from prs_core.simulation.genotypes import simulate_genotypes
from prs_core.simulation.study import example_study
from prs_core.sources import Upload
from prs_core.training.run import train
from prs_core.training.saving import score_file
from prs_core.training.settings import Settings
from tests.training.reference import DATA, answers

IDS = [f"P{number}" for number in range(400)]
QUICK = Settings(methods=("marginal",), components=0)


def panel_study(ancestry="EUR", **options):
    """PRS313's sites alone, with outcomes that follow the score."""
    random = np.random.default_rng(0)
    z = random.normal(size=len(IDS))
    calls = simulate_genotypes(IDS, ancestry, seed=1, z=z, **{"panel": False} | options)
    return calls, pd.DataFrame({"id": IDS, "case": 1 * (z + random.normal(size=len(IDS)) > 0)})


def bed(calls):
    return [Upload(f"study{ending}", data) for ending, data in plink1_files(calls).items()]


def test_shuffled_outcomes_give_no_method_any_signal():
    people = answers("people").copy()
    people[["case", "er"]] = people[["case", "er"]].sample(frac=1, random_state=0).to_numpy()
    methods = ("stepwise", "lasso", "stepwise-bins", "marginal", "ridge", "neural")
    training = train(DATA / "study.bed", people.drop(columns="er"), Settings(methods=methods))
    areas = training.metrics.query("metric == 'auc'")
    assert tuple(areas["model"]) == methods
    assert areas["estimate"].between(0.42, 0.58).all()


def test_the_example_is_cleaned_placed_and_compared_with_prs313():
    study = example_study(seed=5, people=1500)
    training = train(study.genotypes, study.phenotypes, replace(QUICK, join={"overall": "prs313"}))
    assert (training.build, training.ancestry, training.synthetic) == ("GRCh37", "EUR", True)
    removed = training.tables["quality_control"].set_index("step")
    assert removed["people_removed"].iloc[-1] == 8
    assert removed["variants_removed"]["Hardy-Weinberg equilibrium"] == 8
    assert training.main == "marginal-joint"

    tested = training.people.query("split == 'test'").set_index("id")
    for score, column in (("prs313", "prs313"), ("prs313-er-neg", "prs313_er_neg")):
        theirs = score_genotypes(study.genotypes, score, ancestry="EUR").table()
        theirs = theirs.set_index("sample_id").loc[tested.index].query("variants_missing == 0")
        assert np.ptp(theirs["raw_score"] - tested[column][theirs.index]) < 1e-6

    patient = simulate_genotypes(["Example A"], "EUR", seed=9)
    file = score_file(training, training.saved[0])
    found = score_genotypes(Upload("her.vcf", vcf_bytes(patient)), file)
    assert found.table()["coverage"].item() == pytest.approx(1)
    assert np.isfinite([found.polygenic().z, found.polygenic().log_or]).all()


@pytest.mark.parametrize(
    ("ancestry", "stated", "expected", "note"),
    [
        ("AFR", "auto", "AFR", None),
        (["EUR", "EAS"] * 200, "auto", None, "no percentile"),
        ({"EUR": 0.55, "NAT": 0.35, "AFR": 0.1}, "auto", None, "no percentile"),
        ("EAS", "EUR", None, "genotypes look East Asian"),
    ],
)
def test_the_reference_is_never_european_by_default(ancestry, stated, expected, note):
    calls, table = panel_study(ancestry, panel=True)
    training = train(bed(calls), table, replace(QUICK, ancestry=stated))
    assert training.ancestry == expected
    about = [each for each in training.notes if "ancestry" in each]
    assert note in about[0] if note else not about


def test_formats_and_variant_order_give_the_same_score():
    calls, table = panel_study()
    shuffled = calls.variants(np.random.default_rng(0).permutation(len(calls.pos)))
    runs = [
        train(files, table, QUICK)
        for files in (
            bed(calls),
            bed(shuffled),
            Upload("study.vcf", vcf_bytes(calls)),
            Upload("study.csv", dosage_table_bytes(calls)),
        )
    ]
    for other in runs[1:]:
        assert other.scores[0].auc.value == pytest.approx(runs[0].scores[0].auc.value)
    assert "Relatives were not looked for" in runs[0].notes[0]


def test_a_small_panel_forgives_two_missing_calls_and_gets_no_components():
    calls, table = panel_study()
    calls = calls.variants(np.abs(calls.counts.mean(axis=1) - 1) < 0.5).variants(slice(24))
    calls.counts[:2, 0] = calls.counts[:3, 1] = calls.counts[5, :8] = calls.counts[6, 10:19] = -1
    calls.counts[5, :2], calls.counts[5, 20:22] = 0, -1
    training = train(bed(calls), table, Settings(methods=("ridge", "neural", "lasso")))
    assert len(training.rows) == 23
    assert set(IDS) - set(training.people["id"]) == {"P1"}
    assert training.covariates == []
    assert len(list(output_files(training))) > 8


def test_unknowns_and_one_sided_categories_are_left_out_and_counted():
    calls, table = panel_study()
    site = np.where((table["case"] == 0) & (table.index < 60), 3, 1 + table.index % 2)
    table = table.assign(site=site, age=50.0 + table.index % 17, split="train")
    table.loc[table.index % 5 == 0, "split"] = "test"
    table.loc[101, "age"] = table.loc[102, "case"] = np.nan
    table.loc[103, "split"] = ""
    table.loc[104, "id"] = "elsewhere"
    training = train(bed(calls), table, Settings(methods=("ridge",), adjust=("site", "age")))
    assert set(IDS) - set(training.people["id"]) == {"P101", "P102", "P103", "P104"}
    sets = training.people.set_index("id")["split"]
    assert set(sets[sets == "test"].index) == set(IDS[::5])
    assert (sets == "validation").sum() == pytest.approx(63, abs=1)
    notes = " ".join(training.notes)
    for words in (
        "lacks 1 of the table's 400 people",
        "empty split: 1 person",
        "only cases or only controls",
    ):
        assert words in notes


def test_a_constant_covariate_and_heavy_losses_to_the_call_rate_are_told():
    calls, table = panel_study()
    calls.counts[:100, :10] = -1
    training = train(bed(calls), table.assign(year=2020), replace(QUICK, adjust=("year",)))
    assert "Adjusting for year does nothing" in training.notes[0]
    assert "removed 32% of the variants and 0% of the people" in training.notes[1]


def test_a_network_cannot_be_joined():
    calls, table = panel_study()
    training = train(bed(calls), table, Settings(methods=("neural",), join={"overall": "prs313"}))
    assert "neural has no joint score. It has no weight per variant." in training.notes
    join = {"overall": score_file(training, training.saved[0])}
    with pytest.raises(ScoreError, match="no single weight per allele"):
        train(bed(calls), table, replace(QUICK, join=join))


def test_progress_only_rises_and_can_cancel():
    calls, table = panel_study()
    settings, seen = Settings(methods=("stepwise", "stepwise-bins", "lasso")), []
    train(bed(calls), table, settings, lambda done, step: seen.append(done))
    assert np.diff(seen).min() > -1e-9
    assert 0.9 < seen[-1] <= 1

    def cancel(done, step):
        if step == "Association scan":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(bed(calls), table, settings, cancel)


@pytest.mark.parametrize("method", ["lasso", "neural"])
def test_imputed_dosages_known_by_id_alone(method):
    random = np.random.default_rng(3)
    dosages = np.clip(random.binomial(2, 0.4, (400, 30)) + random.normal(0, 0.1, (400, 30)), 0, 2)
    table = pd.DataFrame({"id": IDS, "case": 1 * (dosages[:, :3].sum(axis=1) > 2.4)})
    dosages[7, 1] = np.nan
    wide = pd.DataFrame(dosages.round(3), IDS, [f"rs{number}_A" for number in range(1, 31)])
    file = Upload("dosages.csv", wide.to_csv(index_label="id").encode())
    training = train(file, table, Settings(methods=method, ancestry="SAS"))
    assert training.scores[0].auc.value > 0.9
    found = score_genotypes(file, score_file(training, training.saved[0]), ancestry="SAS").table()
    assert b"points to a flaw" in score_file(training, training.saved[0]).data
    tested = training.people["split"] == "test"
    np.testing.assert_allclose(found["raw_score"][tested], training.people[method][tested], 1e-6)
