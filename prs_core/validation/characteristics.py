"""The included women's characteristics: a paper's Table 1."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from prs_core.arrays import Floats
from prs_core.fields import patient
from prs_core.fields.kinds import NEVER
from prs_core.validation.cohort import Cohort
from prs_core.validation.columns import band_names, column_label, level_label
from prs_core.validation.groups import groups_of, level_of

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
    groups = dict(groups_of(cohort, by))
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
