"""Columns of a patients table that we do not read, but that could change who gets a risk."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from prs_core.errors import TableError
from prs_core.fields import Choice, patient, simplify
from prs_core.tables.cells import as_choices
from prs_core.tables.columns import Table

# Only words that leave a heading about the woman herself: "mother_brca" and "p_brca1" are not.
_HER_OWN = (
    "(prior|past|previous|personal|history|hx|of|known|ever|any|had|has|is|bilateral|germline|gene"
    "|pathogenic|mutation|mut|variant|carrier|positive|pos|status|test|result|diagnosis|diagnosed"
    "|dx|flag|yn|yesno|01)*"
)
_VARIANT = patient.choice("pathogenic_variant")
_NO = next(option for option in _VARIANT.options if option.value == "no")
_NO_ALSO = ("never", "absent", "normal", "wild type", "wt", "non-carrier", "not detected", "0.0")
_DENIAL = Choice("denial", "Denial", options=(replace(_NO, spellings=_NO.spellings + _NO_ALSO),))


class _Subject(NamedTuple):
    named: str
    """A pattern for its part of a simplified heading."""
    field: str
    counted_as: Sequence[str] = ("yes",)
    """The field's values with which it is already accounted for."""


def _subjects() -> Iterator[_Subject]:
    yield _Subject("lcis|lobularcarcinomainsitu", "biopsy_result", ["lcis"])
    atypia = "atypia|atypical(ductal|lobular)?hyperplasia|adh|alh"
    yield _Subject(atypia, "biopsy_result", ["atypical_hyperplasia", "lcis"])
    yield _Subject("(invasive)?breastca(ncer)?", "breast_cancer")
    yield _Subject("dcis|ductalcarcinomainsitu", "dcis")
    yield _Subject("(chest|mantle|thoracic)(radiation|radiotherapy|irradiation)", "chest_radiation")
    yield _Subject("(prophylactic|riskreducing)?mastectomy", "mastectomy")
    carriers = [value for value in _VARIANT.values if value != "no"]
    others = [value for value in carriers if not value.startswith("BRCA")]
    yield _Subject("brca(1|2|12|1or2|1brca2)?", _VARIANT.name, carriers)
    yield _Subject("|".join(filter(str.isupper, others)).lower(), _VARIANT.name, others)


def refuse_overlooked(table: Table, besides: Sequence[str] = ()) -> None:
    """Refuse an unread column, unless among `besides`, that says of a woman what ours do not."""
    unread = {each: simplify(each) for each in table.unused if each not in besides}
    for named, field, counted_as in _subjects():
        pattern = re.compile(f"{_HER_OWN}({named}){_HER_OWN}")
        for heading in (each for each, simple in unread.items() if pattern.fullmatch(simple)):
            _, says = as_choices(table.sheet.cells[heading], _DENIAL, {})
            if field in table.columns:
                says &= ~pd.Categorical(table.columns[field]).isin(counted_as)
            if says.any():
                raise TableError(
                    f"{table.sheet.name}, row {table.sheet.cells.index[says.argmax()]}: the column "
                    f"“{heading}” could change who gets a risk, but cannot be read. Put it in the "
                    f"column “{field}” ({patient.FIELDS[field].allowed}), or rename it if it is "
                    "about something else."
                )
