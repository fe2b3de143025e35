"""One patient's polygenic result, for every choice of ancestry, without her genotypes.

These classes are part of the saved visit's format: add fields only with a default.
"""

from dataclasses import dataclass

import numpy as np

from prs_core.scores.polygenic import Polygenic, margin_of, percentile_of
from prs_core.scores.published import ANCESTRIES, AUTO, COMPONENTS, MAINLY
from prs_core.scores.score import OUTCOMES, ScoreCard


@dataclass(frozen=True)
class Driver:
    """A variant that moves her score away from the average for her ancestry."""

    variant: str
    shift: float
    """In SDs of the score."""
    estimated: bool = False
    """From proxies, not read."""


@dataclass(frozen=True)
class Placement:
    """Her score for one outcome, if she is compared with one ancestry."""

    outcome: str
    ancestry: str
    raw_score: float | None
    coverage: float
    z: float | None
    log_or: float | None
    """ln(odds ratio per SD)."""
    reason: str = ""
    """Why `z` or `log_or` is unknown."""
    drivers: tuple[Driver, ...] = ()

    @property
    def percentile(self) -> float | None:
        """0 to 100."""
        return None if self.z is None else float(percentile_of(self.z))

    @property
    def z_range(self) -> tuple[float, float] | None:
        """Where the z of her full score lies with 95% probability, given what the file lacks."""
        margin = float(margin_of(self.coverage))
        return None if self.z is None else (self.z - margin, self.z + margin)

    @property
    def percentile_range(self) -> tuple[float, float] | None:
        if self.z_range is None:
            return None
        low, high = percentile_of(self.z_range).tolist()
        return low, high


@dataclass(frozen=True)
class Reading:
    """What was read from her file."""

    format: str
    build: str
    sample_id: str
    fates: dict[str, int]
    """How many of the score's variants met each fate of `report.FATES`."""
    proxy_table: str | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class PersonGenetics:
    score: ScoreCard
    reading: Reading | None
    """None for a score that a laboratory reported."""
    shares: dict[str, float] | None
    """Of each of `COMPONENTS`; None if they could not be estimated."""
    ancestry: str
    """The counselor's choice: `AUTO` or a key of `ANCESTRIES`."""
    placements: tuple[Placement, ...]

    def __post_init__(self) -> None:
        if self.ancestry not in (AUTO, *ANCESTRIES) or self.score.outcome not in OUTCOMES:
            raise ValueError("The polygenic result names an unknown ancestry or outcome.")
        if self.placement(self.score.outcome) is None:
            raise ValueError("The polygenic result has no score for the chosen ancestry.")
        if self.shares is not None and self.shares.keys() != COMPONENTS.keys():
            raise ValueError("The polygenic result's ancestry shares are incomplete.")
        for placement in self.placements:
            z, log_or = placement.z or 0, placement.log_or or 0
            if not (0 <= placement.coverage <= 1 and np.isfinite([z, log_or]).all()):
                raise ValueError("The polygenic result holds an impossible number.")

    def placement(self, outcome: str = "overall") -> Placement | None:
        """Under the chosen ancestry; None if the score has no weights for that outcome."""
        wanted = (outcome, self.ancestry)
        return next((p for p in self.placements if (p.outcome, p.ancestry) == wanted), None)

    @property
    def shown(self) -> Placement:
        """For the outcome that the score is for."""
        placement = self.placement(self.score.outcome)
        assert placement is not None
        return placement

    def polygenic(self, outcome: str = "overall") -> Polygenic:
        """For the risk models: a cohort of one."""
        placement = self.placement(outcome)
        if placement is None:
            return Polygenic.absent(1, lacks_outcome(outcome))
        z, coverage, log_or = np.array(
            [[placement.z], [placement.coverage], [placement.log_or]], dtype=np.float64
        )
        return Polygenic(z, coverage, log_or, np.array([placement.reason], dtype=object))

    @property
    def reference_group(self) -> str:
        """Whom she is compared with, such as "women of African ancestry"."""
        if self.ancestry != AUTO:
            return f"women of {ANCESTRIES[self.ancestry]} ancestry"
        shares = self.shares or {}
        main = [COMPONENTS[key] for key, share in shares.items() if share >= MAINLY]
        if main:
            return f"women of {main[0]} ancestry"
        return "women of her mix of ancestries" if shares else "women of her ancestry"


def lacks_outcome(outcome: str) -> str:
    kind = "overall" if outcome == "overall" else OUTCOMES[outcome]
    return f"The chosen score has no weights for {kind} breast cancer."
