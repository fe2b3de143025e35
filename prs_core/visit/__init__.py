"""One patient's inputs, and the file that they are saved in."""

from prs_core.visit.record import Visit

__all__ = ["Visit"]
