"""A sheet's columns matched to declared fields and typed, with every unusable cell recorded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from prs_core.arrays import Floats, Texts
from prs_core.errors import TableError
from prs_core.fields import Choice, Field, Number, Problem, Text, simplify
from prs_core.tables.cells import Codes, as_choices, as_numbers, as_text
from prs_core.tables.headings import named_fields
from prs_core.tables.sheets import Sheet
from prs_core.wording import counted, listing

Column: TypeAlias = Floats | Texts | pd.Categorical


@dataclass(frozen=True)
class Table:
    """A sheet and its typed columns. A cell with a problem is unknown in its column."""

    sheet: Sheet
    headings: Mapping[str, str]
    """For each field that the sheet has, the heading that it stands under."""
    columns: Mapping[str, Column]
    """The same fields' values."""
    problems: tuple[Problem, ...]

    def __len__(self) -> int:
        return len(self.sheet.cells)

    @property
    def frame(self) -> pd.DataFrame:
        """The typed columns, indexed as the sheet is."""
        return pd.DataFrame(dict(self.columns), index=self.sheet.cells.index)

    @property
    def unused(self) -> list[str]:
        """The headings that name no field."""
        return [heading for heading in self.sheet.cells if heading not in self.headings.values()]

    def message(self, problem: Problem) -> str:
        """The problem with the file, its first row and that row's cell."""
        cells, first = self.sheet.cells, int(problem.rows.argmax())
        heading = self.headings.get(problem.field)
        cell = str(cells[heading].iloc[first])[:40] if heading else ""
        cell = "".join(character if character.isprintable() else " " for character in cell)
        others = int(problem.rows.sum()) - 1
        return (
            f"{self.sheet.name}, row {cells.index[first]}"
            + (f", column “{heading}”" if heading else "")
            + (f" holds “{cell}”" if cell else "")
            + (f" (and {counted(others, 'other row')})" if others else "")
            + f": {problem.text}"
        )

    def checked(self, *, only_unreadable: bool = False) -> "Table":
        """This table, or a `TableError` for its first problem."""
        for problem in self.problems:
            if problem.unreadable or not only_unreadable:
                raise TableError(self.message(problem))
        return self


def match_headings(
    sheet: Sheet, fields: Sequence[Field], chosen: Mapping[str, str | None] | None = None
) -> dict[str, str]:
    """For each field that the sheet has, its heading.

    `chosen` holds the user's own choices; None there leaves a field out. A heading that is a
    field's own name wins over other spellings, and two of equal standing are an error.
    """
    chosen = chosen or {}
    matched = {name: heading for name, heading in chosen.items() if heading is not None}
    candidates: dict[Field, list[str]] = {f: [] for f in fields if f.name not in chosen}
    for heading in sheet.cells.columns.drop(list(matched.values()), errors="ignore"):
        for field in named_fields(heading, candidates):
            candidates[field].append(heading)
    for field, naming in candidates.items():
        found = [
            heading for heading in naming if simplify(heading) == simplify(field.name)
        ] or naming
        if len(found) > 1:
            raise TableError(
                f"{sheet.name}: the columns {listing(f'“{heading}”' for heading in found)} could "
                f"each be {field.name}. Rename or remove all but one."
            )
        if found:
            matched[field.name] = found[0]
    return matched


def type_columns(
    sheet: Sheet,
    fields: Sequence[Field],
    *,
    headings: Mapping[str, str | None] | None = None,
    codes: Mapping[str, Codes] | None = None,
) -> Table:
    """Type the sheet's columns. Cells that cannot be used become `Table.problems`.

    `headings` and `codes`, both by field name, hold the user's mapping of what we do not know.
    """
    matched = match_headings(sheet, fields, headings)
    columns: dict[str, Column] = {}
    problems: list[Problem] = []
    for field in fields:
        heading = matched.get(field.name)
        if heading is None and not field.required:
            continue
        if heading not in sheet.cells:
            raise sheet.lacks(heading or field.name)
        own_codes = (codes or {}).get(field.name, {})
        columns[field.name], found = _typed(sheet.cells[heading], field, own_codes, sheet.separator)
        problems += [problem for problem in found if problem.rows.any()]
    return Table(sheet, matched, columns, tuple(problems))


def impossible_values(field: Number, values: Floats) -> Problem:
    """The values outside what the field can be."""
    return Problem(field.name, field.impossible(values), _must_be(field))


def _must_be(field: Field) -> str:
    return f"{field.label} must be {field.allowed}" + (
        "." if field.required else "; leave it empty if unknown."
    )


def _typed(
    cells: pd.Series, field: Field, codes: Codes, separator: str
) -> tuple[Column, list[Problem]]:
    if isinstance(field, Number):
        values, unreadable = as_numbers(cells, field, codes, separator)
        empty = np.isnan(values) & ~unreadable
        problems = [impossible_values(field, values)]
        values[problems[0].rows] = np.nan
    elif isinstance(field, Choice):
        values, unreadable = as_choices(cells, field, codes)
        empty, problems = pd.isna(values) & ~unreadable, []
    else:
        return _typed_text(cells, field)
    problems.insert(0, Problem(field.name, unreadable, _must_be(field), unreadable=True))
    if field.required:
        problems.append(Problem(field.name, empty, f"{field.label} is missing."))
    return values, problems


def _typed_text(cells: pd.Series, field: Field) -> tuple[Texts, list[Problem]]:
    values = as_text(cells)
    empty = values == ""
    problems = []
    if field.required:
        problems.append(Problem(field.name, empty, f"{field.label} is missing.", unreadable=True))
    if isinstance(field, Text) and field.unique:
        repeated = pd.Index(values, dtype=object).duplicated(keep=False) & ~empty
        text = f"{field.label} stands in more than one row. Give each row its own."
        problems.append(Problem(field.name, repeated, text, unreadable=True))
    return values, problems
