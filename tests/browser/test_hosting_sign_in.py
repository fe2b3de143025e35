"""Sign-in in a real browser, against an OpenID Connect provider on loopback."""

import time

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.browser.driver import Dashboard, free_port
from tests.hosting.provider import running_provider
from tests.hosting.servers import SERVE, ask, sign_in_secrets, started, write_secrets
from tests.visit.visits import EXAMPLES

COUNSELOR = {"email": "counselor@example.org", "email_verified": True}


@pytest.fixture(scope="module")
def provider():
    with running_provider() as running:
        yield running


@pytest.fixture(scope="module")
def server(browser, provider, tmp_path_factory):
    port, folder = free_port(), tmp_path_factory.mktemp("sign-in")
    write_secrets(folder, sign_in_secrets(f"http://127.0.0.1:{port}", provider.url))
    with started(folder, *SERVE, "--port", "PORT", port=port) as running:
        yield running


@pytest.fixture
def tab(browser, server):
    with browser.new_context() as context:
        yield Dashboard(context.new_page(), server.url)
    assert "Traceback" not in server.log.read_text(encoding="utf-8")


def leave_by(tab, button):
    with tab.page.expect_event("load"):
        tab.page.get_by_role("button", name=button).click()


def shows_only(tab, title):
    expect(tab.main.get_by_role("heading")).to_have_text([title])
    expect(tab.page.locator("input, [data-testid=stSidebarNav]")).to_have_count(0)


def test_deep_links_and_uploads_reach_nothing_until_a_listed_user_signs_in(tab, server, provider):
    frames = []
    tab.page.on("websocket", lambda line: line.on("framereceived", lambda f: frames.append(f)))
    shows_only(tab.open("history"), "Sign in")  # the server's very first request
    session = ForwardMsg.FromString(frames[0]).new_session.initialize.session_id
    upload = ask(server, f"_stcore/upload_file/{session}/a", "PUT")
    assert (bool(session), upload.status_code, upload.text) == (True, 403, "Sign in first.")

    for change in ({"email": "stranger@example.org"}, {"email_verified": False}):
        provider.user = COUNSELOR | change
        leave_by(tab, "Sign in")
        shows_only(tab.open("cohort"), "No access")
        leave_by(tab, "Sign out")

    provider.user = COUNSELOR | {"iat": int(time.time()) - 13 * 3600}
    leave_by(tab, "Sign in")
    shows_only(tab, "Sign in")


def test_a_listed_user_has_uploads_but_no_paths_and_signs_out(tab, provider):
    provider.user = COUNSELOR
    leave_by(tab.open(), "Sign in")
    tab.go("Cohort")
    expect(tab.main.get_by_test_id("stFileUploader")).to_have_count(1)
    assert "path on this computer" not in tab.text
    tab.go("Start").upload("Reopen a saved visit", EXAMPLES / "models-disagree.json")
    expect(tab.main).to_contain_text("The models disagree on whether")

    tab.go("History").type("Age", 53).click("Sign out")
    questions = []
    tab.page.on("dialog", lambda dialog: (questions.append(dialog.type), dialog.accept()))
    leave_by(tab, "Discard and sign out")
    assert questions == []
    shows_only(tab.open("results"), "Sign in")
