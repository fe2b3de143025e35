"""Which row of a file holds the headings, and which field each heading names."""

import re
from collections.abc import Iterable, Sequence

from prs_core.fields import Field, Number, simplify

_BRACKETED = re.compile(r"^(.*?)\s*[(\[](.*)[)\]]\s*$")
_CODING_HINTS = {"yn", "yesno", "01", "n", "count", "number", "ad", "14", "birads"}
_SAME_UNIT = {"y": "years", "yr": "years", "yrs": "years", "kgm2": "kgm²"}


def named_fields(heading: str, fields: Iterable[Field]) -> list[Field]:
    """The fields that a heading names. "Age (years)" names one; "Height (in)" does not."""
    whole, parts = simplify(heading), _BRACKETED.match(heading)
    name, unit = map(simplify, parts.groups()) if parts else ("", "")
    return [
        field
        for field in fields
        if whole in field.headings or (name in field.headings and _fits(unit, field))
    ]


def _fits(bracketed: str, field: Field) -> bool:
    if isinstance(field, Number) and field.unit:
        return _SAME_UNIT.get(bracketed, bracketed) == simplify(field.unit)
    return bracketed in _CODING_HINTS


def known_headings(row: Sequence[str], fields: Iterable[Field]) -> int:
    """How many of the fields the row names."""
    simple = {simplify(cell.partition("(")[0]) for cell in row[:500] if len(cell) < 100}
    return len({field.name for field in fields if not simple.isdisjoint(field.headings)})


def heading_row(rows: Sequence[Sequence[str]], fields: Sequence[Field]) -> tuple[int, int]:
    """The index of the heading row below any titles, and how many of the fields it names.

    Headings that we do not know are taken to be the first row about as full as the fullest.
    """
    known = [known_headings(row, fields) for row in rows]
    if max(known) >= 2:
        # A fuller heading row further down must not turn the rows above it into titles.
        required = [field for field in fields if field.required]
        whole = (
            at for at, row in enumerate(rows) if known_headings(row, required) == len(required)
        )
        at = next(whole, None) if len(required) >= 2 else None
        at = known.index(max(known)) if at is None else at
        return at, known[at]
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    first = next(index for index, count in enumerate(filled) if count >= 0.6 * max(filled))
    return first, known[first]
