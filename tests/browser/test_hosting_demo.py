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
    last_words = {
        "Family": "The demo takes no files",
        "Genotypes": "Use this score",
        "Cohort": "Open the example",
        "Start": "Enter a patient",
        "Score lab": "Run the example study",
    }
    for title, words in last_words.items():
        expect(app.go(title).main).to_contain_text(words)
        expect(app.main).to_contain_text("Enter no real patient's data")
        expect(app.page.locator("input[type=file]")).to_have_count(0)
        expect(app.page.get_by_text("path on this computer")).to_have_count(0)
    expect(app.main).not_to_contain_text("Your own study")
    upload = ask(server, "_stcore/upload_file/a/b", "PUT", Host="demo.example.org")
    assert (upload.status_code, upload.text) == (403, "The demo takes no files.")


def test_a_click_asks_for_bounded_work(app):
    app.go("Family").type("Sisters", 500).click("Draw three generations")
    expect(app.main).to_contain_text("The demo takes at most 60 relatives")
    expect(app.go("Cohort").main).to_contain_text("Open the example")
    expect(app.main).not_to_contain_text("122,556")
    expect(app.click("Open the example").main).to_contain_text("5,000 rows included")
    app.go("Validation").click("Settings").type("Bootstrap replicates", 5000, within=app.page)
    expect(app.main).to_contain_text("The demo takes at most 1,000 bootstrap replicates")


def test_a_download_is_for_its_own_browser_alone(app, browser, server):
    def address(visitor, name):
        with visitor.page.expect_download() as waiting:
            visitor.main.get_by_role("button", name=name).click()
        return waiting.value.url

    with browser.new_context() as other:
        stranger = Dashboard(other.new_page(), server.url).open()
        for visitor in (stranger, app):
            visitor.click("All models below").go("Documents")
        # Saving the visit runs the script, after which the note has only a while left to live.
        for name in ("Chart note (text)", "Save visit"):  # made on the click, and by the script
            his, hers = address(stranger, name), address(app, name)
            assert his != hers
            assert other.request.get(hers).status == 404
            assert ask(server, hers.removeprefix(f"{server.url}/")).status_code == 404
            own = app.page.request.get(hers)  # last, to show that the file was there to refuse
            assert (own.status, own.headers["cache-control"]) == (200, "no-store")
