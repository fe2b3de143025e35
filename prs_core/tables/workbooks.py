"""Opening a workbook, within limits: it is unpacked and held whole."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from prs_core.errors import InputError, TableError, TooLargeError
from prs_core.wording import listing

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

Rows = dict[int, list[Any]]
"""The rows that hold anything, by the numbers that a spreadsheet shows, each from column A."""

LIMIT_UNPACKED_MB = 1000
LIMIT_CELLS = 30_000_000
_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')


def is_one(data: bytes) -> bool:
    """Whether the file begins as an .xlsx, .ods or .xls file does."""
    return data.startswith((_ZIP, _XLS))


def sheet_names(name: str, data: bytes) -> list[str]:
    """The titles of its sheets."""
    with _opened(name, data) as book:
        return book.sheet_names


def rows_by_sheet(name: str, data: bytes, wanted: str | None) -> dict[str, Rows]:
    """The rows of the sheet that is wanted, or of all. An empty sheet is left out."""
    with _opened(name, data) as book:
        if wanted is not None and wanted not in book.sheet_names:
            raise TableError(f"{name} has no sheet “{wanted}”, only {listing(book.sheet_names)}.")
        titles = [wanted] if wanted else book.sheet_names
        return {
            title: rows
            for title in titles
            if (rows := _rows(name, book.get_sheet_by_name(title, load_merged_cells=False)))
        }


def _rows(name: str, sheet: "CalamineSheet") -> Rows:
    (top, left), (bottom, right) = sheet.start or (0, 0), sheet.end or (0, 0)
    if (bottom + 1) * (right + 1) > LIMIT_CELLS:
        raise _too_many_cells(name, f"row {bottom + 1:,} and column {right + 1:,}")
    numbered = enumerate(sheet.to_python(skip_empty_area=True), top + 1)
    return {
        n: [""] * left + row if left else row for n, row in numbered if row.count("") < len(row)
    }


@contextmanager
def _opened(name: str, data: bytes) -> Iterator["CalamineWorkbook"]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(_ZIP):
            _check_size(name, zipfile.ZipFile(io.BytesIO(data)))
        yield CalamineWorkbook.from_filelike(io.BytesIO(data))
    except InputError:
        raise
    except BaseException as error:
        # A panic in Rust is no `Exception`, and its class cannot be imported.
        is_panic = type(error).__name__ == "PanicException"
        if not (is_panic or isinstance(error, (CalamineError, *_DAMAGED_ZIP))):
            raise
        if "Cell limit exceeded" in str(error):
            raise _too_many_cells(name, "very far") from None
        raise TableError(
            f"{name} cannot be read as a workbook: it is damaged, has a password or is another "
            "kind of file. Save it again as .xlsx or CSV."
        ) from None


def _check_size(name: str, archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > LIMIT_UNPACKED_MB * 1_000_000:
        raise TooLargeError(f"{name} unpacks to over {LIMIT_UNPACKED_MB:,} MB. Save it as CSV.")
    # Most .xlsx files state their last cell, which spares loading the sheet to find it.
    for member in archive.namelist():
        with archive.open(member) as stream:
            last = _LAST_CELL.search(stream.read(4096))
        if last:
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(last[1][::-1]))
            if columns * int(last[2]) > LIMIT_CELLS:
                raise _too_many_cells(name, f"cell {(last[1] + last[2]).decode()}")


def _too_many_cells(name: str, reach: str) -> TooLargeError:
    """Every cell up to the last is held, so one stray cell far out would take all the memory."""
    return TooLargeError(
        f"{name} has a sheet that reaches {reach}, which is over {LIMIT_CELLS:,} cells. Delete "
        "stray cells, or save it as CSV."
    )
