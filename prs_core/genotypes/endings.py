"""Whether text that lacks its last line break was cut short, judged by the lines above it."""

import re
from collections.abc import Callable, Iterable, Sequence

from prs_core.errors import GenotypeError

LINES_COMPARED = 200
_ENOUGH_ALIKE = 8
_UNFINISHED = re.compile(rb'[-+]|-?[\d.]*\d(\.|[eE][-+]?)|"[^"]*')
_UNKNOWN = {b".", b"NA"}


def cut_short(name: str) -> GenotypeError:
    return GenotypeError(
        f"{name} seems cut short: it stops in the middle of its last line. Download or export it "
        "again or, if that line is whole, end it with a line break."
    )


def stops_short(value: bytes, others: Iterable[bytes]) -> bool:
    """Whether a value is half written, or lacks characters that all others of its kind have."""
    others = list(others)
    if value in _UNKNOWN or value in others:
        return False
    if _UNFINISHED.fullmatch(value) or (others and not value):
        return True
    # Of a number only the decimals count, since its sign and size vary.
    widths = [len(other.rpartition(b".")[2]) for other in others if other not in _UNKNOWN]
    alike = len(widths) >= _ENOUGH_ALIKE and min(widths) == max(widths)
    return alike and len(value.rpartition(b".")[2]) < widths[0]


def check_ending(
    name: str,
    ending: Sequence[bytes],
    split: Callable[[bytes], list[bytes]] = bytes.split,
    alike_from: int | None = None,
) -> None:
    """For a table's `Lines.ending`. From column `alike_from` on, all hold one kind of value."""
    if not ending:
        return
    *above, last = map(split, ending)
    column = len(last) - 1
    kind = slice(column, column + 1) if alike_from is None else slice(alike_from, None)
    others = (value for row in (*above, last[:-1]) for value in row[kind])
    if len(last) < min(map(len, above), default=0) or stops_short(last[-1], others):
        raise cut_short(name)
