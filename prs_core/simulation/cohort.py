"""A synthetic screening cohort with genotypes, families and outcomes, at any size.

Histories are shaped like Table 1 of McCarthy 2021. Cancers follow BCSC-style + PRS, which is
therefore the true model. The rates of loss to follow-up and of ineligible women are made up.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats, Texts
from prs_core.assessment.evaluation import five_year_risks
from prs_core.errors import InputError
from prs_core.fields import patient
from prs_core.models import population
from prs_core.models.registry import MODELS
from prs_core.models.women import Women
from prs_core.scores.laboratory import laboratory_scores
from prs_core.scores.published import log_or_per_sd
from prs_core.simulation.women import as_typed_in, simulate_women
from prs_core.sources import Upload
from prs_core.tables import csv_bytes
from prs_core.validation.follow_up import HORIZON

if TYPE_CHECKING:
    from prs_core.pedigree.columns import Families

TRUE_MODEL = "bcsc_prs"
_ANCESTRY = {"black": "AFR", "hispanic": "AMR", "asian": "EAS"}
# McCarthy 2021, Table 1, summed over the sites. The last is the cancers of unknown subtype.
_SUBTYPES = {
    "ER/PR+ HER2-": 1316,
    "ER/PR+ HER2+": 162,
    "ER/PR- HER2+": 62,
    "Triple negative": 132,
    "": 62,
}
_ER_NEGATIVE = np.array([False, False, True, True, False])
_LONGEST_FOLLOW_UP = np.array([12, 12, 8])  # years, by site
_SHORTEST_FOLLOW_UP, _LOST_PER_YEAR = 4, 0.015
_INELIGIBLE = {"breast_cancer": 0.004, "implants": 0.008}
_WITHOUT_DENSITY = 0.01


@dataclass(frozen=True)
class SimulatedCohort:
    """The table that a user would upload, and what is needed to make the files that go with it."""

    table: pd.DataFrame
    """With `true_risk`, each woman's real 5-year risk, and the mark `synthetic`."""
    z: Floats
    ancestry: Texts
    seed: int

    def table_file(self) -> Upload:
        """The table as a CSV file."""
        return Upload("synthetic-cohort.csv", csv_bytes(self.table))

    def genotype_files(self) -> list[Upload]:
        """A PLINK fileset of PRS313's sites and the ancestry panel, which gives these scores."""
        from prs_core.simulation.genotype_files import plink1_files
        from prs_core.simulation.genotypes import simulate_genotypes

        ids, ancestry = self.table["id"].tolist(), self.ancestry.tolist()
        files = plink1_files(simulate_genotypes(ids, ancestry, seed=self.seed, z=self.z))
        return [Upload(f"synthetic-genotypes{ending}", data) for ending, data in files.items()]

    def families(self) -> "Families":
        """A pedigree for each woman, with as many affected relatives as her history has."""
        from prs_core.simulation.families import simulate_families

        ages, affected = self.table[["age", "first_degree_relatives"]].to_numpy(float).T
        return simulate_families(self.table["id"].tolist(), ages, affected, seed=self.seed)


def simulate_cohort(count: int, *, seed: int = 0) -> SimulatedCohort:
    """The same `count` and `seed` always give the same cohort."""
    if count < 1 or seed < 0:
        raise InputError("A simulated cohort needs at least one woman, and a seed of 0 or more.")
    table = simulate_women(count, seed=seed)
    random = np.random.default_rng([seed, 1])
    women = Women.of(table["id"].to_numpy(), {n: table[n] for n in patient.FIELDS if n in table})
    z, ancestry = random.normal(size=count), women.lookup("race", _ANCESTRY, "EUR").astype(object)
    risk = five_year_risks(
        MODELS[TRUE_MODEL], women.with_polygenic(laboratory_scores(z, ancestry.tolist()))
    )
    dying = population.mortality()[(women.age + HORIZON / 2).astype(int), population.of(women)]
    years, outcome = _follow(risk, dying, table["site"].cat.codes.to_numpy(), random)

    table["density"] = table["density"].where(random.random(count) >= _WITHOUT_DENSITY)
    for name, share in _INELIGIBLE.items():
        table[name] = pd.Categorical.from_codes(random.binomial(1, share, count), ["no", "yes"])
    table = as_typed_in(table).assign(
        follow_up_years=years,
        outcome=outcome,
        subtype=_subtypes(z, outcome == "cancer", random),
        true_risk=risk,
        synthetic="yes",
    )
    return SimulatedCohort(table, z, ancestry, seed)


def _follow(
    risk: Floats, dying: Floats, site: np.ndarray, random: np.random.Generator
) -> tuple[Floats, pd.Categorical]:
    """Constant hazards under which her chance of cancer by 5 years, before death, is `risk`."""
    hazard = risk / HORIZON
    for _ in range(12):
        hazard = risk * (hazard + dying) / -np.expm1(-HORIZON * (hazard + dying))
    study_ends = random.uniform(_SHORTEST_FOLLOW_UP, _LONGEST_FOLLOW_UP[site])
    lost = np.minimum(study_ends, random.exponential(1 / _LOST_PER_YEAR, len(risk)))
    times = np.array([lost, random.exponential(1 / hazard), random.exponential(1 / dying)])
    outcome = pd.Categorical.from_codes(times.argmin(axis=0), ["none", "cancer", "death"])
    return np.ceil(times.min(axis=0) * 1000) / 1000, outcome


def _subtypes(z: Floats, cancer: Flags, random: np.random.Generator) -> pd.Categorical:
    """A high score makes a cancer less likely to be ER-negative, as the published ratios imply."""
    gap = log_or_per_sd("prs313-er-neg", "EUR") - log_or_per_sd("prs313-er-pos", "EUR")
    above_other_cases = z[cancer] - log_or_per_sd("prs313", "EUR")
    odds = np.log(list(_SUBTYPES.values())) + np.outer(gap * above_other_cases, _ER_NEGATIVE)
    codes = np.full(len(z), len(_SUBTYPES) - 1)
    codes[cancer] = (odds + random.gumbel(size=odds.shape)).argmax(axis=1)
    return pd.Categorical.from_codes(codes, list(_SUBTYPES))
