"""iCARE-Lit: odds ratios from the literature, calibrated to her population's incidence."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from prs_core import data
from prs_core.arrays import Floats, Integers
from prs_core.models import eligibility, hazards, population
from prs_core.models.base import ModelCard, Rule
from prs_core.models.icare_factors import Model, two_points
from prs_core.models.women import Women

_SWITCH_AGE = 50


@cache
def baseline(model: Model, place: int) -> Floats:
    """One population's hazard at a linear predictor of 0, by year of age."""
    table = data.table("icare_lit/reference_distribution")
    reference = table[table["model"] == model]
    return hazards.constrained_baseline(
        population.incidence()[None, :, place],
        np.exp(reference["linear_predictor"].to_numpy())[None],
        reference["weight"].to_numpy(),
    )[0]


def _span(
    women: Women, model: Model, ages: Floats, end_ages: Floats, hazard_ratio: Floats | float
) -> tuple[Floats, Floats]:
    """Risk and survival under one of the two models, averaged over her unknown answers."""
    populations: Integers = np.tile(population.of(women), 2)
    places, kind = np.unique(populations, return_inverse=True)
    baselines = np.column_stack([baseline(model, int(place)) for place in places])
    relative_risks, weights = two_points(women, model)
    times = (relative_risks * hazard_ratio).ravel()
    risk, surviving = population.integrate(
        populations,
        lambda year: baselines[year].take(kind) * times,
        np.tile(ages, 2),
        np.tile(end_ages, 2),
    )
    shape = (len(end_ages), *weights.shape)
    return (risk.reshape(shape) * weights).sum(1), (surviving.reshape(shape) * weights).sum(1)


class IcareLit:
    """The literature-based model of Pal Choudhury 2020, as distributed with Py-iCARE."""

    card = ModelCard(
        key="icare_lit",
        label="iCARE-Lit",
        colour="#00868B",
        inputs=(
            "race",
            "population",
            "menarche_age",
            "first_birth_age",
            "births",
            "menopause_age",
            "biopsies",
            "first_degree_relatives",
            "height_cm",
            "bmi",
            "alcohol_g_per_day",
            "contraceptive_use",
            "hormone_therapy",
        ),
        summary="Published odds ratios for reproductive history, body size, alcohol, hormones, "
        "benign breast disease and family history, with one model under 50 and one from 50.",
        for_whom="Women aged 18 to 80, in any of the listed populations.",
        source="The iCARE-Lit model as distributed with Py-iCARE 1.3, with the population "
        "rates of the polygenic model.",
        limits=(
            "Unknown answers are averaged over a reference population as if they were "
            "independent of the known ones, which approximates iCARE's own imputation.",
            "Any benign biopsy counts as benign breast disease, and any affected mother, sister "
            "or daughter as a family history. It ignores atypia and breast density.",
            "One reference population of risk factors serves every race and country.",
            "Its odds ratios are associations: they do not show what changing a habit would do.",
        ),
        last_age=population.LAST_AGE,
        unknown_counts_as="the average",
    )

    def rules(self, women: Women) -> Iterator[Rule]:
        yield eligibility.ages(women, 18, 80)
        yield from eligibility.general_population(women)
        yield from eligibility.sound_answers(women, (*self.card.inputs, "biopsy_result"))
        yield from population.rules(women)

    def risk(self, women: Women, end_ages: Floats, hazard_ratio: Floats | float = 1) -> Floats:
        """Her risk under the first model until 50, and under the second if she gets there."""
        ages = women.age
        before, surviving = _span(
            women,
            "lt50",
            np.minimum(ages, _SWITCH_AGE),
            np.minimum(end_ages, _SWITCH_AGE),
            hazard_ratio,
        )
        after, _ = _span(
            women,
            "ge50",
            np.maximum(ages, _SWITCH_AGE),
            np.maximum(end_ages, _SWITCH_AGE),
            hazard_ratio,
        )
        return before + surviving * after

    def average(self, women: Women, end_ages: Floats) -> Floats:
        return population.average_risk(population.of(women), women.age, end_ages)

    def counted_relatives(self, women: Women) -> Floats:
        return (women.number("first_degree_relatives") > 0).astype(float)
