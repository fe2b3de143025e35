"""Each method's variants and weights against R's glm and glmnet, on the reference study."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from prs_core.progress import silent
from prs_core.training import joint, panel
from prs_core.training.applying import apply_model, mean_dosages
from prs_core.training.methods import lasso, marginal, ridge, stepwise, stepwise_bins
from prs_core.training.models import Additive, Fitted
from prs_core.training.penalised import PenalisedPath
from prs_core.training.subtypes import CASE_ONLY_PENALTIES, subtype_candidates
from prs_core.validation.discrimination import auc
from tests.training import reference
from tests.training.reference import answers, assert_same_score, chosen, weights

THRESHOLDS = [1e-4, 1e-3, 0.01, 0.05]
OUTCOMES = ["overall", "er_pos", "er_neg"]
HOU = ("age", "pc1", "pc2")


@pytest.fixture(scope="module")
def study():
    return reference.development()


def test_pruning(study):
    pruned = study.rows[~study.unlinked(0.9, silent)]
    assert study.variants.names(pruned) == answers("pruned_away")["snp"].tolist()


@pytest.mark.parametrize("threshold", THRESHOLDS)
def test_regional_forward_selection(study, threshold):
    found = stepwise.score_at(study, stepwise.candidate_p(study, silent), threshold, lambda: None)
    assert_same_score(found, weights("mavaddat", setting=threshold), 1e-6)


@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.parametrize("threshold", THRESHOLDS)
def test_forward_selection_in_bins(study, outcome, threshold):
    found = stepwise_bins.score_at(study, outcome, threshold, silent)
    assert_same_score(found, weights("gao", outcome, threshold), 1e-6)


def test_threshold_is_chosen_by_validation_odds_ratio(study):
    (fitted,) = stepwise.fit(study, silent)
    tried = fitted.tables["tuning"].query("outcome == 'overall'")
    expected = answers("performance").query("method == 'mavaddat'")
    np.testing.assert_allclose(
        tried["validation_or_per_sd"], expected["validation_or_per_sd"], atol=1e-4
    )
    assert fitted.models["overall"].setting == f"p < {chosen('mavaddat_threshold'):g}"
    model, test = fitted.models["overall"], reference.people("test")
    fill = mean_dosages(study.source, model.rows, study.train.numbers)
    assert auc(apply_model(study.source, model, test, fill), test.case).value == pytest.approx(
        expected["test_auc"].iloc[1], abs=1e-4
    )


@pytest.mark.parametrize("outcome", ["er_pos", "er_neg"])
def test_four_ways_to_subtype_weights(study, outcome):
    ways = subtype_candidates(study, weights("mavaddat", setting=0.001))[outcome]
    for number, way in enumerate(["overall", "refitted", "hybrid"], 1):
        assert_same_score(ways[way][0], weights(f"subtype{number}", outcome), 1e-6)
    for found, penalty in zip(ways["case-only"], CASE_ONLY_PENALTIES, strict=True):
        assert_same_score(found, weights("subtype4", outcome, penalty), 1e-4)


def test_lasso_path(study):
    places = np.flatnonzero(stepwise.candidate_p(study, silent) < 0.05)
    assert len(places) == chosen("lasso_preselected")
    penalties = [0.05, 0.03, 0.02, 0.01, 0.005, 0.003]
    path = list(lasso.scores_along_path(study, places, "", penalties))
    for found, penalty in zip(path, penalties, strict=True):
        assert_same_score(found, weights("lasso", setting=penalty), 1e-4)
    assert (
        study.choose("lasso", "overall", path)[0] is path[penalties.index(chosen("lasso_lambda"))]
    )


def test_joint_and_hybrid_scores(study):
    table = answers("outside_score")
    rows = reference.rows_of(table["snp"])
    counted = study.variants.table["counted_allele"].to_numpy()[rows]
    sign = np.where(table["effect_allele"] == counted, 1, -1)
    outside = {name: Additive.of(rows, sign * table[name].to_numpy()) for name in OUTCOMES}
    own = {name: weights("gao", name, chosen(f"gao_threshold_{name}")) for name in OUTCOMES}
    joined, hybrid = joint.join(replace(study, outside=outside), Fitted("gao", "", own), "it")
    for name in OUTCOMES:
        assert_same_score(joined.models[name], weights("gao_joint", name), 1e-6)
    assert_same_score(hybrid.models["overall"], weights("gao_hybrid"), 1e-6)


def test_per_variant_regression(study):
    assert_same_score(marginal.fit(study, silent)[0].models["overall"], weights("hou_rlr"), 1e-6)


def test_ridge_and_its_cross_validation(study):
    places = np.sort(panel.choose_panel(study, silent))
    problem = reference.development(HOU).regression(study.dosages(places), "overall")
    folds = answers("people")["fold"].to_numpy()[study.train.numbers]
    penalties = ridge.PENALTIES[1:]
    deviance = ridge.cross_validated_deviance(*problem, folds, penalties)
    expected = [chosen(f"ridge_cv_deviance_{penalty:g}") for penalty in penalties]
    np.testing.assert_allclose(deviance, expected, atol=1e-4)
    (found,) = PenalisedPath(*problem, ridge=True).fits([chosen("ridge_lambda")])
    assert_same_score(Additive.of(study.rows[places], found.weights), weights("hou_lrr"), 1e-4)


def test_interaction_scan(study):
    found = panel.interaction_scan(
        reference.development(HOU), panel.choose_panel(study, silent), silent
    )
    both = found.merge(
        answers("interactions"), left_on=["first", "second"], right_on=["snp1", "snp2"]
    )
    assert len(both) == len(found) == 276
    for column in ("beta", "se", "p"):
        np.testing.assert_allclose(both[f"{column}_x"], both[f"{column}_y"], atol=1e-6, rtol=0)
    assert not found["passes_bonferroni"].any()


@pytest.mark.parametrize("kind", ["lasso", "ridge"])
def test_penalised_coefficients_and_deviance_against_glmnet(kind):
    snps = answers("snps")
    dosages, case = snps.filter(regex=r"^s\d").to_numpy(np.float32).T, snps["case"].to_numpy(float)
    none = np.empty((0, len(case)))
    table = answers("glmnet_coefficients").query("penalty == @kind and variant == 'standardized'")
    path = PenalisedPath(dosages, none, case, ridge=kind == "ridge")
    for found in path.fits(list(pd.unique(table["lambda"])), tolerance=2e-7):
        expected = table[table["lambda"] == found.penalty]["coefficient"]
        np.testing.assert_allclose([found.intercept, *found.weights], expected, atol=1e-5)
    if kind == "ridge":
        cv = answers("glmnet_cv").query("penalty == 'ridge'")
        folds = snps["fold"].to_numpy()
        deviance = ridge.cross_validated_deviance(dosages, none, case, folds, list(cv["lambda"]))
        np.testing.assert_allclose(deviance, cv["deviance"], atol=1e-5)
