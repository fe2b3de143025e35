"""`breast-risk serve`: start the dashboard."""

import sys
import tomllib
from pathlib import Path
from typing import Annotated

import typer

_PACKAGE = Path(__file__).parents[1]


def dashboard_folder() -> Path:
    """Where `app.py` lies: inside the package when installed, beside it in a checkout."""
    installed = _PACKAGE / "dashboard"
    return installed if installed.is_dir() else _PACKAGE.parent


def run(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8501,
) -> None:
    """Start the dashboard."""
    from streamlit.web import cli

    folder = dashboard_folder()
    sys.argv = [
        "streamlit",
        "run",
        str(folder / "app.py"),
        *_settings(folder),
        f"--server.port={port}",
    ]
    cli.main()


def _settings(folder: Path) -> list[str]:
    """Our privacy settings as flags, which outrank any Streamlit settings in the environment."""
    config = tomllib.loads((folder / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    return [
        f"--{section}.{name}={str(each).lower()}"
        for section in ("server", "browser", "client")
        for name, value in config[section].items()
        for each in (value if isinstance(value, list) else [value])
    ]
