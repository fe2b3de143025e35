"""Every woman under every model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats
from prs_core.assessment import evaluation
from prs_core.errors import InputError
from prs_core.models.base import Kind, ModelCard, RiskModel, Rule
from prs_core.models.registry import MODELS
from prs_core.models.women import Women
from prs_core.parallel import Shipping, map_in_order
from prs_core.progress import Progress, silent
from prs_core.wording import listing

if TYPE_CHECKING:
    from prs_core.cluster.client import Cluster

_WOMEN_PER_CHUNK = 1 << 17


@dataclass(frozen=True)
class ModelRisks:
    """One model's risks, as proportions, with NaN where it gives none."""

    card: ModelCard
    risk_5y: Floats
    risk_10y: Floats
    risk_to_80: Floats
    refusal: pd.Categorical
    """Why she gets no number; missing if she gets one."""
    note: pd.Categorical
    """Her refusal, or else what was assumed and what may mislead; missing if nothing."""


@dataclass(frozen=True)
class CohortAssessment:
    """The women and their risks, by the models' keys."""

    women: Women
    models: Mapping[str, ModelRisks]

    @property
    def five_year(self) -> dict[str, Floats]:
        """The 5-year risks under each model that gave anyone a number."""
        risks = {key: model.risk_5y for key, model in self.models.items()}
        return {key: risk for key, risk in risks.items() if not np.isnan(risk).all()}

    def frame(self, own: pd.DataFrame) -> pd.DataFrame:
        """The user's `own` columns, then each model's, then the carrier probabilities."""
        results: dict[str, Floats | pd.Categorical] = {}
        for key, model in self.models.items():
            risks = (model.risk_5y, model.risk_10y, model.risk_to_80)
            results |= {f"{key}_{h}": r for h, r in zip(evaluation.HORIZONS, risks, strict=True)}
            results[f"{key}_note"] = model.note
        results |= {"p_brca1": self.women.families.p_brca1, "p_brca2": self.women.families.p_brca2}
        hers = {}
        for heading, column in own.items():
            while heading in results or (heading in own and heading != column.name):
                heading += "_given"
            hers[heading] = column
        return pd.DataFrame(hers | results, index=own.index, copy=False)


def assess_cohort(
    women: Women,
    *,
    models: Iterable[str] | None = None,
    progress: Progress = silent,
    cluster: "Cluster | None" = None,
) -> CohortAssessment:
    """Apply the models named, or all of them. No woman's result depends on another's."""
    keys = list(MODELS if models is None else models)
    if unknown := [key for key in keys if key not in MODELS]:
        raise InputError(f"There is no model “{unknown[0]}”. The models are {listing(MODELS)}.")
    chunks = [women]
    if len(women) > _WOMEN_PER_CHUNK:
        starts = range(0, len(women), _WOMEN_PER_CHUNK)
        chunks = [women.take(slice(start, start + _WOMEN_PER_CHUNK)) for start in starts]
    shipping = Shipping(cluster, _without_ids) if cluster else None
    work = partial(_assess_chunk, keys=keys)
    parts = list(
        map_in_order(work, chunks, progress, "Risk models", in_turn=True, shipping=shipping)
    )
    return CohortAssessment(women, {key: _joined([each[key] for each in parts]) for key in keys})


def _assess_chunk(
    women: Women, keys: list[str], progress: Progress = silent
) -> dict[str, ModelRisks]:
    results = {}
    for done, key in enumerate(keys):
        progress(done / len(keys), MODELS[key].card.label)
        results[key] = _model_risks(MODELS[key], women)
    return results


def _without_ids(women: Women) -> Women:
    return replace(women, ids=np.full(len(women), "", dtype=object))


def _joined(parts: list[ModelRisks]) -> ModelRisks:
    if len(parts) == 1:
        return parts[0]
    risks = zip(*((p.risk_5y, p.risk_10y, p.risk_to_80) for p in parts), strict=True)
    risk_5y, risk_10y, risk_to_80 = map(np.concatenate, risks)
    note = pd.api.types.union_categoricals([each.note for each in parts])
    refused = np.concatenate([each.refusal.codes >= 0 for each in parts])
    return ModelRisks(parts[0].card, risk_5y, risk_10y, risk_to_80, _only(note, refused), note)


def _only(note: pd.Categorical, rows: Flags) -> pd.Categorical:
    return pd.Categorical.from_codes(np.where(rows, note.codes, -1), dtype=note.dtype)


def _model_risks(model: RiskModel, women: Women) -> ModelRisks:
    card, rules = model.card, evaluation.rules_of(model, women)
    refused = evaluation.refused(rules, len(women))
    end_ages = evaluation.horizon_ages(card, women)
    risk_5y, risk_10y, risk_to_80 = evaluation.evaluate(card, model.risk, women, end_ages, ~refused)
    if not refused.all():
        beyond = f"No 10-year risk: the model ends at age {card.last_age:g}."
        rules.append(evaluation.unknown_rule(card, women))
        rules.append(Rule(Kind.CAUTION, end_ages[1] > card.last_age, beyond))
    note = _notes(rules, refused)
    return ModelRisks(card, risk_5y, risk_10y, risk_to_80, _only(note, refused), note)


def _notes(rules: list[Rule], refused: Flags) -> pd.Categorical:
    """Each woman's sentences joined, building each distinct note once."""
    codes, texts = np.zeros(len(refused), dtype=np.int64), [""]
    for rule in rules:
        rows = np.flatnonzero(rule.applies & (refused == (rule.kind is Kind.REFUSAL)))
        own, words = (
            (0, [rule.text]) if isinstance(rule.text, str) else pd.factorize(rule.text[rows])
        )
        joined, pairs = pd.factorize(codes[rows] * len(words) + own)
        codes[rows] = len(texts) + joined
        for pair in pairs.tolist():
            before, word = divmod(pair, len(words))
            texts.append(f"{texts[before]} {words[word]}".lstrip())
    final = np.array([None, *texts[1:]], dtype=object)
    final[np.bincount(codes, minlength=len(texts)) == 0] = None
    places, notes = pd.factorize(final)
    # Text even if there is none, or the notes of two chunks could not be joined.
    return pd.Categorical.from_codes(places[codes], pd.Index(notes, dtype=str), validate=False)
