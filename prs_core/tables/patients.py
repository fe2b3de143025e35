"""The patients table, in our columns or in those of the R package BCRA."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from prs_core import data
from prs_core.fields import YES_NO, Choice, Field, Number, Problem, patient
from prs_core.fields.kinds import NEVER
from prs_core.tables.cells import Codes
from prs_core.tables.columns import Column, Table, type_columns
from prs_core.tables.overlooked import refuse_overlooked
from prs_core.tables.sheets import Sheet, TableSource, read_sheet

_HISPANIC = Choice(
    "hispanic",
    "Hispanic origin",
    spellings=("ethnicity", "Hispanic ethnicity", "Hispanic or Latino"),
    options=(
        replace(YES_NO[0], pattern=r"(?i)(not|non)\W*(hispanic|latin).*"),
        replace(YES_NO[1], pattern=r"(?i)(hispanic|latin).*"),
    ),
)
_BCRA_UNKNOWN, _BCRA_NO_BIRTH = 99, 98
_BCRA_FIELDS = (
    replace(patient.AGE, label="T1", required=False),
    Number("biopsies", "N_Biop"),
    Number("biopsy_result", "HypPlas"),
    Number("menarche_age", "AgeMen"),
    Number("first_birth_age", "Age1st"),
    Number("first_degree_relatives", "N_Rels"),
    Number("race", "Race"),
)


def read_patients(source: TableSource, *, sheet: str | None = None) -> Table:
    """Read a patients table.

    A cell that makes no sense is a `TableError`, since the whole column may be coded in a way
    that we misread. An impossible value stays in `Table.problems` and costs only its own row.
    """
    return checked_patients(type_patients(patients_sheet(source, sheet=sheet)))


def checked_patients(table: Table) -> Table:
    """The table, unless a cell makes no sense or an unread column could change who gets a risk."""
    refuse_overlooked(table)
    return table.checked(only_unreadable=True)


def patients_sheet(source: TableSource, *, sheet: str | None = None) -> Sheet:
    """The cells of a patients table."""
    return read_sheet(source, (*patient.TABLE, *_BCRA_FIELDS[:-1]), sheet=sheet)


def is_bcra(sheet: Sheet) -> bool:
    """Whether the sheet has BCRA's headings, and so its numeric codes."""
    headings = {heading.casefold() for heading in sheet.cells}
    return {"t1", "n_biop", "hypplas", "agemen", "age1st", "n_rels"} <= headings


def type_patients(
    sheet: Sheet,
    *,
    more: Sequence[Field] = (),
    headings: Mapping[str, str | None] | None = None,
    codes: Mapping[str, Codes] | None = None,
) -> Table:
    """`type_columns` for the patient's fields and `more`, such as outcomes."""
    fields = {field.name: field for field in (*patient.TABLE, *more)}
    if not is_bcra(sheet):
        table = type_columns(sheet, list(fields.values()), headings=headings, codes=codes)
        return _with_ethnicity(table)
    fields |= {field.name: field for field in _BCRA_FIELDS[1:]}
    theirs = {heading.casefold(): heading for heading in sheet.cells}
    headings = {
        **(headings or {}),
        **{f.name: theirs.get(f.label.casefold()) for f in _BCRA_FIELDS},
    }
    return _from_bcra(type_columns(sheet, list(fields.values()), headings=headings, codes=codes))


def _with_ethnicity(table: Table) -> Table:
    """US tables often give Hispanic origin beside race. For the models it comes first."""
    rest = replace(table.sheet, cells=table.sheet.cells[table.unused])
    origin = type_columns(rest, [_HISPANIC]) if table.unused else None
    if origin is None or not origin.columns or pd.isna(origin.columns["hispanic"]).all():
        return table
    race = table.columns.get("race", [None] * len(table))
    race = pd.Categorical(race, patient.choice("race").values).copy()
    specific = race.isin(["hispanic_us_born", "hispanic_foreign_born"])
    race[(origin.columns["hispanic"] == "yes") & ~specific] = "hispanic"
    return Table(
        table.sheet,
        {**table.headings, **origin.headings},
        {**table.columns, "race": race},
        table.problems + origin.problems,
    )


def _from_bcra(table: Table) -> Table:
    columns: dict[str, Column] = dict(table.columns)
    for name in ("biopsies", "menarche_age", "first_birth_age", "first_degree_relatives"):
        columns[name] = np.where(columns[name] == _BCRA_UNKNOWN, np.nan, columns[name])
    first_birth = columns["first_birth_age"]
    columns["first_birth_age"] = np.where(first_birth == _BCRA_NO_BIRTH, NEVER, first_birth)

    groups = data.table("gail/groups")
    race = pd.Series(table.columns.get("race", np.full(len(table), np.nan)))
    group = race.map(dict(zip(groups["race_code"], groups["group"], strict=True)))
    columns["race"] = pd.Categorical(group, patient.choice("race").values)

    hyperplasia = pd.Series(columns["biopsy_result"]).replace(_BCRA_UNKNOWN, np.nan)
    finding = hyperplasia.map({0: "no_atypia", 1: "atypical_hyperplasia"})
    columns["biopsy_result"] = pd.Categorical(finding, patient.choice("biopsy_result").values)
    no_biopsy = ~(pd.Series(columns["biopsies"]) > 0)

    problems = (
        Problem("race", (race.notna() & group.isna()).to_numpy(), "Race must be 1 to 11."),
        Problem(
            "biopsy_result",
            (hyperplasia.notna() & (finding.isna() | no_biopsy)).to_numpy(),
            "HypPlas must be 0, 1 or 99 after a biopsy, and 99 without one.",
        ),
    )
    found = tuple(problem for problem in problems if problem.rows.any())
    return replace(table, columns=columns, problems=table.problems + found)
