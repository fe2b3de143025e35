"""Future breast and ovarian risk: a mixture over genotypes, with other causes of death competing.

The genotype probabilities stay fixed as she ages, as in BRCAPRO. BRCAPRO+BCRAT (Guan et al. 2023)
differs only in raising or lowering the noncarriers' breast hazard by her Gail relative risk.
"""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from prs_core.arrays import Flags, Floats, Integers
from prs_core.data import table
from prs_core.pedigree.penetrance import (
    GENOTYPES,
    LAST_AGE,
    by_age,
    race_ratios,
    surgery_ratios,
)

Cancer = Literal["breast", "ovarian"]
FIRST_AGE = 20
"""The tables start in the year after this age."""
_OOPHORECTOMY_PROTECTS_BREAST_UP_TO = 44
_GAIL_CHANGES_AT = 50


@dataclass(frozen=True)
class Outlook:
    """What future risk depends on, apart from age. One entry per woman."""

    genotype: Floats
    """Women × `GENOTYPES`."""
    race: Integers
    """A place in `RACES`."""
    mastectomy: Flags
    oophorectomy: Flags
    gail_ratio: Floats | None = None
    """For BRCAPRO+BCRAT, women × 2: her Gail relative risk over her group's mean, under 50 and
    from 50."""


def risk_between(outlook: Outlook, start: Floats, ends: Floats, cancer: Cancer) -> Floats:
    """Women × ends: the chance of a first diagnosis after age `start` and by each age of `ends`.

    The model runs in whole years, so a start is rounded down and the length of the period is
    kept; part of a year is interpolated. Ages outside `FIRST_AGE` to `LAST_AGE` give NaN.
    """
    whole_start = np.floor(start)
    ends = ends - (start - whole_start)[:, None]
    valid = (
        (whole_start >= FIRST_AGE)[:, None] & (ends >= whole_start[:, None]) & (ends <= LAST_AGE)
    )
    ends = np.where(valid, ends, 0)
    begin = np.where(valid.any(axis=1), whole_start, LAST_AGE).astype(np.int64)

    # Women differ in few ways, so each curve is worked out once for all who share it.
    kind = np.ravel_multi_index(
        (begin, outlook.race, outlook.mastectomy, outlook.oophorectomy), (LAST_AGE + 1, 8, 2, 2)
    )
    if outlook.gail_ratio is not None:
        ratio = np.nan_to_num(outlook.gail_ratio, nan=1)
        pair = np.unique(ratio[:, 0] + 1j * ratio[:, 1], return_inverse=True)[1]
        kind = kind * (len(pair) + 1) + pair
    _, example, curve = np.unique(kind, return_index=True, return_inverse=True)
    curves = _curves(outlook, example, begin[example], cancer)

    def by(age: Floats) -> Floats:
        per_genotype = curves[age.astype(np.int64), curve[:, None]]
        return np.einsum("weg,wg->we", per_genotype, outlook.genotype)

    risk = by(np.floor(ends))
    if (part := ends % 1).any():
        risk += part * (by(np.ceil(ends)) - risk)
    return np.where(valid, risk, np.nan)


@cache
def _hazards(cancer: Cancer) -> Floats:
    return by_age(table("pedigree/future_hazards"), [*GENOTYPES, "other_death"], cancer=cancer)


def _curves(outlook: Outlook, rows: Integers, begin: Integers, cancer: Cancer) -> Floats:
    """Ages × rows × genotypes: the risk from `begin` up to each age."""
    hazards, by_race = _hazards(cancer), race_ratios("female", cancer)
    after_mastectomy, after_oophorectomy = surgery_ratios(cancer)
    mastectomy, oophorectomy = outlook.mastectomy[rows, None], outlook.oophorectomy[rows, None]
    protection = np.where(oophorectomy, after_oophorectomy, 1)
    late_protection = protection
    if cancer == "breast":
        protection = np.where(mastectomy, after_mastectomy, protection)
        late_protection = np.where(mastectomy, after_mastectomy, 1)

    race = outlook.race[rows]
    curves = np.zeros((LAST_AGE + 1, len(rows), len(GENOTYPES)))
    at_risk = np.ones((len(rows), len(GENOTYPES)))
    for age in range(begin.min(initial=LAST_AGE) + 1, LAST_AGE + 1):
        hazard = hazards[age, None, :-1].repeat(len(rows), axis=0)
        hazard[:, 0] *= by_race[race, age]
        if outlook.gail_ratio is not None:
            power = outlook.gail_ratio[rows, int(age >= _GAIL_CHANGES_AT)]
            hazard[:, 0] = 1 - (1 - hazard[:, 0]) ** power
        hazard *= protection if age <= _OOPHORECTOMY_PROTECTS_BREAST_UP_TO else late_protection
        begun = (age > begin)[:, None]
        curves[age] = curves[age - 1] + begun * at_risk * hazard
        at_risk *= 1 - begun * (hazard + hazards[age, -1])
    return curves
