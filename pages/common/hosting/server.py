"""Setting up the server process."""

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.middleware import Middleware
from streamlit import config
from streamlit.runtime import memory_media_file_storage

from pages.common.hosting import log, mode, upkeep, warm_up
from pages.common.hosting.gate import Gate
from pages.common.hosting.private_files import PrivateFiles
from prs_core.errors import InputError

_EVERY_ADDRESS = ("0.0.0.0", "::")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def safeguards() -> list[Middleware]:
    """Exit with the reason if serving would be unsafe. Otherwise, the checks on each request."""
    try:
        mode.current()
    except InputError as error:
        sys.exit(f"Error: {error}")
    upkeep.use_one_heap()
    log.withhold_messages()
    # Streamlit takes no store of files as an argument. Without ours, the gate serves no file.
    memory_media_file_storage.MemoryMediaFileStorage = PrivateFiles  # type: ignore[misc]
    return [Middleware(Gate)]


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    """The work that goes on beside the sessions."""
    _settle_options()
    config.on_config_parsed(_settle_options, force_connect=True)
    forgetting = upkeep.start_forgetting()
    warm_up.start()
    yield
    forgetting.cancel()


def _settle_options() -> None:
    """The options that follow from the mode. Streamlit forgets them if a settings file changes."""
    own = config.get_option("server.address"), mode.host_name(mode.current().redirect_uri)
    names = [name for name in own if name and name not in _EVERY_ADDRESS]
    given = config.get_option("server.allowedHosts")
    config.set_option("server.allowedHosts", [*_LOOPBACK, *given, *names])
    config.set_option("logger.enableRich", False)  # it prints an error's message past the log
