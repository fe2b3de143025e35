"""Charts of a cohort's review. Each is drawn from a summary, so its size is that of the summary."""

import itertools
import textwrap
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from prs_core.figures import style
from prs_core.figures.style import Spec, literal
from prs_core.validation.cohort import Cohort
from prs_core.validation.groups import level_of
from prs_core.wording import threshold_percent

_PALEST, _DEEPEST = np.array([[238, 244, 250], [111, 170, 219]])
_LOG_PERCENTS = [0.0001, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5]


class Look(NamedTuple):
    """How a model or score appears. The label is safe to put in a chart."""

    label: str
    colour: str


Looks = Mapping[str, Look]


def looks_of(cohort: Cohort) -> dict[str, Look]:
    """Our models in their own colours; her risks in those that are left. Scores are drawn apart."""
    models = cohort.assessment.models if cohort.assessment else {}
    ours = {name: models[name].card.colour for name in cohort.labels if name in models}
    spare = itertools.cycle([c for c in style.SERIES if c not in ours.values()] or style.SERIES)
    colours = {name: ours.get(name) or next(spare) for name in cohort.risks}
    colours |= dict(zip(cohort.scores, itertools.cycle(style.SERIES)))
    return {name: Look(literal(cohort.labels[name]), colour) for name, colour in colours.items()}


def line(look: Look, x: pd.Series, y: pd.Series, **settings: object) -> Spec:
    """One model's curve."""
    drawn = {"x": x.tolist(), "y": y.tolist(), "line": {"color": look.colour, "width": 2}}
    return {"type": "scatter", "mode": "lines", "name": look.label, **drawn, **settings}


def flow_chart(flow: pd.DataFrame) -> Figure:
    """Rows in at the top, each exclusion to the side, and those included at the foot."""
    boxes, foot = [], len(flow) - 1
    lines = [{"x0": 0.2, "x1": 0.2, "y0": 0, "y1": foot}]
    for place, (kind, step, women) in enumerate(flow[["kind", "step", "women"]].to_numpy()):
        aside = kind == "excluded"
        words = literal(textwrap.shorten(step, 70))
        boxes.append(
            {
                "text": f" <b>{women:,}</b> {words} ",
                "x": 0.3 if aside else 0.2,
                "y": place,
                "xanchor": "left" if aside else "center",
                "showarrow": False,
                "borderpad": 6,
                "bordercolor": style.NEUTRAL if aside else style.ACCENT,
                "bgcolor": None if aside else style.ACCENT,
                "font": {} if aside else {"color": "white"},
            }
        )
        if aside:
            lines.append({"x0": 0.2, "x1": 0.3, "y0": place, "y1": place})
    stroke = {"type": "line", "line": {"color": style.NEUTRAL, "width": 1.5}}
    return style.figure(
        [],
        annotations=boxes,
        shapes=[each | stroke for each in lines],
        xaxis={"visible": False, "range": [-0.05, 1], "fixedrange": True},
        yaxis={"visible": False, "range": [foot + 0.5, -0.5], "fixedrange": True},
        height=44 * len(flow) + 16,
        margin={"t": 8},
    )


def risk_distributions(histograms: pd.DataFrame, looks: Looks, threshold: float) -> Figure:
    """One ridge for each model, so that many can be compared without crossing."""
    traces, tallest = [], histograms["share"].max()
    models = list(dict.fromkeys(histograms["model"]))
    width = histograms["high"].iloc[0]
    for place, model in enumerate(models):
        bins = histograms[histograms["model"] == model]
        traces.append(
            {
                "type": "bar",
                "x": bins["low"].tolist(),
                "y": (0.92 * bins["share"] / tallest).tolist(),
                "base": -place,
                "width": width,
                "offset": 0,
                "marker": {"color": looks[model].colour, "line": {"width": 0}},
                "name": looks[model].label,
                "customdata": bins["women"].tolist(),
                "hovertemplate": "%{customdata:,} women from %{x:.1%}",
                "showlegend": False,
            }
        )
    ticks = {"tickvals": [0.3 - place for place in range(len(models))], "showgrid": False}
    return style.figure(
        traces,
        barmode="overlay",
        xaxis=style.percent_axis("5-year risk (the last bar holds all higher risks)"),
        yaxis={**ticks, "ticktext": [looks[model].label for model in models]},
        shapes=[style.rule("x", threshold, f"Threshold, {threshold_percent(threshold)}")],
        showlegend=True,
        height=110 + 42 * max(len(models), 3),
    )


def percentile_distribution(histogram: pd.DataFrame) -> Figure:
    """The women by percentile of the score, beside what the reference population would give."""
    bars = {
        "type": "bar",
        "x": (histogram["low"] + 2.5).tolist(),
        "y": histogram["share"].tolist(),
        "customdata": histogram[["low", "high", "women"]].to_numpy().tolist(),
        "hovertemplate": "%{customdata[0]} to %{customdata[1]}: %{customdata[2]:,}<extra></extra>",
        "marker": {"color": style.ACCENT},
        "showlegend": False,
    }
    return style.figure(
        [bars],
        xaxis=style.axis("Percentile for her ancestry", range=[0, 100]),
        yaxis=style.percent_axis("Share of women"),
        shapes=[style.rule("y", 0.05, "Reference population", style.NEUTRAL)],
        showlegend=True,
        bargap=0.05,
        height=280,
    )


def over_threshold(table: pd.DataFrame, looks: Looks, threshold: float) -> Figure:
    """The share at or above the threshold, by group and model."""
    traces = [
        {
            "type": "bar",
            "name": looks[model].label,
            "x": [literal(level_of(group)) for group in rows["group"]],
            "y": rows["share"].tolist(),
            "marker": {"color": looks[model].colour},
            "customdata": rows[["high", "n", "group", "model"]].to_numpy().tolist(),
            "hovertemplate": "%{y:.1%}: %{customdata[0]:,} of %{customdata[1]:,}",
        }
        for model, rows in table.groupby("model", sort=False)
    ]
    title = f"At or above {threshold_percent(threshold)}"
    return style.figure(
        traces, xaxis={"type": "category"}, yaxis=style.percent_axis(title), showlegend=True
    )


def _shade(depth: float) -> str:
    red, green, blue = np.round(_PALEST + depth * (_DEEPEST - _PALEST)).astype(int)
    return f"rgb({red},{green},{blue})"


def concordance_matrix(concordance: pd.DataFrame, looks: Looks) -> Figure:
    """The share of women on different sides, for each pair. A cell carries its pair's keys."""
    pairs = concordance[concordance["n"] > 0]
    across = list(dict.fromkeys(concordance["model_a"]))
    down = list(dict.fromkeys(concordance["model_b"]))
    darkest = max(pairs["discordance"].max(), 0.01)
    # Bars, unlike a heat map's cells, can be selected.
    cells = {
        "type": "bar",
        "x": [across.index(model) for model in pairs["model_a"]],
        "base": [down.index(model) - 0.46 for model in pairs["model_b"]],
        "y": [0.92] * len(pairs),
        "width": 0.96,
        # Opaque fills with dark text read the same on a light and on a dark page.
        "marker": {"color": [_shade(share / darkest) for share in pairs["discordance"]]},
        "textfont": {"color": "#14202B"},
        "unselected": {"marker": {"opacity": 0.55}},
        "text": [f"{share:.1%}" for share in pairs["discordance"]],
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "customdata": pairs[["model_a", "model_b"]].to_numpy().tolist(),
        "hovertext": [
            f"{looks[row.model_a].label} and {looks[row.model_b].label}<br>"
            f"{row.only_a_high + row.only_b_high:,} of {row.n:,} differ; kappa {row.kappa:.2f}"
            for row in pairs.itertuples()
        ],
        "hoverinfo": "text",
    }

    def named(models: list[str], width: int) -> Spec:
        texts = [
            "<br>".join(textwrap.wrap(looks[model].label, width, break_long_words=False))
            for model in models
        ]
        return {"tickvals": list(range(len(models))), "ticktext": texts, "showgrid": False}

    return style.figure(
        [cells],
        barmode="overlay",
        xaxis=named(across, 12) | {"tickangle": 0},
        yaxis=named(down, 30) | {"range": [len(down) - 0.5, -0.5]},
        height=70 + 34 * max(len(down), 2),
        margin={"t": 8},
    )


def pair_scatter(grid: pd.DataFrame, first: Look, second: Look, threshold: float) -> Figure:
    """Two models' risks against each other. A point stands for the women of one grid cell."""
    differ = (grid["first"] >= threshold) != (grid["second"] >= threshold)
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": grid["first"].tolist(),
        "y": grid["second"].tolist(),
        "customdata": grid["women"].tolist(),
        "hovertemplate": "%{customdata:,} near %{x:.2%} and %{y:.2%}<extra></extra>",
        "marker": {
            "size": (4 + 9 * np.sqrt(grid["women"] / grid["women"].max())).tolist(),
            "color": np.where(differ, style.CONTRAST, style.NEUTRAL).tolist(),
            "line": {"width": 0},
        },
    }
    log = {"type": "log", "tickformat": ".2~%", "tickvals": _LOG_PERCENTS}
    return style.figure(
        [points],
        xaxis=style.axis(first.label, **log),
        yaxis=style.axis(second.label, **log),
        shapes=[style.rule("x", threshold), style.rule("y", threshold)],
        showlegend=False,
        margin={"t": 8},
    )
