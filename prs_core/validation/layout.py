"""How a user's cohort table maps onto our fields, and her codes onto our values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from prs_core.errors import TableError
from prs_core.fields import YES_NO, Choice, Field, Number, Text, patient, simplify
from prs_core.fields.kinds import means_unknown
from prs_core.tables import Sheet, Table, TableSource, match_headings, read_sheet, type_columns
from prs_core.tables.cells import Codes, as_text
from prs_core.tables.overlooked import refuse_overlooked
from prs_core.tables.patients import checked_patients, is_bcra, patients_sheet, type_patients
from prs_core.validation import outcomes
from prs_core.wording import listing

SITE = Text(
    "site",
    "Site",
    help="The hospital or study that she comes from.",
    spellings=("study", "centre", "center", "hospital", "clinic"),
)
FAMILY_HISTORY = Choice(
    "family_history",
    "Family history",
    options=YES_NO,
    help="Only for grouping. The models read first_degree_relatives.",
    spellings=("famhist", "fam hx", "family hx"),
)
OWN_FIELDS: tuple[Field, ...] = (SITE, FAMILY_HISTORY, *outcomes.FIELDS)
"""The columns that a cohort table may have beyond the patients table's."""
FIELDS = {field.name: field for field in (*patient.TABLE, *OWN_FIELDS)}
_DECISIVE = {"id", "follow_up_years", "outcome", "died", "vital_status", "case", "er_status"}
_MOST_CODES = 40


@dataclass(frozen=True)
class Layout:
    """The user's reading of her table."""

    assess: bool = True
    """Whether to apply our models, which needs `id` and `age`."""
    risks: tuple[str, ...] = ()
    """The headings of her own 5-year risks."""
    scores: tuple[str, ...] = ()
    headings: Mapping[str, str | None] = field(default_factory=dict)
    """By field: the heading that she chose, or None to leave the field out."""
    codes: Mapping[str, Codes] = field(default_factory=dict)


def named_layout(
    sheet: Sheet,
    *,
    risks: Sequence[str],
    scores: Sequence[str],
    columns: Mapping[str, str],
    codes: Mapping[str, Mapping[Any, object]],
    joined: bool,
) -> Layout:
    """The layout from names that a user typed. `columns` gives headings by field; "" for none.

    `codes` gives, by field, what her own codes stand for. Our models are applied if she names no
    column of her own, or if other files are `joined`.
    """
    if unknown := [name for name in (*columns, *codes) if name not in FIELDS]:
        raise TableError(f"There is no field “{unknown[0]}”. The fields are {', '.join(FIELDS)}.")
    headings = {name: find_heading(sheet, its) if its else None for name, its in columns.items()}
    assess = joined or not (risks or scores)
    layout = Layout(assess, tuple(risks), tuple(scores), headings)
    return replace(
        layout, codes={name: _named_codes(sheet, layout, name, own) for name, own in codes.items()}
    )


def mapped_patients(
    source: TableSource,
    *,
    sheet: str | None,
    columns: Mapping[str, str],
    codes: Mapping[str, Mapping[Any, object]],
) -> Table:
    """`read_patients`, with `columns` and `codes` as for `named_layout`."""
    cells = patients_sheet(source, sheet=sheet)
    layout = named_layout(cells, risks=(), scores=(), columns=columns, codes=codes, joined=False)
    return checked_patients(type_patients(cells, headings=layout.headings, codes=layout.codes))


def _named_codes(sheet: Sheet, layout: Layout, name: str, codes: Mapping[Any, object]) -> Codes:
    """One field's codes, if they leave none of its column in doubt."""
    given = {str(c): "unknown" if its is None else str(its) for c, its in codes.items()}
    declared = replace(FIELDS[name], required=False)
    meanings = Sheet("", pd.DataFrame({name: list(given.values())}, dtype=object))
    if isinstance(declared, Text):
        raise TableError(f"The field {name} is text, and has no codes.")
    if type_columns(meanings, [declared]).problems:
        raise TableError(f"Each code of {name} must stand for unknown, or {declared.allowed}.")
    table = type_columns(sheet, [replace(declared, required=True)], headings=layout.headings)
    if isinstance(declared, Choice):
        renumbered = any(code.isdigit() for code in given)
        open_codes = [
            code.text
            for code in codes_of(table, name)
            if code.text not in given and (not code.meaning or (renumbered and code.text.isdigit()))
        ]
        if open_codes:
            raise TableError(
                f"{sheet.name}, column “{table.headings[name]}”: give the meaning of "
                f"{listing(f'“{code}”' for code in open_codes)} too: {declared.allowed}."
            )
    return given


def cohort_sheet(source: TableSource, *, sheet: str | None = None) -> Sheet:
    """The cells of a cohort table."""
    return read_sheet(source, list(FIELDS.values()), sheet=sheet)


def template() -> pd.DataFrame:
    """An empty table with every column of a followed cohort."""
    alternatives = "died", "vital_status", "case", "family_history"
    return pd.DataFrame(columns=[name for name in FIELDS if name not in alternatives])


def recognised(sheet: Sheet) -> dict[str, str | None]:
    """Each field's heading; None where the sheet has none, or several that would do."""
    found: dict[str, str | None] = {}
    for name, declared in FIELDS.items():
        try:
            found[name] = match_headings(sheet, [declared]).get(name)
        except TableError:
            found[name] = None
    return found


def type_cohort(sheet: Sheet, layout: Layout, also_needed: Iterable[str] = ()) -> Table:
    """The typed fields, with cells that make no sense still among the table's problems.

    A column that serves only to form groups is left as text if we cannot read its codes.
    """
    if layout.assess or is_bcra(sheet):
        table = type_patients(sheet, more=OWN_FIELDS, headings=layout.headings, codes=layout.codes)
    else:
        optional = [replace(each, required=False) for each in FIELDS.values()]
        table = type_columns(sheet, optional, headings=layout.headings, codes=layout.codes)
    if layout.assess:
        refuse_overlooked(table, besides=(*layout.risks, *layout.scores))
    if "outcome" in table.columns and "outcome" not in layout.codes:
        table = replace(table, problems=table.problems + outcomes.counted_from_one(table))
    needed = _DECISIVE.union(patient.FIELDS if layout.assess else also_needed)
    foreign = {p.field for p in table.problems if p.unreadable and p.field not in needed}
    return Table(
        sheet,
        {name: heading for name, heading in table.headings.items() if name not in foreign},
        {name: column for name, column in table.columns.items() if name not in foreign},
        tuple(problem for problem in table.problems if problem.field not in foreign),
    )


@dataclass(frozen=True)
class Code:
    """One distinct cell of a column."""

    text: str
    rows: int
    meaning: str | None
    """What it is now read as; None if it makes no sense."""


def codes_of(table: Table, name: str) -> list[Code]:
    """The cells whose meaning the user may give: all of a choice's, a number's unusable ones."""
    declared, cells = FIELDS[name], pd.Series(as_text(table.sheet.cells[table.headings[name]]))
    problems = [problem for problem in table.problems if problem.field == name]
    faulty = cells[np.logical_or.reduce([np.zeros(len(cells), bool), *(p.rows for p in problems)])]
    if isinstance(declared, Number):
        cells = faulty
    counts = cells[cells != ""].value_counts().sort_index()
    if len(counts) > _MOST_CODES:
        raise TableError(
            f"{table.sheet.name}: the column “{table.headings[name]}” has too many different "
            f"values to explain one by one. {declared.label} must be {declared.allowed}."
        )
    codes = [Code(text, rows, _meaning(declared, text)) for text, rows in counts.items()]
    # A choice numbered 1 to 3 where ours is 0 to 2 must not keep our reading of 1 and 2.
    if isinstance(declared, Choice) and any(text.isdigit() for text in faulty.unique()):
        return [replace(code, meaning=None) if code.text.isdigit() else code for code in codes]
    return codes


def _meaning(declared: Field, text: str) -> str | None:
    if isinstance(declared, Choice):
        return declared.value_of(text) or ("unknown" if means_unknown(text) else None)
    return text if text.lstrip("-").replace(".", "", 1).isdigit() else None


def find_heading(sheet: Sheet, name: str) -> str:
    """The heading that the user means, whatever its case and spacing."""
    alike = [heading for heading in sheet.cells if simplify(heading) == simplify(name)]
    if name in alike or len(alike) == 1:
        return name if name in alike else alike[0]
    raise sheet.lacks(name)
