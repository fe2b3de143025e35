"""The people of a study, their outcomes, and the three sets that they are split into."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats, Integers, Texts
from prs_core.training.forward import Adjusted
from prs_core.training.settings import CASE_ONLY, ER_POSITIVE, OVERALL
from prs_core.validation.regression import covariate_matrix, independent

TRAIN, VALIDATION, TEST = SETS = "train", "validation", "test"
_HELD_OUT_SHARE = 0.2


@dataclass(frozen=True)
class People:
    """Some of a study's people, all with known outcome and covariates."""

    numbers: Integers
    """Their places in the genotype file."""
    case: Flags
    er_positive: Floats
    """1 or 0 for a case of known ER status, otherwise NaN."""
    covariates: pd.DataFrame
    factors: pd.DataFrame
    """Risk factors for the trees, as numbers; NaN is unknown."""

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, chosen: Flags | Integers) -> "People":
        """Some of them."""
        arrays = self.numbers[chosen], self.case[chosen], self.er_positive[chosen]
        return People(*arrays, self.covariates.iloc[chosen], self.factors.iloc[chosen])

    def outcome(self, name: str) -> Floats:
        """1, 0 or NaN each. For a subtype the other cases are left out, not made controls."""
        if name == OVERALL:
            return self.case.astype(float)
        if name == CASE_ONLY:
            return self.er_positive
        of_subtype = self.er_positive == (name == ER_POSITIVE)
        return np.where(of_subtype, 1, np.where(self.case, np.nan, 0))

    def compared(self, name: str) -> tuple[Flags, Flags, Floats | None]:
        """Who has this outcome defined; then their outcomes, and their covariates if any."""
        outcome = self.outcome(name)
        members = ~np.isnan(outcome)
        covariates = covariate_matrix(self.covariates)[members] if self.covariates.size else None
        return members, outcome[members] == 1, covariates

    def adjusted(self, name: str) -> Adjusted:
        """The outcome and uncorrelated covariates, ready for regression.

        A category that holds only cases or only controls says nothing about any variant, and
        would have an infinite coefficient, so its people are left out.
        """
        outcome = _without_one_sided_categories(self.outcome(name), self.covariates)
        members = ~np.isnan(outcome)
        if not self.covariates.size or not members.any():
            return outcome, np.empty((0, len(self)))
        basis = independent(covariate_matrix(self.covariates)[members], int(members.sum()))
        covariates = np.zeros((basis.shape[1], len(self)))
        covariates[:, members] = basis.T
        return outcome, covariates


def _without_one_sided_categories(outcome: Floats, covariates: pd.DataFrame) -> Floats:
    categories = [
        pd.factorize(column)[0]
        for _, column in covariates.items()
        if not pd.api.types.is_numeric_dtype(column) or column.nunique() == 2
    ]
    outcome, left_out = outcome.copy(), -1
    while left_out < (left_out := int(np.isnan(outcome).sum())):
        for codes in categories:
            mixed = np.intersect1d(codes[outcome == 0], codes[outcome == 1])
            outcome[~np.isin(codes, mixed)] = np.nan
    return outcome


def complete_split(split: Texts, strata: Integers, random: np.random.Generator) -> Texts:
    """Fill a validation or test set that nobody is in yet, from the training people.

    Each takes a fifth of every stratum, so an unsplit study is cut 60/20/20.
    """
    split = split.copy()
    wanted = [name for name in (TEST, VALIDATION) if name not in split]
    for stratum in np.unique(strata[split == TRAIN]):
        members = random.permutation(np.flatnonzero((strata == stratum) & (split == TRAIN)))
        size = round(len(members) * _HELD_OUT_SHARE)
        for turn, name in enumerate(wanted):
            split[members[turn * size : (turn + 1) * size]] = name
    return split
