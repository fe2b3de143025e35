"""Every model's 5-year risk beside its average and the threshold, as HTML.

It is the first thing on the results screen and changes with the threshold. Plain HTML draws in a
fraction of Plotly's time, and takes the text colour of either theme.
"""

import html
from collections.abc import Sequence

from prs_core.assessment.results import ModelResult
from prs_core.figures import style
from prs_core.wording import percent, threshold_percent

_ROW = 27
_GRID = "display:grid;grid-template-columns:11em 1fr 4.2em;column-gap:10px;font-size:0.9em"
_DIAMOND = "width:8px;height:8px;background:#fff;border:1.5px solid #222;transform:rotate(45deg)"
_DASHED = f"border-left:2px dashed {style.THRESHOLD}"
_WHISKER = "height:2px;background:currentColor;opacity:0.75"


def five_year_chart(results: Sequence[ModelResult], threshold: float) -> str:
    """A bar for each model. The table beside it gives a screen reader the same figures."""
    risks = [result.risks["5y"] for result in results]
    ranges = [risk.score_range.high for risk in risks if risk.score_range]
    widest = 1.04 * max(threshold, *ranges, *(max(risk.value, risk.average) for risk in risks))

    def at(risk: float) -> str:
        return f"{100 * risk / widest:.2f}%"

    def mark(left: float, css: str, text: str = "") -> str:
        return f'<div style="position:absolute;left:{at(left)};{css}">{text}</div>'

    step, marks = style.tick_step(widest), []
    for tick in (step * count for count in range(int(widest / step) + 1)):
        marks.append(mark(tick, f"height:100%;border-left:1px solid {style.GRID}"))
        marks.append(mark(tick, "top:100%;translate:-50% 2px", threshold_percent(tick)))
    for row, (result, risk) in enumerate(zip(results, risks, strict=True)):
        middle = f"top:{_ROW * (row + 0.5)}px;translate:0 -50%"
        marks.append(
            mark(0, f"{middle};height:16px;width:{at(risk.value)};background:{result.card.colour}")
        )
        if span := risk.score_range:
            marks.append(mark(span.low, f"{middle};width:{at(span.high - span.low)};{_WHISKER}"))
        marks.append(mark(risk.average, f"{middle};margin-left:-4px;{_DIAMOND}"))
    marks.append(mark(threshold, f"height:100%;margin-left:-1px;{_DASHED}"))

    keys = {
        "Average woman": _DIAMOND,
        f"Threshold {threshold_percent(threshold)}": f"height:14px;{_DASHED}",
    }
    if ranges:
        keys["95% range from variants not read"] = f"width:22px;{_WHISKER}"
    legend = "".join(
        f'<span style="margin-right:1.6em;white-space:nowrap"><span style="display:inline-block;'
        f'vertical-align:middle;margin-right:7px;{css}"></span>{name}</span> '
        for name, css in keys.items()
    )
    return (
        f'<div role="img" aria-label="Each model\'s 5-year risk beside its average and the '
        f'threshold" style="{_GRID}"><div style="grid-column:2/4;margin-bottom:6px">{legend}</div>'
        + _column([result.card.label for result in results], "grid-column:1;text-align:right")
        + f'<div style="position:relative">{"".join(marks)}</div>'
        + _column([percent(risk.value, beside=[threshold]) for risk in risks], "font-weight:600")
        + '<div style="grid-column:2;margin-top:24px;text-align:center">'
        "Risk of invasive breast cancer in the next 5 years</div></div>"
    )


def _column(texts: list[str], css: str) -> str:
    lines = "<br>".join(map(html.escape, texts))
    return f'<div style="line-height:{_ROW}px;white-space:nowrap;{css}">{lines}</div>'
