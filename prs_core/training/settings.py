"""What a researcher can choose about a run."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from prs_core.errors import InputError
from prs_core.scores.published import ANCESTRIES
from prs_core.sources import Source, several
from prs_core.training.trees.grids import GRIDS
from prs_core.wording import listing

OVERALL, ER_POSITIVE, ER_NEGATIVE, CASE_ONLY = "overall", "er_pos", "er_neg", "case_only"
SUBTYPES = (ER_POSITIVE, ER_NEGATIVE)
OUTCOME_LABELS = {
    OVERALL: "Overall",
    ER_POSITIVE: "ER-positive",
    ER_NEGATIVE: "ER-negative",
    CASE_ONLY: "Case-only",
}
SUBTYPE_WAYS = ("overall", "refitted", "hybrid", "case-only")
"""Mavaddat's methods 1 to 4 of weighting variants for a subtype."""
MOST_COMPONENTS = 20
MOST_PANEL_VARIANTS = 2_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The defaults follow the papers."""

    methods: tuple[str, ...] = ("lasso",)
    adjust: tuple[str, ...] = ()
    """Columns of the phenotype table to adjust for."""
    components: int | None = None
    """Principal components to compute and adjust for; None lets the study's size decide."""
    ancestry: str = "auto"
    """The study's ancestry, for the score's reference; `auto` estimates it where it can."""
    join: Mapping[str, Source] = field(default_factory=dict)
    """By outcome, an outside score (a built-in name or a file) to combine with each new one."""
    seed: int = 0
    call_rate: float = 0.99
    minor_frequency: float = 0.01
    thresholds: tuple[float, ...] = (1e-5, 1e-4, 1e-3, 0.01, 0.05)
    """The p-values among which forward selection chooses in validation."""
    subtype_weights: str = "best"
    """One of `SUBTYPE_WAYS`, or `best` to choose in validation."""
    panel_size: int = 24
    """How many variants Hou's methods take."""
    factors: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Named groups of columns that the trees search beside the variants."""
    grid: str = "quick"
    genes: Source | None = None
    edges: Source | None = None

    def __post_init__(self) -> None:
        for name in ("methods", "adjust"):  # one name is not a sequence of letters
            object.__setattr__(self, name, tuple(several(getattr(self, name))))
        if not isinstance(self.join, Mapping):
            object.__setattr__(self, "join", {OVERALL: self.join})
        require_choice("ancestry", self.ancestry, ["auto", *ANCESTRIES])
        require_choice("subtype weights", self.subtype_weights, ["best", *SUBTYPE_WAYS])
        require_choice("grid", self.grid, list(GRIDS))
        _require_between("The number of components", self.components or 0, 0, MOST_COMPONENTS)
        _require_between("The seed", self.seed, 0, 2**31 - 1)
        _require_between("The call rate", self.call_rate, 0.5, 1)
        _require_between("The minor allele frequency", self.minor_frequency, 0, 0.5)
        _require_between("The panel size", self.panel_size, 1, MOST_PANEL_VARIANTS)
        if not self.thresholds or not all(0 < each <= 0.5 for each in self.thresholds):
            raise InputError("Give at least one p-value threshold, each above 0 and at most 0.5.")
        if self.join and OVERALL not in self.join:
            raise InputError("An outside score for a subtype needs an overall one beside it.")
        if self.edges is not None and self.genes is None:
            raise InputError("A file of gene interactions needs a file of genes beside it.")

    @property
    def factor_groups(self) -> Mapping[str, tuple[str, ...]]:
        """Trees cannot be adjusted, so without named groups the covariates make one."""
        return self.factors or ({"covariates": self.adjust} if self.adjust else {})


def require_choice(what: str, value: str, allowed: list[str]) -> None:
    """Refuse a value outside a closed set, and name the set."""
    if value not in allowed:
        raise InputError(f"The {what} must be {listing(allowed, 'or')}, not “{value}”.")


def _require_between(what: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{what} must be from {low:,} to {high:,}.")
