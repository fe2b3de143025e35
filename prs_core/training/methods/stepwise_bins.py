"""Gao et al. (2022): forward selection in 5 Mb bins, for each outcome, with marginal weights."""

from functools import partial

import numpy as np
import pandas as pd

from prs_core.arrays import Floats, Integers
from prs_core.parallel import map_in_order
from prs_core.progress import Progress, part
from prs_core.training.development import Development, by_rising
from prs_core.training.forward import forward_select
from prs_core.training.joint import with_hybrid
from prs_core.training.linkage import prune
from prs_core.training.models import Additive, Fitted

_BIN = 5_000_000
_EDGE_ZONE = 1_000_000
_PRUNING_R2 = 0.9


def fit(study: Development, progress: Progress) -> list[Fitted]:
    """Each outcome gets its own variants, at its own threshold chosen in validation."""
    models, tables = {}, []
    thresholds, turns = sorted(study.settings.thresholds), len(study.outcomes)
    ends = np.cumsum([0, *thresholds]) / sum(thresholds)  # the work grows with the threshold
    for turn, outcome in enumerate(study.outcomes):
        of_outcome = part(progress, turn / turns, (turn + 1) / turns)
        candidates = [
            score_at(study, outcome, threshold, part(of_outcome, start, end))
            for threshold, start, end in zip(thresholds, ends, ends[1:], strict=False)
        ]
        models[outcome], table = study.choose("stepwise-bins", outcome, candidates)
        tables.append(table)
    description = "Forward selection in 5 Mb bins with marginal weights, after Gao 2022."
    fitted = Fitted("stepwise-bins", description, models, {"tuning": pd.concat(tables)})
    return with_hybrid(study, fitted, "stepwise-bins-hybrid")


def score_at(study: Development, outcome: str, threshold: float, progress: Progress) -> Additive:
    """Select in each bin, then afresh around each edge that has variants on both sides."""
    p, at = study.scans[outcome].p, study.coordinates
    select = partial(_select, study, outcome, p, threshold)
    step = f"Selecting in bins at p < {threshold:g}"
    candidates = np.flatnonzero(p < threshold)
    bins = _runs(candidates, at[candidates] // _BIN)
    chosen = _joined(list(map_in_order(select, bins, part(progress, 0, 0.8), step)))

    edge = (at[chosen] + _BIN // 2) // _BIN * _BIN
    near = (at[chosen] >= edge - _EDGE_ZONE) & (at[chosen] < edge + _EDGE_ZONE)
    zones = [
        zone
        for zone in _runs(chosen[near], edge[near])
        if at[zone[0]] // _BIN < at[zone[-1]] // _BIN
    ]
    again = _joined(list(map_in_order(select, zones, part(progress, 0.8, 1), step)))
    final = np.union1d(np.setdiff1d(chosen, _joined(zones)), again)
    return Additive.of(study.rows[final], study.scans[outcome].beta[final], f"p < {threshold:g}")


def _select(
    study: Development, outcome: str, p: Floats, threshold: float, places: Integers
) -> Integers:
    dosages = study.dosages(places)
    kept = prune(dosages, by_rising(p[places]), _PRUNING_R2)
    return places[kept][forward_select(dosages[kept], [study.adjusted[outcome]], threshold)]


def _runs(places: Integers, keys: Integers) -> list[Integers]:
    return np.split(places, np.flatnonzero(np.diff(keys)) + 1) if len(places) else []


def _joined(groups: list[Integers]) -> Integers:
    return np.sort(np.concatenate([np.empty(0, np.int64), *groups]))
