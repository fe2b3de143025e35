"""Pedigree files: CanRisk 1 to 4, BOADICEA 4, BayesMendel's table and our own."""

import pandas as pd

from prs_core.errors import PedigreeError
from prs_core.pedigree.checks import problems
from prs_core.pedigree.columns import Families
from prs_core.pedigree.formats import bayesmendel, canrisk, table
from prs_core.pedigree.formats.canrisk_header import patient_answers
from prs_core.pedigree.formats.canrisk_writer import canrisk_bytes, canrisk_losses, visit_canrisk
from prs_core.pedigree.formats.table import table_bytes
from prs_core.sources import name_of, open_binary
from prs_core.tables import TableSource, read_sheet

__all__ = [
    "canrisk_bytes",
    "canrisk_losses",
    "patient_answers",
    "read_families",
    "table_bytes",
    "visit_canrisk",
]


def read_families(source: TableSource) -> Families:
    """Read a pedigree file of any format, recognised by its content.

    A file with no possible family is refused. Otherwise an impossible family is kept, so that it
    costs only its own counselee her result: `checks.problems` says what is wrong with it.
    """
    if not isinstance(source, pd.DataFrame) and bayesmendel.is_write_table(_start(source)):
        source = bayesmendel.as_csv(source)
    if not isinstance(source, pd.DataFrame) and canrisk.recognises(_start(source)):
        name, families = name_of(source), canrisk.read(source)
    else:
        sheet = read_sheet(source, (*table.FIELDS, *bayesmendel.FIELDS))
        reader = bayesmendel if bayesmendel.recognises(sheet) else table
        name, families = sheet.name, reader.read(sheet)
    first = problems(families.take(slice(1)))[0]
    if first and problems(families).all():
        raise PedigreeError(f"{name}, family {families.ids[0]}: {first}.")
    return families


def _start(source: TableSource) -> bytes:
    with open_binary(source) as stream:
        return stream.read(1_000)
