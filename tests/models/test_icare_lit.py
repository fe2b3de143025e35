"""iCARE-Lit against Py-iCARE 1.3 on 200 generated women, and its unknowns against enumeration."""

import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from prs_core import data
from prs_core.assessment.cohort import assess_cohort
from prs_core.fields.kinds import NEVER
from prs_core.models import icare_factors, icare_lit, population
from tests.models.support import answers, risks_of, women_of, yearly_sum

LEVELS = ["age_at_menarche", "parity", "alcohol_intake"]
PROFILES = answers("icare_lit_profiles", dtype=dict.fromkeys(LEVELS, str))
COMPLETE = {
    "race": "white",
    "menarche_age": 12,
    "first_birth_age": 31,
    "births": 1,
    "menopause_age": 45,
    "biopsies": 1,
    "first_degree_relatives": 1,
    "height_cm": 170,
    "bmi": 31,
    "alcohol_g_per_day": 20,
    "contraceptive_use": "former",
    "hormone_therapy": "never",
}


def a_value_in(level):
    """The lowest value of a range such as "20-25" or ">=30", which must belong to it."""
    if not isinstance(level, str):
        return math.nan
    number = float(level.lstrip("<>=").split("-")[0])
    return number + {"<=": 0, ">=": 0, ">0": 0.1}.get(level[:2], -0.1 * level.startswith("<"))


def as_women(profiles):
    births = profiles["parity"].map(a_value_in)
    current = np.where(profiles["hrt_type"] == 1, "current_estrogen", "current_combined")
    return women_of(
        age=profiles["age_start"],
        population=profiles["population"],
        menarche_age=profiles["age_at_menarche"].map(a_value_in),
        births=births,
        first_birth_age=profiles["age_first_birth"].map(a_value_in).where(births > 0, NEVER),
        contraceptive_use=np.array(["never", "former", "current"])[
            (profiles["oc_ever"] + profiles["oc_current"].fillna(0)).astype(int)
        ],
        alcohol_g_per_day=profiles["alcohol_intake"].map(a_value_in),
        biopsies=profiles["bbd"],
        first_degree_relatives=profiles["famhist"],
        height_cm=profiles["height"] * 10,
        bmi=profiles["bmi_curc"].map(a_value_in),
        menopause_age=profiles["age_at_menopause"].map(a_value_in),
        hormone_therapy=profiles["hrt"].where(profiles["hrt"] != "current", current),
    )


@pytest.mark.parametrize("model", ["lt50", "ge50"])
def test_equals_py_icare(model):
    profiles = PROFILES[PROFILES["model"] == model]
    women = as_women(profiles)
    relative_risks = icare_factors.moments(women, model)[0]
    assert_allclose(np.log(relative_risks), profiles["linear_predictor"], rtol=0, atol=1e-9)
    ours = icare_lit.IcareLit().risk(women, profiles["age_end"].to_numpy(float)[None])[0]
    for case, times, our_risk in zip(profiles.itertuples(), relative_risks, ours, strict=True):
        place = population.KEYS.index(case.population)
        span = icare_lit.baseline(model, place) * times, population.mortality()[:, place]
        span += case.age_start, case.age_end
        assert yearly_sum(*span, icare_rule=True) == pytest.approx(case.risk, rel=1e-4)
        if model == "ge50" or case.age_end <= 50:
            assert our_risk == pytest.approx(yearly_sum(*span), rel=1e-12)


def test_changes_model_at_50():
    woman = women_of(age=47.5, **COMPLETE)
    hazard = np.where(
        np.arange(85) < 50,
        *(icare_lit.baseline(m, 0) * icare_factors.moments(woman, m)[0] for m in ("lt50", "ge50")),
    )
    expected = yearly_sum(hazard, population.mortality()[:, 0], 47.5, 80)
    assert risks_of("icare_lit", age=47.5, **COMPLETE).risk_to_80[0] == pytest.approx(expected)


def test_unknown_factors_are_averaged_over_their_levels():
    table = data.table("icare_lit/factor_frequencies").query("model == 'ge50'")
    factors = {
        "first_degree_relatives": "famhist",
        "biopsies": "bbd",
        "bmi": "bmi_curc",
        "alcohol_g_per_day": "alcohol_intake",
        "menopause_age": "age_at_menopause",
    }
    levels = [table[table["factor"] == factor].itertuples() for factor in factors.values()]
    cells = list(itertools.product(*levels))
    every = {name: [a_value_in(cell[i].level) for cell in cells] for i, name in enumerate(factors)}
    everyone = assess_cohort(women_of(age=56, **COMPLETE | every), models=["icare_lit"])
    weights = [math.prod(level.frequency for level in cell) for cell in cells]
    expected = np.average(everyone.models["icare_lit"].risk_to_80, weights=weights)
    unknown = risks_of("icare_lit", age=56, **COMPLETE | dict.fromkeys(factors))
    assert unknown.risk_to_80[0] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("age", [35, 45, 55, 65])
def test_a_woman_of_whom_nothing_is_known_is_near_the_average(age):
    woman = women_of(age=age, race="white")
    model, end = icare_lit.IcareLit(), np.array([[age + 5.0]])
    assert model.risk(woman, end) == pytest.approx(model.average(woman, end), rel=0.08)
