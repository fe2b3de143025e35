"""Forgetting the sessions of closed tabs, and giving their memory back.

Streamlit drops an expired session only when another one closes, so the last patient of the day
would stay in memory all night.
"""

import asyncio
import ctypes
import gc
import logging
import platform
import sys
from typing import Any

from streamlit import runtime

_EVERY_SECONDS = 1
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8


def use_one_heap() -> None:
    """Call before any thread starts: glibc cannot be made to trim a thread's own heap."""
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def start_forgetting() -> asyncio.Task[None]:
    """Runs until cancelled. Raises, and so stops the server, if it could never forget anyone."""
    return asyncio.create_task(_keep_forgetting(_forget_ended({})))


async def _keep_forgetting(known: dict[str, Any]) -> None:
    while True:
        await asyncio.sleep(_EVERY_SECONDS)
        try:
            known = _forget_ended(known)
        except Exception:  # the next round must still come
            logging.getLogger(__name__).exception("Closed tabs could not be forgotten")


def _forget_ended(known: dict[str, Any]) -> dict[str, Any]:
    """Empty those of the `known` sessions that have ended. Gives the live ones, by id."""
    server: Any = runtime.get_instance()  # Streamlit has no public way to its sessions
    server._session_mgr._session_storage._cache.expire()
    live = {each.session.id: each.session for each in server._session_mgr.list_sessions()}
    ended = known.keys() - live.keys()
    for name in ended:
        _empty(known.pop(name))
    if ended:
        server.media_file_mgr.remove_orphaned_files()  # a download goes at the second asking
        _release_memory()
    server.media_file_mgr._storage.sweep()
    return live


def _empty(session: Any) -> None:
    session.shutdown()
    session.session_state.clear()  # Streamlit's main loop holds on to its last session


def _release_memory() -> None:
    gc.collect()
    if arrow := sys.modules.get("pyarrow.lib"):
        arrow.default_memory_pool().release_unused()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
