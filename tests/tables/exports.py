"""A clean table's rows, saved as people and their programs really save them."""

import csv
import io
import re
from xml.sax.saxutils import escape

import openpyxl

from prs_core.sources import Upload, zipped

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")
_SPELLINGS = {"yes": ["Yes", "y", "1", "TRUE"], "no": ["No", "n", "0"], "": ["N/A", "#N/A", ""]}
_TITLE = [["Screening export – Zürich"], ["Exported", "2024-03-01"], []]


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


def as_text(rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return Upload("export.csv", text.getvalue().encode(encoding))


def as_workbook(rows):
    """With numbers as numbers and risks shown in percent, between two other sheets."""
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me"])
    book.active.append(["age", "in years"])
    sheet = book.create_sheet("Data")
    book.create_sheet("Empty")
    for row in rows:
        sheet.append([float(cell) if _NUMBER.fullmatch(cell) else cell or None for cell in row])
    for column in sheet.columns:
        for cell in column if any(cell.value == "risk" for cell in column) else ():
            cell.number_format = "0.0%"
    book.save(stream)
    return Upload("export.xlsx", stream.getvalue())


def as_ods(rows):
    """As LibreOffice saves it, with the empty cells and rows after the table as repeats."""

    def cell(text):
        kind = f'"float" office:value="{text}"' if _NUMBER.fullmatch(text) else '"string"'
        content = f"office:value-type={kind}><text:p>{escape(text)}</text:p>"
        return f"<table:table-cell {content}</table:table-cell>" if text else "<table:table-cell/>"

    rest = '<table:table-cell table:number-columns-repeated="1000"/></table:table-row>'
    body = "".join(f"<table:table-row>{''.join(map(cell, row))}{rest}" for row in rows)
    spaces = "".join(
        f' xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content{spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Data">{body}'
        f'<table:table-row table:number-rows-repeated="1048000">{rest}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": content,
    }
    return Upload("export.ods", zipped(Upload(name, text.encode()) for name, text in parts.items()))


def with_cells(rows, change):
    headings, *body = rows
    changed = (
        [change(heading, cell, n) for heading, cell in zip(headings, row, strict=True)]
        for n, row in enumerate(body)
    )
    return [headings, *changed]


def decimal_commas(rows):
    return with_cells(rows, lambda _, cell, n: re.sub(r"(?<=\d)\.(?=\d)", ",", cell))


def typed(rows):
    def by_hand(heading, cell, n):
        if heading == "risk":
            return f"{100 * float(cell):.1f}" + ["%", " %", "\N{NO-BREAK SPACE}%"][n % 3]
        spellings = _SPELLINGS.get(cell, [cell])
        return spellings[n % len(spellings)]

    return with_cells(rows, by_hand)


def totalled(rows):
    sums = ("45.5" if _NUMBER.fullmatch(cell) else "" for cell in rows[1][1:])
    return [*rows, ["Total", *sums]]


def laid_out(rows):
    """With a title, empty rows, a total and notes."""
    notes = [[], [f"{len(rows) - 1} rows selected."], ["Source: registry, 2024"]]
    return [*_TITLE, rows[0], [], rows[1], [""] * len(rows[0]), *totalled(rows)[2:], *notes]


EXPORTS = {
    "semicolons, Windows": lambda rows: as_text(decimal_commas(rows), ";", "cp1252"),
    "UTF-16": lambda rows: as_text(rows, "\t", "utf-16"),
    "typed by hand": lambda rows: as_text(typed(rows)),
    "a total": lambda rows: as_text(totalled(rows)),
    "workbook": lambda rows: as_workbook(laid_out(rows)),
    "OpenDocument": lambda rows: as_ods(laid_out(rows)),
    "all at once": lambda rows: as_text(laid_out(decimal_commas(typed(rows))), ";", "cp1252"),
}
