"""One column's cells as the values of a field. Each distinct text is interpreted once."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from prs_core.arrays import Flags, Floats, Integers, Texts
from prs_core.fields import Choice, Number, simplify
from prs_core.fields.kinds import means_unknown

Codes = Mapping[str, str | None]
"""The user's own codes in a column, each with the value that it stands for (None: unknown)."""

_PLAIN_NUMBER = r"^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$"
_COMMA_NUMBER = r"^-?\d*,\d+([eE][-+]?\d{1,3})?$"
_COULD_BE_THOUSANDS = r"^-?[1-9]\d{0,2},\d{3}$"
_OTHER_UNIT_SPELLINGS = {"years": "years?|yrs?|y"}


def as_text(cells: pd.Series) -> Texts:
    """The cells as text, with "" where they are empty."""
    return _strings(cells).to_numpy(zero_copy_only=False)


def as_choices(cells: pd.Series, field: Choice, codes: Codes) -> tuple[pd.Categorical, Flags]:
    """The values, and which cells spell none."""
    distinct, place = _distinct(cells, codes)
    texts = distinct.to_pylist()
    values = [field.value_of(text) for text in texts]
    moot = {simplify(word) for word in field.not_applicable}
    unreadable = [
        value is None and not means_unknown(text) and simplify(text) not in moot
        for value, text in zip(values, texts, strict=True)
    ]
    numbered = np.array([-1 if v is None else field.values.index(v) for v in values], np.int8)
    return (
        pd.Categorical.from_codes(numbered[place], field.values, validate=False),
        np.array(unreadable, dtype=bool)[place],
    )


def as_numbers(
    cells: pd.Series, field: Number, codes: Codes, separator: str
) -> tuple[Floats, Flags]:
    """The values, and which cells are neither a number nor a word that stands for one."""
    if not codes and cells.dtype.kind in "iuf":
        return cells.to_numpy(np.float64, na_value=np.nan, copy=True), np.zeros(len(cells), bool)
    distinct, place = _distinct(cells, codes)
    values = _numbers(distinct, field, separator)
    words = {simplify(w): v for w, v in field.words.items()}
    unreadable = np.zeros(len(values), dtype=bool)
    for index in np.flatnonzero(np.isnan(values)):
        text = distinct[index].as_py()
        values[index] = words.get(simplify(text), np.nan)
        unreadable[index] = simplify(text) not in words and not means_unknown(text)
    return values[place], unreadable[place]


def _numbers(texts: pa.Array, field: Number, separator: str) -> Floats:
    """Numbers with a decimal point or comma and perhaps the field's unit; NaN for the rest."""
    percentages = pc.ends_with(texts, "%").to_numpy(zero_copy_only=False)
    unit = "%" if field.proportion else _OTHER_UNIT_SPELLINGS.get(field.unit, re.escape(field.unit))
    texts = pc.replace_substring_regex(texts, rf"(?i)^\+|[\s\pZ]*({unit})$", "")
    texts = pc.replace_substring(texts, "−", "-")
    commas = pc.match_substring_regex(texts, _COMMA_NUMBER)
    certain = pc.and_not(commas, pc.match_substring_regex(texts, _COULD_BE_THOUSANDS))
    # "1,234" is a decimal only if the field, the separator or another cell says so.
    if field.high < 1000 or separator == ";" or pc.any(certain).as_py():
        texts = pc.if_else(commas, pc.replace_substring(texts, ",", "."), texts)
    texts = pc.if_else(pc.match_substring_regex(texts, _PLAIN_NUMBER), texts, "nan")
    values = texts.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    # Rounding makes "1.67%" the same number as 0.0167, which dividing alone does not.
    values[percentages] = np.round(values[percentages] / 100, 15)
    return values


def _strings(cells: pd.Series) -> pa.Array:
    try:
        column = pa.array(cells, from_pandas=True).cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowTypeError):  # a DataFrame column of numbers and words
        column = pa.array(cells.astype("string"), pa.string(), from_pandas=True)
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    return pc.utf8_trim_whitespace(column.fill_null(""))


def _distinct(cells: pd.Series, codes: Codes) -> tuple[pa.Array, Integers]:
    """The distinct texts, with the user's codes replaced, and each cell's place among them."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        column = cells.array
        texts, place = _strings(pd.Series([*column.categories, None], dtype=object)), column.codes
    else:
        encoded = _strings(cells).dictionary_encode()
        texts, place = encoded.dictionary, encoded.indices.to_numpy()
    if codes:
        texts = pa.array([codes.get(text, text) or "" for text in texts.to_pylist()], pa.string())
    return texts, place
