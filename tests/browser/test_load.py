"""Twenty browsers at once, each with its own patient."""

import time
from contextlib import ExitStack
from pathlib import Path

import psutil
from playwright.sync_api import expect

from prs_core.reports.documents import DOCUMENTS
from prs_core.visit import Visit
from prs_core.visit.results import assess_visit
from tests.browser.driver import Dashboard
from tests.hosting.servers import SERVE, started
from tests.visit.visits import EXAMPLES

BROWSERS, ROUNDS = 20, 2
FILE_MB = 10
PATIENCE = 180_000


def link(tab, title):
    tab.page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).dispatch_event("click")


def arrive(browser, server, stack, genotypes, number):
    """Tabs that each hold a genotype file of a usual size, as a counselor's would."""
    pages = [stack.enter_context(browser.new_context()).new_page() for _ in range(number)]
    tabs = [Dashboard(page, server.url) for page in pages]
    for page in pages:
        page.set_default_timeout(PATIENCE)
        page.goto(f"{server.url}/genotypes", wait_until="commit")
    for page in pages:
        page.locator("input[type=file]").set_input_files(genotypes)
    for page in pages:
        page.get_by_role("button", name="This sample is hers").wait_for()
    return tabs


def play_round(tabs, ages):
    """Each step is begun in every tab before any tab's answer is awaited."""
    for tab in tabs:
        link(tab, "History")
    for tab, age in zip(tabs, ages, strict=True):
        tab.field("Age").fill(str(age))
        tab.field("Age").press("Enter")
    for tab, age in zip(tabs, ages, strict=True):
        tab.main.get_by_text(f"· age {age} ·").wait_for()
        link(tab, "Documents")
    with ExitStack() as waits:
        downloads = [waits.enter_context(tab.page.expect_download()) for tab in tabs]
        for tab in tabs:
            tab.main.get_by_role("button", name="Chart note (text)").dispatch_event("click")
    for tab, age, download in zip(tabs, ages, downloads, strict=True):
        note = DOCUMENTS[".txt"](assess_visit(Visit(history={"age": float(age)})))
        assert Path(download.value.path()).read_bytes() == note
        expect(tab.main.locator("code")).to_have_text(note.decode())
        expect(tab.page.get_by_test_id("stException")).to_have_count(0)


def test_no_error_no_crossed_result_and_the_memory_comes_back(browser, tmp_path, record_property):
    genotypes = tmp_path / "array.txt"
    padding = (b"#" * 999 + b"\n") * 1000 * FILE_MB
    genotypes.write_bytes((EXAMPLES / "example-d-array.txt").read_bytes() + padding)
    brief = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "2"}
    with started(tmp_path, *SERVE, "--port", "PORT", **brief) as server:

        def megabytes():
            return psutil.Process(server.process.pid).memory_info().rss / 1e6

        with ExitStack() as stack:
            tabs = arrive(browser, server, stack, genotypes, 1)
            alone = megabytes()  # with the libraries loaded, which stay
            tabs += arrive(browser, server, stack, genotypes, BROWSERS - 1)
            for turn in range(ROUNDS):
                play_round(tabs, range(35 + turn * BROWSERS, 35 + (turn + 1) * BROWSERS))
            crowded = megabytes()
        assert crowded - alone > FILE_MB * BROWSERS / 2
        enough, deadline = alone + (crowded - alone) / 4, time.monotonic() + 60
        while megabytes() > enough and time.monotonic() < deadline:
            time.sleep(0.2)
        record_property("megabytes", (alone, crowded, megabytes()))
        assert megabytes() <= enough
    assert "Traceback" not in server.log.read_text(encoding="utf-8")
