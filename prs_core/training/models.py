"""What a training method hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from prs_core.arrays import Floats, Integers
from prs_core.scores.network import Network
from prs_core.scores.trees import Forest


@dataclass(frozen=True)
class Additive:
    """A weight per variant."""

    rows: Integers
    """The variants, by their number in the genotype file."""
    weights: Floats
    setting: str = ""
    """What was chosen in validation, in words."""

    @classmethod
    def of(cls, rows: Integers, weights: Floats, setting: str = "") -> "Additive":
        """In file order, with repeats added up, and without variants that have no weight."""
        unique, place = np.unique(rows, return_inverse=True)
        summed = np.bincount(place, np.nan_to_num(weights), len(unique))
        return cls(unique[summed != 0], summed[summed != 0], setting)

    @classmethod
    def mixed(cls, parts: Sequence[tuple[float, "Additive"]], setting: str) -> "Additive":
        """A weighted sum of scores, as one weight per variant."""
        rows = np.concatenate([score.rows for _, score in parts])
        weights = np.concatenate([share * score.weights for share, score in parts])
        return cls.of(rows, weights, setting)


@dataclass(frozen=True)
class Nonlinear:
    """A network or trees over the variants `rows`, followed by any risk factors."""

    rows: Integers
    function: Network | Forest
    setting: str = ""
    factors: Mapping[str, float] = field(default_factory=dict)
    """Each risk factor, with the value that stands in where it is unknown."""


Model = Additive | Nonlinear


@dataclass(frozen=True)
class Fitted:
    """One entry of the leaderboard: an overall score, and any scores for the subtypes."""

    name: str
    description: str
    """How it was built, for its card."""
    models: Mapping[str, Model]
    """By outcome."""
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """Further results, by file name. Tables of the same name from several methods are joined."""
    notes: Sequence[str] = ()
