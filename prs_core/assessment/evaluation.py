"""One model applied to columns of women: the step that a patient and a cohort share."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats
from prs_core.fields import patient
from prs_core.models import eligibility
from prs_core.models.base import Kind, ModelCard, RiskModel, Rule
from prs_core.models.women import Women
from prs_core.wording import listing

HORIZONS = ("5y", "10y", "to_80")
WOMEN_AT_ONCE = 10_240  # keeps a model's working arrays in the processor's cache


def horizon_ages(card: ModelCard, women: Women) -> Floats:
    """The end age of each of `HORIZONS`. A model of short spans has no risk to 80 at any age."""
    lifetime = (women.age < 80) & np.isinf(card.longest_span)
    return np.array([women.age + 5, women.age + 10, np.where(lifetime, 80, np.nan)])


def unanswered(women: Women, name: str) -> Flags:
    """Who has left open a question that applies to her."""
    if name == "population":  # her race answers it
        return np.zeros(len(women), dtype=bool)
    if name == "biopsy_result":
        return women.unknown(name) & (women.number("biopsies") > 0)
    return women.unknown(name)


def rules_of(model: RiskModel, women: Women) -> list[Rule]:
    """The rules of the model that apply to any of the women."""
    rules = [*eligibility.any_model(women), *model.rules(women)]
    if "biopsy_result" not in model.card.inputs:
        atypia = women.has("biopsy_result", "atypical_hyperplasia")
        rules.append(Rule(Kind.CAUTION, atypia, "Ignores her atypical hyperplasia."))
    return [rule for rule in rules if rule.applies.any()]


def refused(rules: list[Rule], count: int) -> Flags:
    """Who gets no number."""
    refusals = [rule.applies for rule in rules if rule.kind is Kind.REFUSAL]
    return np.logical_or.reduce([np.zeros(count, dtype=bool), *refusals])


def unknown_rule(card: ModelCard, women: Women) -> Rule:
    """Names each woman's unanswered questions. Race has a rule of its own in each model."""
    names = [name for name in card.inputs if name != "race"]
    pattern = np.zeros(len(women), dtype=np.int64)
    for bit, name in enumerate(names):
        pattern |= unanswered(women, name) * (1 << bit)
    kind, patterns = pd.factorize(pattern)
    texts = [
        f"Unknown, counted as {card.unknown_counts_as}: "
        + listing(patient.FIELDS[name].phrase for bit, name in enumerate(names) if each >> bit & 1)
        + "."
        for each in patterns.tolist()
    ]
    return Rule(Kind.ASSUMPTION, pattern > 0, np.array(texts, dtype=object)[kind])


def evaluate(
    card: ModelCard,
    curve: Callable[[Women, Floats], Floats],
    women: Women,
    end_ages: Floats,
    eligible: Flags,
) -> Floats:
    """A model's `risk` or `average`, with NaN for refused women and ages beyond its reach."""
    reach = np.minimum(card.last_age, women.age + card.longest_span)
    within = (end_ages >= women.age) & (end_ages <= reach)
    end_ages = np.where(within, end_ages, women.age)
    risks = np.full(end_ages.shape, np.nan)
    rows = np.flatnonzero(eligible)
    for start in range(0, len(rows), WOMEN_AT_ONCE):
        some = rows[start : start + WOMEN_AT_ONCE]
        risks[:, some] = curve(
            women if len(some) == len(women) else women.take(some), end_ages[:, some]
        )
    risks[~within] = np.nan
    return risks


def five_year_risks(model: RiskModel, women: Women) -> Floats:
    """Each woman's 5-year risk, or NaN where the model refuses her."""
    eligible = ~refused(rules_of(model, women), len(women))
    return evaluate(model.card, model.risk, women, women.age[None] + 5, eligible)[0]
