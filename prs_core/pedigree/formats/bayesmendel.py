"""The data frame that the R package BayesMendel takes, saved as a table."""

import io
import re

import numpy as np
import pandas as pd

from prs_core.arrays import Floats
from prs_core.errors import PedigreeError
from prs_core.fields import Choice, Field, Number, Option, Text, simplify
from prs_core.pedigree.columns import SOMETIME, Families, Members
from prs_core.pedigree.family import MARKERS, MODELLED_GENES
from prs_core.pedigree.formats.table import (
    COUNSELEE,
    FAMILY,
    codes,
    identifiers,
    link,
    require_columns,
)
from prs_core.sources import Source, Upload, decode, name_of, read_bytes
from prs_core.tables import Sheet, Table, type_columns
from prs_core.tables.sheets import LIMIT_MB


def _coded(name: str, *values: str, required: bool = False) -> Choice:
    return Choice(name, name, options=tuple(Option(v, v) for v in values), required=required)


_AGES = ("Breast", "Ovary", "BreastContralateral", "Oophorectomy", "Mastectomy", "Death")
_RESULTS = (*MODELLED_GENES, "ER", "PR", "HER2", "CK14", "CK5.6")
FIELDS: tuple[Field, ...] = (
    FAMILY,
    COUNSELEE,
    Text("id", "ID", required=True),
    Text("father", "FatherID", required=True),
    Text("mother", "MotherID", required=True),
    _coded("Gender", "0", "1", required=True),
    _coded("AffectedBreast", "0", "1", "2"),
    *(_coded(name, "0", "1") for name in ("AffectedOvary", "Oophorectomy", "Mastectomy", "Death")),
    *(Number(f"Age{name}", f"Age{name}", low=0, high=999) for name in _AGES),
    Text("Twins", "Twins"),
    _coded("ethnic", "nonAJ", "AJ", "Italian"),
    # In the order of `columns.RESULTS`: BayesMendel's 2 is negative and its 1 positive.
    *(_coded(name, "0", "2", "1") for name in _RESULTS),
    Number("TestOrder", "TestOrder", low=0, high=9999, whole=True),
)


def is_write_table(start: bytes) -> bool:
    """Whether a file starts as R's `write.table` writes: quoted headings, blanks between them."""
    return bool(re.match(rb'("[\w.]+"[ \t])+"AffectedBreast"[ \t]"', start))


def as_csv(source: Source) -> Upload:
    """Such a file as CSV, without the row names, which have no heading."""
    name, text = name_of(source), decode(read_bytes(source, limit_mb=LIMIT_MB))
    uneven = PedigreeError(f"{name}: the rows differ in length. Write NA for an empty cell.")
    try:
        cells = pd.read_csv(io.StringIO(text), sep=r"\s+", dtype=str, na_filter=False)
    except pd.errors.ParserError:
        raise uneven from None
    if cells.index.nlevels > 1 or (cells.iloc[:, -1] == "").any():
        raise uneven
    return Upload(name, cells.to_csv(index=False).encode())


def recognises(sheet: Sheet) -> bool:
    """Whether the sheet has BayesMendel's headings, and so its numeric codes."""
    return {"affectedbreast", "agebreast"} <= {simplify(heading) for heading in sheet.cells}


def read(sheet: Sheet) -> Families:
    """The sheet's families. Unless a column marks the counselee, she is the person with ID 1."""
    found = type_columns(sheet, FIELDS).checked()
    require_columns(found, ("AffectedOvary", "AgeOvary"))
    people = Members.blank(identifiers(found, "id"), codes(found, "Gender") == 1)
    people.dead[:] = codes(found, "Death") > 0
    people.age[:] = _age_now(found)
    for event, happened, name in (
        ("breast_age", codes(found, "AffectedBreast") > 0, "Breast"),
        ("contralateral_age", codes(found, "AffectedBreast") == 2, "BreastContralateral"),
        ("ovarian_age", codes(found, "AffectedOvary") > 0, "Ovary"),
        ("oophorectomy_age", codes(found, "Oophorectomy") > 0, "Oophorectomy"),
        ("mastectomy_age", codes(found, "Mastectomy") > 0, "Mastectomy"),
    ):
        people.event(event)[happened] = np.nan_to_num(_age(found, name), nan=SOMETIME)[happened]
    people.twin[:] = identifiers(found, "Twins", nobody=("0", "NA"))
    people.ancestry[:] = codes(found, "ethnic") + 1
    results = np.maximum([codes(found, name) for name in _RESULTS], 0).T
    people.tests[:, : len(MODELLED_GENES)] = results[:, : len(MODELLED_GENES)]
    people.markers[:] = results[:, -len(MARKERS) :]
    order = np.asarray(found.columns.get("TestOrder", np.nan))
    people.test_order[:] = np.where(order > 0, order, np.nan)
    marked = "counselee" in found.columns
    return link(found, people, codes(found, "counselee") == 1 if marked else people.id == "1")


def _age_now(found: Table) -> Floats:
    """A cancer's age column holds the age now or at death for those who have not had that cancer.

    BayesMendel ignores AgeDeath, so it counts here only where neither column has that age.
    """
    stated = [
        (codes(found, f"Affected{name}") <= 0) & ~np.isnan(_age(found, name)) for name in _AGES[:2]
    ]
    died = np.where(np.any(stated, axis=0), np.nan, _age(found, "Death"))
    return np.fmax.reduce([died, *(_age(found, name) for name in _AGES[:3])])


def _age(found: Table, name: str) -> Floats:
    """An age column, in which 0 and 1 stand for unknown."""
    ages = np.asarray(found.columns.get(f"Age{name}", np.full(len(found), np.nan)))
    return np.where(ages > 1, np.floor(ages), np.nan)
