"""An outside score on a study's own variants: the one to join with, or else PRS313 to compare."""

from dataclasses import dataclass, field

import numpy as np

from prs_core.errors import GenotypeError, InputError, ScoreError
from prs_core.fields import Number, Text
from prs_core.genotypes.study import Study
from prs_core.scores.loading import load_score
from prs_core.scores.score import LOADED, Score
from prs_core.sources import Source, Upload
from prs_core.tables import match_headings, read_sheet, type_columns
from prs_core.training.methods.registry import METHODS
from prs_core.training.models import Additive
from prs_core.training.settings import OUTCOME_LABELS, OVERALL, SUBTYPES, Settings

_LEAST_SHARE_COMPARED = 0.25
_SITE = (
    Text("rsID", "Variant", spellings=("snp", "id"), required=True),
    Text("effect_allele", "Effect allele", required=True),
    Text("other_allele", "Other allele", spellings=("reference allele",)),
)
_WEIGHTS = tuple(Number(name, OUTCOME_LABELS[name]) for name in (OVERALL, *SUBTYPES))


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
    named = {name: each for name, each in settings.join.items() if name != OVERALL}
    files = _by_outcome(settings.join[OVERALL]) | named
    parts = {outcome: _matched(study, load_score(each)) for outcome, each in files.items()}
    scores = dict(parts[OVERALL].scores)
    for outcome, each in parts.items():
        scores[outcome] = each.scores.get(outcome, each.scores[OVERALL])
    notes = list(dict.fromkeys(note for each in parts.values() for note in each.notes))
    return Outside(parts[OVERALL].name, scores, notes)


def _by_outcome(source: Source) -> dict[str, Source | Score]:
    """A score; or a table with a column of weights per outcome, as a scoring file for each."""
    try:
        return {OVERALL: load_score(source)}
    except ScoreError as refusal:
        try:
            sheet = read_sheet(source, _SITE + _WEIGHTS)
        except InputError:
            raise refusal from None
        if OVERALL not in match_headings(sheet, _WEIGHTS):
            raise
    table = type_columns(sheet, _SITE + _WEIGHTS).checked().frame
    files: dict[str, Source | Score] = {}
    for outcome in (each.name for each in _WEIGHTS if each.name in table):
        rows = table.filter([each.name for each in _SITE]).assign(effect_weight=table[outcome])
        text = rows.dropna(subset="effect_weight").to_csv(sep="\t", index=False)
        files[outcome] = Upload(sheet.name, text.encode())
    return files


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
    if score.card.name == LOADED:  # such as a doubt whether the weights are logarithms
        notes += [f"{score.label}: {note}" for note in score.card.notes if "odds ratios" in note]
    name = score.label if score.card.name == LOADED else score.card.name
    return Outside("outside score" if name.startswith(tuple(METHODS)) else name, scores, notes)
