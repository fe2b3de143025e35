"""The phenotype table: each person's outcome, set and covariates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Floats, Texts
from prs_core.errors import TableError, TooLargeError
from prs_core.fields import Choice, Option, simplify
from prs_core.fields.patient import ID
from prs_core.tables import Table, TableSource, read_sheet, type_columns
from prs_core.tables.ids import refuse_near_misses
from prs_core.training.people import TEST, TRAIN, VALIDATION, People
from prs_core.training.settings import Settings
from prs_core.validation.columns import Columns
from prs_core.validation.outcomes import CASE, ER_STATUS
from prs_core.validation.regression import covariate_matrix
from prs_core.wording import counted, listing

SPLIT = Choice(
    "split",
    "Set",
    options=(
        Option(TRAIN, "Training", ("trn",)),
        Option(VALIDATION, "Validation", ("val", "valid", "validate", "tune", "tuning")),
        Option(TEST, "Test", ("testing", "holdout", "held out")),
    ),
    help="Her set. Without this column the people are split 60/20/20 at random.",
    spellings=("partition", "data split"),
)
FIELDS = (ID, CASE, ER_STATUS, SPLIT)
MOST_COVARIATES = 60
# Their numbers are names, not amounts.
_ALWAYS_CATEGORIES = {"study", "site", "center", "centre", "country", "array", "batch", "cohort"}


@dataclass(frozen=True)
class Phenotypes:
    """The people who are in both the table and the genotype file, in the file's order."""

    people: People
    known: Flags
    """Whose outcome and covariates are all known."""
    split: Texts
    """As the table gives it; all training where it does not."""
    factor_groups: dict[str, list[str]]
    notes: list[str]


def read_phenotype_table(source: TableSource) -> Table:
    """Read and check the table, with the columns `id` and `case`."""
    sheet = read_sheet(source, (ID, replace(CASE, required=True), ER_STATUS, SPLIT))
    table = type_columns(sheet, FIELDS)
    if CASE.name not in table.columns:
        raise sheet.lacks(CASE.name, ", with 1 for a case and 0 for a control")
    if {"1", "2"} <= set(table.sheet.cells[table.headings[CASE.name]].astype(str)):
        raise TableError(
            f"{sheet.name}: the column “{table.headings[CASE.name]}” holds 1 and 2, as PLINK "
            "writes it. Code it 1 for a case and 0 for a control."
        )
    return table.checked()


def match_phenotypes(table: Table, samples: Sequence[str], settings: Settings) -> Phenotypes:
    """Join the table to the genotype file's samples by id."""
    found = pd.Index(table.columns[ID.name], dtype=object).get_indexer(samples)
    places, rows = np.flatnonzero(found >= 0), found[found >= 0]
    spare = np.asarray(samples, dtype=object)[found < 0]
    unmatched = np.delete(table.columns[ID.name], rows)
    refuse_near_misses(table.sheet.name, unmatched, "the genotype file", spare)
    if not len(rows):
        raise TableError(
            f"No id in {table.sheet.name} is in the genotype file. The table's first is "
            f"“{table.columns[ID.name][0]}” and the file's first is “{samples[0]}”."
        )
    notes = table.sheet.notes
    if absent := len(table) - len(np.unique(rows)):
        notes.append(
            f"The genotype file lacks {absent:,} of the table's {len(table):,} people, who are "
            "left out."
        )
    status = table.columns[CASE.name][rows]
    case = np.asarray(status == "yes")
    covariates = _columns(table, settings.adjust).iloc[rows]
    if settings.adjust and covariate_matrix(covariates).shape[1] > MOST_COVARIATES:
        raise TooLargeError(
            f"The covariates make more than {MOST_COVARIATES} terms, counting each category. "
            "Adjust for fewer, or merge small categories."
        )
    if constant := [str(name) for name, column in covariates.items() if column.nunique() == 1]:
        notes.append(f"Adjusting for {listing(constant)} does nothing: everybody has one value.")
    factors, groups = _factors(table, settings)
    er_positive = np.where(case, _er_positive(table)[rows], np.nan)
    people = People(places, case, er_positive, covariates, factors.iloc[rows])
    known = pd.notna(status) & covariates.notna().all(axis=1).to_numpy()
    split = np.full(len(rows), TRAIN, dtype=object)
    if SPLIT.name in table.columns and pd.notna(table.columns[SPLIT.name]).any():
        split = np.asarray(table.columns[SPLIT.name][rows], dtype=object)
        if unassigned := int((known & pd.isna(split)).sum()):
            notes.append(f"Left out for an empty split: {counted(unassigned, 'person', 'people')}.")
        known &= pd.notna(split)
    return Phenotypes(people, known, split, groups, notes)


def _er_positive(table: Table) -> Floats:
    status = table.columns.get(ER_STATUS.name)
    if status is None:
        return np.full(len(table), np.nan)
    return np.where(pd.isna(status), np.nan, status == "positive")


def _columns(table: Table, names: Sequence[str]) -> pd.DataFrame:
    columns, found = Columns(table, {}), {}
    for name in map(columns.resolve, names):
        if name in table.headings:
            raise TableError(
                f"“{table.headings[name]}” cannot be a covariate or risk factor. The other columns "
                f"of {table.sheet.name} are: {listing(table.unused[:30]) or 'none'}."
            )
        if simplify(name) not in _ALWAYS_CATEGORIES:
            columns.refuse_stray_text(name)
        values = columns.covariate(name)
        if pd.isna(values).all():
            raise TableError(f"{table.sheet.name}: the column “{name}” is empty.")
        found[name] = pd.Categorical(values) if simplify(name) in _ALWAYS_CATEGORIES else values
    return pd.DataFrame(found, index=range(len(table)))


def _factors(table: Table, settings: Settings) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """Every risk factor as numbers, a category as indicators; and each group's columns."""
    factors: dict[str, pd.Series] = {}
    groups = {}
    for group, names in settings.factor_groups.items():
        members = {}
        for name, column in _columns(table, names).items():
            if isinstance(column.dtype, pd.CategoricalDtype):
                levels = column.cat.categories
                for level in levels[1:] if len(levels) == 2 else levels:
                    members[f"{name} = {level}"] = (column == level).where(column.notna())
            else:
                members[str(name)] = column
        factors |= members
        groups[group] = list(members)
    return pd.DataFrame(factors, index=range(len(table)), dtype=float), groups
