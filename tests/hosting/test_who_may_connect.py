"""Which settings start a server, and which requests it then answers."""

import socket
import sys
import tomllib

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from pages.common.hosting.mode import decide
from prs_core.errors import InputError
from tests.browser.driver import ROOT
from tests.hosting.servers import (
    PATIENCE,
    SERVE,
    STREAMLIT_RUN,
    ask,
    refusal,
    sign_in_secrets,
    started,
    write_secrets,
)

REACHABLE = [None, "", "0.0.0.0", "::", "0", "192.0.2.7", "::ffff:192.0.2.7", "localhost.example"]


@pytest.mark.parametrize("address", ["127.0.0.1", "127.8.9.1", "localhost", "::1"])
def test_loopback_needs_nothing(address):
    assert not decide(address, False, {}).shared
    assert decide(address, True, {}).shared
    assert decide(address, False, sign_in_secrets()).shared


@pytest.mark.parametrize("address", REACHABLE)
def test_any_other_address_needs_a_demo_or_sign_in(address):
    with pytest.raises(InputError, match="has no sign-in"):
        decide(address, False, {"unrelated": {}})
    assert decide(address, True, {}).demo
    assert decide(address, False, sign_in_secrets()).allowed


@pytest.mark.parametrize("address", ["127.0.0.1", "0.0.0.0"])
@pytest.mark.parametrize(
    ("section", "change", "message"),
    [
        ("access", None, "list of who is allowed"),
        ("access", {"allowed": []}, "list of who is allowed"),
        ("access", {"allowed": "kin@example.org"}, "list of who is allowed"),
        ("access", {"allowed": [""]}, "whole e-mail addresses"),
        ("access", {"allowed": ["@example.org"]}, "whole e-mail addresses"),
        ("auth", None, "needs redirect_uri, cookie_secret, client_id"),
        ("auth", {"client_secret": ""}, "needs client_secret under"),
        ("auth", {"cookie_secret": "change me"}, "at least 32 random"),
        ("auth", {"redirect_uri": "http://risk.example.org/oauth2callback"}, "https://"),
        ("auth", {"server_metadata_url": "http://login.example.org/"}, "https://"),
        ("auth", {"server_metadata_url": "https://[login.example.org/"}, "https://"),
        ("auth", {"redirect_uri": "localhost:8501/oauth2callback"}, "https://"),
        ("auth", {"redirect_uri": "https://risk.example.org"}, "then /oauth2callback"),
    ],
)
def test_half_a_sign_in_is_refused(address, section, change, message):
    secrets = sign_in_secrets()
    given = secrets.pop(section)
    with pytest.raises(InputError, match=message):
        decide(address, False, secrets | ({section: given | change} if change else {}))


@pytest.mark.parametrize(
    ("email", "verified", "admitted"),
    [
        ("counselor@EXAMPLE.org", True, True),
        ("kin@example.org", "true", True),
        ("kin@example.org", "false", False),
        ("kin@example.org", False, False),
        ("kin@example.org", None, False),
        ("\N{KELVIN SIGN}in@example.org", True, False),
        ("kin@example.org.example", True, False),
        (None, True, False),
    ],
)
def test_only_a_verified_address_on_the_list_is_admitted(email, verified, admitted):
    mode = decide("0.0.0.0", False, sign_in_secrets())
    assert mode.admits({"email": email, "email_verified": verified}) is admitted


def test_the_sample_in_the_docs_works_once_it_has_a_secret():
    page = (ROOT / "docs" / "hosting.md").read_text(encoding="utf-8")
    secrets = tomllib.loads(page.split("```toml")[1].split("```")[0])
    with pytest.raises(InputError, match="cookie_secret"):
        decide("0.0.0.0", False, secrets)
    secrets["auth"]["cookie_secret"] = sign_in_secrets()["auth"]["cookie_secret"]
    assert decide("0.0.0.0", False, secrets).allowed


def test_the_command_refuses_before_it_opens_a_port(tmp_path):
    printed = refusal(tmp_path, *SERVE, "--host", "0.0.0.0")
    assert printed.startswith("Error: Other computers could reach the dashboard on 0.0.0.0")
    assert len(printed.splitlines()) == 1


@pytest.mark.parametrize(
    ("flags", "variables"),
    [(["--server.address="], {}), ([], {"STREAMLIT_SERVER_ADDRESS": "0.0.0.0"})],
)
def test_streamlit_run_refuses_too(tmp_path, flags, variables):
    printed = refusal(tmp_path, *STREAMLIT_RUN, *flags, **variables)
    assert "Error: Other computers could reach the dashboard" in printed


def test_streamlit_run_refuses_a_settings_file_without_an_address(tmp_path):
    settings = (ROOT / ".streamlit" / "config.toml").read_text(encoding="utf-8")
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text(
        settings.replace('address = "127.0.0.1"', ""), encoding="utf-8"
    )
    (tmp_path / "app.py").write_bytes((ROOT / "app.py").read_bytes())
    assert "on every address" in refusal(tmp_path, *STREAMLIT_RUN[:-1], "app.py")


def test_broken_secrets_are_not_taken_for_none(tmp_path):
    write_secrets(tmp_path, {"auth]": {"client_secret": "hunter2"}})
    printed = refusal(tmp_path, *SERVE, "--demo")
    assert "secrets.toml is not valid TOML" in printed
    assert "hunter2" not in printed


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (
            lambda path: path.mkdir(),
            "secrets.toml cannot be read",
        ),  # as Docker mounts a missing one
        (lambda path: path.write_text("[auth]", encoding="utf-16"), "must be saved as UTF-8"),
    ],
)
def test_nor_are_unreadable_ones(tmp_path, write, message):
    (tmp_path / ".streamlit").mkdir()
    write(tmp_path / ".streamlit" / "secrets.toml")
    assert message in refusal(tmp_path, *SERVE, "--demo")


@pytest.mark.parametrize("name", ["https://demo.example.org", "demo.example.org:8501"])
def test_a_name_that_no_request_could_match_is_refused(tmp_path, name):
    assert "no http:// or port" in refusal(tmp_path, *SERVE, "--demo", "--name", name)


def test_a_server_that_could_not_forget_closed_tabs_does_not_start(tmp_path):
    changed = "from streamlit.runtime.memory_session_storage import MemorySessionStorage as Storage"
    changed += "; Storage.__init__ = lambda *_, **__: None; from prs_core.cli import main; main()"
    command = sys.executable, "-c", changed, "serve", "--port", "PORT"
    with pytest.raises(RuntimeError, match="in _forget_ended"), started(tmp_path, *command):
        pass


def opens_a_session(server, host, origin):
    with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2]))) as line:
        try:
            address = f"ws://{host}/_stcore/stream"
            with connect(address, sock=line, origin=origin, open_timeout=PATIENCE):
                return True
        except InvalidStatus:
            return False


def test_a_local_server_answers_no_other_name_site_or_computer(tmp_path):
    variables = {"STREAMLIT_SERVER_ADDRESS": "0.0.0.0", "STREAMLIT_SERVER_ALLOWED_HOSTS": "*"}
    options = "--name", "risk.example.org", "--port", "PORT"
    with started(tmp_path, *SERVE, *options, **variables) as server:
        assert "ASKED TO LISTEN ON 127.0.0.1" in server.log.read_text(encoding="utf-8")
        assert ask(server).status_code == 200
        assert ask(server, Host="[::1]:8501").status_code == 200
        assert "its own computer" in ask(server, Host="risk.example.org").text  # a quiet proxy
        assert "its own computer" in ask(server, X_Forwarded_For="192.0.2.7").text
        for route in ("metrics", "script-health-check", "agent/openapi.json"):
            assert ask(server, f"_stcore/{route}").text == "Not found."
        assert opens_a_session(server, "localhost", "http://localhost")
        assert not opens_a_session(server, "localhost", "http://other.example.org")
        assert not opens_a_session(server, "risk.example.org", "http://risk.example.org")


def test_streamlit_run_serves_a_demo_under_a_name_and_a_prefix(tmp_path):
    flags = ["--server.address=0.0.0.0", "--server.allowedHosts=demo.example.org"]
    flags += ["--server.baseUrlPath=risk", "--server.port", "PORT", "--", "--demo"]
    with started(tmp_path, *STREAMLIT_RUN, *flags, prefix="/risk") as server:
        assert ask(server, Host="demo.example.org").status_code == 200
        assert ask(server).status_code == 200
        assert "--name" in ask(server, Host="other.example.org").text
        upload = ask(server, "_stcore/upload_file/a/b", "PUT", Host="demo.example.org")
        assert (upload.status_code, upload.text) == (403, "The demo takes no files.")


def test_another_web_server_cannot_open_the_closed_routes(tmp_path):
    write_secrets(tmp_path, sign_in_secrets())
    options = "--host", "127.0.0.1", "--root-path", "/risk", "--port", "PORT"
    quiet = {"STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false"}
    with started(tmp_path, sys.executable, "-m", "uvicorn", "app:app", *options, **quiet) as server:
        assert ask(server, "_stcore/upload_file/a/b", "PUT").text == "Sign in first."


def test_sign_in_behind_a_proxy_takes_its_name_from_the_redirect(tmp_path):
    write_secrets(tmp_path, sign_in_secrets())
    with started(tmp_path, *SERVE, "--host", "0.0.0.0", "--port", "PORT") as server:
        page = ask(server, Host="risk.example.org", X_Forwarded_For="192.0.2.7")
        assert page.headers["set-cookie"].endswith("HttpOnly; SameSite=Lax; Secure")
        assert opens_a_session(server, "risk.example.org", "https://risk.example.org")
        assert not opens_a_session(server, "risk.example.org", "https://other.example.org")
        assert ask(server, Host="192.0.2.1").status_code == 403
        assert ask(server, "_stcore/health", Host="192.0.2.1").status_code == 200
