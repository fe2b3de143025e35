"""What it means that a VCF has no row for a site."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from prs_core.arrays import Flags, Integers
from prs_core.genotypes.alleles import Fit, is_indel
from prs_core.genotypes.dataset import Dataset
from prs_core.genotypes.matching import Pairs
from prs_core.genotypes.sites import Coordinates, chromosome_of

_SITES_THAT_MUST_SHOW = 12
"""Even a list of variants shows some of this many sites, if it covers them."""
_SHOWN_SHARE = 0.05
"""A file that shows fewer of a list's sites was cut down to other regions."""


def absent_chromosomes(dataset: Dataset, loci: Integers) -> Integers:
    """The sites' chromosomes that the files lack, unless chance could explain them all."""
    sites = np.bincount(chromosome_of(loci), minlength=27)
    seen = np.bincount(chromosome_of(dataset.records.loci), minlength=27)
    absent = np.flatnonzero((sites[1:] > 0) & (seen[1:] == 0)) + 1
    telling = dataset.is_genome_sized or (sites[absent] >= _SITES_THAT_MUST_SHOW).any()
    return absent if telling else absent[:0]


@dataclass(frozen=True)
class WholeGenome:
    """A list of a whole genome's variants, and the parts that it turns out to lack."""

    absent_chromosomes: Integers
    stops_at: int | None
    """Its last locus, if it may have been cut off there."""
    lacks_indels: bool
    lacks_snvs: bool
    """Some providers deliver the two kinds in separate files."""

    @classmethod
    def of(cls, dataset: Dataset, lists: Sequence[tuple[Coordinates, Pairs]]) -> "WholeGenome":
        """Judged by the score's sites, which come first, and by other lists that the file shows."""
        parts: list[tuple[Integers, Flags, Flags]] = []
        for place, pairs in lists:
            found = np.zeros(len(place.loci), dtype=bool)
            found[pairs.site[pairs.fit <= Fit.COMPLEMENTED]] = True
            if not parts or found.mean() >= _SHOWN_SHARE:
                parts.append((place.loci, place.where(is_indel), found))
        loci, indel, shown = map(np.concatenate, zip(*parts, strict=True))
        loci, once = np.unique(loci, return_index=True)
        indel, shown = indel[once], shown[once]
        absent = absent_chromosomes(dataset, loci)
        covered = (loci > 0) & ~np.isin(chromosome_of(loci), absent)
        lacks_indels, lacks_snvs = (
            bool(np.count_nonzero(kind) >= _SITES_THAT_MUST_SHOW and not shown[kind].any())
            for kind in (covered & indel, covered & ~indel)
        )
        last = dataset.records.loci[-1:]
        later_absent = (absent[absent <= 22] > chromosome_of(last)).any()
        return cls(absent, int(last[0]) if later_absent else None, lacks_indels, lacks_snvs)

    def covers(self, place: Coordinates) -> Flags:
        """For each site, whether having no row shows it to be as in the reference genome."""
        chromosomes = chromosome_of(place.loci)
        covered = (place.loci > 0) & ~np.isin(chromosomes, self.absent_chromosomes)
        if self.stops_at is not None:
            covered &= (chromosomes != self.stops_at >> 32) | (place.loci < self.stops_at)
        return covered & ~np.where(place.where(is_indel), self.lacks_indels, self.lacks_snvs)
