"""The association scan: a covariate-adjusted logistic regression for every variant.

The model without a variant is fitted once. Each variant starts from that fit, takes cheap steps
that reuse its information matrix, and ends with exact Newton steps, so the result is the true
maximum-likelihood estimate with its Wald standard error. Variants go through in blocks, as
single-precision matrix products.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from prs_core.arrays import Floats, Integers
from prs_core.errors import UndefinedStatisticError
from prs_core.progress import Progress, silent
from prs_core.training.chunks import (
    Dosages,
    DosageSource,
    fill_missing,
    map_in_order,
    read_dosages,
    split_rows,
)
from prs_core.training.logistic import COLLINEAR, fit_logistic, wald_p, with_intercept

Singles = NDArray[np.float32]

_CALLS_PER_BLOCK = 400_000  # a block's arrays stay in the processor's cache
_CHEAP_STEPS = 4
_CHEAP_UNTIL = 3e-4
_NEWTON_STEPS = 20
_CONVERGED = 1e-5
_SEPARATED = 10.0  # a log odds ratio per allele that only separation reaches


@dataclass(frozen=True)
class NullModel:
    """The fit of one outcome on the covariates alone."""

    members: Integers
    """Who has this outcome defined, numbered within the people scanned."""
    sign: Singles
    """1 for a case, -1 for a control."""
    log_odds: Singles
    residual: Singles
    weight: Singles
    basis: Singles
    """Intercept and covariates, [term, member], rotated so that their information is 1."""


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
    arrays = 2 * case - 1, fit.log_odds, case - risk, risk * (1 - risk), fit.whiten(terms)
    return NullModel(members, *(np.ascontiguousarray(each, np.float32) for each in arrays))


def scan(
    source: DosageSource,
    rows: Integers,
    people: Integers,
    nulls: Sequence[NullModel],
    progress: Progress = silent,
) -> list[Scan]:
    """Scan the variants `rows` in `people`, for each null model."""
    work = partial(scan_chunk, source, people=people, nulls=nulls)
    chunks = map_in_order(work, split_rows(rows, len(people)), progress, "Association scan")
    return [Scan(*outcome) for outcome in np.concatenate(list(chunks), axis=2)]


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
    first, second = np.triu_indices(len(null.basis))
    products = null.basis[first] * null.basis[second]
    size = max(_CALLS_PER_BLOCK // dosages.shape[1], 8)
    blocks = (dosages[start : start + size] for start in range(0, len(dosages), size))
    return np.hstack([_scan_block(block, null, products) for block in blocks])


def _scan_block(dosages: Dosages, null: NullModel, products: Singles) -> Floats:
    # With the covariates projected out, the null information is diagonal in every term.
    explained = dosages @ (null.basis * null.weight).T
    adjusted = dosages - explained @ null.basis
    information = (adjusted * adjusted) @ null.weight
    testable = information > COLLINEAR * (information + (explained**2).sum(axis=1))
    adjusted, information = adjusted[testable], information[testable]

    estimates = np.zeros((len(adjusted), len(null.basis) + 1))
    estimates[:, -1] = (adjusted @ null.residual) / information
    _cheap_steps(adjusted, information, estimates, null)
    result = np.full((2, len(dosages)), np.nan)
    result[:, testable] = _newton_steps(adjusted, estimates, null, products)
    return result


def _signed_risks(adjusted: Singles, estimates: Floats, null: NullModel) -> Singles:
    """2 x risk - 1, for each variant's model and each person."""
    halves = (estimates / 2).astype(np.float32)
    values = halves[:, :-1] @ null.basis
    values += null.log_odds / 2
    values += halves[:, -1:] * adjusted
    return np.tanh(values, out=values)


def _gradients(adjusted: Singles, signed: Singles, null: NullModel) -> Floats:
    residual = null.sign - signed
    return np.column_stack([residual @ null.basis.T, np.vecdot(residual, adjusted)]) / 2


def _cheap_steps(
    adjusted: Singles, information: Singles, estimates: Floats, null: NullModel
) -> None:
    # Far from the null its information is a poor guide, so Newton starts those from nearer by.
    moving = np.flatnonzero(np.abs(estimates[:, -1]) < 1)
    estimates[:, -1] = np.clip(estimates[:, -1], -1, 1)
    for _ in range(_CHEAP_STEPS):
        block = adjusted if len(moving) == len(adjusted) else adjusted[moving]
        step = _gradients(block, _signed_risks(block, estimates[moving], null), null)
        step[:, -1] /= information[moving]
        estimates[moving] += step
        moving = moving[np.abs(step[:, -1]) > _CHEAP_UNTIL]
        if not len(moving):
            return


def _newton_steps(
    adjusted: Singles, estimates: Floats, null: NullModel, products: Singles
) -> Floats:
    result = np.full((2, len(adjusted)), np.nan)
    moving = np.arange(len(adjusted))
    for _ in range(_NEWTON_STEPS):
        if not len(moving):
            break
        block = adjusted if len(moving) == len(adjusted) else adjusted[moving]
        signed = _signed_risks(block, estimates[moving], null)
        inverse = np.linalg.inv(_information(block, signed, null, products))
        step = (inverse @ _gradients(block, signed, null)[:, :, None])[:, :, 0]
        # In log odds: per allele, or as the root mean square of what the covariates add.
        shift = np.linalg.norm(step[:, :-1], axis=1) / np.sqrt(null.weight.sum())
        change = np.maximum(np.abs(step[:, -1]), shift)
        estimates[moving] += step / np.maximum(change, 1)[:, None]
        # Where the likelihood is flat, rounding outweighs a fixed tolerance.
        variance = np.abs(inverse[:, -1, -1])
        done = change < _CONVERGED * np.clip(variance, 1, 100)
        result[:, moving[done]] = estimates[moving[done], -1], np.sqrt(variance[done])
        moving = moving[~done & (np.abs(estimates[moving, -1]) < _SEPARATED)]
    return result


def _information(adjusted: Singles, signed: Singles, null: NullModel, products: Singles) -> Floats:
    """Each variant's information matrix, with the variant as the last term."""
    weight = np.square(signed)
    np.subtract(1, weight, out=weight)
    terms = len(null.basis)
    first, second = np.triu_indices(terms)
    matrix = np.empty((len(adjusted), terms + 1, terms + 1))
    matrix[:, first, second] = matrix[:, second, first] = weight @ products.T
    weight *= adjusted
    matrix[:, -1, :-1] = matrix[:, :-1, -1] = weight @ null.basis.T
    matrix[:, -1, -1] = np.vecdot(weight, adjusted)
    return matrix / 4 + 1e-12 * np.eye(terms + 1)  # never exactly singular
