"""Summaries of a cohort that need no outcomes. Each covers the included women only."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtr

from prs_core.arrays import Flags, Floats, Integers
from prs_core.assessment.concordance import at_or_above
from prs_core.fields import patient
from prs_core.fields.kinds import NEVER
from prs_core.validation.cohort import Cohort
from prs_core.validation.columns import band_names, column_label, level_label
from prs_core.validation.estimate import NORMAL_95
from prs_core.validation.metrics import EVERYONE, stack
from prs_core.validation.polygenic import PRS
from prs_core.validation.study import group_name, levels

# The bands of McCarthy 2021's Table 1.
_BANDS = {
    "age": [45, 50, 55, 60, 65, 70],
    "menarche_age": [12, 14],
    "first_birth_age": [20, 25, 30],
    "menopause_age": [45, 50, 55],
    "births": [1, 2, 3],
    "biopsies": [1, 2],
    "first_degree_relatives": [1, 2],
}
_AVERAGED = ("age", "bmi", "height_cm", "alcohol_g_per_day")
_BINS = 60
_GRID_RATIO, _GRID_REACH = 1.12, 40


def _groups(cohort: Cohort, by: str | None) -> Iterator[tuple[str, Integers]]:
    """Everyone and then each group, as places among the included women."""
    yield EVERYONE, np.arange(len(cohort.rows))
    if by is not None:
        for level, places in levels(cohort.columns.grouping(by)[cohort.rows]):
            yield group_name(by, level), places


def group_label(name: str) -> str:
    """A group as a reader knows it: "race=black" is "Race and ethnicity: Black"."""
    column, equals, level = name.partition("=")
    if not equals:
        return "All women" if name == EVERYONE else name
    return f"{column_label(column)}: {level_label(column, level)}"


def level_of(name: str) -> str:
    """The same without the column's name: "Black"."""
    column, equals, level = name.partition("=")
    return level_label(column, level) if equals else group_label(name)


def _in_bands(name: str, values: Floats) -> pd.Categorical:
    cuts, field = _BANDS[name], patient.FIELDS[name]
    counted = cuts[0] == 1
    names = [*map(str, range(cuts[-1])), f"{cuts[-1]}+"] if counted else band_names([*cuts])
    codes = np.where(np.isnan(values), -1, np.digitize(values, [*cuts, NEVER]))
    return pd.Categorical.from_codes(codes, [*names, getattr(field, "never", "")])


def _characteristics(cohort: Cohort) -> Iterator[tuple[str, Floats | pd.Categorical]]:
    columns = cohort.columns
    described = [*(field.name for field in patient.HISTORY), "family_history"]
    for name in filter(columns.__contains__, described):
        values = columns.values(name)
        if name in _AVERAGED:
            yield column_label(name), values[cohort.rows]
        if name in _BANDS:
            yield column_label(name), _in_bands(name, values[cohort.rows])
        elif isinstance(values, pd.Categorical):
            groups = columns.grouping(name)[cohort.rows]
            names = [level_label(name, level) for level in groups.categories]
            yield column_label(name), groups.rename_categories(names)
    for name, score in cohort.included(cohort.scores).items():
        yield cohort.labels[name], score
    if (everyone := cohort.outcomes) is not None:
        outcomes = everyone.take(cohort.rows)
        names = ["Case", "Control"] if outcomes.follow_up is None else ["Cancer", "No cancer"]
        codes = np.where(outcomes.known, ~outcomes.case, -1)
        title = "Outcome" if outcomes.follow_up is None else "Outcome at 5 years"
        yield title, pd.Categorical.from_codes(codes, names)


def table_one(cohort: Cohort, by: str | None = None) -> pd.DataFrame:
    """The cohort's characteristics as a paper prints them: a column for everyone and each group."""
    groups = dict(_groups(cohort, by))
    rows = [["Women", "", *(f"{len(places):,}" for places in groups.values())]]
    for title, values in _characteristics(cohort):
        if isinstance(values, pd.Categorical):
            names = [*values.categories, "Unknown"]
            codes = np.where(values.codes < 0, len(names) - 1, values.codes)
            counts = [
                np.bincount(codes[places], minlength=len(names)) for places in groups.values()
            ]
            for place in np.flatnonzero(counts[0]):
                cells = (f"{count[place]:,} ({count[place] / count.sum():.1%})" for count in counts)
                rows.append([title, names[place], *cells])
        else:
            rows.append([title, "Mean (SD)", *(_mean_sd(values[at]) for at in groups.values())])
    return pd.DataFrame(rows, columns=["Characteristic", "Value", *map(level_of, groups)])


def _mean_sd(values: Floats) -> str:
    known = values[~np.isnan(values)]
    if len(known) < 2:
        return f"{known[0]:.2f}" if len(known) else "–"
    return f"{known.mean():.2f} ({known.std(ddof=1):.2f})"


def over_threshold(cohort: Cohort, threshold: float, by: str | None = None) -> pd.DataFrame:
    """By group and model: the women with a risk, their mean, and those at or above `threshold`."""
    groups = dict(_groups(cohort, by))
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


def _risk_factors(cohort: Cohort) -> Iterator[tuple[str, Floats]]:
    for name in (field.name for field in patient.HISTORY if field.name in cohort.columns):
        values = cohort.columns.values(name)
        if not isinstance(values, pd.Categorical):
            yield name, values[cohort.rows]
        elif name == "density":
            yield name, np.where(values.codes < 0, np.nan, values.codes)[cohort.rows]


def correlations(cohort: Cohort) -> pd.DataFrame:
    """Spearman's correlation of each score with each risk factor and each other score."""
    scores = {name: _levels(values) for name, values in cohort.included(cohort.scores).items()}
    factors = {name: _levels(values) for name, values in _risk_factors(cohort)} if scores else {}
    rows = [(s, f, *_spearman(scores[s], factors[f])) for s in scores for f in factors]
    rows += [(a, b, *_spearman(scores[a], scores[b])) for a, b in combinations(scores, 2)]
    return pd.DataFrame(rows, columns=["score", "factor", "n", "spearman", "low", "high"])


def _levels(values: Floats) -> Integers:
    """Each value's place among the distinct ones; -1 if unknown. Ranks then need no sorting."""
    return pd.factorize(np.where(np.isfinite(values), values, np.nan), sort=True)[0]


def _spearman(first: Integers, second: Integers) -> tuple[int, float, float, float]:
    both = (first >= 0) & (second >= 0)
    n, ranks = int(both.sum()), []
    for level in (first[both], second[both]):
        tied = np.bincount(level)
        if n < 4 or tied.max() == n:
            return n, np.nan, np.nan, np.nan
        ranks.append((tied.cumsum() - tied / 2)[level])
    rho = float(np.corrcoef(*ranks)[0, 1])
    centre = np.arctanh(np.clip(rho, -1 + 1e-15, 1 - 1e-15))
    margin = NORMAL_95 / np.sqrt(n - 3)
    return n, rho, np.tanh(centre - margin), np.tanh(centre + margin)


def listed(cohort: Cohort, rows: Integers) -> pd.DataFrame:
    """These women's ids, ages, risks and scores."""
    table = cohort.table
    who = {"row": table.sheet.cells.index[rows]}
    who |= {
        name: table.columns[name][rows] for name in ("id", "age", "race") if name in table.columns
    }
    figures = {name: column[rows] for name, column in {**cohort.risks, **cohort.scores}.items()}
    return pd.DataFrame({**who, **figures})
