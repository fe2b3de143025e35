"""Reading files for a score: which build they are in, which strand, and what absence means."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from prs_core.arrays import Flags, Integers
from prs_core.errors import GenotypeError, WholeGenomeQuestionError
from prs_core.genotypes.absence import WholeGenome, absent_chromosomes
from prs_core.genotypes.alleles import Fit
from prs_core.genotypes.containers import damaged
from prs_core.genotypes.counts import called, run_starts
from prs_core.genotypes.dataset import Dataset, same_people
from prs_core.genotypes.matching import (
    Match,
    Pairs,
    oriented,
    pair_up,
    settle,
    with_indels_compared_again,
)
from prs_core.genotypes.opening import read_all, recognise
from prs_core.genotypes.sites import (
    BUILDS,
    UNSTATED_BUILD,
    Coordinates,
    Sites,
    Wanted,
)
from prs_core.progress import Progress, silent
from prs_core.sources import Source

if TYPE_CHECKING:
    from prs_core.cluster.client import Cluster

BY_ID = "rsid"
"""In place of a build, where ids did the matching."""
MIN_HITS, MIN_LEAD = 5, 4
MIN_OTHER_STRAND = 3
_CALLS_THAT_TELL, _SITES_SAMPLED = 30, 400
_ALLELE_CODES, _CODED_SHARE = {"B", "1", "2", "3", "4"}, 0.1
_QUICK_TO_READ = 5_000
"""People. Some formats must decode everyone to show one."""


@dataclass(frozen=True)
class Aligned:
    """One set of people's files, with the build and the rules that the score's sites showed."""

    dataset: Dataset
    build: str
    score: Match
    strand_unknown: bool
    whole_genome: WholeGenome | None
    """Where a site with no row is taken to be as in the reference genome."""
    not_as_declared: bool
    """It was said to be a whole genome, but states its reference calls, so none is assumed."""
    carriers_only: bool
    """The file lists variants only, and is not a whole genome."""
    absent_chromosomes: Integers

    @property
    def is_sequencing(self) -> bool:
        return self.whole_genome is not None or self.dataset.has_blocks

    def match(self, sites: Sites, *, are_the_scores: bool = False) -> Match:
        """Other sites, such as ancestry markers, under the same rules.

        A column that names no allele counts the score's, which need not be theirs.
        """
        place, records = sites.coordinates(self.build), self.dataset.records
        pairs = _pairs_in(self.build, sites, self.dataset)
        pairs = pairs.where(~records.names_no_allele[pairs.record] | are_the_scores)
        assumed = _assumed(place, self.whole_genome)
        return settle(
            self.dataset, place, pairs, strand_unknown=self.strand_unknown, assumed=assumed
        )


def read_for(
    sources: Sequence[Source],
    score: Sites,
    landmarks: Sequence[Sites],
    others: Sequence[Sites] = (),
    *,
    whole_genome: bool | None = None,
    progress: Progress = silent,
    cluster: "Cluster | None" = None,
) -> list[Aligned]:
    """Read the files once, and again by id only where positions fit no build.

    `landmarks` are known in both builds and help to tell which one a file is in. They and
    `others` can be matched afterwards.
    """
    recognised = recognise(sources)
    everything = [score, *landmarks, *others]
    files = read_all(recognised, Wanted(everything), progress, cluster)
    aligned = []
    for group in same_people(files):
        dataset = Dataset([files[number] for number in group])
        build, pairs = _build_of(dataset, score, landmarks)
        if build is None or pairs is None:
            again = [recognised[number] for number in group]
            dataset = Dataset(read_all(again, Wanted(everything, by_name=True), progress, cluster))
            placed_in = build
            build, pairs = _without_positions(dataset, score, build)
            if build == BY_ID and _hits(pairs) < len(score):
                _check_ids_suffice(dataset, placed_in)
        aligned.append(_align(dataset, score, landmarks, build, pairs, whole_genome))
    return aligned


def locate(dataset: Dataset, score: Sites, landmarks: Sequence[Sites]) -> Match:
    """Match a score in a dataset that was read with all its variants and their ids."""
    build, pairs = _build_of(dataset, score, landmarks)
    if build is None or pairs is None:
        build, pairs = _without_positions(dataset, score, build)
    return _align(dataset, score, landmarks, build, pairs, declared=False).score


def _hits(pairs: Pairs) -> int:
    """Sites that a variant fits. In a dense file many positions are there by chance."""
    return len(run_starts(pairs.site[pairs.fit <= Fit.COMPLEMENTED]))


def _enough(score: Sites) -> int:
    return min(MIN_HITS, max(len(score) // 4, 1))


def _leader(hits: dict[str, int], least: int) -> str | None:
    first, second = sorted(BUILDS, key=hits.__getitem__, reverse=True)
    return first if hits[first] >= max(least, MIN_LEAD * hits[second]) else None


def _pairs_in(build: str, sites: Sites, dataset: Dataset) -> Pairs:
    return pair_up(sites, sites.coordinates(build), dataset.records, by_name=build == BY_ID)


def _placed_hits(pairs: Pairs, place: Coordinates, dataset: Dataset, fit: Fit) -> int:
    """As `_hits`, without records that have no position or only span the site."""
    offset = dataset.records.loci[pairs.record] - place.loci[pairs.site]
    here = (pairs.fit <= fit) & (offset >= 0) & (offset <= 1) & (place.loci[pairs.site] > 0)
    return len(run_starts(pairs.site[here]))


def landmark_build(dataset: Dataset, landmarks: Sequence[Sites]) -> str | None:
    """The build in which clearly more of the landmarks are found."""
    hits = {
        build: sum(
            _placed_hits(
                _pairs_in(build, sites, dataset), sites.builds[build], dataset, Fit.COMPLEMENTED
            )
            for sites in landmarks
        )
        for build in BUILDS
    }
    return _leader(hits, MIN_HITS)


def _check_bases(dataset: Dataset, score: Sites) -> None:
    """The A of an array's A/B would pass for the base. A score trained here may use such codes."""
    records = dataset.records
    coded = np.array([not _ALLELE_CODES.isdisjoint(s.alleles) for s in records.spellings], bool)
    if not coded.any() or coded[records.codes].sum() <= _CODED_SHARE * len(records):
        return
    if all(_ALLELE_CODES.isdisjoint(site[:2]) for site in score.coordinates(None).alleles):
        raise GenotypeError(
            f"{dataset.name} names alleles by codes, such as A/B or 1/2, and not by their bases. "
            "Export it with A, C, G and T, or use PLINK's --update-alleles or --alleleACGT."
        )


def _build_of(
    dataset: Dataset, score: Sites, landmarks: Sequence[Sites]
) -> tuple[str | None, Pairs | None]:
    """The file's build if it can be told, and the score's pairs if it is placed in that build."""
    _check_bases(dataset, score)
    build = landmark_build(dataset, landmarks)
    if build is not None:
        return build, _pairs_in(build, score, dataset) if build in score.builds else None
    pairs = {build: _pairs_in(build, score, dataset) for build in BUILDS}
    for fit in (Fit.COMPLEMENTED, Fit.BLOCK):
        hits = {b: _placed_hits(pairs[b], score.coordinates(b), dataset, fit) for b in BUILDS}
        if build := _leader(hits, _enough(score)):
            return build, pairs[build]
    return None, None


def _without_positions(dataset: Dataset, score: Sites, build: str | None) -> tuple[str, Pairs]:
    _check_bases(dataset, score)
    named = _pairs_in(BY_ID, score, dataset)
    if UNSTATED_BUILD in score.builds:
        placed = _pairs_in(UNSTATED_BUILD, score, dataset)
        if _hits(placed) >= max(_hits(named), _enough(score), len(score) // 4):
            return UNSTATED_BUILD, placed
    if _hits(named) >= _enough(score):
        return BY_ID, named
    if build is not None:
        raise GenotypeError(
            f"{dataset.name} is in build {build}, but the score has no {build} positions and too "
            f"few of its rsIDs are in the file. Use the score's harmonised file for {build}."
        )
    raise GenotypeError(
        f"{dataset.name} has fewer than {_enough(score)} of the score's variants, by position "
        "in GRCh37 or GRCh38 or by rsID, or it mixes the two builds. Check that it is the whole "
        "file. If it is in another build, lift it over or add rsIDs."
    )


def _check_ids_suffice(dataset: Dataset, build: str | None) -> None:
    """Reference blocks and absent sites have no ids, so only her variants would be found."""
    if dataset.has_blocks or dataset.records.is_block.any() or dataset.lists_variants_only:
        remedy = (
            f"Use the score's harmonised file for {build}."
            if build
            else "Lift the file over to GRCh37 or GRCh38, or use a call at each of the sites."
        )
        raise GenotypeError(
            f"{dataset.name} has rsIDs only where it differs from the reference genome, and its "
            f"positions are not in the score's build. {remedy}"
        )


def _assumed(place: Coordinates, whole_genome: WholeGenome | None) -> Flags:
    return whole_genome.covers(place) if whole_genome else np.zeros(len(place.loci), dtype=bool)


def _shows_other_strand(pairs: Pairs, hits: int) -> bool:
    straight = len(run_starts(pairs.site[pairs.fit < Fit.COMPLEMENTED]))
    # Among a million sites a few fit the other strand by chance.
    return hits - straight >= max(MIN_OTHER_STRAND, straight // 200)


def _check_declared(dataset: Dataset, leaves_out: bool, declared: bool | None) -> None:
    if dataset.hides_reference_calls and declared is not False:
        raise GenotypeError(
            f"{dataset.name} shows no call, in place of 0/0, for those who do not carry a variant, "
            "as when single genomes' VCFs are merged. Give the single files, or merge whole "
            "genomes with `bcftools merge -0`."
        )
    if leaves_out and declared is None:
        raise WholeGenomeQuestionError(
            f"{dataset.name} lists only the places that differ from the reference genome. "
            "Say whether it covers the whole genome: only then is a site that it leaves out known "
            "to be as in the reference."
        )


def _align(
    dataset: Dataset,
    score: Sites,
    landmarks: Sequence[Sites],
    build: str,
    pairs: Pairs,
    declared: bool | None,
) -> Aligned:
    listed = score.coordinates(build)
    place = oriented(listed, pairs, dataset.records)
    if place is not listed:
        pairs = with_indels_compared_again(place, pairs, dataset.records)
    absent, hits = absent_chromosomes(dataset, place.loci), _hits(pairs)
    if len(absent) and any(file.unterminated for file in dataset.files):
        raise damaged(dataset.name, "it stops in mid-line, before its last chromosomes")
    leaves_out = dataset.hides_reference_calls or (
        dataset.lists_variants_only and hits < len(score)
    )
    _check_declared(dataset, leaves_out, declared)
    genome = None
    if declared and dataset.may_omit_reference and build != BY_ID:
        others = [
            (sites.coordinates(build), _pairs_in(build, sites, dataset)) for sites in landmarks
        ]
        genome = WholeGenome.of(dataset, [(place, pairs), *others])
        absent = genome.absent_chromosomes
    stated = place.mixed_strands or any(file.strand_unknown for file in dataset.files)
    strand_unknown = stated or _shows_other_strand(pairs, hits)
    # A small score, or one that lacks other alleles, cannot show the file's strand by itself.
    if hits < _CALLS_THAT_TELL or not all(site.other for site in place.alleles):
        known = (_pairs_in(build, sites, dataset) for sites in landmarks)
        strand_unknown |= any(_shows_other_strand(each, _hits(each)) for each in known)
    assumed = _assumed(place, genome)
    match = settle(dataset, place, pairs, strand_unknown=strand_unknown, assumed=assumed)
    _check_usable(match)
    if not (leaves_out or genome) and len(dataset.samples) <= _QUICK_TO_READ:
        _check_shows_reference(match, place)
    ignored = bool(declared) and dataset.is_plain_vcf and not genome and hits < len(score)
    carriers_only = leaves_out and not genome
    return Aligned(dataset, build, match, strand_unknown, genome, ignored, carriers_only, absent)


def _check_shows_reference(match: Match, place: Coordinates) -> None:
    """A list of variants gives no sign of being one once it is in another format, but this."""
    oriented = place.where(lambda site: site.effect_is_reference is not None)
    sites = np.flatnonzero(oriented)[:_SITES_SAMPLED]
    if len(sites) < _CALLS_THAT_TELL:
        return
    copies = match.dosages(sites, range(1))[:, 0]
    is_effect = place.where(lambda site: bool(site.effect_is_reference))[sites]
    known = called(copies)
    reference = np.where(is_effect, copies > 1.5, copies < 0.5) & known
    calls = np.count_nonzero(known)
    if _CALLS_THAT_TELL <= calls < 0.9 * len(sites) and np.count_nonzero(reference) < 0.05 * calls:
        raise GenotypeError(
            f"{match.dataset.name} has calls only where a person differs from the reference "
            "genome, so a score from it would be biased. If it was converted from a VCF, give that "
            "VCF; otherwise use a file with a call at each of the score's sites."
        )


def _check_usable(match: Match) -> None:
    dataset, found = match.dataset, match.found
    # Leaving such sites out would keep only those where she carries a variant.
    if match.unoriented > 0.01 * len(found):
        raise GenotypeError(
            f"{dataset.name} shows {match.unoriented:,} of the score's sites only as “the same as "
            "the reference genome”, and the scoring file does not say which allele that is. Use a "
            "VCF with a call at each of the score's sites."
        )
    if len(dataset.files) > 1 and len(found):
        files = dataset.file_of(match.rows)
        first, last = files[match.starts[found]], files[match.starts[found + 1] - 1]
        if np.count_nonzero(first != last) > 0.2 * np.count_nonzero(first >= 0):
            raise GenotypeError(
                f"{dataset.name} hold the same variants under the same sample id. If they are one "
                "person's, give one of them; if not, give each person an id of her own."
            )
