"""Follow-up that censoring cuts short and in which death competes with cancer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from prs_core.arrays import Flags, Floats, Integers
from prs_core.errors import UndefinedStatisticError
from prs_core.validation.estimate import Estimate, ratio

HORIZON = 5.0
"""The years over which risks are predicted and cases are counted."""


@dataclass(frozen=True)
class _LifeTable:
    """One entry per distinct time up to the horizon."""

    time: Floats
    at_risk: Floats
    cancers: Floats
    events: Floats
    """Cancers and deaths."""
    censored: Floats

    @property
    def free_before(self) -> Floats:
        """The chance of having had neither event just before each time."""
        return np.append(1, np.cumprod(1 - self.events / self.at_risk))[:-1]

    @property
    def incidence(self) -> Floats:
        return np.cumsum(self.free_before * self.cancers / self.at_risk)


@dataclass(frozen=True)
class FollowUp:
    """Each woman's years of follow-up, and whether they ended in cancer, death or neither."""

    time: Floats
    cancer: Flags
    death: Flags

    def take(self, rows: Integers | Flags) -> "FollowUp":
        """The same for some of the women."""
        return FollowUp(self.time[rows], self.cancer[rows], self.death[rows])

    @cached_property
    def case(self) -> Flags:
        """Cancer by the horizon. A later cancer or an earlier death is a control."""
        return self.cancer & (self.time <= HORIZON)

    @cached_property
    def known(self) -> Flags:
        """Not lost before the horizon. Exactly five years of follow-up are enough."""
        return self.cancer | self.death | (self.time >= HORIZON)

    @cached_property
    def _table(self) -> _LifeTable:
        early = self.case | (self.time < HORIZON)
        time, step = np.unique(self.time[early], return_inverse=True)
        cancers, deaths, leaving = (
            np.bincount(step, weights, len(time)).astype(float)
            for weights in (self.cancer[early], self.death[early], None)
        )
        at_risk = len(self.time) - leaving.cumsum() + leaving
        return _LifeTable(time, at_risk, cancers, cancers + deaths, leaving - cancers - deaths)

    @cached_property
    def weight(self) -> Floats:
        """One over her chance of not being lost before her outcome was known; 0 if she was lost.

        Events leave before the censorings of the same time, so that the weighted share of cases
        is the Aalen-Johansen estimate.
        """
        if self.known.all():
            return np.ones(len(self.time))
        table = self._table
        staying = np.cumprod(1 - table.censored / np.maximum(table.at_risk - table.events, 1))
        beyond = self.time > HORIZON
        step = np.full(len(beyond), len(table.time))
        step[~beyond] = np.searchsorted(table.time, self.time[~beyond], side="left")
        followed = np.append(1, staying)[step]
        weight = np.divide(1, followed, out=np.zeros(len(followed)), where=self.known)
        # By the usual convention, follow-up that ends on the horizon itself counts as lost. Where
        # it was cut off there, as in a five-year extract, that would throw away the controls.
        on_horizon = (self.time == HORIZON) & ~self.cancer & ~self.death
        if on_horizon.sum() < beyond.sum():
            weight[beyond] *= 1 + on_horizon.sum() / beyond.sum()
            weight[on_horizon] = 0
        return weight

    @cached_property
    def too_short(self) -> bool:
        """Whether it says nothing of the last part of the five years.

        It does not help if the last woman left had cancer or died: she would stand for all.
        """
        return not self.known.all() and self.time.max() < HORIZON

    def require_horizon(self) -> None:
        """Refuse follow-up that is `too_short`."""
        if not len(self.time):
            raise UndefinedStatisticError("There are no women.")
        if self.too_short:
            raise UndefinedStatisticError(f"No woman was followed for {HORIZON:g} years.")

    def incidence(self) -> Estimate:
        """The Aalen-Johansen risk of cancer by the horizon, with its interval on the log scale.

        `se` is that of the risk itself. lifelines is not used because it jitters tied times.
        """
        self.require_horizon()
        if not self.case.any():
            return Estimate(0.0)
        table = self._table
        n, free, incidence = table.at_risk, table.free_before, table.incidence
        later = incidence[-1] - incidence
        variance = (
            later**2 * table.events / (n * np.maximum(n - table.events, 1))
            + free**2 * table.cancers * (n - table.cancers) / n**3
            - 2 * later * free * table.cancers / n**2
        ).sum()
        risk, se = float(incidence[-1]), float(np.sqrt(max(variance, 0)))
        interval = ratio(np.log(risk), se / risk)
        return Estimate(risk, interval.low, min(interval.high, 1.0), se)

    def incidence_at(self, years: Floats) -> Floats:
        """The Aalen-Johansen curve at times up to the horizon; NaN once everyone is lost."""
        table = self._table
        curve = np.append(0, table.incidence)[np.searchsorted(table.time, years, side="right")]
        return np.where(years <= self.time.max(), curve, np.nan)
