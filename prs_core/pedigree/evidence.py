"""What the risk models need to know of each woman's family."""

from dataclasses import dataclass, fields

import numpy as np

from prs_core.arrays import Flags, Floats, Integers, Texts

NO_FAMILY = "No pedigree: add her family."


def carrier_chances(genotype: Floats) -> Floats:
    """From people × genotypes: rows for the chance of carrying BRCA1, BRCA2, and either."""
    neither, first, second, both = genotype.T
    carries = np.array([first + both, second + both, first + second + both])
    # Dividing makes a known carrier's chance exactly 1, where the sum may fall a bit short.
    return carries / (carries + np.array([neither + second, neither + first, neither]))


@dataclass(frozen=True)
class FamilyEvidence:
    """One entry per woman. A text is empty where there is nothing to say."""

    reason: Texts
    """Why she has no carrier probabilities; empty where she has them."""
    genotype: Floats
    """Women × 4: her chance of being a noncarrier, or of carrying BRCA1 only, BRCA2 only, or
    both. NaN where there is a `reason`."""
    man: Flags
    """The pedigree's counselee is a man, who gets carrier probabilities and no model's risk."""
    ovarian_cancer: Flags
    oophorectomy: Flags
    alert: Texts
    """To be shown prominently with every model's number: a pathogenic variant in the family that
    no model accounts for, or a contradiction between her history and her pedigree."""
    note: Texts
    """Limits of the carrier probabilities, such as whose ages are missing."""
    overlooked: Texts
    """What the pedigree holds that a model which only counts her affected mother, sisters and
    daughters cannot see. To be shown with the numbers of such models."""
    by_race: Floats
    """Women × `penetrance.RACES` × 4: `genotype` under each race's rates. It has no races, except
    for one patient whose race is an open question."""

    @classmethod
    def absent(cls, count: int) -> "FamilyEvidence":
        """For women who have no pedigree."""
        man, ovarian_cancer, oophorectomy = np.zeros((3, count), dtype=bool)
        alert, note, overlooked = np.full((3, count), "", dtype=object)
        reason = np.full(count, NO_FAMILY, dtype=object)
        genotype = np.full((count, 4), np.nan)
        by_race = np.empty((count, 0, 4))
        return cls(
            reason, genotype, man, ovarian_cancer, oophorectomy, alert, note, overlooked, by_race
        )

    @property
    def present(self) -> Flags:
        """Whether she has carrier probabilities."""
        return ~np.isnan(self.genotype[:, 0])

    @property
    def p_brca1(self) -> Floats:
        """Her chance of carrying a BRCA1 variant, with or without one in BRCA2."""
        return carrier_chances(self.genotype)[0]

    @property
    def p_brca2(self) -> Floats:
        """Her chance of carrying a BRCA2 variant, with or without one in BRCA1."""
        return carrier_chances(self.genotype)[1]

    @property
    def p_carrier(self) -> Floats:
        """Her chance of carrying a variant in either gene."""
        return carrier_chances(self.genotype)[2]

    def take(self, rows: Integers | slice) -> "FamilyEvidence":
        """The same for some of the women."""
        return FamilyEvidence(*(getattr(self, column.name)[rows] for column in fields(self)))
