"""A simulated cohort and what R 4.2.2 computed from it.

The answers come from pROC, survival, riskRegression, ROCnReg, metafor, nricens, dcurves,
ResourceSelection and r2redux; `answers.csv` names the source of each.
"""

from pathlib import Path

import pandas as pd

from prs_core.validation.follow_up import FollowUp
from prs_core.validation.regression import covariate_matrix

DATA = Path(__file__).parent / "data"
CLOSED_FORM, FITTED = 1e-8, 1e-6

_ANSWERS = pd.read_csv(DATA / "answers.csv", keep_default_na=False)
R = {
    key: dict(zip(rows["statistic"], rows["value"], strict=True))
    for key, rows in _ANSWERS.groupby(["metric", "subject"])
}


def follow_up_of(women):
    event = women["event"].to_numpy()
    return FollowUp(women["time"].to_numpy(), event == 1, event == 2)


def adjusters(women):
    return covariate_matrix(women[["age", "site", "pc1"]])


COHORT = pd.read_csv(DATA / "cohort.csv")
KNOWN = COHORT[(COHORT["event"] > 0) | (COHORT["time"] >= 5)].reset_index(drop=True)
CASE = ((KNOWN["event"] == 1) & (KNOWN["time"] <= 5)).to_numpy()
PRS = KNOWN["prs"].to_numpy()
