"""The short panel of variants that Hou et al. (2022) score, and the scan of its pairs."""

from itertools import combinations

import numpy as np
import pandas as pd

from prs_core.arrays import Integers
from prs_core.progress import Progress
from prs_core.training.development import Development, by_rising
from prs_core.training.logistic import fit_logistic, wald_p, with_intercept
from prs_core.training.settings import OVERALL

_PRUNING_R2 = 0.8
_MOST_PAIRED = 50


def choose_panel(study: Development, progress: Progress) -> Integers:
    """The places of the strongest variants left by pruning, the strongest first."""
    order = by_rising(study.scans[OVERALL].p)
    return order[study.unlinked(_PRUNING_R2, progress)[order]][: study.settings.panel_size]


def interaction_scan(study: Development, panel: Integers, progress: Progress) -> pd.DataFrame:
    """The product term of each pair among the 50 strongest, in training people, by rising p."""
    places = np.sort(panel[:_MOST_PAIRED])
    dosages, covariates, case = study.regression(study.dosages(places), OVERALL)
    names, base = study.variants.names(study.rows[places]), with_intercept(covariates)
    pairs = list(combinations(range(len(places)), 2))
    found: list[tuple[str, str, float, float]] = []
    for first, second in pairs:
        progress(len(found) / len(pairs), "Scanning pairs of variants")
        one, other = dosages[first].astype(float), dosages[second].astype(float)
        fit = fit_logistic(np.vstack([base, one, other, one * other]), case)
        beta, se = (np.nan, np.nan) if fit is None else (fit.coefficients[-1], fit.last_se)
        found.append((names[first], names[second], beta, se))
    table = pd.DataFrame(found, columns=["first", "second", "beta", "se"])
    table["p"] = wald_p((table["beta"] / table["se"]).to_numpy(float))
    table["passes_bonferroni"] = table["p"] * len(pairs) < 0.05
    return table.sort_values("p", kind="stable", ignore_index=True)
