"""Files matched to a score: ready to score any range of their people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from prs_core.arrays import Floats, Integers
from prs_core.errors import GenotypeError
from prs_core.genotypes.counts import called
from prs_core.genotypes.excerpts import Excerpt
from prs_core.genotypes.landmarks import ancestry_panel, prs313_sites
from prs_core.genotypes.matching import Fate, Match
from prs_core.genotypes.reading import Aligned, read_for
from prs_core.progress import Progress, silent
from prs_core.scores.ancestry import NO_MARKERS, Markers
from prs_core.scores.builtin import PRS313_NAMES, unreliable_in_sequencing
from prs_core.scores.loading import load_score
from prs_core.scores.proxies import Proxies, proxy_sites
from prs_core.scores.score import Score
from prs_core.sources import Source, several

if TYPE_CHECKING:
    from prs_core.cluster.client import Cluster

_PEOPLE_AT_ONCE = 1 << 17
_JOINT_CELLS, _JOINT_FLOATS = 1 << 26, 1 << 23
_COMMON, _TOO_FEW_COPIES = 0.7, 0.75
"""Of PRS313's effect alleles that are this common, all 2,002 people checked have over 1.1 each."""
_CALLS_THAT_TELL, _SAMPLED = 10, 100


@dataclass(frozen=True)
class Genotyped:
    """One set of people's files and one score."""

    score: Score
    aligned: Aligned

    @property
    def match(self) -> Match:
        return self.aligned.score

    @property
    def samples(self) -> list[str]:
        return self.aligned.dataset.samples

    @cached_property
    def markers(self) -> Markers:
        if self.shows_carriers_only:
            return NO_MARKERS
        return Markers.of(self.aligned, for_prs313=_is_prs313(self.score))

    @property
    def shows_carriers_only(self) -> bool:
        """What she does not carry is unknown, so any score or ancestry would be biased."""
        return self.aligned.carriers_only or self.too_few_variants

    @cached_property
    def proxies(self) -> Proxies | None:
        return Proxies.of(self.aligned) if _is_prs313(self.score) else None

    @cached_property
    def masked(self) -> Integers:
        """Sites that are read but not trusted, and so filled like missing ones."""
        build, score = self.aligned.build, self.score
        if not self.aligned.is_sequencing or score.research:
            return np.zeros(0, np.int64)
        if _is_prs313(score):
            return np.intersect1d(unreliable_in_sequencing(), self.match.found)
        loci = score.sites.coordinates(build).loci[self.match.found]
        unreliable = prs313_sites().coordinates(build).loci[unreliable_in_sequencing()]
        sites = self.match.found[np.isin(loci, unreliable) & (loci > 0)]
        return sites[~np.isnan(score.shown.default.frequencies[sites])]

    @cached_property
    def too_few_variants(self) -> bool:
        """Whether a file said to be a whole genome shows far fewer variants than anyone has."""
        if not self.aligned.whole_genome:
            return False
        f = self.score.shown.default.frequencies[self.match.found]
        heterozygous = np.nansum(2 * f * (1 - f))
        shown = np.count_nonzero(self.match.fates < Fate.ASSUMED_REFERENCE)
        return bool(heterozygous >= 20 and shown < 0.6 * heterozygous)

    def ranges(self, *, with_ancestry: bool) -> list[range]:
        """The people in ranges that fit in memory with all the sites needed at once."""
        limits = [_PEOPLE_AT_ONCE]
        if with_ancestry:
            limits.append(_JOINT_CELLS // max(len(self.markers.frequencies), 1))
        if self.proxies:
            limits.append(_JOINT_FLOATS // len(self.proxies.table.rows))
        if self.score.predict:
            limits.append(_JOINT_FLOATS // len(self.score.sites))
        step, people = max(min(limits) // 4 * 4, 4), len(self.samples)
        return [range(start, min(start + step, people)) for start in range(0, people, step)]

    def excerpt(self, people: range) -> "Genotyped":
        """For a worker that will score only these people."""
        dataset = Excerpt(self.aligned.dataset, people)
        match = replace(self.match, dataset=dataset)
        return Genotyped(self.score, replace(self.aligned, dataset=dataset, score=match))

    def person(self, column: int) -> tuple[Floats, Integers]:
        """Each site's count as it enters her score (NaN if filled), and its `Fate` for her."""
        match, her = self.match, range(column, column + 1)
        counts = match.dosages(np.arange(len(match.fates)), her)[:, 0]
        dosages = np.where(called(counts), counts.astype(np.float64), np.nan)
        fates = match.fates.copy()
        fates[self.masked] = Fate.UNRELIABLE
        fates[np.isnan(dosages) & (fates < Fate.NO_CALL)] = Fate.NO_CALL
        for site in np.flatnonzero(np.isnan(dosages) & (np.diff(match.starts) > 1)):
            if called(match.entries(np.arange(*match.starts[site : site + 2]), her)).any():
                fates[site] = Fate.CONFLICT
        dosages[self.masked] = np.nan
        if self.proxies:
            estimates, used, _ = self.proxies.estimates(match, her)
            sites = self.proxies.table.targets[used[:, 0]]
            dosages[sites], fates[sites] = estimates[used], Fate.PROXY
        return dosages, fates

    @cached_property
    def fates(self) -> Integers:
        """Each site's `Fate`: hers for one person, otherwise the one that all people share."""
        if len(self.samples) == 1:
            return self.person(0)[1]
        fates = self.match.fates.copy()
        fates[self.masked] = Fate.UNRELIABLE
        if self.proxies:
            fates[np.setdiff1d(self.proxies.table.targets, self.match.found)] = Fate.PROXY
        return fates


def _is_prs313(score: Score) -> bool:
    return score.card.name in PRS313_NAMES.values()


def _check_counts_effect_alleles(score: Score, match: Match) -> None:
    """A column that names no allele may count the minor or the reference allele instead."""
    records = match.dataset.records
    if not (unnamed := records.names_no_allele).any():
        return
    sites = match.found[np.isin(match.rows[match.starts[match.found]], records.rows[unnamed] + 1)]
    common = sites[score.shown.default.frequencies[sites] > _COMMON][:_SAMPLED]
    if len(common) < _CALLS_THAT_TELL:
        return
    copies = match.dosages(common, range(min(len(match.dataset.samples), _SAMPLED)))
    copies = copies[called(copies)]
    if len(copies) >= _CALLS_THAT_TELL and copies.mean() < _TOO_FEW_COPIES:
        raise GenotypeError(
            f"{match.dataset.name} has too few copies of the score's common effect alleles, so it "
            "seems to count others, such as the minor ones. Head each column like rs707475_A, "
            "with the allele that it counts."
        )


def read_genotypes(
    sources: Source | Sequence[Source],
    score: Score | Source = "prs313",
    *,
    whole_genome: bool | None = None,
    progress: Progress = silent,
    cluster: "Cluster | None" = None,
) -> list[Genotyped]:
    """Read files once for the score, its proxies and the ancestry markers.

    Files that hold the same people are joined; each other set of people is matched by itself.
    `whole_genome` answers the `WholeGenomeQuestionError` that a list of variants raises.
    """
    loaded = load_score(score)
    groups = read_for(
        several(sources),
        loaded.sites,
        [prs313_sites(), ancestry_panel()],
        [proxy_sites()] if _is_prs313(loaded) else [],
        whole_genome=whole_genome,
        progress=progress,
        cluster=cluster,
    )
    for aligned in groups:
        _check_counts_effect_alleles(loaded, aligned.score)
    return [Genotyped(loaded, aligned) for aligned in groups]
