"""The Gail model, as in NCI's Breast Cancer Risk Assessment Tool and the R package BCRA 2.1.2."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from prs_core import data
from prs_core.arrays import Floats, Integers
from prs_core.fields.kinds import NEVER
from prs_core.models import eligibility, hazards, population, race
from prs_core.models.base import Kind, ModelCard, Rule
from prs_core.models.women import Women

_EDGES = np.arange(20.0, 91.0, 5.0)

# For each factor: her field, the values at which a level begins, and the levels in that order.
_FACTORS = {
    "biopsies": ("biopsies", (1, 2), ("0", "1", "2_or_more")),
    "menarche": ("menarche_age", (12, 14), ("before_12", "12_to_13", "14_or_later")),
    "first_birth": (
        "first_birth_age",
        (20, 25, 30, NEVER),
        ("before_20", "20_to_24", "25_to_29", "30_or_later", "nulliparous"),
    ),
    "relatives": ("first_degree_relatives", (1, 2), ("0", "1", "2_or_more")),
}


@dataclass(frozen=True)
class _Tables:
    """The published tables, each with a last axis of the 11 groups."""

    groups: tuple[str, ...]
    coefficients: dict[str, Floats]
    scores: dict[str, Floats]
    """By factor: a row for each level, and a last one for unknown."""
    hyperplasia: dict[str, float]
    baseline: Floats
    mortality: Floats
    average_incidence: Floats
    average_mortality: Floats


@cache
def _tables() -> _Tables:
    groups = data.table("gail/groups")
    coefficients = data.table("gail/coefficients").set_index("model").loc[groups["model"]]
    scores = {
        (model, factor, level): float(score)
        for model, factor, level, score in data.table("gail/category_scores").to_numpy()
    }
    rates = data.table("gail/rates").pivot(index="age_from", columns="rates")
    unattributed = np.where(
        _EDGES[:-1, None] < 50,
        coefficients["one_minus_ar_under50"],
        coefficients["one_minus_ar_50plus"],
    )
    return _Tables(
        groups=tuple(groups["group"]),
        coefficients={name: column.to_numpy(float) for name, column in coefficients.items()},
        scores={
            factor: np.array(
                [
                    [scores[m, factor, level] for m in groups["model"]]
                    for level in (*levels, "unknown")
                ]
            )
            for factor, (_, _, levels) in _FACTORS.items()
        },
        hyperplasia={row[0]: row[2] for row in data.table("gail/hyperplasia").to_numpy()},
        baseline=rates["incidence"][groups["rates"]].to_numpy() * unattributed,
        mortality=rates["competing_mortality"][groups["rates"]].to_numpy(),
        average_incidence=rates["incidence"][groups["average_rates"]].to_numpy(),
        average_mortality=rates["competing_mortality"][groups["average_rates"]].to_numpy(),
    )


def group_names() -> tuple[str, ...]:
    """Gail's 11 groups, in the order of `group_of`."""
    return _tables().groups


def group_of(women: Women) -> Integers:
    """Each woman's place among `group_names`."""
    names = group_names()
    places = {answer: names.index(groups.gail) for answer, groups in race.GROUPS.items()}
    return women.lookup("race", places, names.index(race.UNKNOWN.gail))


def _score(women: Women, factor: str, group: Integers) -> Floats:
    name, starts, _ = _FACTORS[factor]
    values = women.number(name)
    level = sum(values >= start for start in starts) + np.isnan(values) * (len(starts) + 1)
    return _tables().scores[factor].take(level * len(group_names()) + group)


def relative_risks(women: Women) -> tuple[Floats, Floats]:
    """Her relative risk under 50 and from 50, against the lowest level of each factor."""
    tables, group = _tables(), group_of(women)
    beta = {name: column.take(group) for name, column in tables.coefficients.items()}
    score = {factor: _score(women, factor, group) for factor in _FACTORS}
    log_risk = sum(beta[factor] * score[factor] for factor in _FACTORS)
    log_risk += beta["first_birth_x_relatives"] * score["first_birth"] * score["relatives"]
    finding = np.where(
        women.has("biopsy_result", "atypical_hyperplasia"),
        tables.hyperplasia["yes"],
        np.where(women.unknown("biopsy_result"), 1, tables.hyperplasia["no"]),
    )
    under_50 = np.exp(log_risk) * np.where(score["biopsies"] > 0, finding, 1)
    return under_50, under_50 * np.exp(beta["biopsies_x_age50"] * score["biopsies"])


def _integrate(
    women: Women,
    end_ages: Floats,
    incidence: Floats,
    mortality: Floats,
    multipliers: tuple[Floats | float, Floats | float] = (1, 1),
) -> Floats:
    group = group_of(women)

    def rates(band: int) -> tuple[Floats, Floats]:
        times = multipliers[0] if _EDGES[band] < 50 else multipliers[1]
        return incidence[band].take(group) * times, mortality[band].take(group)

    return hazards.integrate(_EDGES, rates, women.age, end_ages)[0]


class Gail:
    """Gail 1989, with the later models for Black, Hispanic and Asian American women."""

    card = ModelCard(
        key="gail",
        label="Gail (BCRAT)",
        colour="#0072B2",
        inputs=(
            "race",
            "menarche_age",
            "first_birth_age",
            "biopsies",
            "biopsy_result",
            "first_degree_relatives",
        ),
        summary="The US National Cancer Institute's Breast Cancer Risk Assessment Tool, built on "
        "reproductive history, biopsies and first-degree relatives.",
        for_whom="US women aged 35 to 85, in 11 groups by race and ethnicity.",
        source="Gail 1989 and Costantino 1999 (White women), Gail 2007 (Black women), Matsuno "
        "2011 (Asian and Pacific Islander women) and Banegas, JNCI 109 (Hispanic women). "
        "The figures are those of the R package BCRA 2.1.2.",
        limits=(
            "It scores an unknown answer as the lowest risk, not the average.",
            "It ignores breast density, ages at diagnosis, ovarian cancer and the father's side.",
            "Its rates date from 1983 to 2004, depending on the group.",
            "It may not be used to judge the 20% lifetime rule for MRI.",
        ),
        last_age=90,
        unknown_counts_as="the lowest risk",
    )

    def rules(self, women: Women) -> Iterator[Rule]:
        yield eligibility.ages(women, 35, 85)
        yield from eligibility.general_population(women)
        black, biopsies = women.has("race", "black"), women.number("biopsies")
        others = [name for name in self.card.inputs if name != "first_birth_age"]
        yield from eligibility.sound_answers(women, others)
        # The model for Black women does not read the age at first birth.
        for rule in eligibility.sound_answers(women, ["first_birth_age", "births"]):
            yield replace(rule, applies=rule.applies & ~black)
        yield eligibility.needs(
            women.had_finding & np.isnan(biopsies),
            "the number of biopsies, since a finding is given",
        )
        for applies, text in (
            (
                women.has("biopsy_result", "atypical_hyperplasia"),
                "Underestimates the risk after atypical hyperplasia.",
            ),
            (black & (biopsies > 0), "May underestimate the risk of Black women after a biopsy."),
            (
                women.has("race", "hispanic_foreign_born"),
                "May underestimate the risk of Hispanic women born outside the US.",
            ),
            (women.has("race", "native_american"), "Rests partly on data for White women."),
            (population.outside_us(women), "Uses US rates."),
        ):
            yield Rule(Kind.CAUTION, applies, text)
        for applies, text in (
            (women.has("race", "hispanic"), "Model for Hispanic women born in the US used."),
            (women.has("race", "asian"), "Rates of Other Asian American women used."),
            (
                women.unknown("race") | women.has("race", *race.UNSPECIFIC),
                "Race other or unknown: model for White women used.",
            ),
        ):
            yield Rule(Kind.ASSUMPTION, applies, text)

    def risk(self, women: Women, end_ages: Floats, hazard_ratio: Floats | float = 1) -> Floats:
        tables, (under_50, from_50) = _tables(), relative_risks(women)
        multipliers = under_50 * hazard_ratio, from_50 * hazard_ratio
        return _integrate(women, end_ages, tables.baseline, tables.mortality, multipliers)

    def average(self, women: Women, end_ages: Floats) -> Floats:
        tables = _tables()
        return _integrate(women, end_ages, tables.average_incidence, tables.average_mortality)

    def counted_relatives(self, women: Women) -> Floats:
        return _score(women, "relatives", group_of(women))
