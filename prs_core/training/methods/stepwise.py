"""Mavaddat et al. (2019): forward selection by region, then by chromosome, with joint weights."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from prs_core.arrays import Floats, Integers
from prs_core.progress import Progress, part
from prs_core.training.development import Development, by_rising
from prs_core.training.forward import forward_select
from prs_core.training.models import Additive, Fitted
from prs_core.training.settings import ER_NEGATIVE, OVERALL
from prs_core.training.subtypes import joint_weights, subtype_scores
from prs_core.wording import listing

PRUNING_R2 = 0.9
_HALF_REGION = 500_000
# The weights come from one regression on every selected variant, which bounds their number.
_MOST_CANDIDATES, _PEOPLE_PER_CANDIDATE = 2_000, 4


def fit(study: Development, progress: Progress) -> list[Fitted]:
    """Select at each threshold, and choose among them in validation."""
    p = candidate_p(study, part(progress, 0, 0.4))
    most = min(_MOST_CANDIDATES, len(study.train) // _PEOPLE_PER_CANDIDATE)
    thresholds = sorted(study.settings.thresholds)
    candidates, skipped = [], []
    for done, threshold in enumerate(thresholds):
        tick = partial(
            progress, 0.4 + 0.5 * done / len(thresholds), f"Selecting at p < {threshold:g}"
        )
        score = score_at(study, p, threshold, tick) if (p < threshold).sum() <= most else None
        if score is None:
            skipped.append(f"{threshold:g}")
        else:
            candidates.append(score)
    nothing = Additive.of(study.rows[:0], np.empty(0))
    overall, table = study.choose("stepwise", OVERALL, candidates or [nothing])
    subtypes, tables = subtype_scores(study, "stepwise", overall)
    notes = [
        f"stepwise left out p < {listing(skipped)}: too many variants pass for one joint "
        "regression in this study. The lasso and stepwise-bins can take more."
    ]
    description = "Regional forward selection with joint weights, after Mavaddat 2019."
    models, tuning = {OVERALL: overall, **subtypes}, {"tuning": pd.concat([table, *tables])}
    return [Fitted("stepwise", description, models, tuning, notes if skipped else ())]


def candidate_p(study: Development, progress: Progress) -> Floats:
    """By place, the smaller of the overall and ER-negative p; 1 for a variant pruned away."""
    p = np.min([study.scans[outcome].p for outcome in _outcomes(study)], axis=0)
    return np.where(study.unlinked(PRUNING_R2, progress), p, 1)


def score_at(
    study: Development, p: Floats, threshold: float, tick: Callable[[], None]
) -> Additive | None:
    """The score at one threshold; None where its joint regression has no estimate."""
    outcomes = [study.adjusted[outcome] for outcome in _outcomes(study)]

    def select(groups: Iterator[Integers]) -> Integers:
        chosen = [
            group[forward_select(study.dosages(group), outcomes, threshold, tick)]
            for group in groups
        ]
        return np.sort(np.concatenate([np.empty(0, np.int64), *chosen]))

    regional = select(_regions(np.flatnonzero(p < threshold), p, study.coordinates))
    chromosome = study.variants.chromosome[study.rows[regional]]
    final = select(regional[chromosome == each] for each in np.unique(chromosome))
    weights = joint_weights(study, study.dosages(final), OVERALL)
    if weights is None:
        return None
    return Additive.of(study.rows[final], weights, f"p < {threshold:g}")


def _outcomes(study: Development) -> list[str]:
    return [outcome for outcome in (OVERALL, ER_NEGATIVE) if outcome in study.scans]


def _regions(candidates: Integers, p: Floats, coordinates: Integers) -> Iterator[Integers]:
    """Each is centred on the strongest candidate that no earlier region took."""
    free, at = np.ones(len(candidates), bool), coordinates[candidates]
    for centre in by_rising(p[candidates]):
        if free[centre]:
            region = free & (np.abs(at - at[centre]) <= _HALF_REGION)
            free &= ~region
            yield candidates[region]
