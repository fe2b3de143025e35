"""How much of Behravan's procedure to run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product


@dataclass(frozen=True)
class Boosting:
    """The settings of one XGBoost fit."""

    trees: int = 150
    depth: int = 2
    rate: float = 0.1
    subsample: float = 0.8
    min_child_weight: float = 1
    gamma: float = 0
    l1: float = 0
    case_weight: float = 1


@dataclass(frozen=True)
class Grid:
    """The extent of the cross-validation, the search and the tuning."""

    repetitions: int
    """Stratified 80/20 splits."""
    folds: int
    """How many of the five folds of each 80% take a turn as validation."""
    windows: tuple[tuple[int, int], ...]
    """The search's (starting width, step) pairs."""
    prefixes: int
    """How many evenly spaced prefixes of each list are tried."""
    most_variants: int
    """Larger studies are screened down to this many, within each run's training people."""
    ranking_trees: int | None = None
    """Trees in a fit that only ranks a window; None for as many as in any other fit."""
    most_candidates: int | None = None
    """The search starts from at most this many of the most important variants."""
    stop_early: bool = False
    tuning: tuple[Mapping[str, tuple[float, ...]], ...] = field(default=())
    """Stages, in order; the `Boosting` settings within one stage are crossed."""


QUICK = Grid(
    repetitions=3,
    folds=1,
    windows=((2, 3), (6, 5)),
    prefixes=10,
    most_variants=2_000,
    ranking_trees=50,
    most_candidates=60,
)

# Table 3 of Behravan et al. 2020.
FULL = Grid(
    repetitions=10,
    folds=5,
    windows=tuple(product((2, 4, 6, 8, 10, 20, 30), range(1, 6))),
    prefixes=100,
    most_variants=150_000,
    stop_early=True,
    tuning=(
        {"trees": (50, 100, 150, 200, 250, 300), "depth": (2, 4, 6, 8), "rate": (0.001, 0.01, 0.1)},
        {"subsample": (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)},
        {"min_child_weight": (0, 0.1, 0.2, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 2, 3, 4, 5)},
        {"gamma": (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 4, 9)},
        {"l1": (1e-5, 0.01, 0.1, 1, 2, 5, 100)},
        {"case_weight": (0.56, 1)},
    ),
)

GRIDS = {"quick": QUICK, "full": FULL}
