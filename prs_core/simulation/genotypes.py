"""Seeded genotypes of people who do not exist, drawn from the shipped allele frequencies.

Sites are independent of each other, so they suit examples and tests but show no linkage.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from prs_core.arrays import Flags, Floats, Integers, Texts
from prs_core.genotypes.counts import Matrix
from prs_core.genotypes.landmarks import ancestry_panel, prs313_sites
from prs_core.genotypes.sites import chromosome_of, position_of
from prs_core.scores.ancestry import component_frequencies, estimate_shares
from prs_core.scores.builtin import built_in, numbers
from prs_core.scores.published import COMPONENTS

Ancestry = str | Mapping[str, float]
"""A key of `ANCESTRIES`, or shares by the keys of `COMPONENTS`."""
_PEOPLE_AT_ONCE = 1000
_NUDGES = 300


@dataclass(frozen=True)
class Calls:
    """Biallelic genotypes, as the writers of `genotype_files` take them."""

    samples: Sequence[str]
    chrom: Integers
    pos: Integers
    names: Texts
    ref: Texts
    alt: Texts
    counts: Matrix
    """Copies of `alt`, variants by people: int8, with -1 for a no-call."""

    def variants(self, rows: Integers | Flags | slice) -> "Calls":
        """Some of the variants, or all in another order."""
        columns = ("chrom", "pos", "names", "ref", "alt", "counts")
        return replace(self, **{name: getattr(self, name)[rows] for name in columns})


def _shares(ancestry: Ancestry) -> Floats:
    if ancestry == "AMR":  # the mix that best gives the frequencies of admixed Americans
        average = 2 * numbers("scores/prs313", "eaf_AMR")[:, None]
        return estimate_shares(average, component_frequencies("scores/prs313"))[0]
    given = {ancestry: 1.0} if isinstance(ancestry, str) else ancestry
    if not given.keys() <= COMPONENTS.keys():
        raise ValueError(f"Unknown ancestry among {list(given)}.")
    shares = np.array([given.get(component, 0) for component in COMPONENTS])
    return shares / shares.sum()


def _draw(frequencies: Floats, random: np.random.Generator) -> Matrix:
    chance, f = random.random(frequencies.shape, np.float32), frequencies.astype(np.float32)
    return (chance < f * (2 - f)).view(np.int8) + (chance < f * f)


def _score_counts(shares: Floats, z: Floats, random: np.random.Generator) -> Matrix:
    """PRS313's sites by people. Where `z` is not NaN, her score comes close to it."""
    outcome = built_in("prs313").shown
    weights, groups = outcome.weights, outcome.components
    f = np.column_stack([group.frequencies for group in groups]) @ shares.T
    sd = np.sqrt(shares @ [group.sd**2 for group in groups])
    target = 2 * weights @ f + z * sd
    # Tilting each frequency gives the genotypes that women with such a score really have.
    odds = f * np.exp(np.outer(weights, np.nan_to_num(z) / sd))
    f = odds / (odds + 1 - f)
    counts, people = _draw(f, random), np.arange(len(z))
    gap = weights @ counts - target
    for _ in range(_NUDGES):
        sites = random.integers(len(weights), size=len(z))
        change = _draw(f[sites, people], random) - counts[sites, people]
        change *= np.abs(gap + change * weights[sites]) < np.abs(gap)
        counts[sites, people] += change
        gap += change * weights[sites]
    return counts


def simulate_genotypes(
    sample_ids: Sequence[str],
    ancestry: Ancestry | Sequence[Ancestry] = "EUR",
    *,
    seed: int,
    z: float | Floats | None = None,
    panel: bool = True,
    build: str = "GRCh37",
) -> Calls:
    """PRS313's sites and, with `panel`, the ancestry markers, in genome order.

    `ancestry` and `z` are for everyone, or one per person.
    """
    random, people = np.random.default_rng(seed), len(sample_ids)
    each = [ancestry] if isinstance(ancestry, str | Mapping) else ancestry
    named = {one: _shares(one) for one in {one for one in each if isinstance(one, str)}}
    mixes = [named[one] if isinstance(one, str) else _shares(one) for one in each]
    shares = np.broadcast_to(mixes, (people, len(COMPONENTS)))
    targets = np.broadcast_to(np.nan if z is None else z, people)
    sets = [prs313_sites(), ancestry_panel()] if panel else [prs313_sites()]
    places = [sites.builds[build] for sites in sets]
    loci = np.concatenate([place.loci for place in places])
    order = np.argsort(loci)
    alleles = [place.alleles[code] for place in places for code in place.codes]
    turned = np.array([bool(pair.effect_is_reference) for pair in alleles])
    counts = np.empty((len(loci), people), np.int8)
    for start in range(0, people, _PEOPLE_AT_ONCE):
        some = slice(start, start + _PEOPLE_AT_ONCE)
        drawn = [_score_counts(shares[some], targets[some], random)]
        if panel:
            drawn.append(_draw(component_frequencies("ancestry/panel") @ shares[some].T, random))
        effect = np.concatenate(drawn)
        effect[turned] = 2 - effect[turned]
        counts[:, some] = effect[order]
    pairs = np.array([pair[:2] for pair in alleles], dtype=object)
    alt, ref = np.where(turned[:, None], pairs[:, ::-1], pairs)[order].T
    names = np.concatenate([sites.names for sites in sets])[order]
    loci = loci[order]
    return Calls(sample_ids, chromosome_of(loci), position_of(loci), names, ref, alt, counts)
