"""A report as one HTML file that needs no network. All text is escaped here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

import pandas as pd

from prs_core.wording import NO_NUMBER

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_MOST_ROWS = 500
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data: blob:"
)
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2733; background: #fff;
       max-width: 76rem; margin: 2rem auto; padding: 0 1.5rem; }
h1 { font-size: 1.8rem; } h3 { font-size: 1.05rem; margin-top: 1.8rem; }
h2 { font-size: 1.3rem; margin-top: 2.6rem; border-bottom: 1px solid #d5dce3; }
nav a { margin-right: 1.2rem; color: #1f5f8b; white-space: nowrap; }
.notice { background: #fdf4dc; border-left: 4px solid #c98a00; padding: .6rem 1rem; }
.table { overflow-x: auto; margin: 1rem 0; }
table { border-collapse: collapse; font-size: .88rem; font-variant-numeric: tabular-nums; }
caption, figcaption { text-align: left; color: #55626f; font-size: .88rem; padding: .3rem 0; }
th, td { text-align: left; padding: .3rem .8rem; border-bottom: 1px solid #e4e9ee; }
th { background: #f3f6f8; } figure { margin: 1rem 0; break-inside: avoid; }
details { border: 1px solid #d5dce3; border-radius: .4rem; margin: .5rem 0; padding: .5rem 1rem; }
summary { cursor: pointer; font-weight: 600; }
"""
_UNFOLDING = """
addEventListener('toggle', () => dispatchEvent(new Event('resize')), true);
addEventListener('beforeprint', () => document.querySelectorAll('details').forEach(
    each => each.open = true));
"""


@dataclass(frozen=True)
class Heading:
    """A section's title. Those of level 2 are listed at the top of the report."""

    text: str
    level: int = 2


@dataclass(frozen=True)
class Text:
    """A paragraph. A `notice` stands out."""

    text: str
    notice: bool = False


@dataclass(frozen=True)
class Table:
    """A frame without its index. Floats show four significant digits; NaN shows as a dash."""

    frame: pd.DataFrame
    caption: str = ""


@dataclass(frozen=True)
class Chart:
    """An interactive chart."""

    figure: "Figure"
    caption: str = ""


@dataclass(frozen=True)
class Folded:
    """Details that show when their title is clicked, and in print. Empty ones are left out."""

    title: str
    blocks: Sequence["Block"]


Block = Heading | Text | Table | Chart | Folded


def html_report(title: str, blocks: Iterable[Block]) -> str:
    """The whole document, to be saved as UTF-8. The same blocks give the same text."""
    numbered = list(enumerate(blocks))
    contents = " ".join(
        f'<a href="#part-{number}">{escape(block.text)}</a>'
        for number, block in numbered
        if isinstance(block, Heading) and block.level == 2
    )
    has_chart = any(_has_chart(block) for _, block in numbered)
    return "\n".join(
        [
            '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            f"<title>{escape(title)}</title><style>{_STYLE}</style>",
            _chart_library() if has_chart else "",
            f"</head><body><h1>{escape(title)}</h1><nav>{contents}</nav>",
            *(_render(block, f"part-{number}") for number, block in numbered),
            "</body></html>\n",
        ]
    )


def _has_chart(block: Block) -> bool:
    inside = block.blocks if isinstance(block, Folded) else ()
    return isinstance(block, Chart) or any(map(_has_chart, inside))


def _chart_library() -> str:
    from plotly.offline import get_plotlyjs

    return f"<script>{get_plotlyjs()}</script><script>{_UNFOLDING}</script>"


def _render(block: Block, anchor: str) -> str:
    match block:
        case Heading(text, level):
            return f'<h{level} id="{anchor}">{escape(text)}</h{level}>'
        case Text(text, notice):
            return f'<p class="notice">{escape(text)}</p>' if notice else f"<p>{escape(text)}</p>"
        case Table(frame, caption):
            return _table(frame, caption)
        case Folded(title, blocks):
            inside = "\n".join(_render(each, f"{anchor}-{n}") for n, each in enumerate(blocks))
            return inside and f"<details><summary>{escape(title)}</summary>{inside}</details>"
        case Chart(figure, caption):
            chart = figure.to_html(
                full_html=False,
                include_plotlyjs=False,
                div_id=anchor,
                config={"displayModeBar": False},
            )
            return f"<figure>{chart}<figcaption>{escape(caption)}</figcaption></figure>"


def _table(frame: pd.DataFrame, caption: str) -> str:
    if len(frame) > _MOST_ROWS:
        caption = f"{caption} The first {_MOST_ROWS} of {len(frame):,} rows.".strip()
    head = "".join(f"<th>{escape(str(name))}</th>" for name in frame.columns)
    rows = "\n".join(
        "<tr>" + "".join(f"<td>{escape(_cell(value))}</td>" for value in row) + "</tr>"
        for row in frame.head(_MOST_ROWS).itertuples(index=False)
    )
    return (
        f'<div class="table"><table><caption>{escape(caption)}</caption>'
        f"<thead><tr>{head}</tr></thead><tbody>{rows}</tbody></table></div>"
    )


def _cell(value: object) -> str:
    if pd.isna(value):
        return NO_NUMBER
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return str(value)
