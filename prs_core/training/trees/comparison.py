"""The trees against Behravan's baselines in repeated cross-validation, and what drives them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve
from sklearn.model_selection import StratifiedKFold, train_test_split

from prs_core.arrays import Flags, Floats
from prs_core.parallel import map_in_order
from prs_core.progress import Progress, silent
from prs_core.training.applying import apply_model, mean_dosages
from prs_core.training.penalised import PenalisedPath
from prs_core.training.settings import OVERALL
from prs_core.training.trees.grids import Grid
from prs_core.training.trees.learner import Learner
from prs_core.training.trees.procedure import Pool, Run, factor_features, select_features
from prs_core.training.trees.search import Features
from prs_core.validation.discrimination import auc, average_precision

LASSO = "additive lasso on everything"
_RECALLS = np.linspace(0.02, 1, 50)
_PENALTY_SHARES = np.geomspace(0.8, 0.1, 8)
_MOST_LASSO_VARIANTS = 5_000
_SHAP_PEOPLE, _SHAP_FEATURES = 400, 15


def cross_validation_runs(case: Flags, grid: Grid, random: np.random.Generator) -> list[Run]:
    """Stratified 80/20 splits, each 80% cut into five folds that take turns as validation."""
    runs = []
    for repetition, seed in enumerate(random.integers(2**31, size=grid.repetitions).tolist()):
        everyone = np.arange(len(case))
        seen, test = train_test_split(everyone, test_size=0.2, stratify=case, random_state=seed)
        folds = list(StratifiedKFold(5).split(seen, case[seen]))[: grid.folds]
        runs += [Run(seen[train], seen[held], test, repetition) for train, held in folds]
    return runs


def compare(pool: Pool, runs: Sequence[Run], progress: Progress) -> dict[str, pd.DataFrame]:
    """Run the whole procedure afresh in every run, and average what its test people show."""
    published = _published_scores(pool)
    figures, curves, changes = [], [], []
    for done, run in enumerate(runs):
        tick = partial(
            progress, done / len(runs), f"Cross-validation run {done + 1} of {len(runs)}"
        )
        learner = pool.learner(run, tick)
        selections = select_features(learner, pool.groups)
        scores = {
            name: learner.predict(features, learner.test)
            for name, features in (selections | _baselines(pool, learner)).items()
        }
        scores[LASSO] = _lasso_scores(learner)
        if published is not None:
            scores["published score"] = published[run.test]
        case = pool.case[run.test]
        for name, score in scores.items():
            precision = average_precision(score, case).value
            figures.append((name, precision, auc(score, case).value, case.mean()))
            curves.append(_curve(score, case).assign(model=name))
        changes += _leave_one_out(learner, list(selections.values())[-1])
    curve = pd.concat(curves).groupby(["model", "recall"], sort=False, as_index=False).mean()
    return {
        "cross_validation": _summary(figures),
        "precision_recall": curve,
        "leave_one_out": _importance(changes),
    }


def shap_table(learner: Learner, features: Features) -> pd.DataFrame:
    """The validation people's SHAP values, in log odds, for the most influential features."""
    features = tuple(sorted(features))
    matrix = learner.matrix(features, learner.validation)
    shap = learner.fit(features).predict(matrix, pred_contribs=True)[:, :-1]
    values = learner.values[features, learner.validation].T
    shown = np.unique(np.linspace(0, len(shap) - 1, _SHAP_PEOPLE).astype(int))
    strongest = np.argsort(-np.abs(shap).mean(axis=0), kind="stable")[:_SHAP_FEATURES]
    # Sorted within each feature, so that the rows cannot be put together into people.
    return pd.concat(
        pd.DataFrame(
            {
                "feature": learner.names[features[place]],
                "value": values[shown, place].astype(float),
                "shap": shap[shown, place].astype(float),
            }
        ).sort_values(["shap", "value"])
        for place in strongest
    )


def _baselines(pool: Pool, learner: Learner) -> dict[str, Features]:
    groups = {name: factor_features(learner, factors) for name, factors in pool.groups.items()}
    baselines = {f"{name} alone": features for name, features in groups.items()}
    if published := tuple(np.flatnonzero(np.isin(learner.rows, pool.published_rows)).tolist()):
        baselines["published variants"] = published
        baselines |= {f"published variants + {name}": published + groups[name] for name in groups}
    return baselines


def _published_scores(pool: Pool) -> Floats | None:
    study = pool.study
    if (outside := study.outside.get(OVERALL)) is None:
        return None
    fill = mean_dosages(study.source, outside.rows, study.train.numbers)
    sets = study.train, study.validation
    return np.concatenate([apply_model(study.source, outside, people, fill) for people in sets])


def _lasso_scores(learner: Learner) -> Floats:
    """The additive rival: a lasso on the variants and all factors, tuned in validation."""
    variants = learner.values[: len(learner.candidates)]
    case = learner.case[learner.train].astype(float)
    if len(variants) > _MOST_LASSO_VARIANTS:
        covariance = np.abs(variants[:, learner.train] @ (case - case.mean()).astype(np.float32))
        variants = variants[np.argsort(-covariance, kind="stable")[:_MOST_LASSO_VARIANTS]]
    values = np.vstack([variants, learner.values[len(learner.rows) :]])
    path = PenalisedPath(values[:, learner.train], np.empty((0, len(case))), case)
    fits = path.fits(list(path.largest_penalty * _PENALTY_SHARES), tolerance=1e-4)
    scores = [(found.weights.astype(np.float32) @ values).astype(float) for found in fits]
    held = learner.validation
    best = max(scores, key=lambda score: auc(score[held], learner.case[held]).value)
    return best[learner.test]


def _curve(score: Floats, case: Flags) -> pd.DataFrame:
    """The precision at the highest cut-off that reaches each recall."""
    precision, recall, _ = precision_recall_curve(case, score)
    reached = np.searchsorted(recall[::-1], _RECALLS)
    return pd.DataFrame({"recall": _RECALLS, "precision": precision[::-1][reached]})


def _leave_one_out(learner: Learner, features: Features) -> list[tuple[str, float]]:
    whole = learner.precision(features, learner.test)

    def change(feature: int) -> tuple[str, float]:
        others = tuple(each for each in features if each != feature)
        chance = learner.case[learner.test].mean()
        without = learner.precision(others, learner.test) if others else chance
        return learner.names[feature], 100 * (without - whole) / whole

    return list(map_in_order(change, features, silent, ""))


def _summary(figures: list[tuple[str, float, float, float]]) -> pd.DataFrame:
    runs = pd.DataFrame(figures, columns=["model", "precision", "auc", "chance"])
    return runs.groupby("model", sort=False, as_index=False).agg(
        average_precision=("precision", "mean"),
        sd_over_runs=("precision", "std"),
        chance=("chance", "mean"),
        auc=("auc", "mean"),
        runs=("auc", "size"),
    )


def _importance(changes: list[tuple[str, float]]) -> pd.DataFrame:
    table = pd.DataFrame(changes, columns=["feature", "change"]).groupby("feature", as_index=False)
    summary = table.agg(percent_change=("change", "mean"), runs_selected=("change", "size"))
    return summary.sort_values("percent_change", kind="stable", ignore_index=True)
