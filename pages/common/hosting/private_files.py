"""Downloads and images that only the browser they were made for can fetch.

Streamlit names a file by an unkeyed hash of its content and serves it to anyone. Above 1 MiB it
hashes only three samples, so two users' files can even share one name. Here a name is a keyed
hash of the whole file and of a random cookie, followed by a seal that ties it to that cookie.
"""

import hmac
import secrets
import threading
import time
from contextvars import ContextVar

import streamlit as st
from streamlit.runtime import memory_media_file_storage as stock
from streamlit.runtime.media_file_storage import MediaFileKind
from streamlit.runtime.scriptrunner import get_script_run_ctx

COOKIE = "breast_risk_browser"
connected_browser = ContextVar("connected_browser", default="")
"""The cookie of the connection being served, for files made on a click and not in a script."""

_KEY = secrets.token_bytes(32)
_HALF = 32
_FETCH_SECONDS = 30


def belongs_to(browser: str, name: str) -> bool:
    """Whether the file of this name, with or without its ending, was made for this browser."""
    if not browser:  # all those without a cookie would count as one
        return False
    content, seal = name[:_HALF], name[_HALF : 2 * _HALF]
    return hmac.compare_digest(seal.encode(), _keyed(repr((browser, content)).encode()).encode())


def _keyed(*parts: bytes) -> str:
    digest = hmac.new(_KEY, digestmod="sha256")
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:_HALF]


class PrivateFiles(stock.MemoryMediaFileStorage):
    """Streamlit's store of files, with private names.

    Streamlit drops a file made on a click once any two scripts have ended, which on a busy
    server is before the browser has fetched it. So a new file outlives its deletion for a while.
    """

    def __init__(self, media_endpoint: str) -> None:
        super().__init__(media_endpoint)
        self._made: dict[str, float] = {}
        self._unwanted: set[str] = set()
        self._guard = threading.RLock()

    def load_and_get_id(
        self,
        path_or_data: str | bytes,
        mimetype: str,
        kind: MediaFileKind,
        filename: str | None = None,
    ) -> str:
        data = self._read_file(path_or_data) if isinstance(path_or_data, str) else path_or_data
        in_script = get_script_run_ctx(suppress_warning=True)
        browser = st.context.cookies.get(COOKIE, "") if in_script else connected_browser.get()
        content = _keyed(repr((browser, mimetype, filename)).encode(), data)
        name = content + _keyed(repr((browser, content)).encode())
        with self._guard:
            self._files_by_id[name] = stock.MemoryFile(data, mimetype, kind, filename)
            self._made[name] = time.monotonic()
            self._unwanted.discard(name)
        return name

    def delete_file(self, file_id: str) -> None:
        with self._guard:
            self._unwanted.add(file_id)

    def sweep(self) -> None:
        """Drop the deleted files that have had their time to be fetched."""
        with self._guard:
            due = time.monotonic() - _FETCH_SECONDS
            for name in [name for name in self._unwanted.copy() if self._made[name] < due]:
                self._unwanted.remove(name)
                del self._made[name]
                super().delete_file(name)
