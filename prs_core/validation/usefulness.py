"""What acting on a risk would achieve: Brier score, reclassification and net benefit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from prs_core.arrays import Flags, Floats
from prs_core.validation.estimate import Estimate, require_both, share, wald
from prs_core.validation.follow_up import FollowUp
from prs_core.validation.metrics import attempt


def brier(risk: Floats, follow_up: FollowUp) -> Estimate:
    """The mean squared error of the risks, weighted for censoring."""
    follow_up.require_horizon()
    errors = follow_up.weight * (follow_up.case - risk) ** 2
    return share(errors.mean(), errors.std() / np.sqrt(len(errors)))


@dataclass(frozen=True)
class Reclassification:
    """The shares of cases and of controls that a new model moves up and down."""

    cases_up: float
    cases_down: float
    controls_up: float
    controls_down: float
    net: Estimate
    """The net reclassification improvement: cases moved up plus controls moved down, net."""


def reclassification(
    old: Floats, new: Floats, case: Flags, weight: Floats, cuts: Sequence[float] | None
) -> Reclassification:
    """Movement between the categories [low, high) at `cuts`, or any movement if there are none."""
    require_both(case[weight > 0])
    if cuts is not None:
        old, new = (np.digitize(risk, sorted(cuts)).astype(float) for risk in (old, new))
    moved = np.sign(new - old)
    shares, variance = [], 0.0
    for side in (case, ~case):
        each = weight[side] / weight[side].sum()
        up, down = each @ (moved[side] > 0), each @ (moved[side] < 0)
        shares += [float(up), float(down)]
        variance += each**2 @ (moved[side] - (up - down)) ** 2
    cases_up, cases_down, controls_up, controls_down = shares
    net = wald(cases_up - cases_down + controls_down - controls_up, np.sqrt(variance))
    return Reclassification(cases_up, cases_down, controls_up, controls_down, net)


def net_benefit(risk: Floats, follow_up: FollowUp, thresholds: Floats) -> Floats:
    """Cases found less false alarms, each weighted by the threshold's odds, per woman.

    NaN at a threshold above which nobody was followed for long enough.
    """
    shares, incidences = np.zeros((2, len(thresholds)))
    for index, threshold in enumerate(thresholds):
        high = np.flatnonzero(risk >= threshold)
        if len(high):
            shares[index] = len(high) / len(risk)
            incidences[index] = attempt(follow_up.take(high).incidence, 0)[0].value
    return shares * benefit_of_all(incidences, thresholds)


def benefit_of_all(incidence: float | Floats, thresholds: Floats) -> Floats:
    """The net benefit of calling every woman of a group high risk."""
    return incidence - (1 - incidence) * thresholds / (1 - thresholds)
