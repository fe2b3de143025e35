"""Where the included women's risks lie against the threshold and each other, with no outcomes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr

from prs_core.arrays import Flags, Floats, Integers
from prs_core.assessment.concordance import at_or_above
from prs_core.validation.cohort import Cohort
from prs_core.validation.groups import groups_of
from prs_core.validation.metrics import EVERYONE, stack
from prs_core.validation.polygenic import PRS
from prs_core.validation.study import group_name

_BINS = 60
_GRID_RATIO, _GRID_REACH = 1.12, 40


def over_threshold(cohort: Cohort, threshold: float, by: str | None = None) -> pd.DataFrame:
    """By group and model: the women with a risk, their mean, and those at or above `threshold`."""
    groups = dict(groups_of(cohort, by))
    member = np.zeros(len(cohort.rows), dtype=np.intp)
    for number, places in enumerate(groups.values()):
        member[places] = number
    parts = []
    for model, risk in cohort.included(cohort.risks).items():
        has = ~np.isnan(risk)
        summed = has, at_or_above(risk, threshold), np.where(has, risk, 0)
        totals = np.array([np.bincount(member, each, len(groups)) for each in summed])
        totals[:, 0] = totals.sum(axis=1)
        n, high, risks = map(pd.Series, totals)
        counts = {"n": n.astype(int), "high": high.astype(int)}
        shares = {"share": high / n, "mean_risk": risks / n}
        parts.append(pd.DataFrame({"group": list(groups), "model": model, **counts, **shares}))
    return stack(parts)


def over_threshold_by_each(cohort: Cohort, threshold: float, by: Sequence[str]) -> pd.DataFrame:
    """`over_threshold` for everyone, once, and for the groups of each of these columns."""
    table = stack(over_threshold(cohort, threshold, name) for name in (None, *by))
    return table.drop_duplicates(["group", "model"], ignore_index=True)


def risk_histograms(cohort: Cohort) -> pd.DataFrame:
    """Each model's women in equal bins of 5-year risk. The last bin takes all higher risks."""
    risks = {model: risk[~np.isnan(risk)] for model, risk in cohort.included(cohort.risks).items()}
    risks = {model: risk for model, risk in risks.items() if len(risk)}
    reach = max((risk.mean() + 4 * risk.std() for risk in risks.values()), default=0)
    width = max(np.ceil(reach / _BINS * 1000), 1) / 1000
    return stack(_histogram(model, risk, width, _BINS, np.inf) for model, risk in risks.items())


def percentile_histogram(cohort: Cohort) -> pd.DataFrame:
    """The women by percentile of the polygenic score. It is flat if the reference fits them."""
    z = cohort.scores[PRS][cohort.rows]
    return _histogram(PRS, 100 * ndtr(z[~np.isnan(z)]), 5, 20, 100)


def _histogram(model: str, values: Floats, width: float, bins: int, top: float) -> pd.DataFrame:
    # Rounding keeps a value that lies on an edge in the bin that the edge opens.
    women = np.bincount(np.minimum(values / width + 1e-9, bins - 1).astype(int), minlength=bins)
    low = np.round(np.arange(bins) * width, 12)
    bounds = {"low": low, "high": np.append(low[1:], top)}
    return pd.DataFrame(
        {"model": model, **bounds, "women": women, "share": women / max(len(values), 1)}
    )


def sides(cohort: Cohort, threshold: float, wanted: dict[str, bool]) -> Flags:
    """Who is at or above the threshold (True) or below it (False) under each model named."""
    return np.logical_and.reduce(
        [
            cohort.roll.included,
            *(
                at_or_above(cohort.risks[model], threshold)
                if high
                else cohort.risks[model] < threshold
                for model, high in wanted.items()
            ),
        ]
    )


def in_group(cohort: Cohort, group: str, by: str | None) -> Flags:
    """Who is in one of the groups that `over_threshold` names."""
    if by is None or group == EVERYONE:
        return cohort.roll.included
    return cohort.columns.matching(by, [group.removeprefix(group_name(by, ""))])


def score_pairs(cohort: Cohort) -> list[tuple[str, str]]:
    """Each model with the same model plus the polygenic score."""
    models = cohort.assessment.models if cohort.assessment else {}
    pairs = [(model.card.adds_to, key) for key, model in models.items()]
    return [pair for pair in pairs if set(pair) <= set(cohort.risks)]


def moved_by_score(cohort: Cohort, threshold: float) -> pd.DataFrame:
    """For each model, the women whom the polygenic score carries across the threshold."""
    rows = []
    for without, with_score in score_pairs(cohort):
        down, up, high, low = (
            int(sides(cohort, threshold, {without: before, with_score: after}).sum())
            for before, after in ((True, False), (False, True), (True, True), (False, False))
        )
        n = down + up + high + low
        rows.append((without, with_score, n, up, down, (up + down) / n if n else np.nan))
    return pd.DataFrame(rows, columns=["model", "with_score", "n", "up", "down", "share_moved"])


def pair_grid(cohort: Cohort, first: str, second: str, threshold: float) -> pd.DataFrame:
    """The women in each cell of a grid over two models' risks.

    Cells are equal on the log scale and have the threshold as an edge, so none straddles it.
    """
    x, y = (_grid_step(cohort.risks[model][cohort.rows], threshold) for model in (first, second))
    both = ~np.isnan(x + y)
    width = 2 * _GRID_REACH + 1
    women = np.bincount(((x[both] + _GRID_REACH) * width + y[both] + _GRID_REACH).astype(int))
    cells = np.flatnonzero(women)
    steps = np.array(np.divmod(cells, width)) - _GRID_REACH
    centre = threshold * _GRID_RATIO ** (steps + 0.5)
    return pd.DataFrame({"first": centre[0], "second": centre[1], "women": women[cells]})


def in_grid_cell(cohort: Cohort, centre: dict[str, float], threshold: float) -> Flags:
    """Who is in the cell of `pair_grid` that has this centre under each of the two models."""
    matches = (
        _grid_step(cohort.risks[model], threshold) == _grid_step(np.array(risk), threshold)
        for model, risk in centre.items()
    )
    return np.logical_and.reduce([cohort.roll.included, *matches])


def _grid_step(risk: Floats, threshold: float) -> Floats:
    steps = np.log(np.maximum(risk, 1e-12) / threshold) / np.log(_GRID_RATIO)
    return np.clip(np.floor(steps), -_GRID_REACH, _GRID_REACH)


def listed(cohort: Cohort, rows: Integers) -> pd.DataFrame:
    """These women's ids, ages, risks and scores."""
    table = cohort.table
    who = {"row": table.sheet.cells.index[rows]}
    who |= {
        name: table.columns[name][rows] for name in ("id", "age", "race") if name in table.columns
    }
    figures = {name: column[rows] for name, column in {**cohort.risks, **cohort.scores}.items()}
    return pd.DataFrame({**who, **figures})
