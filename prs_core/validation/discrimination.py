"""How well a score ranks cases above controls. A higher score always means a higher risk."""

from dataclasses import dataclass

import numpy as np

from prs_core.arrays import Flags, Floats, Integers
from prs_core.errors import UndefinedStatisticError
from prs_core.validation.estimate import Estimate, require_both, share, wald
from prs_core.validation.regression import independent


def _share_below(values: Floats, others: Floats) -> Floats:
    """For each value, the share of `others` that is lower, ties counting half."""
    ordered = np.sort(others)
    below = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    return below / (2 * len(ordered))


@dataclass(frozen=True)
class Placements:
    """DeLong's components of an AUC."""

    of_cases: Floats
    """Each case's share of controls below her."""
    of_controls: Floats
    """Each control's share of cases above her."""

    @classmethod
    def of(cls, score: Floats, case: Flags) -> "Placements":
        require_both(case)
        cases, controls = score[case], score[~case]
        return cls(_share_below(cases, controls), 1 - _share_below(controls, cases))

    @property
    def _se(self) -> float:
        sides = self.of_cases, self.of_controls
        if min(map(len, sides)) < 2:
            return np.nan
        return np.sqrt(sum(side.var(ddof=1) / len(side) for side in sides))

    def auc(self) -> Estimate:
        return share(self.of_cases.mean(), self._se)

    def less(self, other: "Placements") -> Estimate:
        """The paired difference from another score's AUC on the same women."""
        gap = Placements(self.of_cases - other.of_cases, self.of_controls - other.of_controls)
        return wald(gap.of_cases.mean(), gap._se)


def auc(score: Floats, case: Flags) -> Estimate:
    """The area under the ROC curve with DeLong's interval. One below 0.5 is never flipped."""
    return Placements.of(score, case).auc()


def hanley_mcneil(score: Floats, case: Flags) -> Estimate:
    """The AUC with Hanley and McNeil's interval, which Hou 2022 reports."""
    area = auc(score, case).value
    cases, controls = int(case.sum()), int((~case).sum())
    spread = (
        area * (1 - area)
        + (cases - 1) * (area / (2 - area) - area**2)
        + (controls - 1) * (2 * area**2 / (1 + area) - area**2)
    )
    return share(area, np.sqrt(spread / (cases * controls)))


def auc_difference(first: Floats, second: Floats, case: Flags) -> Estimate:
    """The first score's AUC less the second's on the same women, by DeLong's paired test."""
    return Placements.of(first, case).less(Placements.of(second, case))


def unpaired_difference(first: Estimate, second: Estimate, sizes: tuple[int, int]) -> Estimate:
    """The difference between the AUCs of two separate groups, on Student's t as in pROC."""
    from scipy.special import stdtr, stdtrit

    variances = np.square([first.se, second.se])
    if not variances.sum() > 0:
        raise UndefinedStatisticError("There are too few cases to estimate its variance.")
    freedom = variances.sum() ** 2 / (variances**2 / (np.array(sizes) - 1)).sum()
    difference, se = first.value - second.value, np.sqrt(variances.sum())
    margin = stdtrit(freedom, 0.975) * se
    p = 2 * stdtr(freedom, -abs(difference / se))
    return Estimate(difference, difference - margin, difference + margin, se, p)


def adjusted_auc(
    score: Floats, case: Flags, covariates: Floats, *, replicates: int = 200, seed: int = 0
) -> Estimate:
    """Janes and Pepe's covariate-adjusted AUC, as in Gao 2022.

    The score is regressed on the covariates in controls only, and each case's residual is placed
    among the controls'. The standard error comes from bootstrapping that whole procedure.
    """
    require_both(case)
    design = np.column_stack([np.ones(len(score)), independent(covariates, len(score))])
    of_cases, of_controls = design[case], np.ascontiguousarray(design[~case].T)
    scaled = score / (np.abs(score).max() or 1)
    cases, controls = scaled[case], scaled[~case]

    def area(case_counts: Integers, control_counts: Integers) -> float:
        weighted = of_controls * control_counts
        slopes = np.linalg.lstsq(weighted @ of_controls.T, weighted @ controls)[0]
        # Rounded, so that the fit's last digits do not break ties.
        residuals = np.repeat((controls - slopes @ of_controls).round(11), control_counts)
        placed = _share_below((cases - of_cases @ slopes).round(11), residuals)
        return np.average(placed, weights=case_counts)

    random = np.random.default_rng(seed)
    sizes = len(cases), len(controls)
    areas = [
        area(*(np.bincount(random.integers(size, size=size), minlength=size) for size in sizes))
        for _ in range(replicates)
    ]
    whole = area(*(np.ones(size, dtype=int) for size in sizes))
    return share(whole, float(np.std(areas, ddof=1)) if min(replicates, *sizes) > 1 else np.nan)


def stratified_auc(score: Floats, case: Flags, strata: list[Integers]) -> Estimate:
    """The AUCs within strata, given as row numbers, averaged over cases (Mavaddat 2019)."""
    usable = [rows for rows in strata if 0 < case[rows].sum() < len(rows)]
    if not usable:
        raise UndefinedStatisticError("No group has both cases and controls.")
    weight = np.array([case[rows].sum() for rows in usable], dtype=float)
    weight /= weight.sum()
    areas = [auc(score[rows], case[rows]) for rows in usable]
    variance = np.square(weight * [area.se for area in areas]).sum()
    return share(weight @ [area.value for area in areas], np.sqrt(variance))


def average_precision(score: Floats, case: Flags) -> Estimate:
    """The area under the precision-recall curve. Chance gives the share of cases."""
    from sklearn.metrics import average_precision_score

    require_both(case)
    return Estimate(float(average_precision_score(case, score)))


def harrell_c(score: Floats, time: Floats, cancer: Flags) -> Estimate:
    """The share of pairs in which the woman whose cancer came first has the higher score."""
    from lifelines.utils import concordance_index

    try:
        return Estimate(float(concordance_index(time, -score, cancer)))
    except ZeroDivisionError:
        raise UndefinedStatisticError("No woman was followed beyond another's cancer.") from None


def roc_curve(
    score: Floats, case: Flags, weight: Floats, *, points: int = 200
) -> tuple[Floats, Floats, Floats]:
    """Cut-offs with their false and true positive rates: about `points`, at any sample size."""
    require_both(case[weight > 0])
    steps = np.linspace(0, 1, points // 2 + 1)
    sides = [side & (weight > 0) for side in (~case, case)]
    cuts = np.unique([np.quantile(score[side], steps, method="lower") for side in sides])
    reached = np.searchsorted(cuts, score, side="right")
    false, true = (
        np.bincount(reached[side], weight[side], len(cuts) + 1)[::-1].cumsum()[:-1]
        for side in sides
    )
    return (
        np.append(np.inf, cuts[::-1]),
        np.append(0, false / false[-1]),
        np.append(0, true / true[-1]),
    )
