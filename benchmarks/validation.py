"""Validation at the size of McCarthy 2021: 122,556 women, 4 models, 15 groups, 1,000 bootstraps."""

import shutil
import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.harness import COMMAND, Row, process, side_by_side
from prs_core.arrays import Flags, Floats
from prs_core.simulation.cohort import simulate_cohort
from prs_core.tables import csv_bytes
from prs_core.validation.bootstrap import Resamples, Sample, bootstrap, percentile_interval
from prs_core.validation.design import risk_design
from prs_core.validation.estimate import Estimate
from prs_core.validation.intake import build_cohort
from prs_core.validation.layout import Layout, cohort_sheet
from prs_core.validation.resampled import Group
from prs_core.validation.risks import RiskValidation
from prs_core.validation.study import Settings, Study

WOMEN, REPLICATES = 122_556, 1000
RISKS = ("a", "b", "c", "d")
PEER_REPLICATES = {"scikit-learn": 5, "pROC": 50}
"""Both peers take the same time for every replicate, so a few are timed and scaled to 1,000."""
PROC = """
suppressMessages(library(pROC))
women <- read.csv(commandArgs(TRUE)[1])
curve <- roc(women$case, women$risk, levels = c(0, 1), direction = "<")
used <- system.time(ci.auc(curve, method = "bootstrap", boot.n = %d, progress = "none"))
cat(used[["user.self"]] + used[["sys.self"]])
"""


def table_of(count: int) -> pd.DataFrame:
    """A simulated cohort with four noisy versions of its true risk."""
    table = simulate_cohort(count, seed=11).table.drop(columns="subtype")
    random = np.random.default_rng(11)
    noisy = {name: table["true_risk"] * random.lognormal(0, 0.3, count) for name in RISKS}
    return table.assign(**{name: risk.clip(upper=1).round(6) for name, risk in noisy.items()})


def study_of(table: pd.DataFrame) -> Study:
    cohort = build_cohort(cohort_sheet(table), Layout(assess=False, risks=RISKS))
    return risk_design(cohort, RISKS, cohort.columns.usual_groupings).study


def statistics(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """O/E, AUC, TPR and FPR with intervals in every group, and every test of AUC."""
    risks = RiskValidation(study, Settings(replicates=REPLICATES))
    return risks.resampled().metrics(Settings.threshold), risks.comparisons


def scikit_learn_loop(study: Study, groups: list[Group]) -> list[tuple[float, ...]]:
    """The same four metrics, without the weights for censoring."""
    random, outcomes = np.random.default_rng(0), study.outcomes
    members = [np.isin(np.arange(len(study)), group.rows, kind="table") for group in groups]
    found: list[tuple[float, ...]] = []
    for _ in range(PEER_REPLICATES["scikit-learn"]):
        drawn = random.integers(len(study), size=len(study))
        for member in members:
            rows = drawn[member[drawn]]
            case = outcomes.case[rows]
            for risks in study.predictors.values():
                risk = risks[rows]
                high = risk >= Settings.threshold
                ratio = case.sum() / risk.sum()
                found.append(
                    (roc_auc_score(case, risk), ratio, high[case].mean(), high[~case].mean())
                )
    return found


def one_interval(risk: Floats, case: Flags) -> Estimate:
    everyone = [Sample(np.arange(len(case)), np.ones(len(case)))]
    draws = bootstrap([risk], case, everyone, Resamples.of(len(case), REPLICATES, seed=0))
    return percentile_interval(draws["auc"][0, 0])


def proc_seconds(risk: Floats, case: Flags, folder: Path) -> float | None:
    """None where R is not installed."""
    if not shutil.which("Rscript"):
        return None
    data = folder / "proc.csv"
    np.savetxt(data, np.c_[case, risk], "%g", ",", header="case,risk", comments="")
    timed = process(
        "Rscript", "-e", "; ".join((PROC % PEER_REPLICATES["pROC"]).strip().splitlines()), data
    )
    return float(timed()) * REPLICATES / PEER_REPLICATES["pROC"]


def peak_megabytes(job: Callable[[], object]) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def run() -> list[Row]:
    table = table_of(WOMEN)
    study, tenfold = study_of(table), study_of(table_of(10 * WOMEN))
    groups = RiskValidation(study, Settings()).groups
    statistics(study)
    ours, loop, large = side_by_side(
        partial(statistics, study),
        partial(scikit_learn_loop, study, groups),
        partial(statistics, tenfold),
        rounds=3,
    )
    memory, large_memory = (peak_megabytes(partial(statistics, each)) for each in (study, tenfold))
    risk, case = study.predictors["a"], study.outcomes.case
    [single] = side_by_side(partial(one_interval, risk, case))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        proc = proc_seconds(risk, case, folder)
        (folder / "cohort.csv").write_bytes(csv_bytes(table))
        command = (*COMMAND, "validate", folder / "cohort.csv", "-o", folder / "out")
        [whole] = side_by_side(process(*command), rounds=1)
    job = f"Validation of {WOMEN:,} women, {len(RISKS)} models, {len(groups)} groups"
    loop *= REPLICATES / PEER_REPLICATES["scikit-learn"]
    return [
        Row(job, ours, "scikit-learn loop", loop, 300),
        Row("One AUC interval, 1,000 replicates", single, "pROC", proc, 50),
        Row("The same validation of 10 times the women", large, "12 times ours", 12 * ours, 1),
        Row("Its memory", large_memory, "12 times ours", 12 * memory, 1, "MB"),
        Row(f"`validate` on {WOMEN:,} women, with assessment and report", whole),
    ]
