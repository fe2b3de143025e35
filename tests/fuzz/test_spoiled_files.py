"""A spoiled file is refused with our own error, or else can be used to the end.

BREAST_RISK_FUZZ_CASES sets the number of files per parser.
"""

import os
import subprocess
import sys
from pathlib import Path

CASES = os.environ.get("BREAST_RISK_FUZZ_CASES", "12")
FEW_THREADS = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
}
"""Each thread reserves address space, which counts against the cap."""


def test_every_parser():
    run = subprocess.run(
        [sys.executable, "-m", "tests.fuzz.campaign", CASES],
        cwd=Path(__file__).parents[2],
        env=os.environ | FEW_THREADS,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    cases = run.stdout.splitlines()
    assert run.returncode == 0, f"Case {cases[-1:]} failed:\n{run.stderr[-5_000:]}"
    # Files that were all refused, or all sound, would test little.
    for outcome in ("refused", "used"):
        assert sum(case.endswith(outcome) for case in cases) > 0.15 * len(cases)
