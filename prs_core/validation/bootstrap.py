"""The bootstrap of AUC, O/E, TPR and FPR for every model and group (McCarthy 2021).

A replicate gives each woman a Poisson(1) count, which all models and groups share. One sweep
through a group's women, in a model's order, serves every replicate. TPR and FPR are resampled
apart, so that a new threshold needs no new sweep.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from prs_core.arrays import Flags, Floats, Integers
from prs_core.assessment.concordance import at_or_above
from prs_core.errors import UndefinedStatisticError
from prs_core.parallel import map_in_order
from prs_core.progress import Progress, silent
from prs_core.validation.estimate import Estimate, wald
from prs_core.validation.metrics import FEWEST_CASES

METRICS = ("auc", "observed_expected")
_POOL_PER_REPLICATE = 256
_ROUNDING = 1e-11


@dataclass(frozen=True)
class Sample:
    """The women of one group, as row numbers, with their weights for censoring."""

    rows: Integers
    weight: Floats


@dataclass(frozen=True)
class Resamples:
    """Woman `i` has the count `pool[starts[i] + r]` in replicate `r`.

    The starts are distinct and random, so the counts of one replicate are independent. Two
    replicates reuse a count only for different women, which leaves their statistics all but
    uncorrelated. The pool fits the processor's cache, as women times replicates counts would not.
    """

    pool: NDArray[np.float32]
    starts: Integers
    replicates: int
    seed: int

    @classmethod
    def of(cls, women: int, replicates: int, seed: int) -> "Resamples":
        pool, starts = _pool(max(women, _POOL_PER_REPLICATE * replicates), replicates, seed)
        return cls(pool, starts[:women], replicates, seed)

    def totals(self, rows: Integers, weight: Floats, risk: Floats, case: Flags) -> Floats:
        """The `sweep` of these women: first as they are, then in each replicate."""
        from prs_core.validation.sweep import sweep

        once = sweep(np.ones(1, np.float32), np.zeros_like(rows), weight, risk, case, 1)
        drawn = sweep(self.pool, self.starts[rows], weight, risk, case, self.replicates)
        return np.hstack([once, drawn])


@lru_cache(maxsize=1)
def _pool(places: int, replicates: int, seed: int) -> tuple[NDArray[np.float32], Integers]:
    """Counts, and starts in random order. They depend on no woman, so each filter reuses them."""
    random = np.random.default_rng(seed)
    return random.poisson(1, places + replicates).astype(np.float32), random.permutation(places)


def _steps(risk: Floats, case: Flags) -> Integers:
    """The controls by rising risk with the cases among them.

    A case comes twice, before and after the controls with her very risk, and counts half each
    time. That makes a tie count half.
    """
    cases, controls = np.flatnonzero(case), np.flatnonzero(~case)
    controls = controls[np.argsort(risk[controls])]
    ordered = risk[controls]
    places = [ordered.searchsorted(risk[cases], side) for side in ("left", "right")]
    return np.insert(controls, np.concatenate(places), np.tile(cases, 2))


def bootstrap(
    risks: Sequence[Floats],
    case: Flags,
    samples: Sequence[Sample],
    resamples: Resamples,
    progress: Progress = silent,
) -> dict[str, Floats]:
    """Each of `METRICS` as an array of models by samples by 1 + replicates.

    Entry 0 of the last axis is the estimate itself. NaN marks a resample with nobody to compare.
    """

    def swept(task: tuple[Floats, Sample]) -> Floats:
        risk, sample = task
        steps = _steps(risk[sample.rows], case[sample.rows])
        rows = sample.rows[steps]
        return resamples.totals(rows, sample.weight[steps], risk[rows], case[rows])

    totals = np.stack(list(map_in_order(swept, [*product(risks, samples)], progress, "Resampling")))
    cases, controls, concordant, expected = totals.swapaxes(0, 1).reshape(
        4, len(risks), len(samples), -1
    )
    ratios = _ratio(concordant, cases * controls), _ratio(cases, expected)
    return dict(zip(METRICS, ratios, strict=True))


def share_at_or_above(
    risks: Sequence[Floats], sample: Sample, resamples: Resamples, *, threshold: float
) -> Floats:
    """The sample's weighted share at high risk, as an array of models by 1 + replicates.

    Most women have the same weight, and the counts of n of them sum to one Poisson(n) count. So
    only the others are drawn one by one.
    """
    rows, weight = sample.rows[sample.weight > 0], sample.weight[sample.weight > 0]
    usual = np.median(weight) if len(weight) else 1.0
    apart = weight != usual
    own_weight, no_case = weight[apart], np.zeros(apart.sum(), dtype=bool)
    shares = []
    for risk in risks:
        high = at_or_above(risk[rows], threshold)
        _, whole, _, above = resamples.totals(
            rows[apart], own_weight, own_weight * high[apart], no_case
        )
        sizes = [(high & ~apart).sum(), (~high & ~apart).sum()]
        drawn = np.random.default_rng([resamples.seed, 1]).poisson(sizes, (resamples.replicates, 2))
        more, others = usual * np.vstack([sizes, drawn]).T
        shares.append(_ratio(above + more, whole + more + others))
    return np.minimum(shares, 1)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0)


def _defined(draws: Floats) -> Floats:
    if np.isnan(draws[0]):
        raise UndefinedStatisticError("There are no cases, no controls or no expected cases.")
    return draws[1:][~np.isnan(draws[1:])]


def percentile_interval(draws: Floats, *, among: int | None = None) -> Estimate:
    """The estimate with the middle 95% of its replicates.

    `among` is the number of cases, for a statistic that rests on them.
    """
    replicates = _defined(draws)
    if len(replicates) < 2 or (among is not None and among < FEWEST_CASES):
        return Estimate(float(draws[0]))
    low, high = np.quantile(replicates, [0.025, 0.975]).tolist()
    return Estimate(float(draws[0]), low, high, float(replicates.std(ddof=1)))


def difference_test(first: Floats, second: Floats) -> Estimate:
    """The difference squared over its bootstrap variance, on chi-square with one degree."""
    gaps = np.where(abs(first - second) < _ROUNDING, 0, first - second)
    replicates = _defined(gaps)
    if len(replicates) < 2:
        raise UndefinedStatisticError("The test needs bootstrap replicates.")
    return wald(gaps[0], replicates.std(ddof=1))
