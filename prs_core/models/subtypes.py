"""Absolute risk of ER-positive and ER-negative breast cancer, each from its own score."""

from typing import Literal

import numpy as np

from prs_core import data
from prs_core.arrays import Floats
from prs_core.models import hazards, population

Convention = Literal["competing", "separate"]
"""Mavaddat 2019 gives each subtype's risk as the first cancer; Gao 2022 ignores the other one."""

STAND_IN = "us_nh_white"
"""Whose shares of ER-negative cancer serve for populations that have none of their own."""


def has_own_shares(place: int) -> bool:
    """Whether the population's own shares of ER-negative cancer are known."""
    return population.KEYS[place] in set(data.table("rates/er_fraction")["population"])


def prs313_correlation() -> float:
    """The correlation of PRS313's two subtype scores, derived from European frequencies."""
    table = data.table("scores/prs313")
    spread = np.sqrt(table["eaf_EUR"] * (1 - table["eaf_EUR"]))
    positive, negative = table["beta_er_pos"] * spread, table["beta_er_neg"] * spread
    return float(positive @ negative / np.sqrt((positive @ positive) * (negative @ negative)))


def _incidence(place: int) -> Floats:
    shares = data.table("rates/er_fraction")
    key = population.KEYS[place] if has_own_shares(place) else STAND_IN
    from_20 = shares.loc[shares["population"] == key, "er_negative_fraction"].to_numpy()
    negative = np.repeat(from_20, [25] + [5] * (len(from_20) - 1))
    return population.incidence()[:, place] * np.array([1 - negative, negative])


def _baselines(place: int, log_ors: Floats, convention: Convention, correlation: float) -> Floats:
    incidence, (nodes, weights) = _incidence(place), hazards.normal_nodes(24)
    if convention == "separate":
        return np.concatenate(
            [
                hazards.constrained_baseline(rates[None], np.exp(log_or * nodes)[None], weights)
                for rates, log_or in zip(incidence, log_ors, strict=True)
            ]
        )
    positive, independent = np.reshape(np.meshgrid(nodes, nodes), (2, -1))
    negative = correlation * positive + np.sqrt(1 - correlation**2) * independent
    relative_risks = np.exp(log_ors[:, None] * [positive, negative])
    return hazards.constrained_baseline(
        incidence, relative_risks, np.outer(weights, weights).ravel()
    )


def subtype_risks(
    place: int,
    log_ors: Floats,
    z: Floats,
    ages: Floats,
    end_ages: Floats,
    *,
    convention: Convention,
    correlation: float,
) -> Floats:
    """Risks as (subtype, horizons, women), with ER-positive first in `log_ors` and `z` too."""
    baselines = _baselines(place, log_ors, convention, correlation)
    times, deaths = np.exp(log_ors[:, None] * z), population.mortality()[:, place]

    def risk(own: int) -> Floats:
        def rates(year: int) -> tuple[Floats, Floats]:
            hazard = baselines[:, year, None] * times
            return hazard[own], deaths[year] + hazard[1 - own] * (convention == "competing")

        return hazards.integrate(population.EDGES, rates, ages, end_ages)[0]

    return np.array([risk(0), risk(1)])
