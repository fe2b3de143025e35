"""A clean environment outside the checkout, with the project installed as a user would."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def require_installing():
    if not os.environ.get("BREAST_RISK_TEST_INSTALL"):
        pytest.skip("BREAST_RISK_TEST_INSTALL is not set; these tests download every dependency")


def call(*command, cwd):
    """What a command printed; it must succeed."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def build_wheel(folder):
    """The wheel, built from the source distribution, so that both are complete."""
    call(sys.executable, "-m", "build", "--outdir", folder, ROOT, cwd=folder)
    return next(Path(folder).glob("*.whl"))


def new_environment(folder):
    """The folder of programs of a new, empty virtual environment."""
    venv.create(folder, with_pip=True)
    return Path(folder) / ("Scripts" if os.name == "nt" else "bin")
