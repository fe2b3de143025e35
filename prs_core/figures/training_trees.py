"""Charts of the boosted trees (Behravan et al. 2020), and the gene map."""

import math
from itertools import cycle

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from prs_core.figures import style
from prs_core.figures.style import literal

_MOST_FEATURES = 20
_MOST_GROUPS, _GROUPS_ACROSS = 9, 3


def precision_recall_plot(curves: pd.DataFrame, chance: float) -> Figure:
    """Each model's mean curve, and the share of cases, which is what chance gives."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": literal(model),
            "x": rows["recall"].tolist(),
            "y": rows["precision"].tolist(),
            "line": {"color": colour, "dash": "dot" if number >= len(style.SERIES) else "solid"},
            "hovertemplate": "Recall %{x:.0%}, precision %{y:.1%}",
        }
        for number, ((model, rows), colour) in enumerate(
            zip(curves.groupby("model", sort=False), cycle(style.SERIES))
        )
    ]
    return style.figure(
        traces,
        xaxis=style.percent_axis("Recall", range=[0, 1]),
        yaxis=style.percent_axis("Precision", range=[0.8 * chance, 1.01]),
        shapes=[style.rule("y", chance, "Chance", style.NEUTRAL)],
        legend={"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"},
        margin={"t": 8},
        height=380,
    )


def leave_one_out_plot(changes: pd.DataFrame) -> Figure:
    """The change in average precision without each feature, the most useful first."""
    shown = changes.head(_MOST_FEATURES)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shown["percent_change"].tolist(),
        "customdata": shown["runs_selected"].tolist(),
        "marker": {"color": style.ACCENT},
        "hovertemplate": "%{x:.1f}% over %{customdata} runs<extra></extra>",
    }
    title = "Change in average precision without it (%)"
    return _by_feature([bars], list(shown["feature"]), title)


def shap_plot(shap: pd.DataFrame) -> Figure:
    """A dot per person and feature, coloured by where her value ranks."""
    by_feature = shap.groupby("feature", sort=False)
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(shap))
    rank = by_feature["value"].rank(method="dense") - 1
    share = rank / rank.groupby(shap["feature"]).transform("max").clip(lower=1)
    scale = {"tickvals": [0, 1], "ticktext": ["Low", "High"], "thickness": 10, "outlinewidth": 0}
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": shap["shap"].round(4).tolist(),
        "y": (by_feature.ngroup() + jitter).round(3).tolist(),
        "hoverinfo": "skip",
        "marker": {
            "size": 4,
            "color": share.round(2).tolist(),
            "colorscale": [[0, style.ACCENT], [0.5, "#B0A8B9"], [1, style.CONTRAST]],
            "colorbar": {"title": {"text": "Value"}, **scale},
        },
    }
    return _by_feature([dots], list(dict.fromkeys(shap["feature"])), "SHAP value (log odds)")


def gene_network(genes: pd.DataFrame, edges: pd.DataFrame) -> Figure:
    """The largest connected groups, each on a circle."""
    place: dict[str, tuple[float, float]] = {}
    groups = genes[genes["group"].between(1, _MOST_GROUPS)].groupby("group")["gene"].unique()
    for number, members in enumerate(groups):
        row, column = divmod(number, _GROUPS_ACROSS)
        for turn, gene in enumerate(sorted(members)):
            angle = 2 * math.pi * turn / len(members)
            place[gene] = 3 * column + math.cos(angle), -3 * row + math.sin(angle)
    drawn = [(place[a], place[b]) for a, b in edges.itertuples(index=False) if a in place]
    x, y = ([each for a, b in drawn for each in (a[axis], b[axis], None)] for axis in (0, 1))
    lines = {"mode": "lines", "x": x, "y": y, "line": {"color": style.NEUTRAL, "width": 1}}
    nodes = {
        "mode": "markers+text",
        "x": [each[0] for each in place.values()],
        "y": [each[1] for each in place.values()],
        "text": list(map(literal, place)),
        "textposition": "top center",
        "cliponaxis": False,
        "marker": {"color": style.ACCENT, "size": 12},
    }
    return style.figure(
        [{"type": "scatter", "hoverinfo": "skip", **each} for each in (lines, nodes)],
        xaxis={"visible": False},
        yaxis={"visible": False, "scaleanchor": "x"},
        showlegend=False,
        height=260 * math.ceil(len(groups) / _GROUPS_ACROSS),
    )


def _by_feature(traces: list[style.Spec], features: list[str], title: str) -> Figure:
    ticks = {"tickvals": list(range(len(features))), "ticktext": list(map(literal, features))}
    return style.figure(
        traces,
        xaxis=style.axis(title),
        yaxis={**ticks, "range": [len(features) - 0.5, -0.5], "showgrid": False},
        shapes=[style.rule("x", 0, colour=style.NEUTRAL)],
        showlegend=False,
        margin={"t": 8},
        height=90 + 24 * len(features),
    )
