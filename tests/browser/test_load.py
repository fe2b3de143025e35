"""Twenty browsers at once, each with its own patient."""

import shutil
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from prs_core.reports.documents import DOCUMENTS
from prs_core.visit import Visit
from prs_core.visit.results import assess_visit
from tests.browser.driver import CHROMIUM_FLAGS, Dashboard
from tests.hosting.servers import SERVE, started
from tests.visit.visits import EXAMPLES

BROWSERS, ROUNDS = 20, 2
FILE_MB = 20  # a consumer array export
_ONLINE = "NetworkTimeServiceQuerying,OptimizationHints,AimEnabled,PreconnectToSearch,MediaRouter"
PATIENCE = 180_000
WINDOW = {"viewport": {"width": 800, "height": 300}, "reduced_motion": "reduce"}  # little to paint


@pytest.fixture
def browser(browser):
    """Chromium without the hidden pages that it would load for each window's toolbar."""
    hidden = "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxPopup"
    flags = [*CHROMIUM_FLAGS, f"--disable-features={hidden},{_ONLINE}"]
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with browser.browser_type.launch(executable_path=chromium, args=flags) as lean:
        yield lean


def go(tabs, screen):
    for tab in tabs:
        tab.page.locator(f"[data-testid=stSidebarNavLink][href$={screen}]").dispatch_event("click")


def arrive(browser, server, stack, genotypes, number):
    """Tabs that each hold a genotype file of a usual size, as a counselor's would."""
    pages = [stack.enter_context(browser.new_context(**WINDOW)).new_page() for _ in range(number)]
    tabs = [Dashboard(page, server.url) for page in pages]
    for page in pages:
        page.set_default_timeout(PATIENCE)
        page.goto(f"{server.url}/genotypes", wait_until="commit")
    for page in pages:
        page.locator("input[type=file]").set_input_files(genotypes)
    for page in pages:
        page.locator("button", has_text="This sample is hers").wait_for()
    return tabs


def change_ages(tabs, ages):
    """Each step is begun in every tab before any tab's answer is awaited."""
    boxes = [tab.page.locator("input[aria-label=Age]") for tab in tabs]
    for box, age in zip(boxes, ages, strict=True):
        box.fill(str(age))
    for tab in tabs:
        tab.page.keyboard.press("Enter")
    for tab, age in zip(tabs, ages, strict=True):
        tab.page.locator(".st-key-visit_bar", has_text=f"· age {age} ·").wait_for()


def check_notes(tabs, ages):
    """Each screen and download holds the library's answer for that tab's patient."""
    buttons = [tab.page.locator("button", has_text="Chart note (text)") for tab in tabs]
    for button in buttons:
        button.wait_for()
    with ExitStack() as waits:
        downloads = [waits.enter_context(tab.page.expect_download()) for tab in tabs]
        for button in buttons:
            button.dispatch_event("click")
    for tab, age, download in zip(tabs, ages, downloads, strict=True):
        expected = DOCUMENTS[".txt"](assess_visit(Visit(history={"age": float(age)}))).decode()
        note = Path(download.value.path()).read_text(encoding="utf-8")
        assert note.splitlines()[:-1] == expected.splitlines()[:-1]  # the last has a random id
        expect(tab.main.locator("code")).to_have_text(note)
        expect(tab.page.get_by_test_id("stException")).to_have_count(0)


def test_no_error_no_crossed_result_and_the_memory_comes_back(browser, tmp_path):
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
            go(tabs, "history")
            for turn in range(ROUNDS):
                ages = range(35 + turn * BROWSERS, 35 + (turn + 1) * BROWSERS)
                change_ages(tabs, ages)
            go(tabs, "documents")
            check_notes(tabs, ages)
            crowded = megabytes()
        assert crowded - alone > FILE_MB * BROWSERS / 2
        enough, deadline = alone + (crowded - alone) / 4, time.monotonic() + 60
        while megabytes() > enough and time.monotonic() < deadline:
            time.sleep(0.2)
        assert megabytes() <= enough, f"{alone:.0f} MB alone, {crowded:.0f} MB when crowded"
    assert "Traceback" not in server.log.read_text(encoding="utf-8")
