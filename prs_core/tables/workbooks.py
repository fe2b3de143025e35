"""Opening a workbook, within limits: it is unpacked and held whole."""

import io
import re
import subprocess
import sys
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
_COLUMN_PAST_Z = re.compile(rb' r="([A-Z]{2,6})\d')
_ROW = re.compile(rb' r="[A-Z]*(\d{1,10})"')
_TRIAL_BYTES, _TRIAL_RATIO = 500_000_000, 200
_TRIAL = """
import contextlib, io, sys, python_calamine
with contextlib.suppress(ImportError, ValueError):  # Windows and macOS have no such limits
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]),) * 2)
with contextlib.suppress(BaseException):  # the caller meets any other fault, and words it
    python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
"""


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
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(_ZIP) else None
        if archive:
            _check_size(name, archive)
        if not archive or "content.xml" in archive.namelist():
            _try_elsewhere(name, data)
        yield CalamineWorkbook.from_filelike(io.BytesIO(data))
    except InputError:
        raise
    except BaseException as error:
        # A panic in Rust is no `Exception`, and its class cannot be imported.
        is_panic = type(error).__name__ == "PanicException"
        if not (is_panic or isinstance(error, (CalamineError, *_DAMAGED_ZIP))):
            raise
        raise TableError(
            f"{name} cannot be read as a workbook: it is damaged, has a password or is another "
            "kind of file. Save it again as .xlsx or CSV."
        ) from None


def _try_elsewhere(name: str, data: bytes) -> None:
    """An .xls or .ods file is loaded whole on opening, and running out of memory ends a process."""
    allowed = _TRIAL_BYTES + _TRIAL_RATIO * len(data)
    command = [sys.executable, "-P", "-c", _TRIAL, str(allowed)]
    if subprocess.run(command, input=data, capture_output=True, check=False).returncode:
        raise TooLargeError(
            f"{name} takes over {allowed / 1e6:,.0f} MB of memory to open, the limit for a file of "
            "its size. Delete stray cells far from the table, or save it as CSV."
        )


def _check_size(name: str, archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > LIMIT_UNPACKED_MB * 1_000_000:
        raise TooLargeError(f"{name} unpacks to over {LIMIT_UNPACKED_MB:,} MB. Save it as CSV.")
    # Loading a sheet takes the memory for all its cells, and the size that it states may be absent
    # or wrong. Within the columns A to Z, not even Excel's last row is past the limit.
    for member in archive.namelist():
        if wide := set(_matches(archive, member, _COLUMN_PAST_Z)):
            column = max(wide, key=lambda letters: (len(letters), letters))
            row = max(map(int, _matches(archive, member, _ROW)), default=0)
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(column[::-1]))
            if columns * row > LIMIT_CELLS:
                raise _too_many_cells(name, f"cell {column.decode()}{row}")


def _matches(archive: zipfile.ZipFile, member: str, pattern: re.Pattern[bytes]) -> Iterator[bytes]:
    tail = b""  # a match may lie across two chunks
    with archive.open(member) as stream:
        while chunk := stream.read(1 << 22):
            yield from set(pattern.findall(tail + chunk))
            tail = chunk[-32:]


def _too_many_cells(name: str, reach: str) -> TooLargeError:
    """Every cell up to the last is held, so one stray cell far out would take all the memory."""
    return TooLargeError(
        f"{name} has a sheet that reaches {reach}, which is over {LIMIT_CELLS:,} cells. Delete "
        "stray cells, or save it as CSV."
    )
