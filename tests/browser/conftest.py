"""A real server and the Chromium on the PATH."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driver import CHROMIUM_FLAGS, Dashboard, running_server

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="session")
def server(browser, tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def app(browser, server):
    """The dashboard in a new browser session. It must ask no other host and raise nothing."""
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        dashboard = Dashboard(context.new_page(), server.url)
        logged = len(server.log.read_text(encoding="utf-8"))
        yield dashboard.open()
        assert dashboard.outside_requests == []
        assert "Traceback" not in server.log.read_text(encoding="utf-8")[logged:]
