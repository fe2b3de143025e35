"""The summaries behind the risk models' charts. Their size does not grow with the cohort."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats
from prs_core.errors import UndefinedStatisticError
from prs_core.validation import usefulness
from prs_core.validation.calibration import calibration_deciles
from prs_core.validation.discrimination import roc_curve
from prs_core.validation.follow_up import HORIZON, FollowUp
from prs_core.validation.metrics import caution, labelled, stack
from prs_core.wording import threshold_percent

TREAT_ALL, TREAT_NONE = "(everyone)", "(no one)"
_SECOND_CUT = 0.03  # the 5-year risk at which guidelines favour preventive medication
_DECISION_THRESHOLDS = np.append(np.arange(1, 16) / 500, np.arange(7, 17) / 200)


@dataclass(frozen=True)
class Followed:
    """One group's risks and outcomes."""

    risks: Mapping[str, Floats]
    case: Flags
    weight: Floats
    follow_up: FollowUp | None

    def cohort(self) -> FollowUp:
        """The follow-up, for the summaries that need absolute risk."""
        if self.follow_up is None:
            raise UndefinedStatisticError("Selected cases say nothing of absolute risk.")
        self.follow_up.require_horizon()
        return self.follow_up

    def benefits(self, thresholds: Floats) -> pd.DataFrame:
        """Net benefit by threshold, with a column for each model and for acting on all or none."""
        followed = self.cohort()
        columns = {
            m: usefulness.net_benefit(r, followed, thresholds) for m, r in self.risks.items()
        }
        columns[TREAT_ALL] = usefulness.benefit_of_all(followed.incidence().value, thresholds)
        return pd.DataFrame({**columns, TREAT_NONE: 0.0}, index=thresholds)

    @cached_property
    def usual_benefits(self) -> pd.DataFrame:
        return self.benefits(_DECISION_THRESHOLDS)


def risk_cuts(threshold: float) -> list[float]:
    """The borders of the risk categories: the threshold and 3%."""
    return sorted({threshold, _SECOND_CUT})


def _calibration(women: Followed, threshold: float) -> pd.DataFrame:
    return stack(
        labelled(calibration_deciles(risk, women.cohort()), model=model)
        for model, risk in women.risks.items()
    )


def _roc(women: Followed, threshold: float) -> pd.DataFrame:
    parts = []
    for model, risk in women.risks.items():
        cut, fpr, tpr = roc_curve(risk, women.case, women.weight)
        parts.append(pd.DataFrame({"model": model, "cut_off": cut, "fpr": fpr, "tpr": tpr}))
    return stack(parts)


def _decision(women: Followed, threshold: float) -> pd.DataFrame:
    table = women.usual_benefits
    if threshold not in table.index:
        table = pd.concat([table, women.benefits(np.array([threshold]))]).sort_index()
    return stack(
        pd.DataFrame({"model": model, "threshold": table.index, "net_benefit": benefit.to_numpy()})
        for model, benefit in table.items()
    )


def _incidence(women: Followed, threshold: float) -> pd.DataFrame:
    years, cuts = np.linspace(0, HORIZON, 21), risk_cuts(threshold)
    borders = [threshold_percent(cut) for cut in cuts]
    middle = [f"{low} to under {high}" for low, high in pairwise(borders)]
    names = [f"Under {borders[0]}", *middle, f"{borders[-1]} or more"]
    parts = []
    for model, risk in women.risks.items():
        category = np.digitize(risk, cuts)
        for number in np.flatnonzero(np.bincount(category)):
            members = women.cohort().take(category == number)
            cases, mean_risk = int(members.case.sum()), risk[category == number].mean()
            row = {"model": model, "risk_group": names[number], "n": len(members.time)}
            curve = {
                "years": years,
                "observed": members.incidence_at(years),
                # Only the 5-year risk is given, so it is spread at a constant hazard.
                "predicted": 1 - (1 - mean_risk) ** (years / HORIZON),
            }
            parts.append(pd.DataFrame({**row, "cases": cases, **curve, "note": caution(cases)}))
    return stack(parts)


def _reclassification(women: Followed, threshold: float) -> pd.DataFrame:
    rows, note = [], caution(int(women.case.sum()))
    for (old, old_risk), (new, new_risk) in combinations(women.risks.items(), 2):
        for kind, cuts in (("categories", risk_cuts(threshold)), ("continuous", None)):
            moves = usefulness.reclassification(old_risk, new_risk, women.case, women.weight, cuts)
            shares = {name: share for name, share in asdict(moves).items() if name != "net"}
            net = {"nri": moves.net.value, "low": moves.net.low, "high": moves.net.high}
            rows.append({"old": old, "new": new, "kind": kind, **shares, **net, "note": note})
    return pd.DataFrame(rows)


KINDS: dict[str, Callable[[Followed, float], pd.DataFrame]] = {
    "calibration": _calibration,
    "roc": _roc,
    "decision_curve": _decision,
    "incidence": _incidence,
    "reclassification": _reclassification,
}
AT_ANY_THRESHOLD = ("calibration", "roc")
