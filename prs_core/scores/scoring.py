"""Scoring genotype files: for everyone in them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from prs_core.arrays import Flags, Floats, Integers, Texts
from prs_core.genotypes.excerpts import Excerpt
from prs_core.parallel import Shipping, map_in_order
from prs_core.progress import Progress, part, silent
from prs_core.scores.describe import mix_text
from prs_core.scores.genotyped import Genotyped, read_genotypes
from prs_core.scores.individual import find_sample, genetics_of
from prs_core.scores.person import PersonGenetics, lacks_outcome
from prs_core.scores.placing import Placed, Tally
from prs_core.scores.polygenic import Polygenic, margin_of, percentile_of
from prs_core.scores.published import ANCESTRIES, AUTO, MAINLY
from prs_core.scores.report import MatchReport, obstacle_texts, variant_table
from prs_core.scores.score import Score, ancestry_code
from prs_core.sources import Source

if TYPE_CHECKING:
    import pandas as pd

    from prs_core.cluster.client import Cluster

NO_SAMPLE = "No polygenic score: the genotype files have no sample with her id."


class Scored(NamedTuple):
    """What a range of people comes to."""

    missing: Integers
    observed: Floats
    shares: Floats
    used_proxies: Flags
    placed: dict[str, Placed]


def score_range(
    genotyped: Genotyped, people: range, ancestry: str, progress: Progress = silent
) -> Scored:
    """The unit of work. It reads only these people, and depends on no other range."""
    tally = Tally(genotyped, people, [ancestry], with_ancestry=ancestry == AUTO, progress=progress)
    score = genotyped.score
    observed = tally.observed[list(score.outcomes).index(score.card.outcome)]
    return Scored(
        tally.missing,
        np.full(len(people), np.nan) if score.predict else observed,
        tally.shares,
        tally.used_proxies,
        {outcome: tally.place(outcome, ancestry) for outcome in score.outcomes},
    )


def _score_task(
    task: tuple[Genotyped, range], ancestry: str, progress: Progress = silent
) -> Scored:
    return score_range(*task, ancestry, progress)


def _portable(task: tuple[Genotyped, range]) -> tuple[Genotyped, range]:
    group, people = task
    return group.excerpt(people), people


def _joined(parts: Sequence[Scored]) -> Scored:
    placed = {
        outcome: Placed(*map(np.concatenate, zip(*(p.placed[outcome] for p in parts), strict=True)))
        for outcome in parts[0].placed
    }
    missing, observed, shares, used = map(np.concatenate, zip(*(p[:4] for p in parts), strict=True))
    return Scored(missing, observed, shares, used, placed)


@dataclass(frozen=True)
class ScoredPeople:
    """Everyone in some genotype files, in the files' order."""

    score: Score
    ancestry: str
    sample_ids: list[str]
    reports: tuple[MatchReport, ...]
    scored: Scored
    groups: Sequence[Genotyped]

    @property
    def shares(self) -> Floats:
        """People by `COMPONENTS`. NaN where not estimated, as when the ancestry was named."""
        return self.scored.shares

    @property
    def anonymous(self) -> bool:
        """Whether the sample ids are only file names, as for array exports."""
        return all(f.named_after_file for g in self.groups for f in g.aligned.dataset.files)

    def columns(self) -> dict[str, NDArray[Any]]:
        """The table of the `score` command. Unknown is NaN or empty text."""
        placed = self.scored.placed[self.score.card.outcome]
        margin = margin_of(placed.coverage)
        builds = np.array([report.build for report in self.reports], dtype=object)
        return {
            "sample_id": np.array(self.sample_ids, dtype=object),
            "build": builds.repeat([report.people for report in self.reports]),
            "variants_called": len(self.score.sites) - self.scored.missing,
            "variants_missing": self.scored.missing,
            "observed_sum": self.scored.observed,
            "raw_score": placed.raw,
            "coverage": placed.coverage,
            "ancestry": self._ancestries(),
            "z": placed.z,
            "percentile": percentile_of(placed.z),
            "percentile_low": percentile_of(placed.z - margin),
            "percentile_high": percentile_of(placed.z + margin),
            "note": self._notes(placed),
        }

    def table(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.columns())

    def variant_fates(self) -> "pd.DataFrame":
        """A row per set of files and variant of the score, with what became of it."""
        import pandas as pd

        tables = {
            r.name: variant_table(g, g.fates)
            for r, g in zip(self.reports, self.groups, strict=True)
        }
        return pd.concat(tables, names=["file"]).reset_index("file").reset_index(drop=True)

    def _ancestries(self) -> Texts:
        """The named ancestry, or the one that has her largest share."""
        if self.ancestry != AUTO:
            return np.array([self.ancestry], dtype=object).repeat(len(self.sample_ids))
        largest = np.where(np.isnan(self.shares[:, 0]), -1, self.shares.argmax(axis=1))
        return np.array([*ANCESTRIES, ""], dtype=object)[largest]

    def _notes(self, placed: Placed) -> Texts:
        notes = obstacle_texts(self.score, self.score.card.outcome)[placed.obstacle]

        def add(rows: Flags | Integers, text: str | Texts) -> None:
            notes[rows] = np.where(notes[rows] == "", "", notes[rows] + " ").astype(object) + text

        mixed = np.flatnonzero(self.shares.max(axis=1) < MAINLY)
        texts = [f"Mixed ancestry: {mix_text(row)}." for row in self.shares[mixed].tolist()]
        add(mixed, np.array(texts, dtype=object))
        add(self.scored.used_proxies, "Untyped variants are estimated from proxies.")
        if self.score.research:
            add(np.arange(len(notes)), "Research score.")
        return notes

    def person(self, sample_id: str) -> PersonGenetics:
        """One of them as a patient."""
        return genetics_of(*find_sample(self.groups, sample_id), self.ancestry)

    def polygenic(
        self, ids: Sequence[str] | Texts | None = None, outcome: str = "overall"
    ) -> Polygenic:
        """For the risk models: an entry for each of `ids`, or else for each sample."""
        if outcome not in self.scored.placed:
            return Polygenic.absent(
                len(self.sample_ids if ids is None else ids), lacks_outcome(outcome)
            )
        placed = self.scored.placed[outcome]
        reasons = obstacle_texts(self.score, outcome)[placed.obstacle]
        if ids is None:
            return Polygenic(placed.z, placed.coverage, placed.log_or, reasons)
        row_of = {sample: row for row, sample in enumerate(self.sample_ids)}
        rows = np.array([row_of.get(each, -1) for each in ids], dtype=np.int64)
        z, coverage, log_or = (
            np.append(c, np.nan) for c in (placed.z, placed.coverage, placed.log_or)
        )
        return Polygenic(z, coverage, log_or, np.append(reasons, NO_SAMPLE)).take(rows)


def score_people(
    groups: Sequence[Genotyped],
    ancestry: str = AUTO,
    progress: Progress = silent,
    cluster: "Cluster | None" = None,
) -> ScoredPeople:
    """Score everyone in files that `read_genotypes` has read."""
    ancestry = ancestry_code(ancestry, or_auto=True)
    samples = [sample for group in groups for sample in group.samples]
    tasks = [(g, people) for g in groups for people in g.ranges(with_ancestry=ancestry == AUTO)]
    shipping = None
    if cluster:
        readers = [each for g in groups for each in Excerpt.common_parts(g.aligned.dataset)]
        shipping = Shipping(cluster, _portable, shared=[groups[0].score, *readers])
    work = partial(_score_task, ancestry=ancestry)
    scored = _joined(
        list(map_in_order(work, tasks, progress, "Scoring", in_turn=True, shipping=shipping))
    )
    ends = np.cumsum([len(group.samples) for group in groups])
    coverages = np.split(scored.placed[groups[0].score.card.outcome].coverage, ends[:-1])
    reports = []
    for group, coverage in zip(groups, coverages, strict=True):
        reports.append(MatchReport.of(group, float(np.sort(coverage)[len(coverage) // 2])))
    return ScoredPeople(groups[0].score, ancestry, samples, tuple(reports), scored, groups)


def score_genotypes(
    sources: Source | Sequence[Source],
    score: Score | Source = "prs313",
    *,
    ancestry: str = AUTO,
    whole_genome: bool | None = None,
    progress: Progress = silent,
    cluster: "Cluster | None" = None,
) -> ScoredPeople:
    """Read genotype files of any known format, and score everyone in them."""
    ancestry = ancestry_code(ancestry, or_auto=True)
    groups = read_genotypes(
        sources, score, whole_genome=whole_genome, progress=part(progress, 0, 0.6), cluster=cluster
    )
    return score_people(groups, ancestry, part(progress, 0.6, 1), cluster)
