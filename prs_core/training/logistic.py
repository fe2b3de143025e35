"""Unpenalised logistic regression for loops that refit thousands of times from a warm start."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import LinAlgError, cho_solve, cholesky, solve_triangular
from scipy.special import expit, ndtr

from prs_core.arrays import Floats

COLLINEAR = 1e-5
"""A term is collinear if the others leave less than this share of its variance unexplained."""
_MOST_STEPS = 25
_CONVERGED = 1e-7


@dataclass(frozen=True)
class LogisticFit:
    """A converged maximum-likelihood fit."""

    coefficients: Floats
    log_odds: Floats
    """Fitted, one per person."""
    information_root: Floats
    """The lower Cholesky factor of the information matrix."""

    @property
    def last_se(self) -> float:
        """The standard error of the last coefficient."""
        return float(1 / self.information_root[-1, -1])

    def whiten(self, values: Floats) -> Floats:
        """`values`, indexed [term, ...], in coordinates where the information is the identity."""
        return solve_triangular(self.information_root, values, lower=True, check_finite=False)


def fit_logistic(terms: Floats, case: Floats, start: Floats | None = None) -> LogisticFit | None:
    """Newton's method on `terms`, indexed [term, person], which include any intercept.

    Gives None where no estimate exists: collinear terms, or cases separated from controls.
    """
    coefficients = np.zeros(len(terms)) if start is None else start
    for _ in range(_MOST_STEPS):
        risk = expit(coefficients @ terms)
        weighted = terms * np.sqrt(risk * (1 - risk))
        information = weighted @ weighted.T
        try:
            root = cholesky(information, lower=True, check_finite=False)
        except LinAlgError:
            return None
        if not np.all(root.diagonal() ** 2 > COLLINEAR * information.diagonal()):
            return None
        step = cho_solve((root, True), terms @ (case - risk), check_finite=False)
        coefficients = coefficients + step
        if np.abs(step).max() < _CONVERGED:
            return LogisticFit(coefficients, coefficients @ terms, root)
    return None


def with_intercept(*terms: Floats) -> Floats:
    """Stack arrays indexed [term, person] under a row of ones."""
    return np.vstack([np.ones(terms[0].shape[-1]), *terms])


def wald_p(z: Floats) -> Floats:
    """The two-sided p-value of an estimate over its standard error; 1 where there is none."""
    return np.nan_to_num(2 * ndtr(-np.abs(z)), nan=1.0)
