"""The match report: what was read, what became of each variant, and what to do about gaps."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from prs_core.arrays import Integers, Texts
from prs_core.genotypes.matching import Fate
from prs_core.genotypes.reading import BY_ID
from prs_core.genotypes.sites import BUILDS, CHROMOSOME_NAMES, chromosome_of, position_of
from prs_core.scores.genotyped import Genotyped
from prs_core.scores.placing import FARTHEST_Z, MIN_COVERAGE, Obstacle
from prs_core.scores.proxies import ARRAYS
from prs_core.scores.published import ANCESTRIES
from prs_core.scores.score import Score
from prs_core.wording import counted, listing

if TYPE_CHECKING:
    import pandas as pd

FATES = {
    "called": "read from the file",
    "other_strand": "read from the other strand",
    "reference_block": "inside a reference block",
    "assumed_reference": "not listed, so taken as reference",
    "proxy": "estimated from nearby markers",
    "unreliable": "unreliable in sequencing, so not used",
    "no_call": "no call",
    "conflict": "listed twice, with calls that disagree",
    "filtered": "failed the file's quality filter",
    "strand_unknown": "A/T or C/G on an unknown strand",
    "other_alleles": "listed with other alleles",
    "absent": "not in the file",
}
"""Each `Fate`, in order, in a reader's words."""


def obstacle_texts(score: Score, outcome: str) -> Texts:
    """For each `Obstacle`, why there is no result and what to do."""
    groups = listing(ANCESTRIES[code] for code in score.outcomes[outcome].references)
    texts = {
        Obstacle.NONE: "",
        Obstacle.CARRIERS_ONLY: "No percentile: the file shows only the variants that she "
        "carries, and is silent on the rest. Use a gVCF, an array or a whole genome.",
        Obstacle.NOT_A_GENOME: "No percentile: the file has far too few of the score's variants "
        "to be a whole genome. An exome or gene panel cannot give this score.",
        Obstacle.LOW_COVERAGE: f"No percentile: the file determines under {MIN_COVERAGE:.0%} of "
        "the score. Add any missing chromosomes, have the file imputed, or use a whole genome.",
        Obstacle.NO_REFERENCE: "Raw score only: a percentile needs the score's mean and SD in "
        "women of a stated ancestry.",
        Obstacle.NO_ANCESTRY: "No percentile: the file has too few markers to estimate her "
        "ancestry. Name her ancestry.",
        Obstacle.OTHER_ANCESTRY: f"Raw score only: the score has a reference only for women of "
        f"{groups} ancestry. PRS313 has one for every ancestry.",
        Obstacle.UNFILLABLE: "Raw score only: the file lacks variants that the scoring file gives "
        "no frequency for. Add its column allelefrequency_effect, or use fuller genotypes.",
        Obstacle.IMPLAUSIBLE: f"Raw score only: it lies over {FARTHEST_Z} SDs from the mean. Check "
        "that the mean and SD are this score's, and that its weights are log odds ratios.",
        Obstacle.NO_EFFECT_SIZE: "No risk from this score: no odds ratio per SD is known for her "
        "ancestry.",
    }
    return np.array([texts[obstacle] for obstacle in Obstacle], dtype=object)


def fate_counts(fates: Integers) -> dict[str, int]:
    """How many sites met each fate, by its key in `FATES`; none that no site met."""
    counts = np.bincount(fates, minlength=len(Fate)).tolist()
    return {fate.name.lower(): counts[fate] for fate in Fate if counts[fate]}


def build_text(build: str) -> str:
    if build in BUILDS:
        return f"build {build}"
    return "matched by rsID" if build == BY_ID else "positions as in the training data"


def warnings_for(genotyped: Genotyped) -> tuple[str, ...]:
    """What a careful reader should know about these files."""
    aligned = genotyped.aligned
    notes = []
    if men := [file.name for file in aligned.dataset.files if file.seems_male]:
        notes.append(
            f"{listing(men)} shows one X chromosome, as a man's does. Check that it is her file "
            "and not a relative's."
        )
    stated = {file.stated_build for file in aligned.dataset.files} - {None, aligned.build}
    if stated and aligned.build in BUILDS:
        notes.append(
            f"The header names {stated.pop()}, but the positions are those of {aligned.build}, "
            "which was used."
        )
    if aligned.strand_unknown:
        notes.append(
            "The file and the score do not name all alleles on the same strand, so A/T and C/G "
            "variants were left out, as were any with only one allele named. They are kept when "
            "both are on the forward (Plus) strand."
        )
    if (genome := aligned.whole_genome) and (genome.lacks_indels or genome.lacks_snvs):
        kind = "insertions or deletions" if genome.lacks_indels else "single-base variants"
        notes.append(
            f"No {kind} were found, so such sites count as missing. If they were delivered in "
            "another file, give both."
        )
    if aligned.not_as_declared:
        notes.append(
            "This file states its reference calls, so the sites that it lacks count as missing, "
            "although it was said to be a whole genome."
        )
    if len(absent := aligned.absent_chromosomes):
        names = listing((CHROMOSOME_NAMES[number] for number in absent), "or")
        notes.append(
            f"Nothing was found on chromosome {names}. If the data are split by chromosome, give "
            "all the files; if not, the file may be cut short."
        )
    return tuple(notes)


def proxy_note(array: str) -> str:
    return (
        f"Untyped variants are estimated with the {ARRAYS.get(array, array)} proxy table, "
        "which is derived from 1000 Genomes and not validated against cancer outcomes."
    )


@dataclass(frozen=True)
class MatchReport:
    """For one set of people's files."""

    name: str
    format: str
    build: str
    people: int
    variants_in_files: int
    fates: dict[str, int]
    coverage: float
    """The median over its people."""
    notes: tuple[str, ...]

    @classmethod
    def of(cls, genotyped: Genotyped, coverage: float) -> "MatchReport":
        dataset, fates = genotyped.aligned.dataset, fate_counts(genotyped.fates)
        proxies = genotyped.proxies if "proxy" in fates else None
        notes = [proxy_note(proxies.table.array)] if proxies else []
        return cls(
            dataset.name,
            dataset.format,
            genotyped.aligned.build,
            len(dataset.samples),
            dataset.variants,
            fates,
            coverage,
            (*warnings_for(genotyped), *notes),
        )

    def lines(self) -> list[str]:
        """As plain sentences."""
        fates = "; ".join(f"{count:,} {FATES[fate]}" for fate, count in self.fates.items())
        return [
            f"{self.name}: {self.format}, {build_text(self.build)}, "
            f"{counted(self.people, 'person', 'people')}, "
            f"{counted(self.variants_in_files, 'variant')}.",
            f"Of the score's {counted(sum(self.fates.values()), 'variant')}: {fates}.",
            f"{'Median coverage' if self.people > 1 else 'Coverage'}: {self.coverage:.1%} of the "
            "score's variance.",
            *self.notes,
        ]


def variant_table(genotyped: Genotyped, fates: Integers) -> "pd.DataFrame":
    """A row per variant of the score, with its fate. It holds no genotypes."""
    import pandas as pd

    sites = genotyped.score.sites
    place = sites.builds.get(genotyped.aligned.build) or next(iter(sites.builds.values()))
    alleles = np.array([site[:2] for site in place.alleles], dtype=object)[place.codes]
    placed = place.loci > 0
    return pd.DataFrame(
        {
            "variant": sites.names,
            "chromosome": np.array(("", *CHROMOSOME_NAMES[1:]), object)[chromosome_of(place.loci)],
            "position": pd.arrays.IntegerArray(position_of(place.loci), ~placed),
            "effect_allele": alleles[:, 0],
            "other_allele": alleles[:, 1],
            "fate": pd.Categorical.from_codes(fates, list(FATES.values())),
        }
    )
