"""One woman's risks as charts for the screen."""

from collections.abc import Sequence

import numpy as np
from plotly.graph_objects import Figure

from prs_core.arrays import Floats
from prs_core.assessment.results import Curve, ModelResult
from prs_core.assessment.score_curves import TEN_YEAR_REFERENCES, ScoreCurves, SubtypeCurve
from prs_core.assessment.what_if import Scenario
from prs_core.figures import style
from prs_core.figures.style import Spec
from prs_core.models.score_bands import BANDS, SCREENING_AGES
from prs_core.wording import per_thousand, threshold_percent

_SCENARIO_LINES = [(style.SERIES[i], ("dash", "dashdot")[i % 2]) for i in (0, 1, 4, 3, 6, 7)]


def models_over_time(results: Sequence[ModelResult]) -> Figure:
    """Every model's cumulative risk from her age now."""
    traces = [
        _line(
            r.curve.ages,
            r.curve.risk,
            r.card.label,
            r.card.colour,
            "dash" if r.card.adds_to else "solid",
        )
        for r in results
        if r.curve
    ]
    side = {"orientation": "v", "x": 1.01, "y": 1, "yanchor": "top"}
    return _over_time(traces, "Risk from today", legend=side, height=380)


def her_curve(result: ModelResult) -> Figure:
    """For the patient: her curve beside the average woman's, out of 1,000 as in the sentences."""
    curve = result.curve
    assert curve is not None
    traces = [
        *_hers(curve, "Women like you", result.card.colour),
        _average(curve.ages, curve.average),
    ]
    for trace in traces:
        trace["y"] = [risk * 1000 for risk in trace["y"]]
        trace["hovertemplate"] = (
            trace["hovertemplate"] and "By %{x}: %{y:.0f} of 1,000<extra></extra>"
        )
    ends = [
        _end_label(risks * 1000, f"{per_thousand(risks[-1])} by age {curve.ages[-1]:g}")
        for risks in (curve.risk, curve.average)
    ]
    if abs(curve.risk[-1] / curve.average[-1] - 1) < 0.08:
        above = 1 if curve.risk[-1] >= curve.average[-1] else -1
        ends[0]["yshift"], ends[1]["yshift"] = 8 * above, -8 * above
    return style.figure(
        traces,
        xaxis=style.axis("Age", range=curve.ages[[0, -1]].tolist(), fixedrange=True),
        yaxis=style.axis("Women with breast cancer, of 1,000", rangemode="tozero", fixedrange=True),
        annotations=ends,
        margin={"r": 110},
        font={"size": 15},
    )


def score_cumulative(result: ModelResult, curves: ScoreCurves) -> Figure:
    """Her cumulative risk from the score alone, over the percentile bands."""
    assert result.curve is not None
    bands, labels = _bands(result.curve.ages, curves.cumulative_bands)
    traces = [*bands, *_hers(result.curve, "Her score", result.card.colour)]
    return _over_time(traces, "Risk from today", annotations=labels, margin={"r": 64}, height=400)


def score_ten_year(result: ModelResult, curves: ScoreCurves) -> Figure:
    """The 10-year risk at each age for her score, over the percentile bands."""
    bands, labels = _bands(SCREENING_AGES, curves.ten_year_bands)
    low, high = curves.ten_year_range or (None, None)
    curve = Curve(SCREENING_AGES, curves.ten_year, curves.ten_year, low, high)
    references = [style.rule("y", level, threshold_percent(level)) for level in TEN_YEAR_REFERENCES]
    references[0]["line"]["dash"] = "dot"
    return _over_time(
        [*bands, *_hers(curve, "Her score", result.card.colour)],
        "Risk in the next 10 years",
        annotations=labels,
        shapes=references,
        margin={"r": 64},
        height=400,
    )


def subtypes_over_time(curves: Sequence[SubtypeCurve]) -> Figure:
    """Her risk of each subtype beside the population's."""
    traces = []
    for subtype, colour in zip(curves, (style.ACCENT, style.CONTRAST), strict=True):
        traces += _hers(subtype.curve, subtype.label, colour)
        average = _line(subtype.curve.ages, subtype.curve.average, "", colour, "dot", 1.5)
        traces.append(average | {"name": f"{subtype.label}, average"})
    return _over_time(traces, "Risk from today")


def what_if_chart(result: ModelResult, scenarios: Sequence[Scenario]) -> Figure:
    """Her curve beside those of women who differ in a habit."""
    assert result.curve is not None
    traces = [_line(result.curve.ages, result.curve.risk, "As she is", result.card.colour, width=3)]
    for scenario, (colour, dash) in zip(scenarios, _SCENARIO_LINES, strict=False):
        traces.append(_line(scenario.curve.ages, scenario.curve.risk, scenario.label, colour, dash))
    return _over_time(
        [*traces, _average(result.curve.ages, result.curve.average)], "Risk from today"
    )


def _stroke(colour: str, width: float) -> Spec:
    return {"color": colour, "width": width}


def _line(
    ages: Floats, risks: Floats, name: str, colour: str, dash: str = "solid", width: float = 2
) -> Spec:
    return {
        "type": "scatter",
        "mode": "lines",
        "x": ages.tolist(),
        "y": risks.tolist(),
        "name": name,
        "line": _stroke(colour, width) | {"dash": dash},
        "hovertemplate": "Age %{x}: %{y:.1%}<extra>%{fullData.name}</extra>",
    }


def _average(ages: Floats, risks: Floats) -> Spec:
    return _line(ages, risks, "Average woman", style.NEUTRAL, "dot")


def _area(ages: Floats, low: Floats, high: Floats, colour: str) -> Spec:
    outline = _line(np.r_[ages, ages[::-1]], np.r_[low, high[::-1]], "", colour, width=0)
    return outline | {
        "fill": "toself",
        "fillcolor": colour,
        "hoverinfo": "skip",
        "hovertemplate": None,
    }


def _hers(curve: Curve, name: str, colour: str) -> list[Spec]:
    line = _line(curve.ages, curve.risk, name, colour, width=3.5) | {"showlegend": True}
    if curve.low is None or curve.high is None:
        return [line]
    area = _area(curve.ages, curve.low, curve.high, style.tint(colour, 0.22))
    return [area | {"name": "95% range"}, line]


def _bands(ages: Floats, risks: Floats) -> tuple[list[Spec], list[Spec]]:
    """A thin line for each percentile band, named at its right-hand end."""
    names = [f"{low:g}–{high:g}" for low, high in BANDS]
    lines = [
        _line(ages, band, f"Percentiles {name}", style.NEUTRAL, width=1) | {"showlegend": False}
        for name, band in zip(names, risks.T, strict=True)
    ]
    labels = [_end_label(band, name) for name, band in zip(names, risks.T, strict=True)]
    return lines, [label | {"font": {"size": 11}} for label in labels]


def _end_label(risks: Floats, text: str) -> Spec:
    at = {"xref": "paper", "x": 1, "y": float(risks[-1])}
    return at | {"text": text, "xanchor": "left", "xshift": 3, "showarrow": False}


def _over_time(traces: list[Spec], title: str, **layout: object) -> Figure:
    ages = [age for trace in traces for age in (trace["x"][0], max(trace["x"]))]
    return style.figure(
        traces,
        xaxis=style.axis("Age", range=[min(ages), max(ages)], fixedrange=True),
        yaxis=style.percent_axis(title, fixedrange=True),
        **layout,
    )
