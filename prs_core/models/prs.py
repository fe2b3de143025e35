"""Absolute risk from the polygenic score alone, constrained to population incidence."""

import math
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
from numpy.polynomial import chebyshev

from prs_core.arrays import Floats, Integers
from prs_core.models import eligibility, hazards, population
from prs_core.models.base import Kind, ModelCard, Rule
from prs_core.models.women import Women

LARGEST_OR = 3
"""The largest odds ratio per SD that a risk is given for."""
LARGEST_Z = 6
"""About one woman in a billion is farther out on either side, so an error is likelier."""
_LARGEST_LOG_OR = math.log(LARGEST_OR)
_DEGREE = 19


@cache
def _baseline_series(place: int) -> Floats:
    """Chebyshev coefficients, in ln OR, of one population's ln(baseline / incidence) by age.

    Each woman of mixed ancestry has her own odds ratio and so her own baseline. The series
    gives them all, within 1e-9 of solving each.
    """
    nodes, weights = hazards.normal_nodes(48)
    points = chebyshev.chebpts1(_DEGREE + 1)
    relative_risks = np.exp(np.outer((points + 1) / 2 * _LARGEST_LOG_OR, nodes))
    incidence = population.incidence()[:, place]
    baseline = hazards.constrained_baseline(incidence[None], relative_risks[None], weights)[0]
    ratio = np.divide(baseline, incidence, out=np.ones_like(baseline), where=incidence > 0)
    return np.linalg.solve(chebyshev.chebvander(points, _DEGREE), np.log(ratio)).T


def baseline(populations: Integers, log_or: Floats) -> Floats:
    """The hazard at z = 0: a row for each year of age, a column for each woman."""
    terms = chebyshev.chebvander(2 * abs(log_or) / _LARGEST_LOG_OR - 1, _DEGREE).T
    log_ratio = np.empty((population.LAST_AGE, len(populations)))
    for place in np.unique(populations):
        hers = populations == place
        log_ratio[:, hers] = _baseline_series(int(place)) @ terms[:, hers]
    return np.exp(log_ratio) * population.incidence().take(populations, axis=1)


def absolute_risk(
    populations: Integers, log_or: Floats, z: Floats, ages: Floats, end_ages: Floats
) -> Floats:
    """Each woman's risk from her age to each row of `end_ages`, given her standardised score."""
    kind, pairs = pd.factorize(populations + 1j * log_or)  # the distinct pairs of the two
    baselines = baseline(pairs.real.astype(int), pairs.imag)
    times = np.exp(log_or * z)
    return population.integrate(
        populations, lambda year: baselines[year].take(kind) * times, ages, end_ages
    )[0]


def score_rules(women: Women) -> Iterator[Rule]:
    """Refuse women whose score gives no risk."""
    yield from eligibility.sound_answers(women, ("prs_z", "prs_ancestry"))
    yield eligibility.each(Kind.REFUSAL, women.polygenic.reason)
    yield Rule(
        Kind.REFUSAL,
        abs(women.polygenic.z) > LARGEST_Z,
        f"Her score is over {LARGEST_Z} SDs from the mean: check her file and the reference.",
    )
    yield Rule(
        Kind.REFUSAL,
        abs(women.polygenic.log_or) > _LARGEST_LOG_OR,
        f"For scores with an odds ratio per SD of up to {LARGEST_OR}.",
    )


class PolygenicAlone:
    """Her score and her population's rates, and nothing else."""

    card = ModelCard(
        key="prs",
        label="Polygenic score alone",
        colour="#8A7A2A",
        inputs=("race", "population"),
        needs=("score",),
        summary="Her standardised score times the odds ratio per SD for her ancestry, with the "
        "baseline set so that all women together have their population's incidence.",
        for_whom="Women aged 18 to 80 with a score that has a reference for their ancestry.",
        source="Method: Mavaddat 2019 and Gao 2022. Rates: SEER 22 and CDC WONDER for the US, "
        "Cancer Incidence in Five Continents XII and UN World Population Prospects elsewhere.",
        limits=(
            "It ignores her history and her family, and does not test BRCA1, BRCA2 or any other "
            "single gene. A low score does not offset those.",
            "The score predicts less well in women of African or admixed American ancestry.",
            "The odds ratio is taken to be the same at every age.",
        ),
        last_age=population.LAST_AGE,
        unknown_counts_as="the average",
    )

    def rules(self, women: Women) -> Iterator[Rule]:
        yield from score_rules(women)
        yield eligibility.ages(women, 18, 80)
        yield from eligibility.general_population(women)
        yield from eligibility.sound_answers(women, self.card.inputs)
        yield from population.rules(women)
        yield Rule(
            Kind.CAUTION,
            women.number("first_degree_relatives") > 0,
            "Leaves out her family history, which raises her risk whatever her score.",
        )

    def risk(self, women: Women, end_ages: Floats) -> Floats:
        score = women.polygenic
        return absolute_risk(population.of(women), score.log_or, score.z, women.age, end_ages)

    def average(self, women: Women, end_ages: Floats) -> Floats:
        return population.average_risk(population.of(women), women.age, end_ages)
