"""The dashboard in a real browser, beside an empty Streamlit app. These times are wall clock."""

import itertools
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Locator

from benchmarks import scoring
from benchmarks.browsing import opened_browser, tab
from benchmarks.harness import PEERS, Row, process
from prs_core.simulation.cohort import simulate_cohort
from prs_core.tables import csv_bytes
from tests.browser.driver import Dashboard, Server, running_server, serving

_EMPTY = """
import streamlit as st
st.title("Empty")
if st.button("Again"):
    st.session_state.clicks = st.session_state.get("clicks", 0) + 1
st.write(f"Clicked {st.session_state.get('clicks', 0)} times")
"""
_EMPTY_RERUN = "An empty app's rerun"
_ROUNDS = 14  # even, so that a filter which is switched on and off ends off

# In the page, so that the driver's own delays do not count: from the next key or click until the
# script has ended, the text is there, and a frame has been drawn.
_WATCH = """text => { window.taken = new Promise(done => {
    let began;
    for (const name of ['keydown', 'pointerup'])
        addEventListener(name, () => began ??= performance.now(), {capture: true, once: true});
    const app = document.querySelector('[data-testid=stApp]');
    const watcher = new MutationObserver(() => {
        const running = app.dataset.testScriptState !== 'notRunning';
        if (!began || running || !document.body.textContent.includes(text)) return;
        watcher.disconnect();
        requestAnimationFrame(() => done((performance.now() - began) / 1000));
    });
    const changes = {subtree: true, childList: true, characterData: true, attributes: true};
    watcher.observe(document.body, changes);
})}"""
_SNPS = """
import sys, time, snps
start = time.perf_counter()
assert snps.SNPs(sys.argv[1], assign_par_snps=False, resources_dir=sys.argv[2]).count > 600_000
print(time.perf_counter() - start)
"""


def _empty_server(folder: Path) -> AbstractContextManager[Server]:
    """With the same settings for speed and privacy as ours."""
    (folder := folder / "empty").mkdir(exist_ok=True)
    (folder / "empty.py").write_text(_EMPTY, encoding="utf-8")
    flags = "--server.port PORT --server.address=127.0.0.1 --server.fileWatcherType=none"
    flags += " --browser.gatherUsageStats=false --runner.postScriptGC=false"
    command = [sys.executable, "-m", "streamlit", "run", "empty.py", *flags.split()]
    return serving(folder, command, dict(os.environ))


def _first_page(browser: Browser, folder: Path) -> Row:
    def seconds(ours: bool) -> float:
        page, start = tab(browser, "").page, time.perf_counter()
        with (running_server if ours else _empty_server)(folder) as server:
            page.goto(server.url)
            page.get_by_role("heading").first.wait_for()
            taken = time.perf_counter() - start
        page.close()
        return taken

    ours, empty = np.median([[seconds(True), seconds(False)] for _ in range(5)], axis=0)
    return Row("From start to the first page", ours, "An empty app", empty, target=1 / 2)


def _timed(app: Dashboard, target: Locator, text: str, typed: object = None) -> float:
    """From a click on `target`, or Enter after typing in it, until `text` is on the screen."""
    if typed is not None:
        target.fill(str(typed))
    app.settle().page.evaluate(_WATCH, text)
    target.click() if typed is None else target.press("Enter")
    return app.page.evaluate("window.taken")


class _Beside:
    """Takes each of our timings in turns with the empty app's."""

    def __init__(self, empty: Dashboard) -> None:
        self.empty, self.clicks = empty, itertools.count(1)

    def row(self, job: str, ours: Iterator[float], times: float) -> Row:
        button = self.empty.main.get_by_role("button", name="Again")
        pairs = [
            (seconds, _timed(self.empty, button, f"Clicked {next(self.clicks)} times"))
            for seconds in itertools.islice(ours, _ROUNDS)
        ]
        mine, theirs = np.median(pairs, axis=0)
        return Row(job, mine, _EMPTY_RERUN, theirs, target=1 / times)


def _typing(app: Dashboard, label: str, text: str, values: Iterator[float]) -> Iterator[float]:
    return (_timed(app, app.field(label), text.format(value), value) for value in values)


def _thresholds() -> Iterator[float]:
    return (round(1.1 + step / 50, 2) for step in itertools.count(1))


def _patient_rows(app: Dashboard, beside: _Beside) -> list[Row]:
    def to_results() -> Iterator[float]:
        for age in itertools.count(53):
            link = app.go("History").type("Age", age).page.get_by_role("link", name="Results").first
            yield _timed(app, link, "Average woman")

    app.click("The models disagree")
    # The text is in the chart's legend, so the chart must have been drawn again.
    threshold = _typing(app, "Threshold (%)", "Threshold {:g}%", _thresholds())
    rows = [beside.row("Results: a new threshold, to the redrawn chart", threshold, 5)]
    ages = _typing(app.go("History"), "Age", "age {}", itertools.count(53))
    rows.append(beside.row("History: a changed answer", ages, 5))
    return [*rows, beside.row("Then on to Results: nine models, a new screen", to_results(), 5)]


def _array_row(app: Dashboard, folder: Path) -> Row:
    path, random = folder / "array.txt", np.random.default_rng(81)
    scoring.write_array(path, scoring.variants(640_000, random), random)
    times = []
    for _ in range(5):
        box = app.open("genotypes").main.locator("input[type=file]")
        start = time.perf_counter()
        box.set_input_files(path)
        app.main.get_by_role("button", name="This sample is hers").click()
        app.main.get_by_text("This is a rank").wait_for()
        times.append(time.perf_counter() - start)
    job = "A 640,000-row array file: upload, confirm, percentile on screen"
    if not PEERS.exists():
        return Row(job, statistics.median(times))
    parse = process(PEERS / "bin" / "python", "-c", _SNPS, path, folder)
    theirs = statistics.median(float(parse()) for _ in range(3))
    return Row(job, statistics.median(times), "`snps`, parsing alone", theirs, target=1)


def _cohort_rows(app: Dashboard, beside: _Beside, folder: Path) -> list[Row]:
    table = simulate_cohort(122_556, seed=82).table
    (folder / "cohort.csv").write_bytes(csv_bytes(table))
    app.open("cohort").upload("Patients table", folder / "cohort.csv")
    rows, thresholds = [], _thresholds()
    counts = itertools.cycle([(table["site"] == "Site B").sum(), len(table)])
    for screen in ("Review", "Validation"):
        typing = _typing(app.go(screen), "Threshold, %", "{:g}%", thresholds)
        rows.append(beside.row(f"{screen}, 122,556 women: a new threshold", typing, 10))
        pill = app.click("Filters").page.get_by_text("Site B", exact=True).last
        filtering = (_timed(app, pill, f"{count:,} women") for count in counts)
        rows.append(beside.row(f"{screen}, 122,556 women: a filter", filtering, 10))
        app.page.keyboard.press("Escape")
    return rows


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as name, opened_browser() as browser:
        folder = Path(name)
        rows = [_first_page(browser, folder)]
        with running_server(folder) as server, _empty_server(folder) as empty:
            app = tab(browser, server.url).open()
            beside = _Beside(tab(browser, empty.url).open())
            rows += _patient_rows(app, beside)
            return [*rows, _array_row(app, folder), *_cohort_rows(app, beside, folder)]
