"""The figures of Mavaddat 2019 and Gao 2022, worked out with our models and rates."""

import math
import re
from statistics import NormalDist

import numpy as np
from scipy.optimize import brentq

import prs_core
from prs_core.models import hazards, population, score_bands, subtypes
from tests.models.support import answers


def risk(place, log_or, z, age, end_age):
    options = {"or_per_sd": math.exp(log_or), "population": population.KEYS[place]}
    return prs_core.absolute_risk(z, age, end_age, **options).to_numpy()


def subtype_band(case, subtype, band):
    """The mean over a band of one score, and over the whole of the other."""
    mavaddat, normal = case.paper.startswith("Mavaddat"), NormalDist()
    own = [normal.inv_cdf((band[0] + (j + 0.5) / 400) / 100) for j in range(400)]
    other, weights = hazards.normal_nodes(8)
    z = np.reshape(np.meshgrid(own, other), (2, -1))[:: 1 - 2 * subtype]
    risks = subtypes.subtype_risks(
        population.KEYS.index(case.population),
        np.log([1.68, 1.45] if mavaddat else [case.or_per_sd] * 2),
        z,
        np.full(z.shape[1], 20.0),
        np.full((1, z.shape[1]), 80.0),
        convention="competing" if mavaddat else "separate",
        correlation=0,
    )
    return weights @ risks[subtype, 0].reshape(8, -1).mean(axis=1)


def our_figure(case):
    place = population.KEYS.index(case.population)
    if found := re.match(r"(overall|ER\+|ER-) (top|bottom) 1% risk", case.quantity):
        band = (99, 100) if found[2] == "top" else (0, 1)
        if found[1] != "overall":
            return 100 * subtype_band(case, int(found[1] == "ER-"), band)
        options = {"or_per_sd": case.or_per_sd, "population": case.population, "bands": [band]}
        return 100 * prs_core.band_risks(20, 80, **options)["risk"][0]
    if found := re.match(r"population 10-year risk at (\d+)", case.quantity):
        return 100 * risk(place, 0, 0, int(found[1]), int(found[1]) + 10)[0]
    log_or = math.log(case.or_per_sd)
    if found := re.match(r"first age .* band (\d+)-(\d+)", case.quantity):
        ages, band = score_bands.SCREENING_AGES, (int(found[1]), int(found[2]))
        ten_year = score_bands.band_risks(place, log_or, [band], ages, ages[None] + 10)[0, :, 0]
        return score_bands.first_age_reaching(ten_year, 0.02)
    edge = brentq(lambda z: risk(place, log_or, z, 40, 50)[0] - 0.026, -5, 5)
    return 100 * (1 - NormalDist().cdf(edge))


PAPER_FIGURES = list(answers("paper_figures").dropna(subset="population").itertuples())
