"""The bootstrap of AUC, O/E, TPR and FPR for every model and group (McCarthy 2021).

A replicate gives each woman a Poisson(1) count. For AUC and O/E all models and groups share the
counts: each model's women are sorted once, and one sweep in that order then serves every group and
128 replicates. TPR and FPR are resampled apart, so that a new threshold needs no new sweep.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import pdtr

from prs_core.arrays import Flags, Floats, Integers
from prs_core.assessment.concordance import at_or_above
from prs_core.errors import UndefinedStatisticError
from prs_core.progress import Progress, silent
from prs_core.validation.estimate import Estimate, wald

METRICS = ("auc", "observed_expected")
_BLOCK = 128
_DRAWN_AT_ONCE = 512
_POISSON = np.searchsorted(pdtr(np.arange(12), 1), (np.arange(2**16) + 0.5) / 2**16).astype("u1")


@dataclass(frozen=True)
class Sample:
    """The women of one group, as row numbers, with their weights for censoring."""

    rows: Integers
    weight: Floats


def resamples(women: int, replicates: int, seed: int) -> Iterator[NDArray[np.uint8]]:
    """Counts, women by replicates, in blocks that reuse one array.

    The first column of the first block is the cohort itself, and `replicates` more follow.
    """
    if not replicates:
        yield np.ones((women, 1), dtype=np.uint8)
        return
    random = np.random.PCG64(seed)
    counts = np.empty((women, _BLOCK), dtype=np.uint8)
    for done in range(0, replicates + 1, _BLOCK):
        for start in range(0, women, _DRAWN_AT_ONCE):
            part = counts[start : start + _DRAWN_AT_ONCE].reshape(-1)
            _POISSON.take(random.random_raw(len(part) // 4).view(np.uint16), out=part, mode="wrap")
        if done == 0:
            counts[:, 0] = 1
        yield counts


def _memberships(women: int, samples: Sequence[Sample]) -> tuple[Integers, Floats]:
    """Each woman's groups, padded with -1, and her weight in each."""
    filled = np.zeros(women, dtype=np.intp)
    for sample in samples:
        filled[sample.rows] += 1
    groups = np.full((women, filled.max()), -1, dtype=np.int16)
    weights = np.zeros(groups.shape)
    filled[:] = 0
    for number, sample in enumerate(samples):
        groups[sample.rows, filled[sample.rows]] = number
        weights[sample.rows, filled[sample.rows]] = sample.weight
        filled[sample.rows] += 1
    return groups, weights


def _steps(risk: Floats, case: Flags) -> tuple[Integers, Floats, Flags]:
    """The controls by rising risk with the cases among them, and their risks and outcomes.

    A case comes twice, before and after the controls with her very risk, and counts half each
    time. That makes a tie count half.
    """
    cases, controls = np.flatnonzero(case), np.flatnonzero(~case)
    controls = controls[np.argsort(risk[controls])]
    ordered = risk[controls]
    places = [ordered.searchsorted(risk[cases], side) for side in ("left", "right")]
    women = np.insert(controls, np.concatenate(places), np.tile(cases, 2))
    return women, risk[women], case[women]


def bootstrap(
    risks: Sequence[Floats],
    case: Flags,
    samples: Sequence[Sample],
    *,
    replicates: int,
    seed: int,
    progress: Progress = silent,
) -> dict[str, Floats]:
    """Each of `METRICS` as an array of models by samples by 1 + `replicates`.

    Entry 0 of the last axis is the estimate itself. NaN marks a resample with nobody to compare.
    """
    from prs_core.validation.sweep import sweep

    groups, weights = _memberships(len(case), samples)
    orders = [_steps(risk, case) for risk in risks]
    blocks: list[Floats] = []
    for counts in resamples(len(case), replicates, seed):
        progress(len(blocks) * _BLOCK / (replicates + 1), "Resampling")
        block = []
        for order in orders:
            totals = np.zeros((4, len(samples), counts.shape[1]))
            sweep(*order, groups, weights, counts, totals)
            cases, controls, concordant, expected = totals
            block.append([_ratio(concordant, cases * controls), _ratio(cases, expected)])
        blocks.append(np.stack(block, axis=1))
    return dict(zip(METRICS, np.concatenate(blocks, axis=-1)[..., : replicates + 1], strict=True))


def share_at_or_above(
    risks: Sequence[Floats], sample: Sample, *, threshold: float, replicates: int, seed: int
) -> Floats:
    """The sample's weighted share at high risk, as an array of models by 1 + `replicates`.

    Most women have the same weight, and the counts of n of them sum to one Poisson(n) count. So
    only the others are drawn one by one.
    """
    rows, weight = sample.rows[sample.weight > 0], sample.weight[sample.weight > 0]
    usual = np.median(weight) if len(weight) else 1.0
    apart = weight != usual
    high = np.array([at_or_above(risk[rows], threshold) for risk in risks])
    members = np.vstack([high[:, apart], np.ones(apart.sum())]) * weight[apart]
    blocks = [members @ counts for counts in resamples(int(apart.sum()), replicates, seed)]
    sums = np.hstack(blocks)[:, : replicates + 1]
    shares = []
    for above, count in zip(sums[:-1], (high & ~apart).sum(axis=1), strict=True):
        sizes = [count, (~apart).sum() - count]
        drawn = np.random.default_rng([seed, 1]).poisson(sizes, (replicates, 2))
        more, others = usual * np.vstack([sizes, drawn]).T
        shares.append(_ratio(above + more, sums[-1] + more + others))
    return np.minimum(shares, 1)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.full(part.shape, np.nan), where=whole > 0)


def _defined(draws: Floats) -> Floats:
    if np.isnan(draws[0]):
        raise UndefinedStatisticError("There are no cases, no controls or no expected cases.")
    return draws[1:][~np.isnan(draws[1:])]


def percentile_interval(draws: Floats) -> Estimate:
    """The estimate with the middle 95% of its replicates."""
    replicates = _defined(draws)
    if len(replicates) < 2:
        return Estimate(float(draws[0]))
    low, high = np.quantile(replicates, [0.025, 0.975]).tolist()
    return Estimate(float(draws[0]), low, high, float(replicates.std(ddof=1)))


def difference_test(first: Floats, second: Floats) -> Estimate:
    """The difference squared over its bootstrap variance, on chi-square with one degree."""
    replicates = _defined(first - second)
    if len(replicates) < 2:
        raise UndefinedStatisticError("The test needs bootstrap replicates.")
    return wald(first[0] - second[0], replicates.std(ddof=1))
