"""Synthetic histories, shaped like Table 1 of McCarthy 2021."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prs_core.fields import patient
from prs_core.fields.kinds import NEVER

SITES = ("Site A", "Site B", "Site C")
_SITE_SIZES = (58_706, 39_189, 24_661)

# For each field: its levels, then each site's count at each level. A pair is a range of years.
_TABLE_1: dict[str, tuple[Sequence[Any], ...]] = {
    "age": (
        [(start, start + 4) for start in range(40, 75, 5)],
        (15723, 9811, 9246, 8862, 7047, 4724, 3293),
        (10796, 8380, 6976, 5245, 3845, 2400, 1547),
        (3966, 3851, 4154, 4226, 3787, 2857, 1820),
    ),
    "race": (
        ("white", "black", "hispanic", "asian", "other"),
        (48072, 3266, 3177, 3027, 1164),
        (35394, 630, 392, 1545, 1228),
        (11312, 11279, 560, 920, 590),
    ),
    "menarche_age": (
        ((10, 11), (12, 13), (14, 16), (np.nan, np.nan)),
        (10216, 29764, 15529, 3197),
        (5895, 22502, 10643, 149),
        (4653, 13190, 4445, 2373),
    ),
    "first_birth_age": (
        ((NEVER, NEVER), (17, 19), (20, 24), (25, 29), (30, 38), (np.nan, np.nan)),
        (15673, 5721, 11652, 11349, 12217, 2094),
        (7297, 1671, 5979, 9923, 14124, 195),
        (5794, 4731, 5001, 4671, 3895, 569),
    ),
    "density": (
        ("a", "b", "c", "d"),
        (4342, 23145, 27112, 4107),
        (755, 9608, 22898, 5928),
        (2359, 12216, 9162, 924),
    ),
    "biopsies": ((0, 1, 2), (57807, 541, 358), (32788, 4656, 1745), (19764, 4259, 638)),
    "first_degree_relatives": (
        (0, 1, 2),
        (51037, 7093, 576),
        (32666, 5865, 658),
        (20756, 3500, 405),
    ),
}
_BMI_MEAN, _BMI_SD = np.array([27.21, 26.2, 29.46]), np.array([6.39, 5.80, 7.40])


def simulate_women(count: int, *, seed: int) -> pd.DataFrame:
    """Typed columns of the patients table, with `id` and `site`, for `Women.of`.

    Within a site the factors are independent. Those that the paper's table lacks (births,
    menopause, biopsy findings, height, alcohol, hormones) have made-up distributions.
    """
    random = np.random.default_rng(seed)
    site = random.choice(len(SITES), count, p=np.divide(_SITE_SIZES, sum(_SITE_SIZES)))
    columns: dict[str, Any] = {name: _draw(name, site, random) for name in _TABLE_1}

    first_birth = columns["first_birth_age"]
    births = np.where(first_birth < NEVER, random.integers(1, 5, count), np.nan)
    columns["births"] = np.where(first_birth == NEVER, 0, births)
    menopause = random.normal(50, 4, count).clip(39, 58).round()
    columns["menopause_age"] = np.where(menopause <= columns["age"], menopause, NEVER)
    finding = random.choice([-1, 0, 3], count, p=[0.35, 0.6, 0.05])
    columns["biopsy_result"] = _choices("biopsy_result", np.where(columns["biopsies"], finding, -1))
    columns["height_cm"] = random.normal(162, 6.4, count).round()
    shape = (_BMI_MEAN / _BMI_SD)[site] ** 2
    columns["bmi"] = random.gamma(shape, _BMI_MEAN[site] / shape).clip(16, 60).round(1)
    columns["alcohol_g_per_day"] = random.choice([0.0, 3, 10, 20], count, p=[0.45, 0.4, 0.12, 0.03])
    columns["contraceptive_use"] = _choices("contraceptive_use", random.binomial(1, 0.8, count))
    hormones = random.choice(4, count, p=[0.6, 0.3, 0.06, 0.04])
    columns["hormone_therapy"] = _choices(
        "hormone_therapy", hormones * (menopause <= columns["age"])
    )

    ids = "W" + pd.Series(np.arange(1, count + 1)).astype(str).str.zfill(len(str(count)))
    ordered = {name: columns[name] for name in patient.FIELDS if name in columns}
    return pd.DataFrame({"id": ids, "site": pd.Categorical.from_codes(site, SITES), **ordered})


def as_typed_in(women: pd.DataFrame) -> pd.DataFrame:
    """The same as a user's table would have it, with "none" for what has not happened."""
    never = [name for name in ("first_birth_age", "menopause_age") if name in women]
    spelt = {
        name: pd.Categorical(women[name]).rename_categories(
            lambda age: "none" if age == NEVER else f"{age:g}"
        )
        for name in never
    }
    return women.assign(**spelt)


def _draw(name: str, site: NDArray[Any], random: np.random.Generator) -> Any:
    levels, *counts = _TABLE_1[name]
    shares = np.cumsum(counts, axis=1) / np.sum(counts, axis=1, keepdims=True)
    level = (random.random(len(site))[:, None] > shares[site]).sum(axis=1)
    if isinstance(levels[0], str):
        return _choices(
            name, np.array([patient.choice(name).values.index(v) for v in levels])[level]
        )
    if not isinstance(levels[0], tuple):
        return np.array(levels, dtype=float)[level]
    years = np.array([high - low + 1 if high < NEVER else 1 for low, high in levels], dtype=int)
    return np.array(levels, dtype=float)[level, 0] + random.integers(years[level])


def _choices(name: str, places: NDArray[Any]) -> pd.Categorical:
    return pd.Categorical.from_codes(places, patient.choice(name).values)
