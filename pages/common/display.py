"""Showing text, errors, charts, tables and progress in one way on every screen."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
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
    """A small table of plain text, in which long cells wrap and those in `bold` stand out."""

    def cell(text: str) -> str:
        return f"**{literal(text)}**" if text in bold else literal(text)

    cells = [list(rows[0]), *(row.values() for row in rows)]
    heading, *body = ("| " + " | ".join(map(cell, row)) + " |" for row in cells)
    st.markdown("\n".join([heading, "|" + " --- |" * len(rows[0]), *body]))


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
