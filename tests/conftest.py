import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def outside():
    """The folder that holds other people's data (`public/`) and its answers (`reference/`)."""
    folder = os.environ.get("BREAST_RISK_OUTSIDE_DATA")
    if not folder:
        pytest.skip("BREAST_RISK_OUTSIDE_DATA does not name the folder of outside data")
    return Path(folder)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """With BREAST_RISK_NO_SKIPS set, as in CI, a skipped test fails."""
    report = yield
    if report.skipped and os.environ.get("BREAST_RISK_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skipped, although every test should run here: {report.longrepr}"
    return report
