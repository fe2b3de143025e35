"""What the risk models need to know of each woman's polygenic score."""

from dataclasses import dataclass, fields

import numpy as np

from prs_core.arrays import Floats, Integers, Texts

NO_SCORE = "No polygenic score: add genotypes or a laboratory's score."
_NORMAL_95 = 1.959964


@dataclass(frozen=True)
class Polygenic:
    """One entry per woman."""

    z: Floats
    """Her score, standardised for her own ancestry. NaN where it cannot be."""
    coverage: Floats
    """The share of the score's variance that her file determines."""
    log_or: Floats
    """ln(odds ratio per SD) for her ancestry. NaN where none is known."""
    reason: Texts
    """Why she gets no risk from the score; empty where `z` and `log_or` are both known."""

    @classmethod
    def absent(cls, count: int) -> "Polygenic":
        """For women who have no score."""
        z, coverage, log_or = np.full((3, count), np.nan)
        return cls(z, coverage, log_or, np.full(count, NO_SCORE, dtype=object))

    @property
    def margin(self) -> Floats:
        """Half the width of the 95% range of her full score's z, from what the file lacks."""
        return _NORMAL_95 * np.sqrt(np.clip(1 - self.coverage, 0, 1))

    def take(self, rows: Integers | slice) -> "Polygenic":
        """The same for some of the women."""
        return Polygenic(*(getattr(self, column.name)[rows] for column in fields(self)))
