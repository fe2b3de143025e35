"""XGBoost on chosen features of one run's training people."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import xgboost

from prs_core.arrays import Flags, Floats, Integers
from prs_core.scores.trees import LEAF, Forest, Tree
from prs_core.training.chunks import Dosages
from prs_core.training.models import Nonlinear
from prs_core.training.trees.grids import Boosting, Grid
from prs_core.training.trees.search import Features
from prs_core.validation.discrimination import average_precision


@dataclass(frozen=True)
class Learner:
    """One run's data. Features are variants, then risk factors; people are in the sets' order."""

    values: Dosages
    """Indexed [feature, person], complete."""
    names: Sequence[str]
    rows: Integers
    """The variants' numbers in the genotype file."""
    candidates: Features
    """The variants that the search may take; the rest belong to a published score."""
    case: Flags
    train: slice
    validation: slice
    test: slice
    grid: Grid
    boosting: Boosting
    seed: int
    tick: Callable[[], None]
    """Called after every tree; may raise to cancel."""

    def fit(self, features: Features, trees: int | None = None) -> xgboost.Booster:
        """Grow trees on the training people."""
        trees = trees or self.boosting.trees
        stopping: dict[str, Any] = {}
        if self.grid.stop_early:
            watched = self.matrix(features, self.validation)
            stopping = {"evals": [(watched, "held")], "early_stopping_rounds": max(trees // 10, 1)}
        booster = xgboost.train(
            self._parameters(self.boosting) | {"eval_metric": "auc"},
            self.matrix(features, self.train),
            trees,
            verbose_eval=False,
            callbacks=[_Ticking(self.tick)],
            **stopping,
        )
        return booster[: booster.best_iteration + 1] if stopping else booster

    def gains(self, features: Features, trees: int | None = None) -> Floats:
        """Each feature's mean gain per split; 0 for one that no tree uses."""
        found = self.fit(features, trees).get_score(importance_type="gain")
        return np.array([found.get(f"f{place}", 0.0) for place in range(len(features))])

    def predict(self, features: Features, people: slice) -> Floats:
        """Fit, and give these people's log odds."""
        matrix = self.matrix(features, people)
        return self.fit(features).predict(matrix, output_margin=True).astype(float)

    def precision(self, features: Features, people: slice) -> float:
        """Fit, and give the average precision in these people."""
        return average_precision(self.predict(features, people), self.case[people]).value

    def matrix(self, features: Features, people: slice) -> xgboost.DMatrix:
        """These features and outcomes in XGBoost's own form."""
        return xgboost.DMatrix(self.values[features, people].T, self.case[people], nthread=1)

    def tuned(self) -> Boosting:
        """The grid's settings of least 5-fold log-loss in the training and validation people."""
        best = self.boosting
        for stage in self.grid.tuning:
            matrix = self.matrix(self.candidates, slice(self.validation.stop))
            counts = [int(each) for each in stage.get("trees", [best.trees])]
            others = {name: values for name, values in stage.items() if name != "trees"}
            losses: dict[Boosting, float] = {}
            for values in product(*others.values()):
                changes: dict[str, Any] = dict(zip(others, values, strict=True))
                trial = replace(best, **changes)
                history = self._log_losses(matrix, replace(trial, trees=max(counts)))
                losses |= {replace(trial, trees=count): history[count - 1] for count in counts}
            best = min(losses, key=losses.__getitem__)
        return best

    def model(self, features: Features) -> Nonlinear:
        """The fit to these features, as data that needs no XGBoost."""
        features = tuple(sorted(features))
        saved = json.loads(self.fit(features).save_raw("json"))
        trees = [_tree(each) for each in saved["learner"]["gradient_booster"]["model"]["trees"]]
        factors = {
            self.names[each]: float(self.values[each, self.train].mean())
            for each in features
            if each >= len(self.rows)
        }
        rows = self.rows[list(features[: len(features) - len(factors)])]
        setting = f"{len(trees)} trees of depth {self.boosting.depth}"
        return Nonlinear(rows, Forest(variant_count=len(features), trees=trees), setting, factors)

    def _log_losses(self, matrix: xgboost.DMatrix, trial: Boosting) -> Floats:
        history = xgboost.cv(
            self._parameters(trial),
            matrix,
            trial.trees,
            nfold=5,
            stratified=True,
            metrics=["logloss"],
            seed=self.seed,
            callbacks=[_Ticking(self.tick)],
        )
        return np.array(history["test-logloss-mean"])

    def _parameters(self, boosting: Boosting) -> dict[str, Any]:
        return {
            "objective": "binary:logistic",
            "max_depth": boosting.depth,
            "learning_rate": boosting.rate,
            "subsample": boosting.subsample,
            "min_child_weight": boosting.min_child_weight,
            "gamma": boosting.gamma,
            "reg_alpha": boosting.l1,
            "scale_pos_weight": boosting.case_weight,
            "seed": self.seed,
            "nthread": 1,  # fits are small, and the result must not depend on the machine
        }


class _Ticking(xgboost.callback.TrainingCallback):  # type: ignore[misc]
    def __init__(self, tick: Callable[[], None]) -> None:
        super().__init__()
        self._tick = tick

    def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
        self._tick()
        return False


def _tree(saved: dict[str, Any]) -> Tree:
    left = saved["left_children"]
    asked = zip(saved["split_indices"], left, strict=True)
    return Tree(
        variant=[LEAF if child < 0 else variant for variant, child in asked],
        value=saved["split_conditions"],
        left=left,
        right=saved["right_children"],
    )
