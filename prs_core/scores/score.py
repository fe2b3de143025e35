"""A polygenic score: its sites, its weights, and the references that give it a meaning."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from prs_core.arrays import Floats, Integers
from prs_core.errors import ScoreError
from prs_core.genotypes.sites import Sites
from prs_core.scores.published import ANCESTRIES, AUTO
from prs_core.wording import listing

OUTCOMES = {"overall": "breast cancer", "er_pos": "ER-positive", "er_neg": "ER-negative"}
LOADED = "loaded"
"""The name of every score that is not built in."""


@dataclass(frozen=True, eq=False)
class Reference:
    """The score in one ancestry. NaN is unknown throughout."""

    frequencies: Floats
    """Of each effect allele. They fill the variants that a file lacks."""
    ancestry: str | None = None
    mean: float = math.nan
    sd: float = math.nan
    log_or: float = math.nan
    """ln(odds ratio) per `sd`."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """The score for one kind of disease."""

    weights: Floats
    """ln(odds ratio) per copy of the effect allele."""
    default: Reference
    """Its frequencies give a raw score to a woman whose ancestry has no reference."""
    references: dict[str, Reference] = field(default_factory=dict)
    components: tuple[Reference, ...] = ()
    """One for each of `COMPONENTS`, if the score can be placed for any mix of them."""


@dataclass(frozen=True)
class ScoreCard:
    """What a reader is told about a score. It is saved in visits."""

    name: str
    label: str
    citation: str
    variants: int
    outcome: str = "overall"
    """The one that its percentile is shown for."""
    research: bool = False
    """Trained by the user, not published."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Score:
    card: ScoreCard
    sites: Sites
    outcomes: dict[str, Outcome]
    stepped: Integers = field(default_factory=lambda: np.zeros(0, np.int64))
    """The dominant, recessive and per-dosage sites. Their `weights` are 0."""
    steps: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    """What each of those adds for 0, 1 and 2 copies."""
    predict: Callable[[Floats], Floats] | None = None
    """For a network or trees: from dosages (people by sites, none missing) to raw scores.

    The `weights` then only say how much each site matters.
    """
    lacks_rows: bool = False
    """Its file has fewer variants than its header says."""

    @property
    def label(self) -> str:
        return self.card.label

    @property
    def research(self) -> bool:
        return self.card.research

    @property
    def shown(self) -> Outcome:
        return self.outcomes[self.card.outcome]

    def moments(self, outcome: Outcome, reference: Reference) -> tuple[Floats, Floats]:
        """Each site's mean contribution and its variance, under Hardy-Weinberg equilibrium.

        Without a frequency the mean is NaN, and the variance is that of a frequency of a half.
        """
        unknown = np.isnan(reference.frequencies)
        assumed = np.where(unknown, 0.5, reference.frequencies)
        means = 2 * assumed * outcome.weights
        variances = means * (1 - assumed) * outcome.weights
        p = assumed[self.stepped, None]
        chances = np.hstack([(1 - p) ** 2, 2 * p * (1 - p), p**2])
        means[self.stepped] = (chances * self.steps).sum(axis=1)
        variances[self.stepped] = (chances * self.steps**2).sum(axis=1) - means[self.stepped] ** 2
        means[unknown] = np.nan
        return means, variances


def ancestry_code(text: str, *, or_auto: bool = False) -> str:
    """A key of `ANCESTRIES`, from its code or its name in any case."""
    known = {name.casefold(): code for code, label in ANCESTRIES.items() for name in (code, label)}
    known |= {AUTO: AUTO} if or_auto else {}
    if (code := known.get(text.strip().casefold())) is None:
        choices = listing(dict.fromkeys(known.values()), "or")
        raise ScoreError(f"“{text[:40]}” is not an ancestry that is known here. Choose {choices}.")
    return code


def stated_reference(
    frequencies: Floats, ancestry: str | None, mean: float, sd: float, odds_ratio: float | None
) -> Reference:
    """A reference from a user's or a file's figures, once they are seen to be possible."""
    if not (abs(mean) < 1e15 and 1e-15 < sd < 1e15):
        raise ScoreError("A score's reference needs a mean, and an SD above 0.")
    if odds_ratio is not None and not 0 < odds_ratio <= 10:
        raise ScoreError("The odds ratio per SD must be above 0 and at most 10, such as 1.61.")
    log_or = math.nan if odds_ratio is None else math.log(odds_ratio)
    return Reference(frequencies, ancestry and ancestry_code(ancestry), mean, sd, log_or)


def with_reference(
    score: Score,
    *,
    ancestry: str | None = None,
    mean: float | None = None,
    sd: float | None = None,
    odds_ratio: float | None = None,
) -> Score:
    """A loaded score with the mean and SD of its raw values in unaffected women of one ancestry.

    What is not given here is taken from the scoring file, if that describes the same ancestry.
    """
    if score.card.name != LOADED:
        raise ScoreError(
            f"{score.label} has its references built in. A mean, SD or odds ratio can be stated "
            "only for a score that is loaded from a file."
        )
    if score.lacks_rows:
        raise ScoreError(
            f"The file of {score.label} has fewer variants than its header says, so the score's "
            "mean and SD do not fit it. Get the whole file again or, if variants were left out "
            "on purpose and the figures are for the rest, correct the header."
        )
    known = score.shown.default
    code = ancestry_code(ancestry) if ancestry else known.ancestry
    if known.ancestry not in (None, code):
        known = Reference(known.frequencies)
    mean, sd = known.mean if mean is None else mean, known.sd if sd is None else sd
    if code is None or math.isnan(mean) or math.isnan(sd):
        raise ScoreError(
            "A score's reference needs all three of a mean, an SD and the ancestry of the women "
            "in whom they were measured."
        )
    if odds_ratio is None and not math.isnan(known.log_or):
        odds_ratio = math.exp(known.log_or)
    reference = stated_reference(known.frequencies, code, mean, sd, odds_ratio)
    outcome = replace(score.shown, default=reference, references={code: reference})
    return replace(score, outcomes={score.card.outcome: outcome})
