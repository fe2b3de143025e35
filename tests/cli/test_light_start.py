"""A command loads no library that its job does not need."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "assets/examples"
HEAVY = {
    *("numpy", "pandas", "pyarrow", "bs4", "scipy", "sklearn", "statsmodels", "lifelines"),
    *("numba", "xgboost", "streamlit", "plotly", "matplotlib", "pydantic", "rich", "typst"),
    *("dask", "distributed", "pysam", "pgenlib", "bgen", "python_calamine", "openpyxl"),
}
FOR_TABLES = {"numpy", "pandas", "pyarrow", "bs4"}


@pytest.mark.parametrize(
    ("arguments", "needed"),
    [
        (["--help"], set()),
        (["score", EXAMPLES / "example-a.vcf"], {"numpy"}),
        (["score", EXAMPLES / "example-d-array.txt"], {"numpy"}),
        (["assess", "her.csv", "--genotypes", EXAMPLES / "example-d-array.txt"], FOR_TABLES),
    ],
)
def test_one_woman_waits_for_no_idle_library(arguments, needed, tmp_path):
    (tmp_path / "her.csv").write_text("id,age\nA,50\n", encoding="utf-8")
    command = [sys.executable, "-X", "importtime", "-m", "prs_core", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert loaded & HEAVY <= needed
