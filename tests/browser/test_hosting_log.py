"""What the server logs of errors that nothing catches."""

from playwright.sync_api import expect

from tests.browser.driver import Dashboard
from tests.hosting.servers import STREAMLIT_RUN, started

FAULTY = """
import threading

import streamlit as st

from pages.common.hosting import server


def fail(kind):
    try:
        float("brca2".upper())
    except ValueError as error:
        raise kind("example".upper()) from error


def main():
    st.title("Faults")
    st.button("Callback", on_click=fail, args=(KeyError,))
    st.download_button("Download", lambda: fail(IndexError), on_click="ignore")
    if st.button("Script"):
        thread = threading.Thread(target=fail, args=(TypeError,))
        thread.start()
        thread.join()
        fail(ZeroDivisionError)


app = st.App(main, middleware=server.safeguards(), lifespan=server.lifespan)
"""


def test_the_log_has_each_errors_kind_and_place_but_no_message(browser, tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY, encoding="utf-8")
    options = "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"
    command = *STREAMLIT_RUN[:-1], "faulty.py", *options, "--server.port", "PORT"
    with started(tmp_path, *command) as server, browser.new_context() as context:
        app = Dashboard(context.new_page(), server.url).open().click("Download")
        expect(app.page.get_by_test_id("stDownloadButtonError")).to_be_visible()
        for button, shown in (("Script", "ZeroDivisionError"), ("Callback", "KeyError")):
            app.page.get_by_role("button", name=button).click()
            expect(app.page.get_by_test_id("stException").filter(has_text=shown)).to_be_visible()
    log = server.log.read_text(encoding="utf-8")
    for kind in ("KeyError", "IndexError", "TypeError", "ZeroDivisionError", "ValueError"):
        assert f"{kind} (its message is withheld)" in log
    assert "Traceback" in log
    assert 'faulty.py", line 13, in fail' in log
    assert "BRCA2" not in log
    assert "EXAMPLE" not in log
