"""`breast-risk serve`: start the dashboard."""

import importlib
import sys
import tomllib
from pathlib import Path
from typing import Annotated, Any

import typer

from prs_core.errors import InputError

_PACKAGE = Path(__file__).parents[1]


def dashboard_folder() -> Path:
    """Where `app.py` lies: inside the package when installed, beside it in a checkout."""
    installed = _PACKAGE / "dashboard"
    return installed if installed.is_dir() else _PACKAGE.parent


def run(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8501,
    host: Annotated[
        str,
        typer.Option(help="The address to listen on. Any but loopback needs --demo or sign-in."),
    ] = "127.0.0.1",
    demo: Annotated[
        bool, typer.Option("--demo", help="Examples and typed input only, with no files.")
    ] = False,
    name: Annotated[
        list[str] | None,
        typer.Option(help="A host name or address that browsers will use. May be repeated."),
    ] = None,
) -> None:
    """Start the dashboard."""
    folder, names = dashboard_folder(), name or []
    for given in (host, *names):
        if "/" in given or given.count(":") == 1:  # an IPv6 address has more
            raise InputError(f"Give “{given}” as a name or address alone, with no http:// or port.")
    from streamlit.web.bootstrap import load_config_options

    settings = _settings(folder)
    settings["server.allowedHosts"] += names
    settings |= {
        "server.port": port,
        "server.address": host,
        "browser.serverAddress": _in_a_link(names[0] if names else host),
    }
    sys.argv = [str(folder / "app.py"), *(["--demo"] if demo else [])]
    sys.path.insert(0, str(folder))
    # Loading the app is what refuses an unsafe address, so it comes before the port is opened.
    load_config_options(settings)
    importlib.import_module("app").app.run(config=settings)


def _settings(folder: Path) -> dict[str, Any]:
    """Our privacy settings, to outrank any Streamlit settings in the environment."""
    config = tomllib.loads((folder / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    return {
        f"{section}.{name}": value
        for section in ("server", "browser", "client")
        for name, value in config[section].items()
    }


def _in_a_link(host: str) -> str:
    if host in ("", "0.0.0.0", "::"):
        return "localhost"
    return f"[{host}]" if ":" in host else host
