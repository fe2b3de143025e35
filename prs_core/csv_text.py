"""How text stays text in a CSV cell, and a writer for NumPy columns that follows those rules.

`tables.write_csv` follows them for a DataFrame, but its imports take longer than scoring a genome.
"""

import re
from collections.abc import Mapping
from itertools import groupby
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

# Both Python and Arrow read these patterns.
FORMULA = r"^\s*[=+\-@]|^[\t\r]"
"""What a spreadsheet would run. It gets a leading apostrophe, unless it is only a `NUMBER`."""
NUMBER = r"^[-+]?[\d.,]*([eE][-+]?\d+)?%?$"
NEEDS_QUOTES = r'[",;\t\r\n]'

_ROWS_AT_ONCE = 2000
_PLAIN = re.compile(r"\w[\w.-]*")
_FORMULA, _NUMBER, _NEEDS_QUOTES = map(re.compile, (FORMULA, NUMBER, NEEDS_QUOTES))


def write_columns(columns: Mapping[str, NDArray[Any]], stream: BinaryIO) -> None:
    """Write columns of text or numbers as UTF-8, at full precision. NaN is an empty cell."""
    stream.write(",".join(map(_safe, columns)).encode() + b"\n")
    for start in range(0, max(map(len, columns.values())), _ROWS_AT_ONCE):
        some = [column[start : start + _ROWS_AT_ONCE] for column in columns.values()]
        cells: list[list[str]] = []
        for dtype, alike in groupby(some, lambda column: column.dtype):
            run = list(alike)
            cells += map(_texts, run) if dtype.hasobject else [_numbers(run)]
        stream.write("\n".join(map(",".join, zip(*cells, strict=True))).encode() + b"\n")


def _texts(column: NDArray[Any]) -> list[str]:
    values: list[str] = column.tolist()
    distinct = set(values)
    if "".join(distinct).isalnum():
        return values
    changed = {text: _safe(text) for text in distinct if text and not _PLAIN.fullmatch(text)}
    return list(map(changed.get, values, values)) if changed else values


def _numbers(columns: list[NDArray[Any]]) -> list[str]:
    """Each row's cells, with commas between: the digits of `repr`, twenty times as fast."""
    import orjson

    rows = orjson.dumps(np.column_stack(columns), option=orjson.OPT_SERIALIZE_NUMPY)
    return rows[2:-2].translate(None, b"nul").decode().split("],[")  # NaN was "null"


def _safe(text: str) -> str:
    if _FORMULA.search(text) and not _NUMBER.search(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
