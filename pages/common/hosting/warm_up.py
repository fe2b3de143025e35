"""Loading what the results screen needs while the user reads the first page."""

import threading

from pages.common.screens import ASSETS

_WAIT_FOR_A_BROWSER_SECONDS = 3
_wanted = threading.Event()


def _load() -> None:
    # Imports hold the interpreter, so a first page that is on its way goes first.
    _wanted.wait(_WAIT_FOR_A_BROWSER_SECONDS)
    from pages.common.family import family_results  # noqa: F401
    from pages.common.patient import result_tabs, results, score_panel  # noqa: F401
    from prs_core.figures.patient import models_over_time
    from prs_core.visit.file import read_visit
    from prs_core.visit.results import assess_visit

    # Tables, compiled code and plotly's classes are all loaded on first use.
    visit = read_visit(ASSETS / "examples" / "models-disagree.json")
    models_over_time(assess_visit(visit).assessment.numbered).to_json()


_loader = threading.Thread(target=_load, name="warm-up", daemon=True)


def start() -> None:
    """Begin in the background, once the first page is drawn or none has been asked for."""
    _loader.start()


def hurry() -> None:
    """Wait no longer for a first page."""
    _wanted.set()


def finish() -> None:
    """Wait for the end: a library that another thread has half imported is not safe to use."""
    hurry()
    if _loader.is_alive():
        _loader.join()
