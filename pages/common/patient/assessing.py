"""The open visit's assessment, made once for each state of her history, family and score."""

import threading
import weakref
from contextlib import suppress

from pages.common import state
from pages.common.hosting import mode
from prs_core.visit import Visit
from prs_core.visit.results import VisitResults, assess_visit

_PAUSE_SECONDS = 0.2


class _Assessment:
    """Made by whichever thread asks first."""

    def __init__(self, visit: Visit) -> None:
        self._visit, self._lock = visit, threading.Lock()
        self._results: VisitResults | None = None

    def results(self) -> VisitResults:
        with self._lock:
            self._results = self._results or assess_visit(self._visit)
            return self._results


def _current() -> _Assessment:
    visit = state.current()
    facts = visit.history, visit.pedigree, visit.genetics
    return state.remembered(state.key("results"), facts, lambda: _Assessment(visit))


def results() -> VisitResults:
    """Raises `VisitError` if her history lacks her age or is impossible."""
    return _current().results()


def begin_in_a_pause() -> None:
    """Assess while the counselor reaches for the next screen, unless others share the server."""
    if mode.current().shared:
        return
    wanted = weakref.ref(_current())  # the next answer drops it

    def assess() -> None:
        if assessment := wanted():
            with suppress(Exception):  # the screen that needs the results meets it again
                assessment.results()

    timer = threading.Timer(_PAUSE_SECONDS, assess)
    timer.daemon = True
    timer.start()
