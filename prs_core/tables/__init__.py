"""A user's CSV file, workbook or DataFrame as typed columns, and results as CSV."""

from prs_core.tables.columns import Table, match_headings, type_columns
from prs_core.tables.export import csv_bytes, write_csv
from prs_core.tables.sheets import Sheet, TableSource, read_sheet, sheet_names

__all__ = [
    "Sheet",
    "Table",
    "TableSource",
    "csv_bytes",
    "match_headings",
    "read_sheet",
    "sheet_names",
    "type_columns",
    "write_csv",
]
