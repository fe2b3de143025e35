"""Behravan's procedure: it finds planted interactions, and nothing where there is nothing."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from prs_core.genotypes.study import open_study
from prs_core.reports.training import sections, training_report
from prs_core.scores.scoring import score_genotypes
from prs_core.simulation.study import planted_interactions
from prs_core.sources import Upload
from prs_core.training.run import train
from prs_core.training.saving import score_file
from prs_core.training.settings import Settings
from prs_core.training.trees import grids
from prs_core.training.trees.comparison import LASSO, cross_validation_runs, shap_table
from prs_core.training.trees.learner import Learner
from prs_core.training.trees.procedure import Pool
from tests.training import reference

FACTORS = {"factors": ("exposure", "measure", "habit", "noise")}
TINY = replace(grids.QUICK, repetitions=1, most_variants=40, most_candidates=8, prefixes=4)


def boosted(study, grid, **settings):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(grids.GRIDS, "quick", grid)
        return train(study.genotypes, study.phenotypes, Settings(methods=("boosted",), **settings))


@pytest.fixture(scope="module")
def planted():
    study = planted_interactions(seed=1)
    return study, boosted(study, grids.QUICK, factors=FACTORS, ancestry="EUR")


@pytest.fixture(scope="module")
def learner():
    study = reference.development()
    pool = Pool(study, TINY, seed=0)
    (run,) = cross_validation_runs(pool.case, TINY, np.random.default_rng(0))
    pool.screen([run], lambda done, step: None)
    return pool.learner(run, lambda: None)


def test_trees_beat_the_lasso_on_planted_interactions(planted):
    tables = planted[1].tables
    areas = tables["cross_validation"].set_index("model")["auc"]
    assert areas["selected variants + factors"] > areas[LASSO] + 0.05
    assert areas["selected variants + factors"] > areas["factors alone"] + 0.05
    assert {"variant1", "variant2", "exposure"} <= set(tables["leave_one_out"]["feature"][:4])
    assert {"variant1", "variant2", "exposure"} <= set(tables["shap"]["feature"].unique()[:5])
    tested = planted[1].metrics.query("metric == 'auc'").set_index("model")["estimate"]
    assert 0.72 < tested["boosted + factors"] < 0.84


def test_only_trees_on_variants_alone_are_saved_and_they_load_exactly(planted):
    study, training = planted
    (score,) = training.saved
    file = score_file(training, score)
    assert (score.name, file.name) == ("boosted", "score.json")
    found = score_genotypes(study.genotypes, file, ancestry="EUR").table()
    tested = training.people["split"] == "test"
    np.testing.assert_allclose(found["raw_score"][tested], training.people["boosted"][tested])
    assert found["percentile"].notna().all()


def test_the_report_shows_the_trees_and_no_person(planted):
    assert "Trees" in sections(planted[1])
    report = training_report(planted[1])
    assert "Score development (synthetic data)" in report
    assert "SHAP value" in report
    assert "Example-0" not in report


def test_saved_trees_give_xgboosts_margins(learner):
    features = tuple(range(0, 40, 2))
    values = learner.values[features, learner.test].astype(float)
    ours = learner.model(features).function.apply(values)
    differences = learner.predict(features, learner.test) - ours
    assert ours.std() > 0.3
    assert np.ptp(differences) < 1e-5  # XGBoost's constant starting value is not kept


def test_shap_values_have_the_margins_mean(learner):
    features = (3, 7, 11)
    table = shap_table(learner, features)
    margins = learner.predict(features, learner.validation)
    base = learner.predict(features, learner.train).mean()
    assert table["shap"].sum() / len(margins) + base == pytest.approx(margins.mean(), abs=0.02)


def test_the_papers_runs_are_fifty_on_64_16_and_20_percent():
    case = np.arange(1000) < 640
    runs = cross_validation_runs(case, grids.FULL, np.random.default_rng(0))
    assert len(runs) == 50
    for run in runs:
        assert sorted(np.concatenate([run.train, run.validation, run.test])) == list(range(1000))
        assert [len(run.train), len(run.validation), len(run.test)] == [640, 160, 200]
        assert case[run.test].sum() == 128
    assert len({tuple(run.test) for run in runs}) == 10


def test_tuning_and_early_stopping_of_the_full_grid(learner):
    stages = ({"trees": (2, 40), "rate": (0.001, 0.1)}, {"l1": (1e-5, 1e5)})
    full: Learner = replace(learner, grid=replace(grids.FULL, tuning=stages))
    assert full.tuned() == replace(learner.boosting, trees=40, rate=0.1, l1=1e-5)
    assert full.fit((0, 1)).num_boosted_rounds() < learner.fit((0, 1)).num_boosted_rounds() == 150


def test_the_full_grid_can_be_cancelled_while_it_tunes():
    study, reports = planted_interactions(seed=1, people=300), []

    def cancel(done, step):
        reports.append(step)
        if reports.count("Searching for features") == 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as stopped:
        train(study.genotypes, study.phenotypes, Settings(methods="boosted", grid="full"), cancel)
    assert "tuned" in [frame.name for frame in stopped.traceback]


def test_screening_and_search_find_nothing_in_noise_and_never_see_the_test_people():
    study = planted_interactions(seed=2, people=600)
    random = np.random.default_rng(0)
    split = random.choice(["train", "validation", "test"], 600, p=[0.6, 0.2, 0.2])
    table = study.phenotypes.assign(case=random.integers(0, 2, 600), split=split)
    flipped = table.assign(case=table["case"].mask(split == "test", 1 - table["case"]))
    grid = replace(TINY, repetitions=4, most_variants=15)
    first, second = (boosted(replace(study, phenotypes=each), grid) for each in (table, flipped))
    assert first.tables["cross_validation"]["auc"].between(0.42, 0.58).all()
    assert first.saved[0].model.function == second.saved[0].model.function
    pd.testing.assert_frame_equal(*(each.tables["cross_validation"] for each in (first, second)))


def test_an_outside_score_and_each_group_of_factors_are_compared_too():
    study = planted_interactions(seed=1, people=400)
    # The outcome copies the outside score's one variant, so only rows in step give an AUC of 1.
    counts = open_study(study.genotypes).counts(np.array([5]))[0]
    study = replace(study, phenotypes=study.phenotypes.assign(case=1 * (counts > 0)))
    outside = Upload("score", b"rsID\teffect_allele\teffect_weight\nvariant6\tG\t1\n")
    training = boosted(study, TINY, factors={"a": ("exposure",), "b": ("noise",)}, join=outside)
    areas = training.tables["cross_validation"].set_index("model")["auc"]
    assert areas[["published score", "published variants"]].tolist() == [1, 1]
    assert areas[["a alone", "b alone", "a + b alone"]].between(0.3, 0.7).all()
