"""BCSC-style: the rates and arithmetic of BCSC v2.0 with the multipliers of v1.0."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from prs_core import data
from prs_core.arrays import Floats, Integers
from prs_core.models import eligibility, population, race
from prs_core.models.base import Kind, ModelCard, Rule
from prs_core.models.women import Women

_RACES = ("white", "black", "asian", "native_american", "hispanic")
_DENSITIES = ("a", "b", "c", "d")
_AGES = np.arange(85)
_YEARS = 10


@cache
def _rates() -> tuple[Floats, Floats, Floats]:
    """Invasive cancer, DCIS and other deaths per woman-year: (ages, races) each."""
    table, age = data.table("bcsc/v2_rates").set_index("race").loc[list(_RACES)], _AGES[:, None]
    invasive, dcis = (
        np.sum([table[f"{outcome}_c{power}"].to_numpy() * age**power for power in range(4)], axis=0)
        for outcome in ("invasive", "dcis")
    )
    death = table["mortality_scale"].to_numpy() * np.exp(table["mortality_slope"].to_numpy() * age)
    return invasive / 100, dcis / 100, death / 100


@cache
def _by_age(name: str, keys: tuple[str, ...]) -> Floats:
    """A table of rows (key, age from, age to, value) as (ages, keys)."""
    values = np.full((len(_AGES), len(keys)), np.nan)
    for key, start, _, value in data.table(name).sort_values("age_from").to_numpy():
        values[start:, [wanted == key for wanted in keys]] = value
    return values


@cache
def _history() -> dict[tuple[str, str], float]:
    rows = data.table("bcsc/history_multipliers").to_numpy()
    return {(factor, level): multiplier for factor, level, multiplier, _ in rows}


def _race_of(women: Women) -> Integers:
    places = {answer: _RACES.index(groups.bcsc) for answer, groups in race.GROUPS.items()}
    return women.lookup("race", places, _RACES.index(race.UNKNOWN.bcsc))


def multiplier(women: Women) -> Floats:
    """Her hazard against the average woman's, from density, family history and biopsies.

    With the consortium's own tables in place of this function, the model is BCSC v2.0.
    """
    age, history = women.age.astype(int), _history()
    # v1.0 has no standardisation for Native American women; they take White women's.
    standardised_as = tuple("white" if name == "native_american" else name for name in _RACES)
    factor = _by_age("bcsc/v1_density_standardisation", standardised_as)[age, _race_of(women)]
    density = women.lookup("density", {name: i for i, name in enumerate(_DENSITIES)}, 0)
    density_ratio = _by_age("bcsc/v1_density_hazard_ratios", _DENSITIES)[age, density]

    relatives, biopsies = women.number("first_degree_relatives"), women.number("biopsies")
    family = np.select(
        [relatives > 0, relatives == 0],
        [history["family_history", "yes"], history["family_history", "no"]],
        history["family_history", "unknown"],
    )
    graded = {
        "no_atypia": history["biopsy", "diagnosis_unknown"],
        "non_proliferative": history["biopsy", "non_proliferative"],
        "proliferative_without_atypia": history["biopsy", "proliferative_without_atypia"],
        "atypical_hyperplasia": history["biopsy", "proliferative_with_atypia"],
    }
    biopsy = np.select(
        [women.had_finding, biopsies > 0, biopsies == 0],
        [
            women.lookup("biopsy_result", graded, np.nan),
            history["biopsy", "diagnosis_unknown"],
            history["biopsy", "none"],
        ],
        history["biopsy", "unknown"],
    )
    return factor * density_ratio * family * biopsy


def risk_with_multiplier(women: Women, end_ages: Floats, times: Floats | float) -> Floats:
    """The v2.0 recursion in whole years, with DCIS and death competing; `times` stays fixed."""
    years = women.age.astype(int) + np.arange(_YEARS)[:, None]
    cell = years * len(_RACES) + _race_of(women)
    invasive, dcis, death = (rates.take(cell) for rates in _rates())
    times = np.minimum(times, (1 - death) / (invasive + dcis))  # no more can leave than are there
    staying = np.cumprod(1 - times * (invasive + dcis) - death, axis=0)
    cases = times * invasive
    cases[1:] *= staying[:-1]
    risk = np.concatenate([np.zeros((1, len(women))), np.cumsum(cases, axis=0)])
    return np.take_along_axis(risk, np.rint(end_ages - women.age).astype(int), axis=0)


class Bcsc:
    """This project's stand-in for the Breast Cancer Surveillance Consortium's model."""

    card = ModelCard(
        key="bcsc",
        label="BCSC-style",
        colour="#D55E00",
        inputs=("race", "density", "biopsies", "biopsy_result", "first_degree_relatives"),
        summary="A model in the manner of the Breast Cancer Surveillance Consortium's, built on "
        "breast density, biopsy findings and family history.",
        for_whom="US women aged 35 to 74 whose breast density is known and who have no implants.",
        source="Rates and arithmetic: Tice 2015 (v2.0). Multipliers: Tice 2008 (v1.0), with "
        "biopsy grades derived from Tice 2013.",
        limits=(
            "It is not BCSC v2.0, whose multipliers are not public, and it has not been validated.",
            "On a simulated cohort it ran about 10% above the official model, and put about 8 "
            "more women in 100 over 1.67%.",
            "It gives risks for up to 10 years, and no lifetime risk.",
            "Its multipliers change in steps at ages 45, 55 and 65.",
        ),
        last_age=85,
        longest_span=_YEARS,
        unknown_counts_as="the average",
    )

    def rules(self, women: Women) -> Iterator[Rule]:
        yield eligibility.ages(women, 35, 74, whole_years=True)
        yield from eligibility.general_population(women)
        yield from eligibility.sound_answers(women, self.card.inputs)
        yield Rule(Kind.REFUSAL, women.has("implants", "yes"), "Does not apply with implants.")
        yield eligibility.needs(women.unknown("density"), "her breast density")
        yield Rule(Kind.CAUTION, population.outside_us(women), "Uses US rates.")
        yield Rule(
            Kind.ASSUMPTION,
            women.unknown("race") | women.has("race", *race.UNSPECIFIC),
            "Race other or unknown: rates of White women used.",
        )

    def risk(self, women: Women, end_ages: Floats, hazard_ratio: Floats | float = 1) -> Floats:
        return risk_with_multiplier(women, end_ages, multiplier(women) * hazard_ratio)

    def average(self, women: Women, end_ages: Floats) -> Floats:
        return risk_with_multiplier(women, end_ages, 1)

    def counted_relatives(self, women: Women) -> Floats:
        return (women.number("first_degree_relatives") > 0).astype(float)
