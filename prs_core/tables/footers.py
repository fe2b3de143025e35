"""The totals and notes that people and programs put below a table."""

import re
from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from prs_core.arrays import Integers

MOST_ROWS = 20
_SUMMARY = re.compile(
    r"((grand )?totals?|sum|mean|average|median|sd|minimum|maximum|(row )?count|rows|records"
    r"|summe|gesamt|ergebnis|mittelwert|moyenne|totale|totaal)\s*(:.*|\(.*\))?",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"\d")
_PROSE = re.compile(r"[\s:=]|^[#*]")


def footer_rows(
    columns: Sequence[pa.ChunkedArray], numbers: Integers, ragged: Mapping[int, list[str]]
) -> list[int]:
    """The numbers of the last rows, if they are totals or notes.

    `columns` hold the filled rows, whose `numbers` rise, and `ragged` the rows of another width.
    A note is a lone cell or a short row. A last row that was merely cut short is not one.
    """
    last = sorted({*numbers[-MOST_ROWS - 1 :].tolist(), *(n for n in ragged if n > numbers[0])})
    found: list[int] = []
    for above, number in zip(last[-2::-1], last[::-1], strict=False):
        row = int(numbers.searchsorted(number))
        cells = ragged.get(number) or [column[row].as_py() for column in columns]
        filled = [(place, text.strip()) for place, text in enumerate(cells) if text.strip()]
        place, text = filled[0]
        earlier = columns[min(place, len(columns) - 1)][:row]
        is_set_apart, is_short = number > above + 1, number in ragged
        note = (len(filled) == 1 < len(columns) or is_short) and _reads_as_note(
            text, earlier[0].as_py(), is_set_apart and len(filled) == 1
        )
        summary = _SUMMARY.fullmatch(text) and not pc.any(pc.equal(earlier, text)).as_py()
        if not (note or summary):
            break
        found.append(number)
    return found[::-1]


def _reads_as_note(text: str, first_of_column: str, alone: bool) -> bool:
    """Whether it has words where the column has none or, `alone` below a gap, lacks its digits."""
    if _PROSE.search(text):
        return alone or not _PROSE.search(first_of_column)
    return alone and bool(_DIGIT.search(first_of_column)) and not _DIGIT.search(text)
