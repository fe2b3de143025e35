"""The association scan: a covariate-adjusted logistic regression for every variant.

The model without a variant is fitted once. Each variant starts from a series expansion around
that fit and ends with exact Newton steps, so the result is the true maximum-likelihood estimate
with its Wald standard error. Variants go through in blocks, as single-precision matrix products.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from prs_core.arrays import Floats, Integers
from prs_core.errors import UndefinedStatisticError
from prs_core.genotypes.excerpts import StudyCounts
from prs_core.genotypes.study import Study
from prs_core.parallel import Shipping, map_in_order
from prs_core.progress import Progress, silent
from prs_core.training.chunks import (
    Dosages,
    DosageSource,
    fill_missing,
    read_dosages,
    split_rows,
)
from prs_core.training.logistic import COLLINEAR, fit_logistic, wald_p, with_intercept

if TYPE_CHECKING:
    from prs_core.cluster.client import Cluster

Singles = NDArray[np.float32]

_CALLS_PER_BLOCK = 400_000  # a block's arrays stay in the processor's cache
_CHUNKS_PER_BATCH = 16  # on a cluster, about a second of work
_NEWTON_STEPS = 20
_SE_ERROR = 1e-6
_ROUNDING = 1e-4
_NEGLIGIBLE = 1e-5
_SEPARATED = 10.0  # a log odds ratio per allele that only separation reaches


@dataclass(frozen=True)
class NullModel:
    """The fit of one outcome on the covariates alone."""

    members: Integers
    """Who has this outcome defined, numbered within the people scanned."""
    case: Singles
    residual: Singles
    weight: Singles
    basis_and_log_odds: Singles
    """`basis`, with the fitted log odds as a last row."""

    @property
    def basis(self) -> Singles:
        """Intercept and covariates, [term, member], rotated so that their information is 1."""
        return self.basis_and_log_odds[:-1]

    @cached_property
    def sums(self) -> "_Sums":
        """Kept, since in a biobank they take longer to make than a chunk takes to scan."""
        return _Sums.of(self)


@dataclass(frozen=True)
class Scan:
    """Per variant. A constant, collinear or separated one has NaN, and p = 1."""

    beta: Floats
    """The log odds ratio per effect allele."""
    se: Floats

    @property
    def p(self) -> Floats:
        """The two-sided Wald p-value."""
        return wald_p(self.beta / self.se)


def fit_null(outcome: Floats, covariates: Floats) -> NullModel:
    """`outcome` is 1, 0 or NaN (left out) per person; `covariates` is [covariate, person]."""
    members = np.flatnonzero(~np.isnan(outcome))
    terms, case = with_intercept(covariates[:, members]), outcome[members]
    fit = fit_logistic(terms, case) if len(members) else None
    if fit is None:
        raise UndefinedStatisticError(
            "The covariates alone tell the training cases from the controls, so no variant can "
            "be tested. Leave out a covariate that follows from the outcome, or merge its small "
            "categories."
        )
    risk = expit(fit.log_odds)
    arrays = case, case - risk, risk * (1 - risk), np.vstack([fit.whiten(terms), fit.log_odds])
    return NullModel(members, *(np.ascontiguousarray(each, np.float32) for each in arrays))


def scan(
    source: DosageSource,
    rows: Integers,
    people: Integers,
    nulls: Sequence[NullModel],
    progress: Progress = silent,
    cluster: "Cluster | None" = None,
) -> list[Scan]:
    """Scan the variants `rows` in `people`, for each null model. A cluster needs a `Study`."""
    shipping = None
    if cluster:
        assert isinstance(source, Study)
        source = source.genotypes
        shipping = Shipping(cluster, _portable, source.common_parts, _CHUNKS_PER_BATCH)
    tasks = [(source, chunk) for chunk in split_rows(rows, len(people))]
    work = partial(_scan_task, people=people, nulls=nulls)
    chunks = map_in_order(work, tasks, progress, "Association scan", shipping=shipping)
    return [Scan(*outcome) for outcome in np.concatenate(list(chunks), axis=2)]


def _scan_task(
    task: tuple[DosageSource, Integers], people: Integers, nulls: Sequence[NullModel]
) -> Floats:
    return scan_chunk(*task, people=people, nulls=nulls)


def _portable(task: tuple[StudyCounts, Integers]) -> tuple[StudyCounts, Integers]:
    genotypes, rows = task
    return genotypes.excerpt(rows), rows


def scan_chunk(
    source: DosageSource, rows: Integers, *, people: Integers, nulls: Sequence[NullModel]
) -> Floats:
    """One chunk, indexed [null model, beta or SE, variant]. It depends on its arguments alone.

    A missing call takes the variant's mean in `people`.
    """
    dosages = fill_missing(read_dosages(source, rows, people))
    return np.stack([scan_dosages(dosages, null) for null in nulls])


def scan_dosages(dosages: Dosages, null: NullModel) -> Floats:
    """Beta and SE, [2, variant], for complete dosages that are already in memory."""
    if len(null.members) < dosages.shape[1]:
        dosages = dosages.take(null.members, axis=1)
    size = max(_CALLS_PER_BLOCK // dosages.shape[1], 8)
    blocks = (dosages[start : start + size] for start in range(0, len(dosages), size))
    return np.hstack([_scan_block(block, null, null.sums) for block in blocks])


class _Sums(NamedTuple):
    """Rows of weights per person, stacked so that one pass over a block takes many sums."""

    of_dosages: Singles
    """The overlap with each covariate, then the score."""
    of_squares: Singles
    """The second-order pull on each covariate, then the information."""
    of_cubes: Singles
    of_fourth_powers: Singles
    of_weights: Singles
    """The product of each pair of covariates."""

    @classmethod
    def of(cls, null: NullModel) -> "_Sums":
        basis, weight = null.basis, null.weight
        slope = weight * (1 - 2 * (null.case - null.residual))  # of the weight, in the log odds
        first, second = np.triu_indices(len(basis))
        return cls(
            np.vstack([basis * weight, null.residual]),
            np.vstack([basis * (-slope / 2), weight]),
            slope / 2,
            weight * (1 - 6 * weight) / 6,
            basis[first] * basis[second],
        )


def _scan_block(dosages: Dosages, null: NullModel, sums: _Sums) -> Floats:
    # With the covariates projected out, the null information is diagonal in every term.
    linear = dosages @ sums.of_dosages.T
    adjusted = linear[:, :-1] @ null.basis
    np.subtract(dosages, adjusted, out=adjusted)
    powers = np.square(adjusted)
    squared = powers @ sums.of_squares.T
    cubed = np.multiply(powers, adjusted, out=powers) @ sums.of_cubes
    fourth = np.multiply(powers, adjusted, out=powers) @ sums.of_fourth_powers
    information = squared[:, -1]
    testable = information > COLLINEAR * (information + (linear[:, :-1] ** 2).sum(axis=1))
    moments = linear[:, -1], information, squared[:, :-1], cubed, fourth
    estimates = _series_estimates(*(each[testable] for each in moments))
    adjusted = adjusted if testable.all() else adjusted[testable]
    result = np.full((2, len(dosages)), np.nan)
    result[:, testable] = _newton_steps(adjusted, estimates, null, sums.of_weights)
    return result


def _series_estimates(
    score: Singles, information: Singles, shift: Singles, quadratic: Singles, fourth: Singles
) -> Floats:
    """Solve the likelihood equations expanded to third order around the null model.

    For most variants this is so close that one Newton step confirms it. The covariates move by
    `shift` times beta squared.
    """
    cubic = fourth - 2 * (shift**2).sum(axis=1)
    first = beta = np.clip(score / information, -1, 1).astype(float)
    for _ in range(3):
        beta = np.clip((score - quadratic * beta**2 - cubic * beta**3) / information, -1, 1)
    trusted = np.abs(first) < 0.5
    return np.column_stack([shift * (trusted * beta**2)[:, None], np.where(trusted, beta, first)])


def _risks(adjusted: Singles, estimates: Floats, null: NullModel) -> Singles:
    """For each variant's model and each person. scipy's expit is not vectorised."""
    negated = -estimates.astype(np.float32)
    values = negated[:, -1:] * adjusted
    negated[:, -1] = -1
    values += negated @ null.basis_and_log_odds
    with np.errstate(over="ignore"):
        np.exp(values, out=values)
    values += 1
    return np.divide(1, values, out=values)


def _gradients(adjusted: Singles, risks: Singles, null: NullModel) -> Floats:
    """Overwrites `risks`."""
    residual = np.subtract(null.case, risks, out=risks)
    return np.column_stack([residual @ null.basis.T, np.vecdot(residual, adjusted)]).astype(float)


def _newton_steps(
    adjusted: Singles, estimates: Floats, null: NullModel, products: Singles
) -> Floats:
    result = np.full((2, len(adjusted)), np.nan)
    moving, last_change = np.arange(len(adjusted)), np.full(len(adjusted), np.inf)
    for _ in range(_NEWTON_STEPS):
        if not len(moving):
            break
        block = adjusted if len(moving) == len(adjusted) else adjusted[moving]
        risks = _risks(block, estimates[moving], null)
        inverse = np.linalg.inv(_information(block, estimates[moving, -1], risks, null, products))
        step = (inverse @ _gradients(block, risks, null)[:, :, None])[:, :, 0]
        # In log odds: per allele, or as the root mean square of what the covariates add.
        shift = np.linalg.norm(step[:, :-1], axis=1) / np.sqrt(null.weight.sum())
        change = np.maximum(np.abs(step[:, -1]), shift)
        estimates[moving] += step / np.maximum(change, 1)[:, None]
        # The SE is from before the step, and off by less than SE x step. Where the likelihood
        # is flat, rounding stops the steps from shrinking before they get that small.
        se = np.sqrt(np.abs(inverse[:, -1, -1]))
        stalled = (change > last_change[moving] / 2) & (change < _ROUNDING * np.minimum(se, 10))
        done = (change * se < _SE_ERROR) | stalled
        last_change[moving] = change
        result[:, moving[done]] = estimates[moving[done], -1], se[done]
        moving = moving[~done & (np.abs(estimates[moving, -1]) < _SEPARATED)]
    return result


def _information(
    adjusted: Singles, beta: Floats, risks: Singles, null: NullModel, products: Singles
) -> Floats:
    """Each variant's information matrix, with the variant as the last term.

    The covariates' own block is the costly part. A weak variant hardly moves it from the
    identity, and it reaches the SE only through the variant's overlap with the covariates, so it
    is worked out only where the two together could show.
    """
    weighted = 1 - risks
    weighted *= risks
    weighted *= adjusted
    terms = len(null.basis)
    matrix = np.tile(np.eye(terms + 1), (len(adjusted), 1, 1))
    matrix[:, -1, :-1] = matrix[:, :-1, -1] = cross = weighted @ null.basis.T
    matrix[:, -1, -1] = own = np.vecdot(weighted, adjusted)
    moved = np.abs(beta) * np.sqrt(own / null.weight.sum())
    strong = (np.abs(beta) > 0.3) | (moved * (cross**2).sum(axis=1) > _NEGLIGIBLE * own)
    if strong.any():
        first, second = np.triu_indices(terms)
        weight = risks[strong] * (1 - risks[strong])
        rows, block = np.flatnonzero(strong)[:, None], weight @ products.T
        matrix[rows, first, second] = matrix[rows, second, first] = block
    return matrix + 1e-12 * np.eye(terms + 1)  # never exactly singular
