"""Charts of a study's preparation: the flow of quality control, the components and the scan."""

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure
from scipy.special import chdtri

from prs_core.arrays import Floats, Integers
from prs_core.figures import style
from prs_core.figures.style import Spec, literal
from prs_core.training.result import Training
from prs_core.wording import counted

GENOME_WIDE_P = 5e-8
_ALWAYS_DRAWN = 200
_MOST_PEOPLE = 2_000


def flow_chart(steps: pd.DataFrame) -> Figure:
    """A box per step with what is left, and beside it what the step removed."""
    shapes, labels = [], []
    box = {"type": "rect", "x0": 0, "x1": 0.66, "line": {"color": style.ACCENT, "width": 1}}
    stem = {"type": "line", "line": {"color": style.NEUTRAL, "width": 1}}
    for y, step in enumerate(steps.itertuples()):
        shapes.append(
            {**box, "y0": y - 0.36, "y1": y + 0.36, "fillcolor": style.tint(style.ACCENT, 0.08)}
        )
        left = f"{counted(step.variants, 'variant')}, {counted(step.people, 'person', 'people')}"
        labels.append({"x": 0.33, "y": y, "text": f"<b>{literal(step.step)}</b><br>{left}"})
        if y:
            shapes.append({**stem, "x0": 0.33, "x1": 0.33, "y0": y - 0.64, "y1": y - 0.36})
        lost = counted(step.variants_removed, "variant") if step.variants_removed else ""
        lost = counted(step.people_removed, "person", "people") if step.people_removed else lost
        if lost:
            shapes.append({**stem, "x0": 0.66, "x1": 0.7, "y0": y, "y1": y})
            labels.append({"x": 0.71, "y": y, "text": f"− {lost}", "xanchor": "left"})
    return style.figure(
        [],
        shapes=shapes,
        annotations=[{"showarrow": False, **label} for label in labels],
        xaxis={"visible": False, "range": [-0.01, 1]},
        yaxis={"visible": False, "range": [len(steps) - 0.55, -0.45]},
        margin={"t": 4},
        height=60 * len(steps),
    )


def component_plot(first: pd.Series, second: pd.Series, case: pd.Series) -> Figure:
    """The first two principal components of an even sample of the people."""
    shown = np.arange(len(case)) % -(-len(case) // _MOST_PEOPLE) == 0
    traces = [
        _dots(first[side & shown].round(5), second[side & shown].round(5), style.tint(colour, 0.5))
        | {"name": name, "hoverinfo": "skip"}
        for name, side, colour in (
            ("Controls", case == 0, style.ACCENT),
            ("Cases", case == 1, style.CONTRAST),
        )
    ]
    return style.figure(traces, xaxis=style.axis("PC1"), yaxis=style.axis("PC2"))


def manhattan_plot(training: Training, outcome: str) -> Figure:
    """Each variant's p-value along the genome. Weak ones that would overlap are drawn once."""
    rows, height = training.rows, _heights(training.scans[outcome].p)
    chromosome = training.variants.chromosome[rows]
    steps = np.diff(training.variants.coordinate[rows], prepend=0).astype(float)
    starts = np.flatnonzero(np.diff(chromosome, prepend=-1))
    steps[starts] = 0
    steps[starts] = max(steps.sum(), 1) / 300  # the gap between chromosomes
    along = steps.cumsum() / steps.sum()
    shown = _visible(along, height, 300)
    odd = np.searchsorted(starts, shown, side="right") % 2 == 1
    traces = []
    for places, colour in ((shown[odd], style.ACCENT), (shown[~odd], style.NEUTRAL)):
        names = list(map(literal, training.variants.names(rows[places])))
        hover = {"text": names, "hovertemplate": "%{text}: −log₁₀ p = %{y:.2f}<extra></extra>"}
        traces.append(_dots(along[places].round(5), height[places].round(3), colour) | hover)
    middles = (along[starts] + along[np.append(starts[1:], len(rows)) - 1]) / 2
    special = {0: "unplaced", 23: "X"} | ({19: "", 21: ""} if len(starts) > 18 else {})
    labels = [special.get(each, str(each)) for each in chromosome[starts]]
    ticks = {"tickvals": middles.tolist(), "ticktext": labels, "tickangle": 0}
    return style.figure(
        traces,
        xaxis=style.axis("Chromosome", showgrid=False, range=[0, 1.005], **ticks),
        yaxis=style.axis("−log₁₀ p", rangemode="tozero"),
        shapes=[style.rule("y", -np.log10(GENOME_WIDE_P))],
        showlegend=False,
        margin={"t": 8},
        height=300,
    )


def qq_plot(p: Floats) -> Figure:
    """Observed against expected p-values."""
    observed = _heights(np.sort(p))
    expected = _heights((np.arange(len(p)) + 0.5) / len(p))
    shown = _visible(expected / expected[0], observed, 200)
    top, stroke = float(expected[0]), {"color": style.NEUTRAL, "width": 1, "dash": "dash"}
    dots = _dots(expected[shown].round(3), observed[shown].round(3), style.ACCENT)
    return style.figure(
        [dots | {"hoverinfo": "skip"}],
        xaxis=style.axis("Expected −log₁₀ p", rangemode="tozero"),
        yaxis=style.axis("Observed −log₁₀ p", rangemode="tozero"),
        shapes=[{"type": "line", "x0": 0, "y0": 0, "x1": top, "y1": top, "line": stroke}],
        showlegend=False,
        margin={"t": 8},
        height=300,
    )


def inflation(p: Floats) -> float:
    """The genomic inflation factor λ: the median chi-square over its value under no effect."""
    return float(chdtri(1, np.median(p)) / chdtri(1, 0.5))


def _heights(p: Floats) -> Floats:
    return -np.log10(np.maximum(p, 1e-300))


def _visible(along: Floats, height: Floats, columns: int) -> Integers:
    """The highest points, and one of the others for each cell of a fine grid."""
    cells = (along * columns).astype(int) * 100 + (50 * height / max(height.max(), 8)).astype(int)
    return np.union1d(np.unique(cells, return_index=True)[1], np.argsort(-height)[:_ALWAYS_DRAWN])


def _dots(x: Floats | pd.Series, y: Floats | pd.Series, colour: str) -> Spec:
    marker = {"color": colour, "size": 5}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x.tolist(),
        "y": y.tolist(),
        "marker": marker,
    }
