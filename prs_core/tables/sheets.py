"""A CSV file or workbook as cells under headings, before any cell is interpreted."""

import csv
import io
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from prs_core.arrays import Integers
from prs_core.errors import TableError, TooLargeError
from prs_core.fields import Field
from prs_core.sources import Source, decode, name_of, read_bytes
from prs_core.tables import workbooks
from prs_core.tables.headings import heading_row
from prs_core.wording import counted, listing

LIMIT_MB = 1000
LIMIT_COLUMNS = 20_000
_ROWS_ABOVE_HEADINGS = 50
_SEPARATORS = ",;\t|"

TableSource: TypeAlias = Source | pd.DataFrame


@dataclass(frozen=True)
class Sheet:
    """The cells of one table, without its titles and empty rows."""

    name: str
    cells: pd.DataFrame
    """From a file: trimmed text, indexed by the row numbers that a spreadsheet shows."""
    separator: str = ""


def read_sheet(
    source: TableSource, fields: Sequence[Field] = (), *, sheet: str | None = None
) -> Sheet:
    """Read a table. `fields` help to find its heading row, and in a workbook its sheet."""
    if isinstance(source, pd.DataFrame):
        _refuse_repeats("The table", [str(heading) for heading in source.columns])
        return Sheet("The table", source.rename(columns=str))
    name, data = name_of(source), read_bytes(source, limit_mb=LIMIT_MB)
    if workbooks.is_one(data):
        return _read_workbook(name, data, fields, sheet)
    return _read_text(name, decode(data).encode(), fields)


def sheet_names(source: Source) -> list[str]:
    """The sheets of a workbook; none for a text file."""
    data = read_bytes(source, limit_mb=LIMIT_MB)
    return workbooks.sheet_names(name_of(source), data) if workbooks.is_one(data) else []


def _read_text(name: str, data: bytes, fields: Sequence[Field]) -> Sheet:
    if not data.strip():
        raise TableError(f"{name} is empty.")
    try:
        separator = max(_SEPARATORS, key=lambda mark: _fit(_first_rows(data, mark), fields))
        rows = _first_rows(data, separator)
    except csv.Error:
        raise TableError(f"{name} is not a table, or a quotation mark is left open.") from None
    at, _ = heading_row(rows, fields)
    headings = rows[at]
    # Some programs end only the headings, or only the data, with a separator.
    named = max((place + 1 for place, text in enumerate(headings) if text.strip()), default=0)
    width = max(named, len(next((row for row in rows[at + 1 :] if "".join(row).strip()), [])))
    columns, numbers = _parse(name, data, separator, width, first_row=at + 2)
    if b'"' in data and any(pc.any(pc.match_substring_regex(c, "[\r\n]")).as_py() for c in columns):
        _check_quotes(name, data, separator)
    return _tidy(name, headings, columns, numbers, separator)


def _check_quotes(name: str, data: bytes, separator: str) -> None:
    """A cell of several lines may be an open quotation mark that has swallowed other rows."""
    row = 0
    try:
        for _ in csv.reader(_lines(data), delimiter=separator, strict=True):
            row += 1
    except csv.Error:
        raise TableError(f"{name}, row {row + 1}: a quotation mark is left open.") from None


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def _first_rows(data: bytes, separator: str) -> list[list[str]]:
    rows = csv.reader(_lines(data), delimiter=separator)
    return list(itertools.islice(rows, _ROWS_ABOVE_HEADINGS))


def _fit(rows: list[list[str]], fields: Sequence[Field]) -> tuple[int, int]:
    """How well a separator splits the file: headings known, then cells in rows that line up."""
    at, known = heading_row(rows, fields)
    width = len(rows[at])
    return known, (width - 1) * sum(len(row) == width for row in rows[at:]) * (len(rows) - at)


def _parse(
    name: str, data: bytes, separator: str, width: int, *, first_row: int
) -> tuple[list[pa.ChunkedArray], Integers]:
    """The columns and row numbers from `first_row` on. A row of another width is an error."""
    _check_width(name, width)
    skipped: list[int] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def other_width(row: pyarrow.csv.InvalidRow) -> str:
        if row.number >= first_row and row.text.strip(separator + ' \t"'):
            ragged.append(row)
            return "error"
        skipped.append(row.number)
        return "skip"

    names = [str(place) for place in range(max(width, 1))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 23),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=other_width,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        if not ragged:
            raise TableError(f"{name} is not a table, or a quotation mark is left open.") from None
        raise TableError(
            f"{name}, row {ragged[0].number}: {counted(ragged[0].actual_columns, 'cell')} where "
            f"{width} are expected. Give every row a cell for each heading, put quotation marks "
            "around text that holds the separator, and remove any notes below the table."
        ) from None
    numbers = np.delete(np.arange(len(table) + len(skipped)) + 1, np.array(skipped, int) - 1)
    above = int(np.searchsorted(numbers, first_row))
    return table.slice(above).columns, numbers[above:]


def _read_workbook(name: str, data: bytes, fields: Sequence[Field], wanted: str | None) -> Sheet:
    sheets = workbooks.rows_by_sheet(name, data, wanted)
    found = {
        title: heading_row([list(map(_text, row)) for row in rows[:_ROWS_ABOVE_HEADINGS]], fields)
        for title, rows in sheets.items()
        if rows
    }
    if not found:
        raise TableError(f"{name} is empty.")
    # Any sheet with two of our headings could be the one, so a fuller one does not win.
    likely = [title for title, (_, known) in found.items() if known >= 2] or list(found)
    if len(likely) > 1:
        raise TableError(
            f"{name} has several sheets that could be the table: {listing(likely)}. "
            "Choose one, or save it as a file of its own."
        )
    rows, (at, _) = sheets[likely[0]], found[likely[0]]
    _check_width(name, len(rows[at]))
    columns = [
        pa.chunked_array([list(map(_text, column))], pa.string())
        for column in zip(*rows[at + 1 :], strict=True)
    ]
    return _tidy(name, list(map(_text, rows[at])), columns, np.arange(at + 2, len(rows) + 1))


def _text(cell: Any) -> str:
    """A workbook's cell as it would stand in a CSV file. Workbooks store 45 as 45.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _tidy(
    name: str,
    headings: list[str],
    columns: list[pa.ChunkedArray],
    numbers: Integers,
    separator: str = "",
) -> Sheet:
    """Trim the cells, and drop empty rows and the empty columns that have no heading."""
    kept: list[tuple[str, pa.ChunkedArray]] = []
    used = np.zeros(len(numbers), dtype=bool)
    for place, untrimmed in enumerate(columns):
        column = pc.utf8_trim_whitespace(untrimmed)
        filled = pc.not_equal(column, "").to_numpy()
        used |= filled
        if place >= len(headings) and filled.any():
            raise TableError(
                f"{name}, row {numbers[filled.argmax()]}: more cells than headings. Put "
                "quotation marks around text or numbers that hold the separator."
            )
        heading = " ".join(headings[place].split()) if place < len(headings) else ""
        if heading or filled.any():
            kept.append((heading or f"column {place + 1}", column))
    if not used.any():
        raise TableError(f"{name} has no rows below its headings.")
    _refuse_repeats(name, [heading for heading, _ in kept])
    cells = pd.DataFrame(
        {heading: pd.array(column, dtype="string[pyarrow]") for heading, column in kept},
        index=pd.Index(numbers, name="row"),
    )
    return Sheet(name, cells if used.all() else cells[used], separator)


def _check_width(name: str, width: int) -> None:
    if width > LIMIT_COLUMNS:
        raise TooLargeError(f"{name} has more than {LIMIT_COLUMNS:,} columns, the limit.")


def _refuse_repeats(name: str, headings: list[str]) -> None:
    index = pd.Index(headings)
    if index.has_duplicates:
        raise TableError(
            f"{name} has two columns headed “{index[index.duplicated()][0]}”. Rename or remove one."
        )
