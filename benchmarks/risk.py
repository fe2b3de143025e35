"""The risk models beside Py-iCARE and BCRA, and `assess` from one woman to a million."""

import json
import tempfile
from pathlib import Path

import numpy as np

import prs_core
from benchmarks.harness import COMMAND, PEERS, Row, process, seconds_and_gigabytes, side_by_side
from prs_core.assessment.evaluation import five_year_risks
from prs_core.models import population, prs
from prs_core.models.registry import MODELS
from prs_core.models.women import Women
from prs_core.simulation.women import as_typed_in, simulate_women
from prs_core.tables import csv_bytes

_WOMEN = 10_000
_BCRA_SECONDS = 1.1  # recorded for BCRA 2.1.2 in R 4.2, for the 5-year risks of 10,000 women
_GAIL_COLUMNS = ["id", "age", *MODELS["gail"].card.inputs]

# Py-iCARE's own time for one call, without its imports. It prints that and its mean risk.
_ICARE = """
import contextlib, io, json, statistics, sys, time
import icare, numpy as np, pandas as pd
given = json.load(open(sys.argv[1]))
nodes = np.linspace(-10, 10, 201)
rates = lambda name: pd.DataFrame({"age": range(85), "rate": given[name]})
times = []
for _ in range(5):
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        result = icare.compute_absolute_risk(
            20, 60, rates("incidence"), rates("mortality"), "z", {"z": float(np.log(1.61))},
            pd.DataFrame({"z": nodes, "w": np.exp(-nodes**2 / 2)}), "w",
            apply_covariate_profile_path=pd.DataFrame({"z": given["z"]}),
            output_format="dataframe",
        )
    times.append(time.process_time() - start)
print(statistics.median(times), result["profile"]["risk_estimates"].mean())
"""


def _absolute_risk(folder: Path) -> Row:
    z = np.random.default_rng(71).normal(size=_WOMEN)

    def ours() -> float:
        prs._baseline_series.cache_clear()  # Py-iCARE solves for its baseline in every call too
        return prs_core.absolute_risk(z, 20, 80, or_per_sd=1.61, population="us_nh_white").mean()

    job, mean_risk = "Absolute risk from 20 to 80, 10,000 women (Python)", ours()
    (seconds,) = side_by_side(ours, rounds=15)
    if not PEERS.exists():
        return Row(job, seconds)
    rates = {"incidence": population.incidence(), "mortality": population.mortality()}
    given = {name: table[:, 0].tolist() for name, table in rates.items()} | {"z": z.tolist()}
    (folder / "icare.json").write_text(json.dumps(given), encoding="utf-8")
    printed = process(PEERS / "bin" / "python", "-c", _ICARE, folder / "icare.json")()
    theirs, their_risk = map(float, printed.split())
    assert abs(their_risk / mean_risk - 1) < 0.02, "the two programs did different jobs"
    return Row(job, seconds, "Py-iCARE 1.3", theirs, target=4)


def _gail() -> list[Row]:
    frame = simulate_women(_WOMEN, seed=72)[_GAIL_COLUMNS]
    ids, answers = frame["id"].to_numpy(), dict(frame.drop(columns="id").items())
    model, whole_call = side_by_side(
        lambda: five_year_risks(MODELS["gail"], Women.of(ids, answers)),
        lambda: prs_core.assess(frame, models=["gail"]),
        rounds=25,
    )
    peer = "R's BCRA, 5 years (recorded)"
    return [
        Row("Gail, 10,000 women: input checks and 5-year risks", model, peer, _BCRA_SECONDS, 100),
        Row(
            "The same through `prs_core.assess`: three horizons and notes",
            whole_call,
            peer,
            _BCRA_SECONDS,
        ),
    ]


def _assess(folder: Path) -> list[Row]:
    rows, table, output = [], folder / "women.csv", folder / "risks.csv"
    command = (*COMMAND, "assess", table, "-o", output)
    for count in (1, 100_000, 1_000_000):
        women = as_typed_in(simulate_women(count, seed=73))
        z = np.random.default_rng(74).normal(size=count).round(3)
        table.write_bytes(csv_bytes(women.assign(prs_z=z, prs_ancestry="EUR")))
        runs = [seconds_and_gigabytes(*command) for _ in range(5 if count == 1 else 1)]
        seconds, peak = np.median(runs, axis=0)
        rows.append(Row(f"`assess`, {count:,} with a laboratory's score (command)", seconds))
    return [*rows, Row("`assess`, 1,000,000: peak memory", peak, "Limit", 2, target=1, unit="GB")]


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        return [_absolute_risk(Path(folder)), *_gail(), *_assess(Path(folder))]
