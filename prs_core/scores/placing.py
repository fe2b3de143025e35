"""From allele counts to a raw score, and on to z for her ancestry."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from prs_core.arrays import Flags, Floats, Integers
from prs_core.genotypes.counts import as_dosages
from prs_core.progress import Progress, silent
from prs_core.scores.genotyped import Genotyped
from prs_core.scores.published import ANCESTRIES, AUTO, MAINLY, NOISE
from prs_core.scores.score import LOADED, Outcome, Reference
from prs_core.scores.sums import site_sums

MIN_COVERAGE = 0.25
FARTHEST_Z = 10
"""Beyond this, a loaded score's weights, mean and SD do not belong together."""
_UNFILLABLE_SDS = 0.1
"""How large the weights of missing variants with no frequency may be, summed, in SDs."""
_USUAL_ARRAY_LOSS = 0.03
"""The share of variance that no-calls may take before a proxy table's accuracy is lowered."""


class Obstacle(enum.IntEnum):
    """Why a woman gets no risk from the score. With any but the last she has no z either."""

    NONE = 0
    CARRIERS_ONLY = enum.auto()
    NOT_A_GENOME = enum.auto()
    LOW_COVERAGE = enum.auto()
    NO_REFERENCE = enum.auto()
    NO_ANCESTRY = enum.auto()
    OTHER_ANCESTRY = enum.auto()
    UNFILLABLE = enum.auto()
    IMPLAUSIBLE = enum.auto()
    NO_EFFECT_SIZE = enum.auto()


class Placed(NamedTuple):
    """One outcome under one choice of ancestry. One entry per person; NaN is unknown."""

    raw: Floats
    coverage: Floats
    z: Floats
    sd: Floats
    log_or: Floats
    obstacle: Integers


def references_for(outcome: Outcome, ancestry: str) -> Sequence[Reference]:
    if ancestry == AUTO and outcome.components:
        return outcome.components
    return [outcome.references.get(ancestry, outcome.default)]


def mix_of(references: Sequence[Reference], shares: Floats) -> Floats:
    """References by people. Unknown ancestry takes the first reference, for the raw score only."""
    if len(references) == 1:
        return np.ones((1, len(shares)))
    return np.where(np.isnan(shares), np.eye(len(references))[0], shares).T


@dataclass(frozen=True)
class _Terms:
    """Where one reference's quantities are among those summed over missing sites."""

    mean: int
    variance: int
    unfillable: int


class Tally:
    """Everything summed over a range of people's genotypes, for some choices of ancestry."""

    def __init__(
        self,
        genotyped: Genotyped,
        people: range,
        choices: Sequence[str],
        *,
        with_ancestry: bool,
        progress: Progress = silent,
    ) -> None:
        self._genotyped, self._people = genotyped, people
        score, match = genotyped.score, genotyped.match
        self._terms: dict[Reference, _Terms] = {}
        quantities = self._quantities(choices)
        self._totals = quantities.sum(axis=1)
        trusted = np.diff(match.starts) > 0
        trusted[genotyped.masked] = False
        kept = site_sums(score, match, np.flatnonzero(trusted), quantities, people, progress)
        masked = site_sums(score, match, genotyped.masked, quantities[:1], people)
        self._missing = kept.missing + (quantities @ ~trusted)[:, None]
        self.missing = (self._missing[0] + masked.missing[0] - len(genotyped.masked)).astype(int)
        self.observed = kept.observed + masked.observed
        self._known, self._proxied = kept.observed, np.zeros_like(self._missing)
        self._informed = self._proxied
        if proxies := genotyped.proxies:
            estimates, used, informed = proxies.estimates(match, people)
            weights = np.array([o.weights[proxies.table.targets] for o in score.outcomes.values()])
            self._known = kept.observed + weights @ (estimates * used)
            self._proxied = quantities[:, proxies.table.targets] @ used
            self._informed = quantities[:, proxies.table.targets] @ (used * informed)
        self.used_proxies = self._proxied[0] > 0
        unknown = np.broadcast_to(np.nan, (len(people), len(ANCESTRIES)))
        self.shares = genotyped.markers.shares(people) if with_ancestry else unknown

    def _quantities(self, choices: Sequence[str]) -> Floats:
        """Quantities by sites. The first counts sites."""
        score = self._genotyped.score
        outcomes = {
            reference: outcome
            for outcome in score.outcomes.values()
            for choice in choices
            for reference in references_for(outcome, choice)
        }
        rows = np.zeros((1 + 3 * len(outcomes), len(score.sites)))
        rows[0] = 1
        for first, (reference, outcome) in zip(count(1, 3), outcomes.items()):
            terms = self._terms[reference] = _Terms(first, first + 1, first + 2)
            means, rows[terms.variance] = score.moments(outcome, reference)
            unknown = np.isnan(means)
            np.copyto(rows[terms.mean], means, where=~unknown)
            if reference.sd > 0:
                # Twice the variance at a frequency of a half is the squared weight.
                rows[terms.unfillable, unknown] = np.sqrt(2 * rows[terms.variance, unknown].clip(0))
        return rows

    def place(self, key: str, ancestry: str) -> Placed:
        """For one of the score's outcomes and one of the choices given at the start."""
        score = self._genotyped.score
        outcome = score.outcomes[key]
        references = references_for(outcome, ancestry)
        mix = mix_of(references, self.shares)
        terms = [self._terms[reference] for reference in references]
        means, variances = [t.mean for t in terms], [t.variance for t in terms]

        def mixed(sums: Floats, rows: list[int]) -> Floats:
            return np.einsum("rp,rp->p", sums[rows], mix)

        filling = mixed(self._missing, means) - mixed(self._proxied, means)
        raw = self._known[list(score.outcomes).index(key)] + filling
        variance = np.maximum(self._totals[variances] @ mix, 1e-300)
        lost = mixed(self._missing, variances) / variance
        if self.used_proxies.any():
            lost = self._lost_with_proxies(
                lost, mixed(self._informed, variances) / variance, references, mix
            )
        coverage = np.clip(1 - lost, 0, 1)
        mean = np.array([reference.mean for reference in references]) @ mix
        sd = np.sqrt(np.array([reference.sd for reference in references]) ** 2 @ mix)
        if score.predict:
            raw = self._predicted(references[0])
        elif not np.isnan(references[0].frequencies).any():
            # A stated mean can differ from what the scoring file's frequencies give. The filled
            # share of the score lacks that difference, so her mean must lack it too.
            mean -= lost * (mean - self._totals[means] @ mix)
        log_or = _mixed_log_or(references, mix)
        unfillable = mixed(self._missing, [t.unfillable for t in terms]) > _UNFILLABLE_SDS * sd
        z = (raw - mean) / sd
        obstacle = self._obstacle(outcome, ancestry, coverage, unfillable, z, log_or)
        has_z = (obstacle == Obstacle.NONE) | (obstacle == Obstacle.NO_EFFECT_SIZE)
        z, sd, log_or = (np.where(has_z, column, np.nan) for column in (z, sd, log_or))
        has_raw = (self.missing < len(score.sites)) & (not self._genotyped.shows_carriers_only)
        return Placed(np.where(has_raw, raw, np.nan), coverage, z, sd, log_or, obstacle)

    def _lost_with_proxies(
        self, lost: Floats, proxied: Floats, references: Sequence[Reference], mix: Floats
    ) -> Floats:
        """The table's residual, which was measured for the overall weights and serves for all."""
        assert self._genotyped.proxies is not None
        overall = self._genotyped.score.outcomes["overall"].references
        groups = [str(reference.ancestry) for reference in references]
        residuals = np.array([self._genotyped.proxies.table.residual_sd(g) for g in groups])
        residual = residuals**2 @ mix / (np.array([overall[g].sd for g in groups]) ** 2 @ mix)
        residual += np.maximum(lost - proxied - _USUAL_ARRAY_LOSS, 0)
        return np.where(self.used_proxies, np.minimum(lost, residual), lost)

    def _predicted(self, reference: Reference) -> Floats:
        score, match = self._genotyped.score, self._genotyped.match
        assert score.predict is not None
        dosages = as_dosages(match.dosages(np.arange(len(score.sites)), self._people)).T
        return score.predict(np.where(np.isnan(dosages), 2 * reference.frequencies, dosages))

    def _obstacle(
        self,
        outcome: Outcome,
        ancestry: str,
        coverage: Floats,
        unfillable: Flags,
        z: Floats,
        log_or: Floats,
    ) -> Integers:
        other_ancestry: Flags | bool = ancestry not in outcome.references
        if ancestry == AUTO:
            columns = [list(ANCESTRIES).index(code) for code in outcome.references]
            other_ancestry = self.shares[:, columns].sum(axis=1) < MAINLY
        is_loaded = self._genotyped.score.card.name == LOADED
        tests = {
            Obstacle.CARRIERS_ONLY: self._genotyped.aligned.carriers_only,
            Obstacle.NOT_A_GENOME: self._genotyped.too_few_variants,
            Obstacle.LOW_COVERAGE: coverage < MIN_COVERAGE,
            Obstacle.NO_REFERENCE: not outcome.references,
            Obstacle.NO_ANCESTRY: np.isnan(self.shares[:, 0]) & (ancestry == AUTO),
            Obstacle.OTHER_ANCESTRY: other_ancestry,
            Obstacle.UNFILLABLE: unfillable,
            Obstacle.IMPLAUSIBLE: (np.abs(z) > FARTHEST_Z) & is_loaded,
            Obstacle.NO_EFFECT_SIZE: np.isnan(log_or),
        }
        return np.select(list(tests.values()), list(map(np.int8, tests)), np.int8(Obstacle.NONE))


def _mixed_log_or(references: Sequence[Reference], mix: Floats) -> Floats:
    """Unknown if more than a trace of her ancestry has no effect size."""
    log_ors = np.array([reference.log_or for reference in references])
    known = ~np.isnan(log_ors)
    share = known @ mix
    return np.where(known, log_ors, 0) @ mix / np.where(share > 1 - NOISE, share, np.nan)
