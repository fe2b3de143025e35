"""Results as CSV: full precision, and no cell that a spreadsheet would run as a formula."""

import io
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_ROWS_AT_ONCE = 20_000
_FORMULA = r"^[\s]*[=+\-@]|^[\t\r]"
_HARMLESS = r"^[-+]?[\d.,]*([eE][-+]?\d+)?%?$"


def write_csv(frame: pd.DataFrame, stream: BinaryIO) -> None:
    """Write the frame without its index, as UTF-8. Unknown values are empty cells."""
    headings = _text_cells(pa.array([str(heading) for heading in frame.columns], pa.string()))
    stream.write(",".join(headings.to_pylist()).encode() + b"\n")
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        rows = frame.iloc[start : start + _ROWS_AT_ONCE]
        cells = [_cells(column) for _, column in rows.items()]
        lines = pc.binary_join_element_wise(*cells, ",", null_handling="replace")
        text = pc.binary_join(pa.ListArray.from_arrays(np.array([0, len(rows)]), lines), "\n")
        stream.write(text[0].as_buffer())
        stream.write(b"\n")


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """`write_csv` for a download. The byte-order mark makes Excel read it as UTF-8."""
    stream = io.BytesIO()
    stream.write(b"\xef\xbb\xbf")
    write_csv(frame, stream)
    return stream.getvalue()


def _cells(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        return _cells(column.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
    numeric = column.dtype.kind in "iufb"
    values = pa.array(column if numeric else column.astype("string[pyarrow]"), from_pandas=True)
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    return values.cast(pa.string()) if numeric else _text_cells(values.cast(pa.string()))


def _text_cells(texts: pa.Array) -> pa.Array:
    formula = pc.and_not(
        pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _HARMLESS)
    )
    texts = pc.if_else(formula, pc.binary_join_element_wise("'", texts, ""), texts)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, r'[",;\t\r\n]'), quoted, texts)
