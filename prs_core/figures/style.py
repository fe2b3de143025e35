"""The one chart style. Its colours are safe for colour-blind readers, on light and on dark.

A model's own colour is on its card. Traces and layouts are plain dicts, because building
Plotly's validated objects takes longer than everything else on a page.
"""

import html
import math
from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

Spec = dict[str, Any]

ACCENT = "#2A7AB9"
"""The subject of a chart that shows no particular model."""
CONTRAST = "#D55E00"
NEUTRAL = "#7F8792"
"""Averages, references and diagonals."""
THRESHOLD = "#C2476B"
SERIES = ("#0072B2", "#D55E00", "#00868B", "#CC79A7", "#E69F00", "#56B4E9", "#8E5BB5", "#8A7A2A")
"""For groups, methods and a user's own columns, in this order."""

GRID = "rgba(127,135,146,0.18)"

_AXIS = {"gridcolor": GRID, "zeroline": False, "automargin": True}
_TEMPLATE = {"layout": {"xaxis": _AXIS, "yaxis": _AXIS}}
_LAYOUT: Spec = {
    "template": _TEMPLATE,
    "colorway": SERIES,
    "font": {"size": 13},
    "margin": {"l": 8, "r": 16, "t": 32, "b": 8},
    "paper_bgcolor": "rgba(0,0,0,0)",
    "plot_bgcolor": "rgba(0,0,0,0)",
    "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
    "height": 340,
    "dragmode": False,
}


def figure(traces: Sequence[Spec], **layout: Any) -> go.Figure:
    """A chart in our style. Write keys in full: `{"title": {"text": …}}`, not `title_text`."""
    return go.Figure({"data": list(traces), "layout": _merged(_LAYOUT, layout)}, _validate=False)


def axis(title: str = "", **settings: Any) -> Spec:
    """An axis with a title."""
    return {"title": {"text": title}, **settings}


def percent_axis(title: str, **settings: Any) -> Spec:
    """An axis that starts at zero and shows proportions as percentages."""
    return axis(title, **({"tickformat": ".2~%", "rangemode": "tozero"} | settings))


def rule(direction: str, at: float, label: str = "", colour: str = THRESHOLD) -> Spec:
    """A dashed line across the chart where `direction` ("x" or "y") is `at`, for `shapes`."""
    across = "y" if direction == "x" else "x"
    return {
        "type": "line",
        f"{direction}0": at,
        f"{direction}1": at,
        f"{across}ref": "paper",
        f"{across}0": 0,
        f"{across}1": 1,
        "line": {"color": colour, "width": 1.5, "dash": "dash"},
        "name": label,
        "showlegend": bool(label),
    }


def tick_step(highest: float) -> float:
    """A round step that reaches `highest` in at most six."""
    power = 10 ** math.floor(math.log10(highest / 6))
    return next(power * times for times in (1, 2, 5, 10) if highest <= 6 * power * times)


def tint(colour: str, opacity: float) -> str:
    """A "#RRGGBB" colour made translucent."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def literal(text: object) -> str:
    """A user's text for a label, which Plotly would otherwise read as markup."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;")


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Spec:
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if nested else value
    return merged
