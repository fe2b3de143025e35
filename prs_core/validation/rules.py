"""A study's rules on who takes part and on missing answers. McCarthy 2021's are the preset."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats
from prs_core.errors import InputError
from prs_core.fields import patient
from prs_core.fields.kinds import NEVER
from prs_core.tables import Table
from prs_core.validation.outcomes import Outcomes
from prs_core.wording import listing


@dataclass(frozen=True)
class Facts:
    """A table as the rules read it. A column that is absent is unknown for everyone."""

    table: Table
    outcomes: Outcomes | None

    def number(self, name: str) -> Floats:
        return np.asarray(self.table.columns.get(name, np.full(len(self.table), np.nan)))

    def choices(self, name: str) -> pd.Categorical:
        unknown = np.full(len(self.table), -1)
        blank = pd.Categorical.from_codes(unknown, patient.choice(name).values)
        return self.table.columns.get(name, blank)

    def has(self, name: str, *values: str) -> Flags:
        return self.choices(name).isin(values)

    def early_cancer(self) -> Flags:
        follow_up = self.outcomes and self.outcomes.follow_up
        nobody = np.zeros(len(self.table), dtype=bool)
        return follow_up.cancer & (follow_up.time <= 0.5) if follow_up else nobody

    def lost(self) -> Flags:
        return ~self.outcomes.known if self.outcomes else np.zeros(len(self.table), dtype=bool)


@dataclass(frozen=True)
class Exclusion:
    """Leaves women out of the cohort."""

    label: str
    applies: Callable[[Facts], Flags]


@dataclass(frozen=True)
class Default:
    """Gives an unanswered question a value."""

    label: str
    field: str
    value: float | str
    applies: Callable[[Facts], Flags]


def _without_finding(facts: Facts) -> Flags:
    return facts.choices("biopsy_result").isna()


def _without_family_history(facts: Facts) -> Flags:
    return np.broadcast_to(facts.table.columns.get("family_history") != "yes", len(facts.table))


RULES: dict[str, Exclusion | Default] = {
    "past-cancer": Exclusion(
        "Breast cancer before entry",
        lambda facts: facts.has("breast_cancer", "yes") | facts.has("dcis", "yes"),
    ),
    "early-cancer": Exclusion("Cancer within 6 months of entry", Facts.early_cancer),
    "implants": Exclusion("Breast implants", lambda facts: facts.has("implants", "yes")),
    "age-40-84": Exclusion(
        "Not aged 40 to 84", lambda facts: (facts.number("age") < 40) | (facts.number("age") >= 85)
    ),
    "brca": Exclusion(
        "Known BRCA1 or BRCA2 variant",
        lambda facts: facts.has("pathogenic_variant", *patient.BRCA_VARIANTS, "yes"),
    ),
    "short-follow-up": Exclusion("Under 5 years of follow-up", Facts.lost),
    "no-density": Exclusion("No breast density", lambda facts: facts.choices("density").isna()),
    "assume-no-biopsy": Default("Unknown biopsies count as none", "biopsies", 0, _without_finding),
    "assume-no-atypia": Default(
        "An unknown biopsy finding counts as no atypia",
        *("biopsy_result", "no_atypia"),
        lambda facts: facts.number("biopsies") > 0,
    ),
    "assume-no-relatives": Default(
        "An unknown family history counts as none",
        *("first_degree_relatives", 0),
        _without_family_history,
    ),
    "assume-premenopausal": Default(
        "Unknown menopause counts as not yet, up to age 55",
        *("menopause_age", NEVER),
        lambda facts: (facts.number("age") <= 55) & ~facts.has("postmenopausal", "yes"),
    ),
}
EXCLUDING_FIELDS = ("age", "breast_cancer", "dcis", "implants", "pathogenic_variant", "density")
"""The patient's fields that the exclusions read."""
PRESETS = {"mccarthy": tuple(RULES)}


def expand(names: Iterable[str]) -> tuple[str, ...]:
    """Rules and presets as single rules, in the order in which they apply."""
    wanted = {rule for name in names for rule in PRESETS.get(name.lower(), (name.lower(),))}
    if unknown := sorted(wanted - set(RULES)):
        choices = listing([*PRESETS, *RULES], "or")
        raise InputError(f"There is no rule “{unknown[0]}”. Choose from {choices}.")
    return tuple(name for name in RULES if name in wanted)


def exclusions(facts: Facts, names: Iterable[str]) -> dict[str, Flags]:
    """Whom each exclusion applies to, by its label."""
    rules = (RULES[name] for name in names)
    return {rule.label: rule.applies(facts) for rule in rules if isinstance(rule, Exclusion)}


def with_defaults(facts: Facts, names: Iterable[str]) -> tuple[Table, dict[str, Flags]]:
    """The table with the defaults filled in, and whom each was applied to, by rule."""
    columns, filled = dict(facts.table.columns), {}
    for name in names:
        rule = RULES[name]
        if isinstance(rule, Default):
            read = facts.choices if isinstance(rule.value, str) else facts.number
            column = columns[rule.field] = read(rule.field).copy()
            filled[name] = pd.isna(column) & rule.applies(facts)
            column[filled[name]] = rule.value
    return replace(facts.table, columns=columns), filled
