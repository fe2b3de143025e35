"""Long jobs on a background thread, held in session state so that they outlive a page."""

import logging
import threading
import traceback
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from pages.common.display import literal
from prs_core.errors import InputError
from prs_core.progress import Progress

_REFRESH_SECONDS = 0.5


class _CancelledError(Exception):
    pass


@dataclass
class Status:
    """What the thread writes and the page reads."""

    done: float = 0.0
    step: str = "Starting"
    result: Any = None
    error: str = ""
    cancelled: threading.Event = field(default_factory=threading.Event)

    def report(self, done: float, step: str) -> None:
        """The job's `Progress`, which is also where it stops when cancelled."""
        if self.cancelled.is_set():
            raise _CancelledError
        self.done, self.step = min(max(done, self.done), 1.0), step


class Job:
    """`work(progress)`, started at once. It must not call Streamlit."""

    def __init__(self, work: Callable[[Progress], Any]) -> None:
        self.status = Status()
        self.thread = threading.Thread(target=_run, args=(work, self.status), daemon=True)
        # The thread holds the status alone, so a job whose session has ended is stopped.
        weakref.finalize(self, self.status.cancelled.set)
        self.thread.start()

    @property
    def running(self) -> bool:
        """False once it has ended, in whatever way."""
        return self.thread.is_alive()

    def cancel(self) -> None:
        """Stop at the next report of progress."""
        self.status.cancelled.set()


def start(key: str, work: Callable[[Progress], Any]) -> None:
    """Start a job under `key`, in place of any that is there."""
    if earlier := st.session_state.get(key):
        earlier.cancel()
    st.session_state[key] = Job(work)


def running(key: str) -> bool:
    """Whether a job under `key` is at work."""
    return key in st.session_state and st.session_state[key].running


def watch(key: str) -> Any:
    """Draw the job's progress, or how it ended. Gives its result once, and otherwise None."""
    job: Job | None = st.session_state.get(key)
    if job is None:
        return None
    if job.running:
        _progress(key)
        return None
    status = st.session_state.pop(key).status
    if status.error:
        st.error(literal(status.error), icon=":material/error:")
    elif status.result is None:
        st.info("Cancelled.", icon=":material/cancel:")
    return status.result


@st.fragment(run_every=_REFRESH_SECONDS)
def _progress(key: str) -> None:
    if not running(key):
        st.rerun()
    job: Job = st.session_state[key]
    stopping = job.status.cancelled.is_set()
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(job.status.done, "Stopping" if stopping else literal(job.status.step))
            st.button("Cancel", key=f"{key}-cancel", on_click=_cancel, args=(key,))
        st.caption("This goes on while you visit other pages. Reloading the browser ends it.")


def _cancel(key: str) -> None:
    if job := st.session_state.get(key):
        job.cancel()


def _run(work: Callable[[Progress], Any], status: Status) -> None:
    try:
        status.result = work(status.report)
    except _CancelledError:
        pass
    except InputError as error:
        status.error = str(error)
    except MemoryError:
        status.error = "This computer ran out of memory. Try fewer people or variants."
    except Exception as error:
        # The message may quote the data, so only the kind of error and its place are logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger(__name__).error("Traceback:\n%s%s", place, type(error).__name__)
        status.error = "The job failed because of a fault in this program. The log has its place."
