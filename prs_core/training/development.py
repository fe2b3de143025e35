"""All that a training method may see. The test people are not in it."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats, Integers
from prs_core.errors import UndefinedStatisticError
from prs_core.progress import Progress
from prs_core.training.applying import apply_model, mean_dosages
from prs_core.training.chunks import Dosages, DosageSource, fill_missing, read_dosages
from prs_core.training.forward import Adjusted
from prs_core.training.linkage import keep_unlinked, linked_pairs, reach_within
from prs_core.training.models import Additive, Model
from prs_core.training.people import People
from prs_core.training.scan import Scan
from prs_core.training.settings import OVERALL, SUBTYPES, Settings
from prs_core.training.variants import Variants
from prs_core.validation.association import or_per_sd


@dataclass(frozen=True)
class Development:
    """A study after quality control and the scan.

    A variant's *row* is its number in the genotype file, and its *place* its number among those
    that passed. Scans are indexed by place.
    """

    source: DosageSource
    variants: Variants
    rows: Integers
    """The variants that passed, in genome order."""
    train: People
    validation: People
    adjusted: Mapping[str, Adjusted]
    """The training people's outcomes and covariates, for each outcome that was scanned."""
    scans: Mapping[str, Scan]
    settings: Settings
    factor_groups: Mapping[str, list[str]] = field(default_factory=dict)
    outside: Mapping[str, Additive] = field(default_factory=dict)
    """By outcome, a published score to compare with."""
    _unlinked: dict[float, Flags] = field(default_factory=dict, repr=False)

    @property
    def outcomes(self) -> list[str]:
        """The outcomes to build scores for."""
        return [name for name in (OVERALL, *SUBTYPES) if name in self.scans]

    @property
    def coordinates(self) -> Integers:
        """By place."""
        return self.variants.coordinate[self.rows]

    def random(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that no method's draws depend on another's."""
        return np.random.default_rng([self.settings.seed, zlib.crc32(purpose.encode())])

    def dosages(self, places: Integers | slice) -> Dosages:
        """The training people's, with missing calls at their mean."""
        return fill_missing(read_dosages(self.source, self.rows[places], self.train.numbers))

    def regression(self, dosages: Dosages, outcome: str) -> tuple[Dosages, Floats, Floats]:
        """Dosages, covariates and outcomes of the training people who have this outcome."""
        case, covariates = self.adjusted[outcome]
        members = ~np.isnan(case)
        return dosages.compress(members, axis=1), covariates[:, members], case[members]

    def unlinked(self, limit: float, progress: Progress) -> Flags:
        """By place, the variants left when those within 1 Mb are pruned by overall p at r²."""
        if limit not in self._unlinked:
            pairs = linked_pairs(self.dosages, reach_within(self.coordinates), limit, progress)
            self._unlinked[limit] = keep_unlinked(pairs, by_rising(self.scans[OVERALL].p))
        return self._unlinked[limit]

    def validation_scores(self, model: Model) -> Floats:
        """The validation people's scores, with missing calls at the training mean."""
        fill = mean_dosages(self.source, model.rows, self.train.numbers)
        return apply_model(self.source, model, self.validation, fill)

    def validation_odds_ratio(self, model: Model, outcome: str) -> float:
        """The adjusted odds ratio per control SD in validation; NaN where there is none."""
        members, case, covariates = self.validation.compared(outcome)
        try:
            return or_per_sd(self.validation_scores(model)[members], case, covariates).value
        except UndefinedStatisticError:
            return np.nan

    def choose(
        self, method: str, outcome: str, candidates: Sequence[Additive]
    ) -> tuple[Additive, pd.DataFrame]:
        """The candidate with the largest odds ratio in validation, and the table of them all.

        Ties go to the smaller score, and an empty one is the last resort.
        """
        sizes = np.array([len(each.rows) for each in candidates])
        ratios = np.array([self.validation_odds_ratio(each, outcome) for each in candidates])
        best = np.lexsort([sizes, -np.nan_to_num(ratios).round(9), sizes == 0])[0]
        table = {
            "method": method,
            "outcome": outcome,
            "setting": [each.setting for each in candidates],
            "variants": sizes,
            "validation_or_per_sd": ratios,
            "chosen": np.arange(len(candidates)) == best,
        }
        return candidates[best], pd.DataFrame(table)


def by_rising(p: Floats) -> Integers:
    """Positions in order of p, ties in their own order.

    Identical variants can differ in the last digits of p, which must not decide between them.
    """
    return np.argsort(np.log(np.maximum(p, 1e-300)).round(4), kind="stable")
