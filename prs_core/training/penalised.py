"""Lasso and ridge logistic regression along a path of penalties, with glmnet's objective.

Minimises -loglik/n + penalty x sum(f |b|) or penalty x sum(f b²/2) over standardised columns,
where f is 0 for a covariate and the f of all columns average 1. scikit-learn cannot leave
covariates unpenalised.

Coordinate descent runs on a quadratic model of a working set of columns. Its curvature is
reused across steps and penalties, while the gradient is always exact, so the answer is too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numba
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from prs_core.arrays import Floats
from prs_core.training.chunks import Dosages

_MOST_STEPS = 300
_MOST_SWEEPS = 200
_ROUNDING = 1e-7  # of the objective, which is summed from single-precision products
_COLUMNS_PER_STEP = 40  # renewing the curvature of this many columns costs about one step


@dataclass(frozen=True)
class PenalisedFit:
    """Coefficients on the columns' own scales."""

    penalty: float
    intercept: float
    covariates: Floats
    weights: Floats
    """One per variant."""


class PenalisedPath:
    """One regression problem, solved for falling penalties from warm starts."""

    def __init__(
        self, dosages: Dosages, covariates: Floats, case: Floats, *, ridge: bool = False
    ) -> None:
        self._free = 1 + len(covariates)
        self._factor = (len(covariates) + len(dosages)) / len(dosages)
        self._ridge, self._case = ridge, case
        self._columns = np.vstack([np.ones_like(case), covariates, dosages], dtype=np.float32)
        self._mean, self._sd = _standardise(self._columns)
        # Columns are swapped so that the working set is always the first `_size` of them.
        self._order = np.arange(len(self._columns))
        self._size = self._free
        self._beta = np.zeros(len(self._columns))
        self._move_to(self._beta[: self._size])
        self._renew_curvature()
        self._solve(0.0, 1e-7)
        self._outside = self._gradient(slice(self._size, None))
        self.largest_penalty = float(np.abs(self._outside).max() / self._factor)
        """The smallest lasso penalty at which every weight is zero."""

    def fits(self, penalties: Sequence[float], tolerance: float = 3e-6) -> Iterator[PenalisedFit]:
        """Solve each of the falling `penalties` until no gradient is off by `tolerance`."""
        earlier, last = self._beta.copy(), self.largest_penalty
        for number, penalty in enumerate(penalties):
            strength = penalty * self._factor
            # Tibshirani's strong rule, halved: a guess at who enters, which is checked below.
            guess = max(strength - (last - penalty) * self._factor / 2, 0)
            current = self._unswapped()
            self._admit((np.abs(self._outside) > guess) | self._ridge)
            if number > 1:
                self._extrapolate(earlier, (last - penalty) / (penalties[number - 2] - last))
            while True:
                self._solve(strength, tolerance)
                self._outside = self._gradient(slice(self._size, None))
                if not self._admit(np.abs(self._outside) > strength + tolerance):
                    break
            earlier, last = current, penalty
            yield self._result(penalty)

    def _extrapolate(self, earlier: Floats, ratio: float) -> None:
        beta = self._beta[: self._size]
        ahead = beta + min(ratio, 1) * (beta - earlier[self._order[: self._size]])
        self._move_to(np.where(ahead * beta > 0, ahead, 0))

    def _solve(self, strength: float, tolerance: float) -> None:
        penalised = np.where(np.arange(self._size) < self._free, 0.0, strength)
        free = np.zeros(self._size)
        l1, l2 = (free, penalised) if self._ridge else (penalised, free)
        for step in range(1, _MOST_STEPS):
            beta = self._beta[: self._size].copy()
            gradient = self._gradient(slice(self._size))
            slope = gradient - l2 * beta
            error = np.where(beta == 0, np.abs(slope) - l1, np.abs(slope - l1 * np.sign(beta)))
            if error.max() < tolerance:
                return
            if step % (4 + self._size // _COLUMNS_PER_STEP) == 0:
                self._renew_curvature()
            scale = np.mean(self._risk * (1 - self._risk)) / np.mean(self._weight)
            target = _descend(self._curvature, scale, gradient, beta, l1, l2, error.max() / 10)
            self._step_towards(target, l1, l2)

    def _step_towards(self, target: Floats, l1: Floats, l2: Floats) -> None:
        def objective() -> float:
            beta = self._beta[: self._size]
            return float(self._loss + l1 @ np.abs(beta) + l2 @ beta**2 / 2)

        start, before = self._beta[: self._size].copy(), objective()
        for halvings in range(10):
            self._move_to(start + (target - start) / 2**halvings)
            if objective() <= before + _ROUNDING:
                return

    def _move_to(self, beta: Floats) -> None:
        self._beta[: self._size] = beta
        log_odds = (beta.astype(np.float32) @ self._columns[: self._size]).astype(np.float64)
        self._risk = expit(log_odds)
        self._loss = mean_deviance(log_odds, self._case) / 2

    def _gradient(self, columns: slice) -> Floats:
        residual = (self._case - self._risk).astype(np.float32)
        return (self._columns[columns] @ residual).astype(np.float64) / len(residual)

    def _renew_curvature(self) -> None:
        self._weight = np.maximum(self._risk * (1 - self._risk), 1e-5).astype(np.float32)
        weighted = self._columns[: self._size] * np.sqrt(self._weight / len(self._weight))
        self._curvature = np.empty((len(self._columns),) * 2, np.float32)
        self._curvature[: self._size, : self._size] = weighted @ weighted.T

    def _admit(self, entering: NDArray[np.bool_]) -> bool:
        """Add the flagged columns, of those outside, to the working set."""
        old, new = self._size, self._size + int(entering.sum())
        for place, column in enumerate((old + np.flatnonzero(entering)).tolist(), old):
            for array in (self._columns, self._order):
                array[[place, column]] = array[[column, place]]
        weighted = self._columns[old:new] * (self._weight / len(self._weight))
        self._curvature[:new, old:new] = self._columns[:new] @ weighted.T
        self._curvature[old:new, :old] = self._curvature[:old, old:new].T
        self._size = new
        return new > old

    def _unswapped(self) -> Floats:
        beta = np.empty_like(self._beta)
        beta[self._order] = self._beta
        return beta

    def _result(self, penalty: float) -> PenalisedFit:
        beta = self._unswapped() / self._sd
        intercept = float(beta[0] - beta @ self._mean)
        return PenalisedFit(penalty, intercept, beta[1 : self._free], beta[self._free :])


def mean_deviance(log_odds: Floats, case: Floats) -> float:
    """Twice the mean negative log-likelihood."""
    return 2 * float(np.mean(np.logaddexp(0, log_odds) - case * log_odds))


@numba.njit(cache=True, nogil=True, fastmath=True)
def _standardise(columns: Dosages) -> tuple[Floats, Floats]:
    """In place, all but the intercept, with divisor n. A constant column becomes zero."""
    count, people = columns.shape
    mean, sd = np.zeros(count), np.ones(count)
    for number in range(1, count):
        column = columns[number]
        total = squares = 0.0
        for person in range(people):
            total += column[person]
        centre = total / people
        for person in range(people):
            squares += (column[person] - centre) ** 2
        spread = np.sqrt(squares / people)
        constant = spread <= 1e-7 * abs(centre)
        mean[number], sd[number] = centre, 1.0 if constant else spread
        scale = 0.0 if constant else 1 / spread
        for person in range(people):
            column[person] = (column[person] - centre) * scale
    return mean, sd


@numba.njit(cache=True, nogil=True, fastmath=True)
def _descend(
    curvature: Dosages,
    scale: float,
    gradient: Floats,
    start: Floats,
    l1: Floats,
    l2: Floats,
    tolerance: float,
) -> Floats:
    """Minimise the penalised quadratic model around `start`, one coordinate at a time."""
    beta, slope = start.copy(), gradient.astype(np.float32)
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for term in range(len(beta)):
            row = curvature[term]
            diagonal = scale * row[term]
            if diagonal == 0:
                continue
            pull = slope[term] + diagonal * beta[term]
            value = np.sign(pull) * max(abs(pull) - l1[term], 0.0) / (diagonal + l2[term])
            change = abs(value - beta[term]) * (diagonal + l2[term])
            if change > tolerance / 2 or np.sign(value) != np.sign(beta[term]):
                shift = np.float32(scale * (value - beta[term]))
                for other in range(len(beta)):
                    slope[other] -= shift * row[other]
                beta[term], largest = value, max(largest, change)
        if largest < tolerance:
            break
    return beta
