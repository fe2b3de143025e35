"""An outside score on a study's own variants: the one to join with, or else PRS313 to compare."""

from dataclasses import dataclass, field

import numpy as np

from prs_core.errors import GenotypeError, ScoreError
from prs_core.genotypes.study import Study
from prs_core.scores.loading import load_score
from prs_core.scores.score import LOADED, Score
from prs_core.training.methods.registry import METHODS
from prs_core.training.models import Additive
from prs_core.training.settings import OVERALL, Settings

_LEAST_SHARE_COMPARED = 0.25


@dataclass(frozen=True)
class Outside:
    """Its weights by outcome, for the variants that the study has; empty if there is none."""

    name: str = ""
    scores: dict[str, Additive] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def match_outside(study: Study, settings: Settings) -> Outside:
    """A score to join with must be found. PRS313 is compared if a quarter of it is there."""
    if not settings.join:
        prs313 = load_score("prs313")
        try:
            found = _matched(study, prs313)
        except (GenotypeError, ScoreError):
            return Outside()
        share = len(found.scores[OVERALL].rows) / len(prs313.sites)
        return found if share >= _LEAST_SHARE_COMPARED else Outside()
    parts = {outcome: _matched(study, load_score(each)) for outcome, each in settings.join.items()}
    scores = dict(parts[OVERALL].scores)
    for outcome, each in parts.items():
        scores[outcome] = each.scores.get(outcome, each.scores[OVERALL])
    notes = list(dict.fromkeys(note for each in parts.values() for note in each.notes))
    return Outside(parts[OVERALL].name, scores, notes)


def _matched(study: Study, score: Score) -> Outside:
    if score.predict is not None or len(score.stepped):
        raise ScoreError(f"{score.label} cannot be joined: it has no single weight per allele.")
    sites, rows, signs = study.locate(score.sites)
    if not len(sites):
        raise ScoreError(f"The genotype file has none of the variants of {score.label}.")
    weights = {name: each.weights for name, each in score.outcomes.items()}
    weights[OVERALL] = score.shown.weights
    scores = {name: Additive.of(rows, signs * each[sites]) for name, each in weights.items()}
    notes = []
    if len(sites) < len(score.sites):
        share = np.sum(weights[OVERALL][sites] ** 2) / np.sum(weights[OVERALL] ** 2)
        notes.append(
            f"The study has {len(sites):,} of the {len(score.sites):,} variants of {score.label} "
            f"({share:.0%} of its squared weights). The whole score would do better than shown."
        )
    name = score.label if score.card.name == LOADED else score.card.name
    return Outside("outside score" if name.startswith(tuple(METHODS)) else name, scores, notes)
