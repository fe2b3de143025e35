"""The demo in a real browser: no files, and a limit on the work of a click."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import Dashboard
from tests.hosting.servers import SERVE, ask, started


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    options = "--demo", "--name", "demo.example.org", "--port", "PORT"
    with started(tmp_path_factory.mktemp("demo"), *SERVE, *options) as running:
        yield running


def test_no_screen_takes_a_file_or_a_path_and_each_says_demo(app, server):
    for title in ("Start", "Family", "Genotypes", "Cohort", "Score lab"):
        assert "Enter no real patient's data" in app.go(title).text
        expect(app.page.locator("input[type=file]")).to_have_count(0)
        expect(app.page.get_by_text("path on this computer")).to_have_count(0)
    assert "Run the example study" in app.text
    assert "Your own study" not in app.text
    upload = ask(server, "_stcore/upload_file/a/b", "PUT", Host="demo.example.org")
    assert (upload.status_code, upload.text) == (403, "The demo takes no files.")


def test_a_click_asks_for_bounded_work(app):
    app.go("Family").type("Sisters", 500).click("Draw three generations")
    assert "The demo takes at most 60 relatives" in app.text
    assert "122,556" not in app.go("Cohort").text
    assert "5,000 rows included" in app.click("Open the example").text
    app.go("Validation").click("Settings").type("Bootstrap replicates", 5000, within=app.page)
    assert "The demo takes at most 1,000 bootstrap replicates" in app.text


def test_a_download_is_for_its_own_browser_alone(app, browser, server):
    def addresses(visitor):
        visitor.click("All models below").go("Documents")
        for name in ("Save visit", "Chart note (text)"):  # made by the script, and on the click
            with visitor.page.expect_download() as waiting:
                visitor.click(name)
            yield waiting.value.url

    hers = list(addresses(app))
    with browser.new_context() as other:
        his = list(addresses(Dashboard(other.new_page(), server.url).open()))
        assert not set(hers) & set(his)
        for address in hers:
            own = app.page.request.get(address)
            assert (own.status, own.headers["cache-control"]) == (200, "no-store")
            assert other.request.get(address).status == 404
            assert ask(server, address.removeprefix(f"{server.url}/")).status_code == 404
