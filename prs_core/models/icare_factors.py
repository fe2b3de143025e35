"""iCARE-Lit's risk factors: from a woman's answers to her relative risk.

An unknown factor is neither the reference level nor any one level: it is averaged over the
reference population. Her relative risk is then a random quantity, described by its moments.
"""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from prs_core import data
from prs_core.arrays import Floats, Integers
from prs_core.fields.kinds import NEVER
from prs_core.models.women import Women

Model = Literal["lt50", "ge50"]
Terms = Mapping[str, str]
"""A level of a factor, as the published table names it; "1" switches on a yes/no term."""

_POWERS = np.array([1, 2, 3])
_HEIGHT_MEAN, _HEIGHT_SD = 16.23, 0.64  # of the reference populations, in units of 10 cm
_SMALLEST_POSITIVE = np.nextafter(0, 1)

# For each numeric field: its factor, the values at which a level begins, and the levels.
_BANDED = {
    "menarche_age": (
        "age_at_menarche",
        (11, 12, 13, 14, 15, 16),
        ("<=10", "11", "12", "13", "14", "15", ">=16"),
    ),
    "births": ("parity", (1, 2, 3), ("0", "1", "2", ">=3")),
    "first_birth_age": ("age_first_birth", (20, 25, 30), ("<20", "20-25", "25-30", ">=30")),
    "alcohol_g_per_day": (
        "alcohol_intake",
        (_SMALLEST_POSITIVE, 5, 15, 25, 35, 45),
        ("0", ">0-5", "5-15", "15-25", "25-35", "35-45", ">=45"),
    ),
    "biopsies": ("bbd", (1,), ("0", "1")),
    "first_degree_relatives": ("famhist", (1,), ("0", "1")),
    "menopause_age": (
        "age_at_menopause",
        (40, 45, 50, 55),
        ("<40", "40-45", "45-50", "50-55", ">=55"),
    ),
}
_BMI = {
    "lt50": ("bmi_curc", (18.5, 25, 30), ("<18.5", "18.5-25", "25-30", ">=30")),
    "ge50": ("bmi_curc", (25, 30), ("<25", "25-30", ">=30")),
}
_CONTRACEPTIVES = {"never": 0, "former": 1, "current": 2}
_HORMONES = {"never": 0, "former": 1, "current_combined": 2, "current": 2, "current_estrogen": 3}
# Fields whose effects or frequencies depend on each other are averaged together.
_BLOCKS: dict[Model, tuple[tuple[str, ...], ...]] = {
    "lt50": (("bmi",),),
    "ge50": (("hormone_therapy", "bmi"), ("menopause_age",)),
}
_IN_BOTH = (
    ("menarche_age",),
    ("births", "first_birth_age"),
    ("contraceptive_use",),
    ("alcohol_g_per_day",),
    ("biopsies",),
    ("first_degree_relatives",),
)


@dataclass(frozen=True)
class _Level:
    terms: Terms
    frequency: float


def _bands(model: Model, name: str) -> tuple[str, tuple[float, ...], tuple[str, ...]]:
    return _BMI[model] if name == "bmi" else _BANDED[name]


@cache
def _rows(name: str, model: Model) -> list[list[str]]:
    table = data.table(f"icare_lit/{name}")
    return table[table["model"] == model].iloc[:, 1:].to_numpy(object, na_value="").tolist()


def _levels(model: Model, name: str) -> list[_Level]:
    share = {(row[0], row[1]): float(row[2]) for row in _rows("factor_frequencies", model)}
    if name == "contraceptive_use":
        ever, now = share["oc_ever", "1"], share.get(("oc_current", "1"), 0)
        return [
            _Level({}, 1 - ever),
            _Level({"oc_ever": "1"}, ever - now),
            _Level({"oc_ever": "1", "oc_current": "1"}, now),
        ]
    if name == "hormone_therapy":
        estrogen = share["hrt_type", "1"]
        return [
            _Level({}, share["hrt", "never"]),
            _Level({"hrt": "former"}, share["hrt", "former"]),
            _Level({"hrt": "current"}, share["hrt", "current"] - estrogen),
            _Level({"hrt": "current", "hrt_type": "1"}, estrogen),
        ]
    factor, _, levels = _bands(model, name)
    return [_Level({factor: level}, share[factor, level]) for level in levels]


def _log_odds(model: Model, terms: Terms) -> float:
    def holds(factor: str, level: str) -> bool:
        return not factor or terms.get(factor) == (level or "1")

    return sum(
        float(row[4])
        for row in _rows("log_odds_ratios", model)
        if holds(row[0], row[1]) and holds(row[2], row[3])
    )


@cache
def _block_moments(model: Model, names: tuple[str, ...]) -> Floats:
    """Moments of one block's relative risk: (moment, level of each field, the last for unknown)."""
    levels = [_levels(model, name) for name in names]
    shape = [len(each) for each in levels]
    cells = list(itertools.product(*levels))
    merged = [{k: v for level in cell for k, v in level.terms.items()} for cell in cells]
    log_odds = np.reshape([_log_odds(model, terms) for terms in merged], shape)
    weights = np.reshape([np.prod([level.frequency for level in cell]) for cell in cells], shape)
    if "births" in names:
        # The reference population files women with no birth under a first birth before 20.
        births, first = weights.sum(axis=1), weights.sum(axis=0)
        first[0] -= births[0]
        weights = np.outer(births, first / first.sum())
        weights[0] = [births[0], 0, 0, 0]
    # A level that nobody in the reference population has must keep its own effect.
    weights = np.maximum(weights, 1e-12)[None]
    weighted = np.exp(np.multiply.outer(_POWERS, log_odds)) * weights
    for axis in range(1, len(names) + 1):
        weighted, weights = (
            np.concatenate([each, each.sum(axis, keepdims=True)], axis)
            for each in (weighted, weights)
        )
    return weighted / weights


def _level_of(women: Women, model: Model, name: str) -> Integers:
    """Each woman's level of one field, or -1 where it is unknown."""
    if name in ("contraceptive_use", "hormone_therapy"):
        return women.lookup(name, _HORMONES if name == "hormone_therapy" else _CONTRACEPTIVES, -1)
    values = women.number(name)
    if name == "biopsies":
        values = np.where(women.had_finding, 1, values)
    elif name == "first_birth_age":
        values = np.where(values == NEVER, 0, values)
    elif name == "menopause_age":
        values = np.where(values == NEVER, np.nan, values)
    level = np.searchsorted(_bands(model, name)[1], values, side="right")
    return np.where(np.isnan(values), -1, level)


def moments(women: Women, model: Model) -> Floats:
    """The first three moments of each woman's relative risk, which is not centred: (3, women)."""
    per_10_cm = _log_odds(model, {"height": "1"}) * _POWERS[:, None]
    height = women.number("height_cm") / 10
    averaged = per_10_cm * _HEIGHT_MEAN + (per_10_cm * _HEIGHT_SD) ** 2 / 2
    result = np.exp(np.where(np.isnan(height), averaged, per_10_cm * height))
    for names in _IN_BOTH + _BLOCKS[model]:
        levels = tuple(_level_of(women, model, name) for name in names)
        result *= np.moveaxis(_block_moments(model, names), 0, -1)[levels].T
    return result


def two_points(women: Women, model: Model) -> tuple[Floats, Floats]:
    """Two relative risks and their weights, (2, women) each, that have her three moments.

    Averaging her risk over these two stands for averaging it over every combination of her
    unknown answers. With nothing unknown both are her one relative risk.
    """
    mean, second, third = moments(women, model)
    variance = second / mean**2 - 1
    certain = variance < 1e-9
    variance = np.where(certain, 1, variance)
    half_skew = (third / mean**3 - 3 * variance - 1) / variance / 2
    below, above = half_skew + np.sqrt(half_skew**2 + variance) * np.array([[-1], [1]])
    offsets = np.where(certain, 0, [below, above])
    return mean * (1 + offsets), np.array([above, -below]) / (above - below)
