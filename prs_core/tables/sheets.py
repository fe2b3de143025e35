"""A CSV file or workbook as cells under headings, before any cell is interpreted."""

import csv
import io
import itertools
from collections.abc import Mapping, Sequence
from contextlib import suppress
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
from prs_core.tables import footers, workbooks
from prs_core.tables.headings import heading_row, known_headings
from prs_core.wording import counted, listing

LIMIT_MB = 1000
LIMIT_COLUMNS = 20_000
_ROWS_ABOVE_HEADINGS = 50
_SEPARATORS = ",;\t|"

TableSource: TypeAlias = Source | pd.DataFrame


@dataclass(frozen=True)
class Sheet:
    """The cells of one table, without its titles, empty rows and footer."""

    name: str
    cells: pd.DataFrame
    """From a file: trimmed text, indexed by the row numbers that a spreadsheet shows."""
    separator: str = ""
    footer: tuple[int, ...] = ()
    """The numbers of the rows that were left out as totals or notes."""

    @property
    def notes(self) -> list[str]:
        """What was left out, so that no row vanishes unexplained."""
        rows = f"row{'s' * (len(self.footer) > 1)} {listing(map(str, self.footer))}"
        return [f"{self.name}, {rows}: left out as a total or note."] if self.footer else []

    @property
    def synthetic(self) -> bool:
        """Whether it carries our simulators' mark."""
        return "synthetic" in self.cells and bool((self.cells["synthetic"] == "yes").any())

    def lacks(self, heading: str, purpose: str = "") -> TableError:
        """The error for a column that it does not have."""
        headings = ", ".join(self.cells.columns[:30])[:400]
        return TableError(
            f"{self.name} has no column “{heading}”{purpose}. Its headings are: {headings}."
        )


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
    if b"\0" in data[:100]:
        raise TableError(
            f"{name} is not a table, or is UTF-16 without a byte-order mark. Save it as CSV UTF-8."
        )
    split: dict[str, list[list[str]]] = {}
    for mark in _SEPARATORS:
        with suppress(csv.Error):  # under the wrong mark, a wide row is one overlong cell
            split[mark] = _first_rows(data, mark)
    if max(_SEPARATORS, key=lambda mark: data.count(ord(mark), 0, 1 << 16)) not in split:
        raise TableError(f"{name} is not a table, or a quotation mark is left open.")
    separator, rows = max(split.items(), key=lambda each: _fit(each[1], fields))
    at, _ = heading_row(rows, fields)
    headings = rows[at]
    # Some programs end only the headings, or only the data, with a separator.
    named = max((place + 1 for place, text in enumerate(headings) if text.strip()), default=0)
    width = max(named, len(next((row for row in rows[at + 1 :] if "".join(row).strip()), [])))
    columns, numbers, ragged = _parse(name, data, separator, width, first_row=at + 2)
    if b'"' in data and any(pc.any(pc.match_substring_regex(c, "[\r\n]")).as_py() for c in columns):
        _check_quotes(name, data, separator)
    return _tidy(name, headings, columns, numbers, ragged, separator)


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
) -> tuple[list[pa.ChunkedArray], Integers, dict[int, list[str]]]:
    """The columns and row numbers from `first_row` on, and by number the rows of another width."""
    _check_width(name, width)
    skipped: list[int] = []
    ragged: dict[int, list[str]] = {}

    def other_width(row: pyarrow.csv.InvalidRow) -> str:
        if row.number >= first_row and row.text.replace(separator, "").replace('"', "").strip():
            ragged[row.number] = row.text.replace('"', "").split(separator, row.actual_columns - 1)
        skipped.append(row.number)
        return "error" if len(ragged) > footers.MOST_ROWS else "skip"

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
        raise _ragged(name, ragged, width) from None
    numbers = np.delete(np.arange(len(table) + len(skipped)) + 1, np.array(skipped, int) - 1)
    above = int(np.searchsorted(numbers, first_row))
    return table.slice(above).columns, numbers[above:], ragged


def _ragged(name: str, rows: Mapping[int, list[str]], width: int) -> TableError:
    return TableError(
        f"{name}, row {min(rows)}: {counted(len(rows[min(rows)]), 'cell')} where {width} are "
        "expected. Give every row a cell for each heading, put quotation marks around text that "
        "holds the separator, and remove any notes among the rows."
    )


def _read_workbook(name: str, data: bytes, fields: Sequence[Field], wanted: str | None) -> Sheet:
    sheets = workbooks.rows_by_sheet(name, data, wanted)
    tops = {
        title: [list(map(_text, rows.get(at + 1, ()))) for at in range(_ROWS_ABOVE_HEADINGS)]
        for title, rows in sheets.items()
    }
    title = _sheet_with(name, tops, fields)
    at, _ = heading_row(tops[title], fields)
    width = len(next(iter(sheets[title].values())))
    _check_width(name, width)
    rows = {number: row for number, row in sheets[title].items() if number > at + 1}
    columns = [
        pa.chunked_array([list(map(_text, column))], pa.string())
        for column in zip(*rows.values(), strict=True)
    ]
    return _tidy(name, tops[title][at] or [""] * width, columns, np.array(list(rows), int), {})


def _sheet_with(name: str, tops: Mapping[str, list[list[str]]], fields: Sequence[Field]) -> str:
    """The title of the one sheet that can be the table, judged by its first rows."""
    if not tops:
        raise TableError(f"{name} is empty.")
    found = {title: heading_row(rows, fields) for title, rows in tops.items()}
    known = {title: count for title, (_, count) in found.items()}
    likely = [title for title in tops if known[title] >= min(2, len(fields))] or list(tops)
    # Another sheet with all that is required could be the one, so a fuller one does not win.
    required = [field for field in fields if field.required]
    whole = [t for t in likely if known_headings(tops[t][found[t][0]], required) == len(required)]
    if len(whole) == 1 and known[whole[0]] == max(known.values()):
        return whole[0]
    if len(likely) > 1:
        raise TableError(
            f"{name} has several sheets that could be the table: {listing(likely)}. Save the "
            "right one as a file of its own, or for a patients table choose its sheet."
        )
    return likely[0]


def _text(cell: Any) -> str:
    """A workbook's cell as it would stand in a CSV file. Workbooks store 45 as 45.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _tidy(
    name: str,
    headings: list[str],
    columns: list[pa.ChunkedArray],
    numbers: Integers,
    ragged: Mapping[int, list[str]],
    separator: str = "",
) -> Sheet:
    """Trim the cells, and drop empty rows, the footer and the empty columns without a heading."""
    columns = [pc.utf8_trim_whitespace(column) for column in columns]
    columns, numbers, footer = _records(name, columns, numbers, ragged)
    kept: list[tuple[str, pa.ChunkedArray]] = []
    for place, column in enumerate(columns):
        heading = " ".join(headings[place].split()) if place < len(headings) else ""
        if not heading and not (filled := pc.not_equal(column, "").to_numpy()).any():
            continue
        if place >= len(headings):
            raise TableError(
                f"{name}, row {numbers[filled.argmax()]}: more cells than headings. Put "
                "quotation marks around text or numbers that hold the separator."
            )
        kept.append((heading or f"column {place + 1}", column))
    _refuse_repeats(name, [heading for heading, _ in kept])
    cells = pd.DataFrame(
        {heading: pd.array(column, dtype="string[pyarrow]") for heading, column in kept},
        index=pd.Index(numbers, name="row"),
    )
    return Sheet(name, cells, separator, tuple(footer))


def _records(
    name: str, columns: list[pa.ChunkedArray], numbers: Integers, ragged: Mapping[int, list[str]]
) -> tuple[list[pa.ChunkedArray], Integers, list[int]]:
    """The rows that are neither empty nor the footer, their numbers, and the footer's."""
    used = np.zeros(len(numbers), dtype=bool)
    for column in columns:
        if not used.all():
            used |= pc.not_equal(column, "").to_numpy()
    if not used.all():
        columns, numbers = [column.filter(used) for column in columns], numbers[used]
    footer = footers.footer_rows(columns, numbers, ragged) if len(numbers) else []
    if faulty := {number: row for number, row in ragged.items() if number not in footer}:
        raise _ragged(name, faulty, len(columns))
    if not len(numbers):
        raise TableError(f"{name} has no rows below its headings.")
    end = int(numbers.searchsorted(footer[0])) if footer else len(numbers)
    return [column[:end] for column in columns], numbers[:end], footer


def _check_width(name: str, width: int) -> None:
    if width > LIMIT_COLUMNS:
        raise TooLargeError(f"{name} has more than {LIMIT_COLUMNS:,} columns, the limit.")


def _refuse_repeats(name: str, headings: list[str]) -> None:
    index = pd.Index(headings)
    if index.has_duplicates:
        raise TableError(
            f"{name} has two columns headed “{index[index.duplicated()][0]}”. Rename or remove one."
        )
