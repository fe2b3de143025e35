"""The file of a trained network or trees: versioned JSON that holds numbers, never code."""

import json
from typing import Annotated, Self

import numpy as np
from pydantic import Field, ValidationError, model_validator

from prs_core.errors import ScoreError
from prs_core.scores.catalog import research_score
from prs_core.scores.network import Network
from prs_core.scores.saved_parts import Number, Part
from prs_core.scores.score import Score
from prs_core.scores.trees import Forest

FORMAT = "breast-risk-score"
VERSION = 1
LIMIT_MB = 50
_FAULTS = {"missing": "this part is missing", "extra_forbidden": "this part does not belong"}


class SavedVariant(Part):
    """One input of the model."""

    id: str
    chromosome: str
    position: int = Field(ge=0, lt=2**31)
    """0 where the variant is known by id alone."""
    effect_allele: str = Field(min_length=1)
    other_allele: str
    frequency: float = Field(ge=0, le=1)
    """Of the effect allele. Twice this stands in for a missing call."""
    importance: Number = Field(ge=0)
    """The score's typical change per allele, from which a file's coverage is worked out."""


class SavedScore(Part):
    """The whole file."""

    format: str
    version: int = Field(ge=1)
    header: dict[str, str]
    """The keys that a trained additive score has in its PGS Catalog header."""
    variants: list[SavedVariant] = Field(min_length=1)
    model: Annotated[Network | Forest, Field(discriminator="kind")]

    @model_validator(mode="after")
    def _check_inputs(self) -> Self:
        if self.model.variant_count != len(self.variants):
            raise ValueError("the model does not take as many variants as are listed")
        # Unlike an additive score's, its mean does not follow from the allele frequencies.
        if not (self.header.get("reference_mean") and self.header.get("reference_sd")):
            raise ValueError("its header lacks reference_mean or reference_sd")
        return self


def load_saved(data: bytes, name: str) -> Score:
    """A saved network or trees as a score."""
    saved = _parse(data, name)
    variants = saved.variants
    return research_score(
        saved.header,
        name,
        ids=[each.id for each in variants],
        chrom=[each.chromosome for each in variants],
        pos=[each.position for each in variants],
        effect=[each.effect_allele for each in variants],
        other=[each.other_allele for each in variants],
        frequencies=np.array([each.frequency for each in variants]),
        importance=np.array([each.importance for each in variants]),
        predict=lambda dosages: saved.model.apply(dosages.T),
    )


def _parse(data: bytes, name: str) -> SavedScore:
    try:
        content = json.loads(data)
    except (ValueError, RecursionError):
        raise ScoreError(f"{name} is damaged or cut short. Save the score again.") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise ScoreError(f"{name} is JSON, but not a score saved by the score lab.")
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise ScoreError(f"{name} comes from a newer release. Update breast-risk to use it.")
    try:
        return SavedScore.model_validate_json(data, strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        place = f" at {'.'.join(map(str, first['loc']))[:80]}" if first["loc"] else ""
        fault = _FAULTS.get(first["type"], "it holds a value that cannot be")
        if first["type"] == "value_error":
            fault = str(first["ctx"]["error"])
        raise ScoreError(f"{name} is damaged{place}: {fault}. Save the score again.") from None
