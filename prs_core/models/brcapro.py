"""BRCAPRO and BRCAPRO+BCRAT, from the carrier probabilities in `Women.families`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from prs_core import data
from prs_core.arrays import Flags, Floats, Integers
from prs_core.fields import patient
from prs_core.models import eligibility, gail, population, race
from prs_core.models.base import Kind, ModelCard, Rule
from prs_core.models.women import Women
from prs_core.pedigree import future
from prs_core.pedigree.carriers import population_genotypes
from prs_core.pedigree.penetrance import LAST_AGE, RACES

OLDEST = 85
# The Asian rates are far too low for Pacific Islanders, who take those of all races instead.
_PACIFIC = ("hawaiian", "other_pacific_islander")
_RACE_OF = {
    answer: RACES.index(groups.bcsc)
    for answer, groups in race.GROUPS.items()
    if answer not in (*race.UNSPECIFIC, *_PACIFIC)
}
_TABLES = (
    "Its tables are derived from BayesMendel's and come close to release 2.1-6.1, but it is not "
    "that program. On 70,000 simulated families the 5-year risk differed by under 0.02 "
    "percentage points in 99 of 100, and by up to 3 points where a man had breast cancer or "
    "someone was diagnosed before 21. For research use."
)


def race_of(women: Women) -> Integers:
    """Each woman's place in `RACES`, which selects the noncarriers' rates for her whole family."""
    return women.lookup("race", _RACE_OF, RACES.index("unknown"))


def risk_between(women: Women, start_age: float, end_age: float) -> Floats:
    """BRCAPRO's breast risk over any ages, such as 20 to 80, for a woman free of it at the start.

    Her carrier probabilities and surgery are today's. NaN without a pedigree; whether BRCAPRO
    applies to her is for the caller to ask.
    """
    start, ends = np.full(len(women), start_age), np.full((len(women), 1), end_age)
    return future.risk_between(_outlook(women), start, ends, "breast")[:, 0]


def ovarian_risk(women: Women, end_ages: Floats) -> Floats:
    """Horizons × women: her risk of ovarian cancer, or NaN where `ovarian_rules` refuse her."""
    risks = future.risk_between(_outlook(women), women.age, end_ages.T, "ovarian").T
    for rule in ovarian_rules(women):
        if rule.kind is Kind.REFUSAL:
            risks[:, rule.applies] = np.nan
    return risks


def ovarian_rules(women: Women) -> Iterator[Rule]:
    """Who gets no ovarian risk, and what to know of the others' numbers."""
    yield from eligibility.any_model(women)
    yield eligibility.each(Kind.REFUSAL, women.families.reason)
    yield eligibility.ages(women, future.FIRST_AGE, OLDEST, whole_years=True)
    yield _other_gene(women)
    yield Rule(Kind.REFUSAL, women.families.ovarian_cancer, "Does not apply after ovarian cancer.")
    yield _general_mortality(women.has("breast_cancer", "yes"), "breast")


def _outlook(women: Women) -> future.Outlook:
    families = women.families
    return future.Outlook(
        families.genotype, race_of(women), women.has("mastectomy", "yes"), families.oophorectomy
    )


def _other_gene(women: Women) -> Rule:
    covered = ("no", *patient.BRCA_VARIANTS)
    others = [
        value for value in patient.choice("pathogenic_variant").values if value not in covered
    ]
    return Rule(
        Kind.REFUSAL,
        women.has("pathogenic_variant", *others),
        "Does not apply to a carrier of a variant in a gene other than BRCA1 and BRCA2, or in an "
        "unnamed gene.",
    )


def _general_mortality(applies: Flags, cancer: str) -> Rule:
    text = f"Uses the general population's death rates, despite her {cancer} cancer."
    return Rule(Kind.CAUTION, applies, text)


def _family_rules(women: Women) -> Iterator[Rule]:
    yield eligibility.each(Kind.REFUSAL, women.families.reason)
    yield eligibility.each(Kind.CAUTION, women.families.note)
    yield _general_mortality(women.families.ovarian_cancer, "ovarian")
    yield Rule(
        Kind.CAUTION,
        women.has("race", "japanese", "filipino"),
        "The Asian rates probably run low for Japanese and Filipino Americans.",
    )
    yield Rule(
        Kind.CAUTION,
        women.has("race", "native_american"),
        "Rates for American Indian and Alaska Native women rest on few cases.",
    )
    yield Rule(Kind.ASSUMPTION, race_of(women) == 0, "Rates of all US races together used.")


class Brcapro:
    """Parmigiani, Berry and Aguilar 1998, with the penetrances of Chen et al. 2020."""

    card = ModelCard(
        key="brcapro",
        label="BRCAPRO",
        colour="#CC79A7",
        inputs=("race",),
        needs=("pedigree",),
        summary="Works out her chance of carrying a BRCA1 or BRCA2 variant from the whole "
        "pedigree, and mixes the risks of carriers and noncarriers accordingly.",
        for_whom="Women aged 20 to 85 with a pedigree, including known BRCA1 and BRCA2 carriers "
        "and women who have had risk-reducing surgery.",
        source="The BayesMendel Lab: Parmigiani, Berry and Aguilar 1998, Katki 2007 (surgery), "
        "Katki 2008 (other cancers) and Chen 2020 (penetrance).",
        limits=(
            "It knows no cause of familial risk but BRCA1 and BRCA2, so it underestimates the "
            "risk of a noncarrier with a strong family history.",
            "It ignores reproductive history, biopsies and breast density.",
            _TABLES,
        ),
        last_age=LAST_AGE,
        unknown_counts_as="no information",
    )

    def rules(self, women: Women) -> Iterator[Rule]:
        yield from _family_rules(women)
        yield eligibility.ages(women, future.FIRST_AGE, OLDEST, whole_years=True)
        yield from eligibility.no_past_disease(women)
        yield _other_gene(women)
        yield Rule(
            Kind.CAUTION,
            women.family_unknown & ~women.is_carrier,
            "Knows nothing of her mother, and cannot rule out a raised risk.",
        )
        yield Rule(Kind.CAUTION, population.outside_us(women), "Uses US rates.")

    def risk(self, women: Women, end_ages: Floats) -> Floats:
        return future.risk_between(_outlook(women), women.age, end_ages.T, "breast").T

    def average(self, women: Women, end_ages: Floats) -> Floats:
        races, nobody = race_of(women), np.zeros(len(women), dtype=bool)
        outlook = future.Outlook(population_genotypes(women.age, races), races, nobody, nobody)
        return future.risk_between(outlook, women.age, end_ages.T, "breast").T


class BrcaproBcrat(Brcapro):
    """The penetrance modification of Guan et al., Cancers 2023, 15, 1090."""

    card = ModelCard(
        key="brcapro_bcrat",
        label="BRCAPRO+BCRAT",
        colour="#7B52AB",
        inputs=gail.Gail.card.inputs,
        needs=("pedigree",),
        summary="BRCAPRO, with the noncarriers' risk raised or lowered by her Gail relative risk.",
        for_whom="Women with a pedigree to whom the Gail model applies.",
        source="Guan et al., Cancers 2023, 15, 1090, built on the BayesMendel Lab's BRCAPRO.",
        limits=(
            "Like Gail, it scores an unknown answer as the lowest risk.",
            "For Black, Hispanic, Asian and Pacific Islander women the mean Gail relative risk is "
            "derived from Gail's attributable risks, and is not that of Guan et al.",
            _TABLES,
        ),
        last_age=LAST_AGE,
        unknown_counts_as="the lowest risk",
    )

    def rules(self, women: Women) -> Iterator[Rule]:
        yield from _family_rules(women)
        # What Gail overlooks in the pedigree, this model sees.
        seen = replace(women.families, overlooked=np.full(len(women), "", dtype=object))
        yield from gail.Gail().rules(replace(women, families=seen))
        yield Rule(
            Kind.ASSUMPTION,
            (_mean_relative_risks()["basis"] != "solved").to_numpy()[gail.group_of(women)],
            "Her group's mean Gail relative risk is our approximation.",
        )

    def risk(self, women: Women, end_ages: Floats) -> Floats:
        means = _mean_relative_risks()[["under_50", "from_50"]].to_numpy()[gail.group_of(women)]
        ratio = np.column_stack(gail.relative_risks(women)) / means
        outlook = replace(_outlook(women), gail_ratio=ratio)
        return future.risk_between(outlook, women.age, end_ages.T, "breast").T


@cache
def _mean_relative_risks() -> pd.DataFrame:
    """A row for each of Gail's groups, in their order."""
    means = data.table("pedigree/bcrat_population_rr").set_index("group")
    return means.loc[list(gail.group_names())]
