"""Forward selection by conditional Wald p-value, as Mavaddat (2019) and Gao (2022) use it."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import expit, ndtri

from prs_core.arrays import Floats
from prs_core.training.chunks import Dosages
from prs_core.training.logistic import COLLINEAR, LogisticFit, fit_logistic, with_intercept

Adjusted = tuple[Floats, Floats]
"""An outcome (1, 0, or NaN for left out) and its covariates, [covariate, person]."""


class _GrowingModel:
    """One outcome's regression on the covariates and the variants chosen so far."""

    def __init__(self, dosages: Dosages, outcome: Floats, covariates: Floats) -> None:
        members = ~np.isnan(outcome)
        self.candidates = dosages[:, members].astype(np.float64)
        self.squares = self.candidates**2
        self.case = outcome[members]
        self.terms = with_intercept(covariates[:, members])
        self.fit = fit_logistic(self.terms, self.case)
        self.tried: dict[int, LogisticFit | None] = {}

    def z_bounds(self) -> Floats:
        """About the most that each candidate's Wald statistic can be, from one matrix product.

        It is the score statistic with an allowance. The two agree to first order in the estimate,
        and Wald's is nearly always the smaller. A candidate whose bound is below the best Wald
        statistic so far needs no fit.
        """
        if self.fit is None:
            return np.zeros(len(self.candidates))
        risk = expit(self.fit.log_odds)
        weight = risk * (1 - risk)
        self.explained = self.fit.whiten((self.terms * weight) @ self.candidates.T)
        total = self.squares @ weight
        information = total - (self.explained**2).sum(axis=0)
        information[information <= COLLINEAR * total] = np.inf
        self.rough = self.candidates @ (self.case - risk) / information
        score_z = np.abs(self.rough) * np.sqrt(np.where(self.rough == 0, 0, information))
        return score_z * (1.001 + np.minimum(self.rough**2 / 4, 0.05))

    def wald_z(self, candidate: int) -> float:
        fit = self._fit_with(candidate)
        return 0.0 if fit is None else abs(fit.coefficients[-1]) / fit.last_se

    def add(self, candidate: int) -> None:
        """Take the candidate in, unless this outcome has no estimate for it."""
        if (fit := self._fit_with(candidate)) is not None:
            self.terms, self.fit = np.vstack([self.terms, self.candidates[candidate]]), fit
        self.tried = {}

    def _fit_with(self, candidate: int) -> LogisticFit | None:
        if self.fit is not None and candidate not in self.tried:
            terms = np.vstack([self.terms, self.candidates[candidate]])
            beta = np.clip(self.rough[candidate], -0.5, 0.5)
            overlap = solve_triangular(self.fit.information_root.T, self.explained[:, candidate])
            start = np.append(self.fit.coefficients - beta * overlap, beta)
            self.tried[candidate] = fit_logistic(terms, self.case, start)
        return self.tried.get(candidate)


def forward_select(
    dosages: Dosages,
    outcomes: Sequence[Adjusted],
    threshold: float,
    tick: Callable[[], None] = lambda: None,
) -> list[int]:
    """The variants chosen, in order of entry, while the best conditional p is under `threshold`.

    Several outcomes share one list, and a variant's p is the smallest of theirs. `tick` is called
    at every step, and may raise to cancel.
    """
    models = [_GrowingModel(dosages, *outcome) for outcome in outcomes]
    chosen: list[int] = []
    while (best := _best_candidate(models, chosen, -ndtri(threshold / 2))) is not None:
        tick()
        chosen.append(best)
        for model in models:
            model.add(best)
    return chosen


def _best_candidate(models: list[_GrowingModel], chosen: list[int], needed: float) -> int | None:
    bounds = np.array([model.z_bounds() for model in models])
    bounds[:, chosen] = 0
    best = None
    for place in np.argsort(-bounds, axis=None, kind="stable"):
        outcome, candidate = divmod(int(place), bounds.shape[1])
        if bounds[outcome, candidate] <= needed:
            break
        if (z := models[outcome].wald_z(candidate)) > needed:
            best, needed = candidate, z
    return best
