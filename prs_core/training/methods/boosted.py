"""Behravan et al. (2018, 2020): boosted trees on features found by an adaptive search."""

import numpy as np

from prs_core.progress import Progress, part
from prs_core.training.development import Development
from prs_core.training.models import Fitted
from prs_core.training.settings import OVERALL
from prs_core.training.trees.comparison import compare, cross_validation_runs, shap_table
from prs_core.training.trees.grids import GRIDS
from prs_core.training.trees.procedure import VARIANTS, Pool, Run, select_features


def fit(study: Development, progress: Progress) -> list[Fitted]:
    """One run on the study's own split gives the models to keep.

    The comparison with the paper's baselines re-splits the training and validation people. It
    chooses nothing for those models, and never sees the test people.
    """
    grid, random = GRIDS[study.settings.grid], study.random("boosted")
    everyone = np.arange(len(study.train) + len(study.validation))
    kept = Run(everyone[: len(study.train)], everyone[len(study.train) :], everyone[:0], -1)
    pool = Pool(study, grid, seed=int(random.integers(2**31)))
    runs = cross_validation_runs(pool.case, grid, random)
    pool.screen([kept, *runs], part(progress, 0, 0.1))
    share = 0.1 + 0.9 / (1 + len(runs))
    learner = pool.learner(kept, lambda: progress(0.1, "Searching for features"))
    selections = select_features(learner, pool.groups)
    tables = compare(pool, runs, part(progress, share, 1))
    tables["shap"] = shap_table(learner, list(selections.values())[-1])
    description = "Boosted trees on variants found by adaptive search, after Behravan 2020."
    return [
        Fitted(
            name.replace(VARIANTS, "boosted", 1),
            description,
            {OVERALL: learner.model(features)},
            tables if name == VARIANTS else {},
        )
        for name, features in selections.items()
    ]
