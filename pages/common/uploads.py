"""The one way in which a user's files reach the dashboard."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.common.display import literal
from pages.common.hosting import mode
from prs_core.sources import Source, Upload, name_of


@dataclass(frozen=True)
class Picked:
    """The files that an input holds. False when there are none."""

    sources: tuple[Source, ...] = ()
    identity: tuple[object, ...] = ()
    """Differs whenever the files do; results are remembered by it."""

    def __bool__(self) -> bool:
        return bool(self.sources)


def pick_files(
    label: str,
    key: str,
    *,
    several: bool = False,
    limit_mb: int | None = None,
    by_path: bool = False,
    help: str | None = None,
) -> Picked:
    """An upload box whose files stay in session state, under `key`, when the screen is left.

    With `by_path`, a server that only this computer can reach also takes the path of a file.
    A demo takes neither.
    """
    if mode.current().demo:
        st.markdown(f":small[{label}]  \n:gray[:material/block: The demo takes no files.]")
        return Picked()
    box, typed = f"{key}-box", f"{key}-path"

    def keep_uploads() -> None:
        held = st.session_state[box]
        files = held if several else [held] if held else []
        st.session_state[key] = Picked(
            tuple(Upload(file.name, file.getvalue()) for file in files),
            tuple(file.file_id for file in files),
        )
        st.session_state[typed] = ""

    def keep_path() -> None:
        path = st.session_state[typed].strip().strip("\"'")
        st.session_state[key] = _on_disk(path) if path else Picked()

    in_box = st.file_uploader(
        label,
        accept_multiple_files=several,
        key=box,
        help=help,
        on_change=keep_uploads,
        max_upload_size=limit_mb,
    )
    in_path = (
        by_path
        and not mode.current().shared
        and st.text_input(
            "Or its path on this computer",
            key=typed,
            on_change=keep_path,
            autocomplete="off",
            help="A large file is read faster where it lies.",
        )
    )
    picked: Picked = st.session_state.get(key, Picked())
    if picked and not in_box and not in_path:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("In use: " + literal(", ".join(map(name_of, picked.sources))))
            st.button("Remove", key=f"{key}-remove", on_click=st.session_state.pop, args=(key,))
    return picked


def forget_uploads() -> None:
    """Drop Streamlit's own copies of this session's uploads, which outlive their boxes."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def _on_disk(typed: str) -> Picked:
    try:
        path = Path(typed).expanduser()
        status = path.stat()
    except (OSError, RuntimeError, ValueError):  # the reader says what is wrong with it
        return Picked((typed,), (typed,))
    return Picked((path,), (typed, status.st_size, status.st_mtime_ns))
