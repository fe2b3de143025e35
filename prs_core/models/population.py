"""Breast cancer incidence and competing mortality by year of age, for each population."""

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from prs_core import data
from prs_core.arrays import Flags, Floats, Integers
from prs_core.fields import patient
from prs_core.models import hazards, race
from prs_core.models.base import Kind, Rule
from prs_core.models.women import Women

LAST_AGE = 85
"""The rates end at this birthday."""
EDGES = np.arange(LAST_AGE + 1.0)
KEYS = patient.choice("population").values


@cache
def _yearly(column: str) -> Floats:
    """A row for each year of age and a column for each population, per woman-year."""
    bands = data.table("rates/rates").pivot(index="age_start", columns="population", values=column)
    return np.repeat(bands[list(KEYS)].to_numpy(), 5, axis=0) / 100_000


def incidence() -> Floats:
    """Invasive breast cancer per woman-year: (years of age, populations)."""
    return _yearly("incidence_per_100k")


def mortality() -> Floats:
    """Death from other causes per woman-year: (years of age, populations)."""
    return _yearly("competing_mortality_per_100k")


_PLACES = {key: place for place, key in enumerate(KEYS)}
_BY_RACE = {name: _PLACES[groups.population] for name, groups in race.GROUPS.items()}


def of(women: Women) -> Integers:
    """Each woman's place in `KEYS`: her stated population, else the US one of her race."""
    stated = women.lookup("population", _PLACES, -1)
    default = women.lookup("race", _BY_RACE, _PLACES[race.UNKNOWN.population])
    return np.where(stated >= 0, stated, default)


def outside_us(women: Women) -> Flags:
    """Whose stated population is not a US one."""
    return women.has("population", *(key for key in KEYS if not key.startswith("us_")))


def rules(women: Women) -> Iterator[Rule]:
    """What to know of a risk that rests on these rates."""
    yield Rule(
        Kind.ASSUMPTION,
        women.unknown("population") & women.unknown("race"),
        "Race unknown: rates of all US women used.",
    )
    yield Rule(
        Kind.CAUTION,
        of(women) == KEYS.index("us_nh_aian"),
        "Rates for American Indian and Alaska Native women rest on few cases.",
    )


def integrate(
    populations: Integers, hazard: Callable[[int], Floats], ages: Floats, end_ages: Floats
) -> tuple[Floats, Floats]:
    """`hazards.integrate` for a hazard by year of age, with each population's mortality."""
    deaths = mortality()
    return hazards.integrate(
        EDGES, lambda year: (hazard(year), deaths[year].take(populations)), ages, end_ages
    )


def average_risk(populations: Integers, ages: Floats, end_ages: Floats) -> Floats:
    """The risk of all women of each population and age."""
    rates = incidence()
    return integrate(populations, lambda year: rates[year].take(populations), ages, end_ages)[0]
