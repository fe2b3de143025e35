"""The first page waits for no heavy library; the first click finds them loaded."""

import subprocess
import sys

from tests.browser.driver import ROOT

PROGRAM = """
import sys
from streamlit.testing.v1 import AppTest
from pages.common.hosting import warm_up

def loaded():
    return [name for name in ("pandas", "pyarrow", "scipy", "numba") if name in sys.modules]

def figures():
    return "prs_core.figures.style" in sys.modules

import app
first = AppTest.from_string("from pages.common.navigation import main; main()").run(timeout=60)
assert first.title and not first.exception
assert not loaded() and not figures(), loaded()
warm_up.start()
warm_up.finish()
assert "pandas" in loaded() and figures()
"""


def test_heavy_libraries_are_left_to_the_warm_up():
    done = subprocess.run([sys.executable, "-c", PROGRAM], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
