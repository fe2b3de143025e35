"""Pictures as plain SVG, for print and where the screen shows the same."""

import math

from prs_core.arrays import Floats
from prs_core.assessment.results import Curve
from prs_core.figures import style
from prs_core.wording import per_thousand

_COLUMNS, _ROWS = 50, 20
_CELL_WIDTH, _CELL_HEIGHT = 10, 14
# A head and a dress, drawn from the cell's top left corner.
_WOMAN = "m5 1a2 2 0 1 0 .01 0zm0 4.4c-2 0-3.3 4-3.8 7.4h7.6c-.5-3.4-1.8-7.4-3.8-7.4z"
_AFFECTED, _UNAFFECTED = "#C8490A", "#9AA5B1"


def _svg(width: float, height: float, body: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{width}" height="{height}">{body}</svg>'
    )


def icon_array(risk: float) -> str:
    """1,000 women, with those expected to be affected together at the top and darker."""
    cells = [
        f"M{column * _CELL_WIDTH} {row * _CELL_HEIGHT}{_WOMAN}"
        for row in range(_ROWS)
        for column in range(_COLUMNS)
    ]
    count = per_thousand(risk)
    return _svg(
        _COLUMNS * _CELL_WIDTH,
        _ROWS * _CELL_HEIGHT,
        f'<path fill="{_AFFECTED}" d="{"".join(cells[:count])}"/>'
        f'<path fill="{_UNAFFECTED}" fill-opacity="0.45" d="{"".join(cells[count:])}"/>',
    )


def risk_curve(curve: Curve, colour: str) -> str:
    """Her cumulative risk beside the average woman's, out of 1,000, for white paper."""
    width, height, left, right, top, bottom = 640, 220, 34, 490, 10, 184
    highest = max(curve.average[-1], (curve.risk if curve.high is None else curve.high)[-1])
    step = style.tick_step(highest)
    steps = math.ceil(highest / step)
    first, last = curve.ages[0], curve.ages[-1]

    def x(age: float) -> float:
        return round(left + (age - first) / (last - first) * (right - left), 1)

    def y(risk: float) -> float:
        return round(bottom - risk / (steps * step) * (bottom - top), 1)

    def points(ages: Floats, risks: Floats) -> str:
        return " ".join(f"{x(age)},{y(risk)}" for age, risk in zip(ages, risks, strict=True))

    def text(at_x: float, at_y: float, words: str, anchor: str) -> str:
        return f'<text x="{at_x}" y="{at_y}" font-size="13" text-anchor="{anchor}">{words}</text>'

    parts = []
    for level in (step * count for count in range(steps + 1)):
        parts.append(f'<path d="M{left} {y(level)}H{right}" stroke="#DDE1E6"/>')
        parts.append(text(left - 6, y(level) + 4, f"{level * 1000:g}", "end"))
    every = 5 if last - first > 12 else 1
    between = [a for a in range(0, 100, every) if first + every / 2 < a < last - every / 2]
    parts += [text(x(age), bottom + 16, f"{age:g}", "middle") for age in (first, *between, last)]
    parts.append(text((left + right) / 2, height - 4, "Age", "middle"))
    if curve.low is not None and curve.high is not None:
        outline = f"{points(curve.ages, curve.low)} {points(curve.ages[::-1], curve.high[::-1])}"
        parts.append(f'<polygon points="{outline}" fill="{colour}" fill-opacity="0.18"/>')
    for risks, stroke in (
        (curve.average, f'stroke="{style.NEUTRAL}" stroke-width="2" stroke-dasharray="3 3"'),
        (curve.risk, f'stroke="{colour}" stroke-width="3"'),
    ):
        parts.append(f'<polyline points="{points(curve.ages, risks)}" fill="none" {stroke}/>')
    hers, usual = y(curve.risk[-1]), y(curve.average[-1])
    apart = math.copysign(max(14 - abs(hers - usual), 0) / 2, hers - usual)
    for label, risk, at in (
        ("Like you", curve.risk[-1], hers + apart),
        ("Average", curve.average[-1], usual - apart),
    ):
        parts.append(
            text(right + 6, at + 4, f"{label}: {per_thousand(risk)} by age {last:g}", "start")
        )
    return _svg(width, height, "".join(parts))
