"""Twenty browsers at once, each with its own patient.

Nearly all of the cost is Chromium running Streamlit's scripts anew for each browser and screen.
"""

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
from tests.browser.driver import CHROMIUM_FLAGS
from tests.hosting.servers import PATIENCE, SERVE, started
from tests.visit.visits import EXAMPLES

BROWSERS, ROUNDS = 20, 2
FILE_MB = 20  # a consumer array export
WINDOW = {  # with little to paint, and nothing to compress
    "viewport": {"width": 800, "height": 100},
    "reduced_motion": "reduce",
    "extra_http_headers": {"Accept-Encoding": "identity"},
}
_TOOLBAR_PAGES = "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxAimPopup,WebUIOmniboxPopup"
_ONLINE = "NetworkTimeServiceQuerying,OptimizationHints,AimEnabled,PreconnectToSearch,MediaRouter"
_LEAN = [
    f"--disable-features={_TOOLBAR_PAGES},{_ONLINE}",
    "--disable-gpu",
    "--disable-remote-fonts",
    "--force-prefers-reduced-motion",
    "--v8-cache-options=none",  # no script is used long enough to repay caching or optimising it
    "--js-flags=--no-turbofan --no-maglev --no-memory-reducer --min-semi-space-size=32",
]


@pytest.fixture
def browser(browser):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with browser.browser_type.launch(executable_path=chromium, args=CHROMIUM_FLAGS + _LEAN) as lean:
        yield lean


def shown(page, selector, text=""):
    """The element, once it holds the text."""
    element = page.locator(selector)
    expect(element).to_contain_text(text, timeout=PATIENCE * 1000)
    return element


def arrive(browser, server, stack):
    """One at a time: twenty that load together spend their time drawing spinners."""
    page = stack.enter_context(browser.new_context(**WINDOW)).new_page()
    page.set_default_timeout(PATIENCE * 1000)
    page.goto(f"{server.url}/genotypes", wait_until="commit")
    shown(page, "input[type=file]")
    return page


def upload(pages, genotypes):
    """Here and below, a step is begun in every browser before any answer is awaited."""
    for page in pages:
        page.locator("input[type=file]").set_input_files(genotypes)
    for page in pages:
        shown(page, "[data-testid=stMain]", "This sample is hers")


def go(pages, screen):
    for page in pages:
        page.locator(f"[data-testid=stSidebarNavLink][href$={screen}]").dispatch_event("click")


def change_ages(pages, ages):
    for page, age in zip(pages, ages, strict=True):
        shown(page, "[data-test-script-state=notRunning] input[aria-label=Age]").fill(str(age))
    for page in pages:
        page.keyboard.press("Enter")
    for page, age in zip(pages, ages, strict=True):
        shown(page, ".st-key-visit_bar", f"· age {age} ·")


def check_notes(pages, ages):
    """Each screen and download holds the library's answer for that browser's patient."""
    buttons = [page.locator("button", has_text="Chart note (text)") for page in pages]
    for page in pages:
        shown(page, "[data-test-script-state=notRunning]", "Chart note (text)")
    with ExitStack() as waits:
        downloads = [waits.enter_context(page.expect_download()) for page in pages]
        for button in buttons:
            button.dispatch_event("click")
    for page, age, download in zip(pages, ages, downloads, strict=True):
        expected = DOCUMENTS[".txt"](assess_visit(Visit(history={"age": float(age)}))).decode()
        note = Path(download.value.path()).read_text(encoding="utf-8")
        assert note.splitlines()[:-1] == expected.splitlines()[:-1]  # the last has a random id
        shown(page, "[data-testid=stMain]", note)
        expect(page.get_by_test_id("stException")).to_have_count(0)


def test_no_error_no_crossed_result_and_the_memory_comes_back(browser, tmp_path):
    genotypes = tmp_path / "array.txt"
    padding = (b"#" * 999 + b"\n") * 1000 * FILE_MB
    genotypes.write_bytes((EXAMPLES / "example-d-array.txt").read_bytes() + padding)
    brief = {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "2"}
    with started(tmp_path, *SERVE, "--port", "PORT", **brief) as server:

        def megabytes():
            return psutil.Process(server.process.pid).memory_info().rss / 1e6

        with ExitStack() as stack:
            pages = [arrive(browser, server, stack)]
            upload(pages, genotypes)
            alone = megabytes()  # with the libraries loaded, which stay
            pages += [arrive(browser, server, stack) for _ in range(BROWSERS - 1)]
            upload(pages[1:], genotypes)
            go(pages, "history")
            for turn in range(ROUNDS):
                ages = range(35 + turn * BROWSERS, 35 + (turn + 1) * BROWSERS)
                change_ages(pages, ages)
            go(pages, "documents")
            check_notes(pages, ages)
            crowded = megabytes()
        assert crowded - alone > FILE_MB * BROWSERS / 2
        enough, deadline = alone + (crowded - alone) / 4, time.monotonic() + PATIENCE
        while megabytes() > enough and time.monotonic() < deadline:
            time.sleep(0.2)
        assert megabytes() <= enough, f"{alone:.0f} MB alone, {crowded:.0f} MB when crowded"
    assert "Traceback" not in server.log.read_text(encoding="utf-8")
