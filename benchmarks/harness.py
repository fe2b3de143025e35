"""Timing one job done by us and by a peer, in turns, so that both meet the same machine."""

import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

COMMAND = (sys.executable, "-c", "from prs_core.cli import main; main()")
"""The `breast-risk` command of this checkout."""
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
PEERS = Path(os.environ.get("BREAST_RISK_PEERS", Path(__file__).parents[1] / ".peers"))
"""The virtual environment that holds the peers from PyPI; `make peers` builds it."""


@dataclass(frozen=True)
class Row:
    """One line of the table. `ours` and `theirs` are in `unit`, and less is better."""

    job: str
    ours: float
    peer: str = ""
    theirs: float | None = None
    target: float | None = None
    """The least acceptable `theirs / ours`."""
    unit: str = "s"

    @property
    def ratio(self) -> float | None:
        return None if self.theirs is None else self.theirs / self.ours

    def cells(self) -> dict[str, str]:
        """By heading."""
        missed = " **missed**" if self.ratio and self.target and self.ratio < self.target else ""
        return {
            "Job": self.job,
            "Ours": f"{short(self.ours)} {self.unit}",
            "Peer": self.peer,
            "Theirs": "" if self.theirs is None else f"{short(self.theirs)} {self.unit}",
            "Ratio": "" if self.ratio is None else f"{short(self.ratio)}×",
            "Target": "" if self.target is None else f"{self.target:.3g}×{missed}",
        }


def cpu_seconds() -> float:
    """The CPU time of this process and of its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def side_by_side(*jobs: Callable[[], object], rounds: int = 5, enough: float = 10) -> list[float]:
    """Each job's median CPU time over `rounds` turns, or as many as take it `enough` seconds."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, times, strict=True):
            if sum(taken) < enough:
                start = cpu_seconds()
                job()
                taken.append(cpu_seconds() - start)
    return [statistics.median(taken) for taken in times]


def process(*command: object) -> Callable[[], str]:
    """A job that runs a whole process on one thread, and returns what it printed."""
    words = [str(word) for word in command]
    return lambda: (
        subprocess.run(
            words, check=True, capture_output=True, text=True, env=os.environ | ONE_THREAD
        ).stdout
    )


def peak_gigabytes(*command: object) -> float:
    """The most memory that a process held, measured from a small parent of its own."""
    measure = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peak = int(process(sys.executable, "-c", measure, *command)())
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def seconds_and_gigabytes(*command: object) -> tuple[float, float]:
    """A long process's CPU time and peak memory, from one run."""
    start = cpu_seconds()
    peak = peak_gigabytes(*command)
    return cpu_seconds() - start, peak


def markdown(rows: Sequence[Row]) -> str:
    """A table of `Row`s, or of an area's own kind of row, which has `cells` too."""
    cells = [row.cells() for row in rows]
    lines = [list(cells[0]), ["---"] * len(cells[0]), *(row.values() for row in cells)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def short(value: float) -> str:
    """No more digits than a timing can bear."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.2g}" if value < 1 else f"{value:.3g}"
