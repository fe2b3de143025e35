"""Servers that believe they are hosted, and are held to loopback by `confined/sitecustomize.py`."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.browser.driver import COMMAND, ROOT, free_port, serving

SERVE = (*COMMAND, "serve")
STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run", ROOT / "app.py")
CONFINED = Path(__file__).parent / "confined"
PATIENCE = 120
ALLOWED = ["Counselor@example.org", "kin@example.org", "unverified@example.org"]


def sign_in_secrets(url="https://risk.example.org", provider="https://login.example.org"):
    auth = {
        "redirect_uri": f"{url}/oauth2callback",
        "cookie_secret": "0123456789abcdef" * 4,
        "client_id": "breast-risk",
        "client_secret": "not-a-secret",
        "server_metadata_url": f"{provider}/.well-known/openid-configuration",
    }
    return {"auth": auth, "access": {"allowed": ALLOWED}}


def write_secrets(folder, secrets):
    lines = [
        f"{section}.{name} = {json.dumps(value)}"
        for section, values in secrets.items()
        for name, value in values.items()
    ]
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit" / "secrets.toml").write_text("\n".join(lines), encoding="utf-8")


def environment(folder, **variables):
    inherited = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    path = os.pathsep.join(map(str, (CONFINED, ROOT)))
    fixed = {"PYTHONPATH": path, "HOME": str(folder), "STREAMLIT_SERVER_HEADLESS": "true"}
    return inherited | fixed | variables


def refusal(folder, *command, **variables):
    """What a command printed on refusing to start."""
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment(folder, STREAMLIT_SERVER_PORT=str(free_port()), **variables),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 1, done.stdout
    assert "Traceback" not in done.stdout
    assert "TRIED TO REACH" not in done.stdout
    return done.stdout


@contextmanager
def started(folder, *command, port=None, prefix="", **variables):
    """A running server, which must never try to reach another host. PORT stands for its port."""
    with serving(folder, command, environment(folder, **variables), port, prefix) as server:
        yield server
    assert "TRIED TO REACH" not in server.log.read_text(encoding="utf-8")


def ask(server, path="", method="GET", **headers):
    """A request from outside any browser."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    address = f"{server.url}/{path}"
    return httpx.request(method, address, headers=headers, trust_env=False, timeout=PATIENCE)
