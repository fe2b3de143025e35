"""How long jobs tell their caller where they are."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Receives the share done (0 to 1) and the step's name. It may raise to cancel the job."""


def silent(done: float, step: str) -> None:
    """The default `Progress`: tell nobody."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """A `Progress` for the sub-job that runs from `start` to `end` of the whole."""
    return lambda done, step: progress(start + (end - start) * done, step)
