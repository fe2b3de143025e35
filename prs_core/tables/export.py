"""Results as CSV: full precision, and no cell that a spreadsheet would run as a formula."""

import io
from functools import partial
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from prs_core.arrays import Integers
from prs_core.csv_text import FORMULA, NEEDS_QUOTES, NUMBER
from prs_core.parallel import map_in_order
from prs_core.progress import silent

_ROWS_AT_ONCE = 20_000
_NEEDS_CARE = r'[",;\t\r\n=+\-@]'


def write_csv(frame: pd.DataFrame, stream: BinaryIO) -> None:
    """Write the frame without its index, as UTF-8. Unknown values are empty cells."""
    headings = _text_cells(pa.array([str(heading) for heading in frame.columns], pa.string()))
    stream.write(",".join(headings.to_pylist()).encode() + b"\n")
    # A category's text, such as a long note, is made safe once and not in every chunk.
    columns = [
        (column.cat.codes.to_numpy(), _cells(column.cat.categories.to_series()))
        if isinstance(column.dtype, pd.CategoricalDtype)
        else column
        for _, column in frame.items()
    ]
    chunks = [slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(frame), _ROWS_AT_ONCE)]
    for text in map_in_order(partial(_lines, columns), chunks, silent, "Writing"):
        stream.write(text)
        stream.write(b"\n")


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """`write_csv` for a download. The byte-order mark makes Excel read it as UTF-8."""
    stream = io.BytesIO()
    stream.write(b"\xef\xbb\xbf")
    write_csv(frame, stream)
    return stream.getvalue()


def _lines(columns: list[pd.Series | tuple[Integers, pa.Array]], rows: slice) -> pa.Buffer:
    """Some rows as text. A categorical column is given as its codes and their cells."""
    cells = []
    for column in columns:
        if isinstance(column, tuple):
            codes = column[0][rows]
            cells.append(column[1].take(pa.array(codes, mask=codes < 0)))
        else:
            cells.append(_cells(column.iloc[rows]))
    lines = pc.binary_join_element_wise(*cells, ",", null_handling="replace")
    whole = pa.ListArray.from_arrays(np.array([0, len(lines)]), lines)
    return pc.binary_join(whole, "\n")[0].as_buffer()


def _cells(column: pd.Series) -> pa.Array:
    numeric = column.dtype.kind in "iufb"
    values = pa.array(column if numeric else column.astype("string[pyarrow]"), from_pandas=True)
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    return values.cast(pa.string()) if numeric else _text_cells(values.cast(pa.string()))


def _text_cells(texts: pa.Array) -> pa.Array:
    if not pc.any(pc.match_substring_regex(pc.unique(texts), _NEEDS_CARE)).as_py():
        return texts
    formula = pc.and_not(
        pc.match_substring_regex(texts, FORMULA), pc.match_substring_regex(texts, NUMBER)
    )
    texts = pc.if_else(formula, pc.binary_join_element_wise("'", texts, ""), texts)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, NEEDS_QUOTES), quoted, texts)
