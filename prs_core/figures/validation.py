"""Charts of risks and scores against outcomes, each drawn from one of the summary tables."""

from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from prs_core.arrays import Floats
from prs_core.figures import style
from prs_core.figures.cohort import Look, Looks, line
from prs_core.figures.style import Spec, literal
from prs_core.validation.curves import TREAT_ALL, TREAT_NONE
from prs_core.wording import threshold_percent

_RATIO_TICKS = [0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 20]
_RISK_GROUP_COLOURS = style.SERIES[0], style.SERIES[4], style.SERIES[1]
_SIDE_LEGEND = {"orientation": "v", "x": 1.02, "y": 1, "yanchor": "top"}


def _ratio_axis(title: str, shown: pd.DataFrame) -> Spec:
    """A log axis. Plotly's own ticks read well only over a narrow range."""
    wide = shown.max(axis=None) > 3 * shown.min(axis=None)
    return style.axis(title, type="log", **({"tickvals": _RATIO_TICKS} if wide else {}))


def _whiskers(value: pd.Series, rows: pd.DataFrame) -> Spec:
    return _error_bars(*(each.to_numpy(float) for each in (value, rows["low"], rows["high"])))


def _error_bars(value: Floats, low: Floats, high: Floats) -> Spec:
    above, below = (high - value).tolist(), (value - low).tolist()
    return {"array": above, "arrayminus": below, "thickness": 1.5, "width": 0}


def _points(look: Look, x: Any, y: Any, **settings: Any) -> Spec:
    marker = {"color": look.colour, "size": 8}
    drawn = {"x": list(x), "y": list(y), "marker": marker, "line": {"color": look.colour}}
    return {"type": "scatter", "mode": "markers", "name": look.label, **drawn, **settings}


def _diagonal(low: float, high: float) -> Spec:
    stroke = {"color": style.NEUTRAL, "width": 1, "dash": "dash"}
    return {"type": "line", "x0": low, "y0": low, "x1": high, "y1": high, "line": stroke}


def forest(
    rows: pd.DataFrame, looks: Looks, title: str, *, null: float | None = None, log: bool = False
) -> Figure:
    """Estimates with their intervals, and a line at the `null` value.

    `rows` has `label`, `model`, `estimate`, `low` and `high`, and may have `note`: a row with one
    gets an open marker. Rows that share a label are set side by side.
    """
    line_of, labels = pd.factorize(rows["label"])
    sharing = np.bincount(line_of)
    turn = np.array([np.count_nonzero(line_of[:at] == line) for at, line in enumerate(line_of)])
    y = line_of + 0.75 * ((turn + 0.5) / sharing[line_of] - 0.5)
    figures = np.array([rows[name].to_numpy(float) for name in ("estimate", "low", "high")])
    models, notes = rows["model"].to_numpy(), np.asarray(rows.get("note", [""] * len(rows)))
    traces = []
    for model in dict.fromkeys(models):
        own = models == model
        trace = _points(
            looks[model],
            figures[0, own].tolist(),
            y[own].tolist(),
            error_x=_error_bars(*figures[:, own]),
            customdata=figures[1:, own].T.tolist(),
            hovertemplate="%{x:.3f} (%{customdata[0]:.3f} to %{customdata[1]:.3f})",
        )
        trace["marker"]["symbol"] = ["circle-open" if note else "circle" for note in notes[own]]
        traces.append(trace)
    each = sharing.max()
    ticks = {"tickvals": list(range(len(labels))), "ticktext": list(map(literal, labels))}
    return style.figure(
        traces,
        xaxis=_ratio_axis(title, pd.DataFrame(figures)) if log else style.axis(title),
        yaxis={**ticks, "range": [len(labels) - 0.5, -0.5], "showgrid": False},
        shapes=[] if null is None else [style.rule("x", null, colour=style.NEUTRAL)],
        showlegend=bool(each > 1),
        legend=_SIDE_LEGEND,
        margin={"t": 8},
        height=int(max(80 + len(labels) * max(28, 11 * each + 14), 26 * each)),
    )


def metric_forest(rows: pd.DataFrame, metric: str, title: str, looks: Looks) -> Figure | None:
    """`forest` for one metric of the long table, or None if no row has an estimate of it."""
    rows = rows[rows["metric"] == metric]
    if rows["estimate"].isna().all():
        return None
    null = {"auc": 0.5, "observed_expected": 1, "or_per_sd": 1}.get(metric)
    # A ratio's interval can reach zero, which a log axis cannot show.
    return forest(rows, looks, title, null=null, log=null == 1 and not (rows["low"] <= 0).any())


def calibration_plot(deciles: pd.DataFrame, looks: Looks, focus: str) -> Figure:
    """Observed against predicted risk by decile: one model with intervals, the others faint."""
    traces = [
        _points(
            looks[model],
            rows["predicted"],
            rows["observed"],
            mode="lines+markers",
            error_y=_whiskers(rows["observed"], rows) | {"visible": model == focus},
            opacity=1 if model == focus else 0.22,
            hovertemplate="Predicted %{x:.2%}, observed %{y:.2%}",
        )
        for model, rows in deciles.groupby("model", sort=False)
    ]
    top = 1.05 * deciles[["predicted", "observed"]].max(axis=None)
    return _by_model(
        traces,
        xaxis=style.percent_axis("Predicted 5-year risk, by decile"),
        yaxis=style.percent_axis("Observed 5-year risk"),
        shapes=[_diagonal(0, top)],
    )


def _by_model(traces: list[Spec], **layout: Any) -> Figure:
    side = {"showlegend": True, "legend": _SIDE_LEGEND, "margin": {"t": 8}, "height": 400}
    return style.figure(traces, **side, **layout)


def roc_curves(roc: pd.DataFrame, looks: Looks) -> Figure:
    """Each model's ROC curve."""
    hover = "FPR %{x:.1%}, TPR %{y:.1%}"
    traces = [
        line(looks[model], rows["fpr"], rows["tpr"], hovertemplate=hover)
        for model, rows in roc.groupby("model", sort=False)
    ]
    return _by_model(
        traces,
        xaxis=style.percent_axis("False positive rate", range=[0, 1], constrain="domain"),
        yaxis=style.percent_axis("True positive rate", range=[0, 1], scaleanchor="x"),
        shapes=[_diagonal(0, 1)],
    )


def decision_curves(benefits: pd.DataFrame, looks: Looks, threshold: float) -> Figure:
    """Net benefit by threshold, beside acting on everyone and on no one."""
    plain = {TREAT_ALL: ("Everyone", "dot"), TREAT_NONE: ("No one", "solid")}
    traces = []
    for model, rows in benefits.groupby("model", sort=False):
        look = Look(plain[model][0], style.NEUTRAL) if model in plain else looks[model]
        trace = line(look, rows["threshold"], 1000 * rows["net_benefit"])
        trace["line"]["dash"] = plain[model][1] if model in plain else "solid"
        traces.append(trace | {"hovertemplate": "%{y:.2f} at %{x:.2%}"})
    top = max(1000 * benefits["net_benefit"].max(), 1)
    return _by_model(
        traces,
        xaxis=style.percent_axis("Risk at which one would act"),
        yaxis=style.axis("Net benefit per 1,000 women", range=[-0.15 * top, 1.05 * top]),
        shapes=[style.rule("x", threshold, f"Threshold, {threshold_percent(threshold)}")],
    )


def incidence_curves(incidence: pd.DataFrame) -> Figure:
    """One model's risk groups: the observed cumulative incidence, and the predicted one dashed."""
    traces = []
    for colour, (group, rows) in zip(
        _RISK_GROUP_COLOURS, incidence.groupby("risk_group", sort=False), strict=False
    ):
        look = Look(f"{group} ({rows['cases'].iloc[0]:,} cases in {rows['n'].iloc[0]:,})", colour)
        for column, dash in (("observed", "solid"), ("predicted", "dash")):
            trace = line(look, rows["years"], rows[column], showlegend=dash == "solid")
            trace["line"]["dash"] = dash
            traces.append(trace | {"hovertemplate": f"%{{y:.2%}} {column}<extra></extra>"})
    return _by_model(
        traces,
        xaxis=style.axis("Years of follow-up"),
        yaxis=style.percent_axis("Cumulative incidence (dashed: predicted)"),
    )


def band_plot(bands: pd.DataFrame, look: Look) -> Figure:
    """One score's odds ratios by percentile band, beside those that its OR per SD implies."""
    observed = _points(
        Look("Observed", look.colour),
        bands["band"],
        bands["odds_ratio"],
        error_y=_whiskers(bands["odds_ratio"], bands),
        hovertemplate="%{y:.2f}",
    )
    theory = Look("Theoretical", style.NEUTRAL)
    return style.figure(
        [line(theory, bands["band"], bands["theoretical"], hovertemplate="%{y:.2f}"), observed],
        xaxis=style.axis("Percentile among controls", type="category"),
        yaxis=_ratio_axis("Odds ratio against 40–60%", bands[["low", "high", "theoretical"]]),
    )


def odds_ratio_plot(deciles: pd.DataFrame, look: Look) -> Figure:
    """One score's observed against expected odds ratios by decile."""
    ratios = np.exp(deciles[["expected", "observed"]].clip(-50, 50))
    hover = "Expected %{x:.2f}, observed %{y:.2f}<extra></extra>"
    return style.figure(
        [_points(look, ratios["expected"], ratios["observed"], hovertemplate=hover)],
        xaxis=_ratio_axis("Expected odds ratio, by decile", ratios),
        yaxis=_ratio_axis("Observed odds ratio", ratios),
        shapes=[_diagonal(ratios.min(axis=None), ratios.max(axis=None))],
        showlegend=False,
    )
