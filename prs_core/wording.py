"""Numbers and lists as a reader sees them. Every risk is formatted here."""

import math
from collections.abc import Iterable

NOTICE = "For research and education. Not a cleared medical device."
NO_NUMBER = "–"


def percent(risk: float | None, *, beside: Iterable[float] = ()) -> str:
    """A proportion as a percentage: two decimals under 10%, one from there.

    `beside` holds thresholds that the reader will compare it with. Digits are added until the
    printed figure lies on the same side of each as the unrounded one: 0.01668 beside 0.0167 is
    "1.668%".
    """
    if risk is None or math.isnan(risk):
        return NO_NUMBER
    if 0 < risk < 0.00005:
        return "<0.01%"
    if risk >= 0.9995:
        return "100%" if risk > 1 - 1e-12 else ">99.9%"
    thresholds = list(beside)
    for decimals in range(2 if round(risk, 4) < 0.1 else 1, 12):
        shown = round(risk, decimals + 2)
        if all(_side(shown, threshold) == _side(risk, threshold) for threshold in thresholds):
            break
    return f"{shown * 100:.{decimals}f}%"


def _side(risk: float, threshold: float) -> int:
    return int(risk > threshold) - int(risk < threshold)


def per_thousand(risk: float) -> int:
    """A proportion as the nearest count of 1,000 women."""
    return round(risk * 1000)


def threshold_percent(threshold: float) -> str:
    """A threshold with just the digits it has: "1.67%", "3%"."""
    return f"{threshold * 100:g}%"


def percentile_text(percentile: float) -> str:
    """A percentile (0 to 100) as an ordinal, capped where the tails are too thin to rank."""
    if percentile > 99:
        return "above the 99th"
    if percentile < 1:
        return "below the 1st"
    rank = round(percentile)
    ending = "th" if 11 <= rank <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
    return f"{rank}{ending}"


def capital(words: str) -> str:
    """With a capital first letter, and the rest as it is."""
    return words[:1].upper() + words[1:]


def listing(items: Iterable[str], last: str = "and") -> str:
    """Items as prose: "a, b and c"."""
    *leading, final = list(items) or [""]
    return f"{', '.join(leading)} {last} {final}" if leading else final


def counted(count: int, one: str, many: str | None = None) -> str:
    """A count with its noun: "1 woman", "2,000 women"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"
