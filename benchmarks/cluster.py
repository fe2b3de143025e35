"""What each job costs in CPU time here, and on a scheduler with two workers on loopback.

The workers' share divides among as many as there are. The rest does not, and so limits the gain.
"""

import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from benchmarks.harness import short
from benchmarks.scoring import random_weights, variants, write_bed
from prs_core.assessment.cohort import assess_cohort
from prs_core.genotypes.study import open_study
from prs_core.models.women import Women
from prs_core.parallel import cluster_at
from prs_core.scores.loading import load_score
from prs_core.scores.scoring import score_genotypes
from prs_core.simulation.women import simulate_women
from prs_core.training.scan import fit_null, scan
from tests.cluster.servers import running


@dataclass(frozen=True)
class Rate:
    """A job's CPU seconds, and the same job at a biobank's size, which is `times` as large."""

    job: str
    scaled_to: str
    times: float
    local: float
    workers: float
    caller: float

    def cells(self):
        scaled = self.local * self.times
        unit, seconds = ("h", 3600) if scaled > 5900 else ("min", 60) if scaled > 99 else ("s", 1)
        return {
            "Job": self.job,
            "One machine": f"{short(self.local)} s",
            "The workers": f"{short(self.workers)} s",
            "Caller and scheduler": f"{short(self.caller)} s",
            "A biobank": f"{self.scaled_to} (× {self.times:,.0f})",
            "On one core": f"{scaled / seconds:.2g} {unit}",
        }


def jobs(folder, random):
    """The start of each job's `Rate`, and a function of the cluster that gives its main numbers."""
    table = variants(20_000, random)
    bed = write_bed(folder / "cohort", table, 20_000, random)
    large = load_score(random_weights(folder / "weights", table, len(table), random).ours)
    answers = simulate_women(100_000, seed=4).drop(columns="site")
    answers = answers.assign(prs_z=random.normal(size=len(answers)), prs_ancestry="EUR")
    women = Women.of(answers.pop("id").to_numpy(), dict(answers.items()))
    biobank = open_study([write_bed(folder / "biobank", table[:96], 500_000, random)])
    everyone = fit_null(random.integers(2, size=500_000) * 1.0, random.normal(size=(12, 500_000)))
    yield (
        ("PRS313 with ancestry, 20,000 people", "500,000 people", 25),
        lambda cluster: score_genotypes(bed, cluster=cluster).columns()["z"],
    )
    yield (
        ("A score of 20,000 variants, 20,000 people", "A million × 500,000", 50 * 25),
        lambda cluster: (
            score_genotypes(bed, large, ancestry="EUR", cluster=cluster).scored.observed
        ),
    )
    yield (
        ("Risk models, 100,000 women, no pedigrees", "500,000 women", 5),
        lambda cluster: np.array(list(assess_cohort(women, cluster=cluster).five_year.values())),
    )
    rows, people = np.arange(96), np.arange(500_000)
    yield (
        ("Scan of 96 variants, 500,000 people, 12 covariates", "A million variants", 1e6 / 96),
        lambda cluster: scan(biobank, rows, people, [everyone], cluster=cluster)[0].beta,
    )


def measured(job, cluster, servers):
    """The job's result, and the CPU seconds of this process, the scheduler and each worker."""

    def clocks():
        others = [sum(psutil.Process(each.pid).cpu_times()[:2]) for each in servers.processes]
        return np.array([time.process_time(), *others])

    start = clocks()
    result = job(cluster)
    return result.tobytes(), clocks() - start


def run() -> list[Rate]:
    rows = []
    with tempfile.TemporaryDirectory() as folder, running(Path(folder)) as servers:
        servers.add_workers(2)
        for described, job in jobs(Path(folder), np.random.default_rng(4)):
            local = [measured(job, None, servers) for _ in range(3)]
            with cluster_at(servers.address) as cluster:
                remote = [measured(job, cluster, servers) for _ in range(3)]
            assert len({result for result, _ in local + remote}) == 1
            here, there = (np.array([taken for _, taken in runs]) for runs in (local, remote))
            shares = here[:, 0], there[:, 2:].sum(axis=1), there[:, :2].sum(axis=1)
            rows.append(Rate(*described, *map(np.median, shares)))
    return rows
