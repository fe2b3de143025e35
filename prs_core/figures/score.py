"""Her polygenic score: where it falls, the ancestry it is placed for, and what moves it."""

from collections.abc import Mapping
from statistics import NormalDist

import numpy as np
import plotly.graph_objects as go

from prs_core.arrays import Floats
from prs_core.figures import style
from prs_core.scores.person import Placement
from prs_core.scores.polygenic import percentile_of
from prs_core.scores.published import COMPONENTS, NOISE
from prs_core.wording import percentile_text

_TICKS = {percentile_text(p): NormalDist().inv_cdf(p / 100) for p in (1, 10, 25, 50, 75, 90, 99)}
_EDGE = 3.4


def _bell(low: float, high: float) -> dict[str, Floats]:
    z = np.linspace(low, high, 120)
    return {"x": z, "y": np.exp(-(z**2) / 2)}


def distribution_chart(placement: Placement, group: str) -> go.Figure:
    """Her z on the curve of `group`, with the range that her file leaves open."""
    assert placement.z is not None
    assert placement.z_range is not None
    at, low, high = np.clip([placement.z, *placement.z_range], -_EDGE, _EDGE).tolist()
    area: style.Spec = {"type": "scatter", "mode": "lines", "fill": "tozeroy", "hoverinfo": "skip"}
    everyone = {"line": {"color": style.NEUTRAL}, "fillcolor": style.tint(style.NEUTRAL, 0.15)}
    traces: list[style.Spec] = [
        area | everyone | _bell(-_EDGE, _EDGE) | {"name": group[0].upper() + group[1:]}
    ]
    if high - low > 0.1:
        shade = {"line": {"width": 0}, "fillcolor": style.tint(style.ACCENT, 0.35)}
        traces.append(area | shade | _bell(low, high) | {"name": "95% range of her full score"})
    label = f"Her score: {percentile_text(float(percentile_of(placement.z)))} percentile"
    traces.append(
        {
            "type": "scatter",
            "mode": "lines+text",
            "x": [at, at],
            "y": [0, 1.08],
            "text": ["", label],
            "textposition": "top left" if at > 1.5 else "top right" if at < -1.5 else "top center",
            "line": {"color": style.ACCENT, "width": 3},
            "showlegend": False,
            "hoverinfo": "skip",
        }
    )
    ticks = {"tickvals": list(_TICKS.values()), "ticktext": list(_TICKS), "tickangle": 0}
    return style.figure(
        traces,
        xaxis=style.axis("Percentile of the score", range=[-_EDGE - 0.1, _EDGE + 0.1], **ticks),
        yaxis={"visible": False, "range": [0, 1.25]},
        showlegend=True,
        height=270,
    )


def ancestry_chart(shares: Mapping[str, float]) -> go.Figure:
    """A bar for each component. Shares too small to tell from none are grey."""
    values = [shares[key] for key in COMPONENTS]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": list(COMPONENTS.values()),
        "text": [f"{share:.0%}" if share >= NOISE else f"under {NOISE:.0%}" for share in values],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": [style.ACCENT if s >= NOISE else style.NEUTRAL for s in values]},
        "hoverinfo": "skip",
    }
    return style.figure(
        [bars],
        xaxis={"visible": False, "range": [0, 1.18]},
        yaxis={"autorange": "reversed", "showgrid": False},
        margin={"t": 4, "b": 4},
        height=160,
    )


def drivers_chart(placement: Placement) -> go.Figure:
    """The variants that move her most, and all others together. The bars add up to her z."""
    assert placement.z is not None
    names = [style.literal(d.variant) + (" (estimated)" * d.estimated) for d in placement.drivers]
    shifts = [driver.shift for driver in placement.drivers]
    colours = [style.CONTRAST if shift > 0 else style.ACCENT for shift in shifts]
    shifts.append(placement.z - sum(shifts))
    places, reach = list(range(len(shifts))), 1.3 * max(map(abs, shifts))
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shifts,
        "y": places,
        "text": [f"{shift:+.2f}".replace("-", "−") for shift in shifts],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": [*colours, style.NEUTRAL]},
        "hoverinfo": "skip",
    }
    title = "← lowers her score · SDs from the average · raises it →"
    labels = {"tickvals": places, "ticktext": [*names, "All other variants"]}
    return style.figure(
        [bars],
        xaxis=style.axis(title, range=[-reach, reach], zeroline=True, zerolinecolor=style.NEUTRAL),
        yaxis={"autorange": "reversed", "showgrid": False, **labels},
        margin={"t": 8},
        height=330,
    )
