"""Each person's chance of carrying a BRCA1 or BRCA2 variant, given the whole family."""

import numpy as np

from prs_core.arrays import Floats, Integers
from prs_core.pedigree import peeling
from prs_core.pedigree.columns import NOBODY, Families
from prs_core.pedigree.likelihood import likelihoods, usual_ancestry, variant_frequencies
from prs_core.pedigree.penetrance import (
    CARRIES,
    GENOTYPES,
    Penetrance,
    allele_frequencies,
    shipped_penetrance,
)

_PEOPLE_AT_ONCE = 30_000
"""Few enough for the working arrays to stay in the processor's cache."""


def genotype_probabilities(
    families: Families, race: Integers, penetrance: Penetrance | None = None
) -> Floats:
    """People × `GENOTYPES`, by BRCAPRO (Parmigiani et al. 1998).

    The families must pass `checks.problems`, and `race` is each one's place in `RACES`. A family
    with more than `peeling.MAX_LOOPS` loops gets NaN.
    """
    penetrance = penetrance or shipped_penetrance()
    batch = families.starts // _PEOPLE_AT_ONCE
    parts = []
    for chosen in np.split(np.arange(len(families)), np.flatnonzero(np.diff(batch)) + 1):
        some = families.take(chosen)
        parts.append(inherit(some, likelihoods(some, race[chosen], penetrance)))
    return np.concatenate(parts)


def population_genotypes(age: Floats, race: Integers) -> Floats:
    """Women × `GENOTYPES`, for non-Ashkenazi women who have reached an age without cancer."""
    penetrance = shipped_penetrance()
    years = np.minimum(age, penetrance.last_age).astype(np.int64)
    weights = (
        _founder_weights(allele_frequencies()[:1])
        * penetrance.breast.free[2 * race, years]
        * penetrance.ovarian.free[2 * race, years]
        * penetrance.other_cancer_free[0, years]
    )
    return weights / weights.sum(axis=1, keepdims=True)


def inherit(families: Families, likelihood: Floats) -> Floats:
    """Combine people's own likelihoods by Mendel's laws into their genotype probabilities."""
    count = len(likelihood)
    # Identical twins are one node, the first of them, which has the children of all.
    node = np.append(families.twin_of(), NOBODY)
    later_twin = node[:-1] != np.arange(count)
    belief = likelihood / np.maximum(likelihood.sum(axis=1, keepdims=True), np.finfo(float).tiny)
    np.multiply.at(belief, node[:-1][later_twin], belief[later_twin])
    father, mother = node[families.father], node[families.mother]
    founder = (father == NOBODY) & (mother == NOBODY)
    belief[founder] *= _founder_weights(variant_frequencies(families)[founder])

    child = np.flatnonzero(~founder & ~later_twin)
    pairs = (father[child] + 1) * (count + 1) + mother[child] + 1
    _, eldest, couple = np.unique(pairs, return_index=True, return_inverse=True)
    couple_family = families.family[child[eldest]]
    partners = np.concatenate([father[child[eldest]], mother[child[eldest]]])
    # A parent who is not listed is a founder of whom nothing is known.
    unlisted = np.flatnonzero(partners == NOBODY)
    partners[unlisted] = count + np.arange(len(unlisted))
    unlisted_family = np.tile(couple_family, 2)[unlisted]
    strangers = _founder_weights(allele_frequencies()[usual_ancestry(families)[unlisted_family]])

    couples = len(eldest)
    people = peeling.Nodes(
        np.concatenate([belief, strangers]),
        np.concatenate([families.family, unlisted_family]),
        np.concatenate([partners, child]),
    )
    evidence = peeling.solve(
        people,
        peeling.Nodes(
            np.ones((couples, len(GENOTYPES) ** 2)),
            couple_family,
            np.concatenate([np.tile(np.arange(couples), 2), couple]),
        ),
        np.repeat([peeling.FATHER, peeling.MOTHER, peeling.CHILD], [couples, couples, len(child)]),
        len(families),
    )
    return np.where(np.isfinite(evidence)[families.family, None], people.belief[node[:-1]], np.nan)


def _founder_weights(frequency: Floats) -> Floats:
    """Hardy-Weinberg weights of no copy or one copy of each gene. Two copies are not viable."""
    q = frequency[:, :, None]
    return np.where(CARRIES, 2 * q * (1 - q), (1 - q) ** 2).prod(axis=1)
