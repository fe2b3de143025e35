"""One patient's result, from a file that may hold others too."""

import math
from collections.abc import Sequence

import numpy as np

from prs_core.arrays import Floats, Integers
from prs_core.errors import GenotypeError
from prs_core.genotypes.matching import Fate
from prs_core.genotypes.sites import CHROMOSOME_NAMES, Sites, chromosome_of, position_of
from prs_core.scores.genotyped import Genotyped, read_genotypes
from prs_core.scores.person import Driver, PersonGenetics, Placement, Reading
from prs_core.scores.placing import Tally, mix_of, references_for
from prs_core.scores.published import ANCESTRIES, AUTO, COMPONENTS
from prs_core.scores.report import fate_counts, obstacle_texts, warnings_for
from prs_core.scores.score import Score, ancestry_code
from prs_core.scores.sums import step_values
from prs_core.sources import Source
from prs_core.wording import counted

DRIVERS = 10


def person_genetics(
    sources: Source | Sequence[Source],
    score: Score | Source = "prs313",
    *,
    sample_id: str | None = None,
    ancestry: str = AUTO,
    whole_genome: bool | None = None,
) -> PersonGenetics:
    """Read her files. If they hold several people, `sample_id` must say which she is."""
    groups = read_genotypes(sources, score, whole_genome=whole_genome)
    return genetics_of(*find_sample(groups, sample_id), ancestry)


def find_sample(groups: Sequence[Genotyped], sample_id: str | None) -> tuple[Genotyped, int]:
    """Her files and her column in them. The first of several people is never taken unasked."""
    people = sum(len(group.samples) for group in groups)
    if sample_id is None and people == 1:
        return groups[0], 0
    for group in groups:
        if sample_id is not None and sample_id in group.samples:
            return group, group.samples.index(sample_id)
    problem = "Say which is hers." if sample_id is None else f"None has the id “{sample_id}”."
    raise GenotypeError(f"The files hold {counted(people, 'person', 'people')}. {problem}")


def genetics_of(genotyped: Genotyped, column: int, ancestry: str = AUTO) -> PersonGenetics:
    """Placed for every choice of ancestry, so that the choice can change without her file."""
    score, dataset = genotyped.score, genotyped.aligned.dataset
    choices = [AUTO, *ANCESTRIES]
    tally = Tally(genotyped, range(column, column + 1), choices, with_ancestry=True)
    dosages, fates = genotyped.person(column)
    placements = []
    for outcome in score.outcomes:
        for choice in choices:
            placed = tally.place(outcome, choice)
            raw, z, log_or = (_known(values[0]) for values in (placed.raw, placed.z, placed.log_or))
            drivers: tuple[Driver, ...] = ()
            if z is not None and outcome == score.card.outcome and not score.predict:
                shifts = _shifts(score, choice, tally.shares, dosages) / placed.sd[0]
                drivers = _drivers(score.sites, shifts, fates)
            reason = obstacle_texts(score, outcome)[placed.obstacle[0]]
            coverage = float(placed.coverage[0])
            placements.append(Placement(outcome, choice, raw, coverage, z, log_or, reason, drivers))
    reading = Reading(
        dataset.format,
        genotyped.aligned.build,
        dataset.samples[column],
        fate_counts(fates),
        genotyped.proxies.table.array if genotyped.proxies and tally.used_proxies[0] else None,
        warnings_for(genotyped),
    )
    shares = dict(zip(COMPONENTS, tally.shares[0].tolist(), strict=True))
    return PersonGenetics(
        score.card,
        reading,
        None if np.isnan(tally.shares).any() else shares,
        ancestry_code(ancestry, or_auto=True),
        tuple(placements),
    )


def _known(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _shifts(score: Score, ancestry: str, shares: Floats, dosages: Floats) -> Floats:
    """What each site adds to her raw score, less what it adds on average. Filled sites give 0."""
    references = references_for(score.shown, ancestry)
    means = np.array([score.moments(score.shown, reference)[0] for reference in references])
    hers = dosages * score.shown.weights
    stepped = dosages[score.stepped, None]
    hers[score.stepped] += step_values(score, np.arange(len(stepped)), stepped)[:, 0]
    return np.nan_to_num(hers - mix_of(references, shares)[:, 0] @ means)


def _drivers(sites: Sites, shifts: Floats, fates: Integers) -> tuple[Driver, ...]:
    largest = np.argsort(-np.abs(shifts), kind="stable")[:DRIVERS]
    loci = next(iter(sites.builds.values())).loci[largest]
    places = zip(chromosome_of(loci).tolist(), position_of(loci).tolist(), strict=True)
    return tuple(
        Driver(
            sites.names[site] or f"{CHROMOSOME_NAMES[chromosome]}:{position}",
            round(float(shifts[site]), 4),
            bool(fates[site] == Fate.PROXY),
        )
        for site, (chromosome, position) in zip(largest, places, strict=True)
        if shifts[site]
    )
