"""Showing text, errors, charts, tables and progress in one way on every screen."""

from __future__ import annotations

import html
import re
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import streamlit as st

from prs_core.errors import InputError
from prs_core.progress import Progress

if TYPE_CHECKING:
    import pandas as pd
    from plotly.graph_objects import Figure

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, emoji and arrows are found after escapes are undone; an invisible joiner breaks them up.
_STILL_MARKUP = re.compile(r":(?=\S)|www(?=\.)|@|-(?=[->])|<(?=[-=])|[>~](?==)", re.IGNORECASE)
_RANGE = re.compile(r"\([\d.]+%–[\d.]+%\)")


def literal(text: object) -> str:
    """Text for anything that renders Markdown (labels and alerts too), so that it stays text."""
    apart = _STILL_MARKUP.sub("\\g<0>\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", apart)


@contextmanager
def input_errors(*, stop: bool = False) -> Iterator[None]:
    """Show an `InputError` raised inside, and carry on after the block unless told to stop."""
    try:
        yield
    except InputError as error:
        st.error(literal(error), icon=":material/error:")
        if stop:
            st.stop()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A `Progress` drawn in place, and removed when the block ends."""
    place = st.empty()

    def show(done: float, step: str) -> None:
        place.progress(min(max(done, 0.0), 1.0), literal(step))

    try:
        yield show
    finally:
        place.empty()


def chart(figure: Figure, alt: str, **options: Any) -> Any:
    """A chart, with the text that a screen reader says for it."""
    return st.plotly_chart(figure, alt=alt, config={"displayModeBar": False}, **options)


def bullets(lines: list[str] | tuple[str, ...]) -> None:
    """A list of plain sentences."""
    st.markdown("\n".join(f"- {literal(line)}" for line in lines))


def table(rows: list[dict[str, str]], bold: Container[str] = ()) -> None:
    """A small table of plain text, in which long cells wrap and those in `bold` stand out.

    It is sent as HTML, which the browser draws several times faster than Markdown.
    """

    def cell(text: str) -> str:
        safe = _RANGE.sub(r'<span class="range">\g<0></span>', html.escape(text))
        return f"<td><strong>{safe}</strong></td>" if text in bold else f"<td>{safe}</td>"

    heading = "".join(f'<th scope="col">{html.escape(name)}</th>' for name in rows[0])
    body = "".join(f"<tr>{''.join(map(cell, row.values()))}</tr>" for row in rows)
    st.html(f'<table class="plain"><thead><tr>{heading}</tr></thead><tbody>{body}</tbody></table>')


def tabs(key: str, contents: Mapping[str, Callable[[], None]]) -> None:
    """A tab for each title. Only the open one is computed and drawn."""
    drawn = st.tabs(list(contents), key=key, on_change="rerun")
    for tab, show in zip(drawn, contents.values(), strict=True):
        if tab.open:
            with tab:
                show()


def download_table(frame: pd.DataFrame, name: str, label: str = "Download CSV") -> None:
    """A button for a table, as `NAME.csv`. The file is made when it is asked for."""
    from prs_core.tables import csv_bytes

    st.download_button(
        label,
        lambda: csv_bytes(frame),
        f"{name}.csv",
        "text/csv",
        key=f"download-{name}",
        on_click="ignore",
        icon=":material/download:",
    )
