"""The symbols of a pedigree, and their legend, as SVG elements."""

from dataclasses import replace
from typing import Any, Literal

from prs_core.pedigree.family import UNKNOWN, Person

RADIUS = 14
INK = "#1B2430"
Key = Person | Literal["arrow", "twins", "related", "again"] | None
"""What stands before a legend's words."""

# Each cancer has its own quarter as well as its own colour, so that it shows in grey too. A
# quarter is the signs of x and y. No one person can have both cancers that share one.
_SHADING = {
    "breast_age": ("#C2476B", (-1, -1)),
    "contralateral_age": ("#C2476B", (-1, 1)),
    "ovarian_age": ("#00868B", (1, -1)),
    "prostate_age": ("#0072B2", (1, -1)),
    "pancreatic_age": ("#B07800", (1, 1)),
}
_LEGEND_RADIUS = 6
_LEGEND_LINE = 19
_LEGEND_GAP = 20
_LETTER_WIDTH = 5.9


def person(who: Person, x: float, y: float, *, radius: float = RADIUS, dashed: bool = False) -> str:
    """A square or a circle, shaded by cancer and struck through if the person is dead."""
    if who.sex == "male":
        side = 2 * radius
        shape = f'rect x="{x - radius:g}" y="{y - radius:g}" width="{side:g}" height="{side:g}"'
    else:
        shape = f'circle cx="{x:g}" cy="{y:g}" r="{radius:g}"'
    parts = [f'<{shape} fill="#FFFFFF"/>']
    for cancer, (colour, (across, down)) in _SHADING.items():
        if getattr(who, cancer) is not None:
            end = f"{x:g} {y + down * radius:g}"
            arc = f"A{radius:g} {radius:g} 0 0 {int(across == down)} {end}"
            rim = f"v{down * radius:g}L{end}" if who.sex == "male" else arc
            parts.append(f'<path d="M{x:g} {y:g}h{across * radius:g}{rim}Z" fill="{colour}"/>')
    dashes = ' stroke-dasharray="3 2"' if dashed else ""
    parts.append(f'<{shape} fill="none" stroke="{INK}" stroke-width="1.4"{dashes}/>')
    if who.dead:
        reach = radius + 3
        parts.append(line((x - reach, y + reach), (x + reach, y - reach)))
    return "".join(parts)


def example(event: str) -> Person | None:
    """A person with just that cancer, for the legend. Surgery has no shading."""
    changes: dict[str, Any] = {event: UNKNOWN}
    healthy = Person("", "male" if event == "prostate_age" else "female")
    return replace(healthy, **changes) if event in _SHADING else None


def arrow(x: float, y: float) -> str:
    """The counselee's arrow, pointing up and to the right at that spot."""
    head = f'<path d="M{x:g} {y:g}l-8 2.5l5.5 5.5Z" fill="{INK}"/>'
    return line((x - 12, y + 12), (x - 3, y + 3), width=1.6) + head


def line(
    start: tuple[float, float], end: tuple[float, float], *, colour: str = INK, width: float = 1.2
) -> str:
    """A straight line."""
    path = f"M{start[0]:g} {start[1]:g}L{end[0]:g} {end[1]:g}"
    return f'<path d="{path}" stroke="{colour}" stroke-width="{width:g}" stroke-linecap="square"/>'


def text(
    x: float,
    y: float,
    markup: str,
    *,
    colour: str = INK,
    bold: bool = False,
    anchor: str = "middle",
) -> str:
    """A line of text, which the caller has escaped."""
    weight = ' font-weight="bold"' if bold else ""
    return (
        f'<text x="{x:g}" y="{y:g}" fill="{colour}" text-anchor="{anchor}"{weight}>{markup}</text>'
    )


def legend(entries: list[tuple[Key, str]], width: float, top: float) -> tuple[str, float]:
    """The entries in centred lines across that width, and the height at which they end."""
    rows: list[list[str]] = [[]]
    lengths = [0.0]
    for key, meaning in entries:
        indent = 0 if key is None else 2 * _LEGEND_RADIUS + 7
        length = indent + len(meaning) * _LETTER_WIDTH + _LEGEND_GAP
        if lengths[-1] + length > width:
            rows.append([])
            lengths.append(0)
        x = lengths[-1] + _LEGEND_GAP / 2
        rows[-1] += [_key(key, x + _LEGEND_RADIUS, 0), text(x + indent, 4, meaning, anchor="start")]
        lengths[-1] += length
    drawn = (
        moved("".join(row), (width - length) / 2, top + number * _LEGEND_LINE)
        for number, (row, length) in enumerate(zip(rows, lengths, strict=True))
    )
    return "".join(drawn), top + len(rows) * _LEGEND_LINE - 3


def moved(elements: str, across: float, down: float) -> str:
    """The elements as one group, shifted."""
    return f'<g transform="translate({across:g} {down:g})">{elements}</g>'


def _key(key: Key, x: float, y: float) -> str:
    r = _LEGEND_RADIUS
    match key:
        case Person():
            return person(key, x, y, radius=r)
        case "again":
            return person(Person("", "female"), x, y, radius=r, dashed=True)
        case "arrow":
            return arrow(x + r, y - r)
        case "related":
            return line((x - r, y - 2), (x + r, y - 2)) + line((x - r, y + 2), (x + r, y + 2))
        case "twins":
            legs = line((x, y - r), (x - r, y + r)) + line((x, y - r), (x + r, y + r))
            return legs + line((x - r / 2, y), (x + r / 2, y))
    return ""
