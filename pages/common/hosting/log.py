"""A log that holds the kind and place of an error, and never its message, which may quote data."""

import logging
import threading
import traceback
from typing import Any


def withhold_messages() -> None:
    """Apply to every logger and thread, since scripts, downloads and the server each log errors."""
    logging.setLogRecordFactory(_record)
    threading.excepthook = lambda failed: logging.getLogger(__name__).error(
        "A thread failed", exc_info=failed.exc_value
    )


def _record(*arguments: Any, **options: Any) -> logging.LogRecord:
    record = logging.LogRecord(*arguments, **options)
    if record.exc_info and record.exc_info[1] is not None:
        record.msg, record.args, record.exc_info = _places(record.exc_info[1]), (), None
    return record


def _places(error: BaseException | None) -> str:
    """The traceback of an error and of those that led to it."""
    chain: list[BaseException] = []
    while error is not None and not any(error is seen for seen in chain):
        chain.append(error)
        error = error.__cause__ or error.__context__
    return "\nwhich led to\n".join(
        "Traceback (most recent call last):\n"
        + "".join(traceback.format_tb(each.__traceback__))
        + f"{type(each).__name__} (its message is withheld)"
        for each in reversed(chain)
    )
