"""BRCAPRO's tables as arrays. Every last axis is `GENOTYPES`, and an age is its own index."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from prs_core.arrays import Floats
from prs_core.data import table
from prs_core.pedigree.columns import ANCESTRIES, NEGATIVE, RESULTS
from prs_core.pedigree.family import MARKERS

if TYPE_CHECKING:
    import pandas as pd

GENOTYPES = ["noncarrier", "brca1", "brca2", "both"]
CARRIES = np.array([[False, True, False, True], [False, False, True, True]])
"""BRCA1 and BRCA2 × genotypes."""
RACES = ("unknown", "white", "black", "hispanic", "asian", "native_american")
SEXES = ("female", "male")
OPERATIONS = ("mastectomy", "oophorectomy")
LAST_AGE = 94
_OOPHORECTOMY_PROTECTS_BREAST_BEFORE = 60


@dataclass(frozen=True)
class Onset:
    """When one cancer first appears, if nobody died of anything else."""

    cancer: str
    density: Floats
    """Groups × ages × genotypes: the chance of a first diagnosis at exactly that age. A group is
    twice the place in `RACES`, plus one for men."""

    @cached_property
    def free(self) -> Floats:
        """The chance of no diagnosis up to and including each age."""
        return 1 - self.density.cumsum(axis=1)

    @cached_property
    def after_surgery(self) -> tuple[Floats, Floats]:
        """The hazard and the cumulative risk after each of `OPERATIONS`, a new first axis."""
        ratios = np.repeat(surgery_ratios(self.cancer)[:, None], self.density.shape[1], axis=1)
        if self.cancer == "breast":
            ratios[OPERATIONS.index("oophorectomy"), _OOPHORECTOMY_PROTECTS_BREAST_BEFORE:] = 1
        return _lowered(self.density, ratios[:, None])


@dataclass(frozen=True)
class Penetrance:
    """The age-specific tables that a person's history is weighed by."""

    breast: Onset
    ovarian: Onset
    other_cancer_free: Floats
    """Sexes × ages × genotypes: the chance of no other cancer by each age (Katki et al. 2008)."""

    @property
    def last_age(self) -> int:
        """Older people count as being of this age."""
        return self.breast.density.shape[1] - 1


@cache
def shipped_penetrance() -> Penetrance:
    """The product's tables, with each race's noncarrier rates."""
    onsets = []
    for cancer in ("breast", "ovarian"):
        density = np.zeros((len(RACES), len(SEXES), LAST_AGE + 1, len(GENOTYPES)))
        for place, sex in enumerate(SEXES if cancer == "breast" else SEXES[:1]):
            all_races = by_age(table("pedigree/penetrance"), GENOTYPES, sex=sex, cancer=cancer)
            density[:, place] = all_races
            hazard = race_ratios(sex, cancer) * _hazard(all_races)[:, 0]
            density[:, place, 1:, 0] = hazard[:, 1:] * np.cumprod(1 - hazard[:, :-1], axis=1)
        onsets.append(Onset(cancer, density.reshape(-1, LAST_AGE + 1, len(GENOTYPES))))
    other = table("pedigree/other_cancer_free")
    free = np.stack([by_age(other, GENOTYPES, sex=sex) for sex in SEXES])
    free[:, 0] = 1
    return Penetrance(onsets[0], onsets[1], free)


def by_age(frame: "pd.DataFrame", columns: list[str], **where: str) -> Floats:
    """Ages × `columns`, from the rows that match `where`. Ages that the table lacks are zero."""
    for column, value in where.items():
        frame = frame[frame[column] == value]
    values = np.zeros((frame["age"].max() + 1, len(columns)))
    values[frame["age"]] = frame[columns]
    return values


@cache
def race_ratios(sex: str, cancer: str) -> Floats:
    """`RACES` × ages: the noncarriers' hazard as a multiple of that of all races together."""
    known = by_age(table("pedigree/race_ratios"), list(RACES[1:]), sex=sex, cancer=cancer)
    return np.vstack([np.ones(len(known)), known.T])


@cache
def surgery_ratios(cancer: str) -> Floats:
    """`OPERATIONS` × genotypes: the hazard after surgery as a multiple of that without."""
    ratios = table("pedigree/surgery_hazard_ratios").set_index(["surgery", "cancer"])
    return ratios.loc[[(operation, cancer) for operation in OPERATIONS], GENOTYPES].to_numpy()


@cache
def other_breast() -> tuple[Floats, Floats]:
    """The chance of cancer in the other breast, and its hazard after each of `OPERATIONS`.

    Both are indexed by whether the first diagnosis came under 40, and by the years since.
    """
    rows = table("pedigree/contralateral").set_index("first_diagnosis")
    density = np.stack([rows.loc[group, GENOTYPES] for group in ("40_or_over", "under_40")])
    return density, _lowered(density, surgery_ratios("breast")[:, None, None])[0]


@cache
def allele_frequencies() -> Floats:
    """`ANCESTRIES` × BRCA1 and BRCA2. No stated ancestry counts as non-Ashkenazi."""
    rows = table("pedigree/allele_frequencies").set_index("ancestry")
    return rows.loc[[ancestry or "non_ashkenazi" for ancestry in ANCESTRIES]].to_numpy()


@cache
def missed_by_test() -> Floats:
    """For BRCA1 and BRCA2, the chance that a search of the gene misses a variant."""
    return 1 - table("pedigree/germline_test")["sensitivity"].to_numpy()


@cache
def marker_chances() -> Floats:
    """The chance of a tumour's results, with an axis of `RESULTS` codes for each of `MARKERS`."""
    rows = table("pedigree/tumour_markers")
    codes = rows[list(MARKERS)].map(lambda cell: {"neg": 1, "pos": 2}.get(cell, 0)).to_numpy()
    values = rows[["noncarrier", "brca1", "brca2", "brca1"]].to_numpy()
    published = dict(zip(map(tuple, codes), values, strict=True))
    known = RESULTS.index("uncertain")
    chances = np.ones((known,) * len(MARKERS) + (len(GENOTYPES),))
    for er, pr, her2, ck14, ck56 in product(range(known), repeat=len(MARKERS)):
        if er == NEGATIVE and ck14 and ck56:
            used = (er, 0, 0, ck14, ck56)
        else:
            used = (er, 0 if er else pr, her2, 0, 0)
        chances[er, pr, her2, ck14, ck56] = published.get(used, 1)
    return chances


def _hazard(density: Floats) -> Floats:
    """From the chance of a diagnosis at each age (the last axis but one) to the hazard."""
    # One published column sums to over 1, though only at durations that no life reaches.
    return np.minimum(density / np.maximum(1 - density.cumsum(axis=-2) + density, 1e-12), 1)


def _lowered(density: Floats, ratios: Floats) -> tuple[Floats, Floats]:
    """The hazard and the cumulative risk once the hazard is multiplied by `ratios` (Katki 2007)."""
    rate = ratios * _hazard(density)
    lowered = rate * np.exp(rate - rate.cumsum(axis=-2))
    return _hazard(lowered), lowered.cumsum(axis=-2)
