"""A patients table as people save and type it gives the clean file's values, or names the cause."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from prs_core.csv_text import write_columns
from prs_core.errors import InputError, TableError, TooLargeError
from prs_core.fields import Number, patient
from prs_core.sources import Upload
from prs_core.tables import csv_bytes, read_sheet, type_columns
from prs_core.tables.patients import patients_sheet, read_patients, type_patients

ROWS = [
    ["id", "age", "race", "first_birth_age", "density", "bmi", "implants", "name"],
    ["007", "45", "white", "none", "c", "22.5", "no", "Zoë"],
    ["7", "52.5", "black", "24", "", "31.125", "yes", "a, b; c"],
    ["NA", "60", "", "", "a", "", "", ""],
]


def saved(rows=ROWS, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def workbook(**named_sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for title, rows in named_sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def with_cells(changes):
    return [[changes.get(cell, cell) for cell in row] for row in ROWS]


def read(data, **options):
    return read_patients(Upload("women.csv", data), **options)


def values(data, **options):
    return read(data, **options).frame.reset_index(drop=True)


def test_the_clean_file():
    frame = values(saved())
    assert frame["id"].tolist() == ["007", "7", "NA"]
    assert frame["age"].tolist() == [45, 52.5, 60]
    np.testing.assert_array_equal(frame["first_birth_age"], [np.inf, 24, np.nan])
    assert frame["implants"].isna().tolist() == [False, False, True]
    assert read(saved()).unused == ["name"]


DECIMAL_COMMAS = with_cells({"52.5": "52,5", "22.5": "22,5", "31.125": "31,125"})
AS_NUMBERS = with_cells({"45": 45, "52.5": 52.5, "22.5": 22.5, "24": 24, "c": 3})
SAME = {
    "semicolons and decimal commas": saved(DECIMAL_COMMAS, delimiter=";"),
    "quoted decimal commas": saved(DECIMAL_COMMAS),
    "tabs in UTF-16": saved(encoding="utf-16", delimiter="\t"),
    "Windows": saved(encoding="cp1252", lineterminator="\r\n"),
    "old Mac line ends": saved(lineterminator="\r"),
    "byte-order mark, all quoted": saved(encoding="utf-8-sig", quoting=csv.QUOTE_ALL),
    "titles": b"sep=,\nScreening, by age\n\n" + saved(),
    "padded title": saved([["Clinic export"] + [""] * 7, *ROWS]),
    "empty rows": saved([ROWS[0], [], ROWS[1], [""] * 8, [" "], *ROWS[2:], [], []]),
    "empty columns": saved([["", *row, ""] for row in ROWS]),
    "separator after the data only": saved([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "spaces and capitals": saved([[f" {cell.upper()} " for cell in row] for row in ROWS]),
    "other headings": saved(
        with_cells({"id": "Patient ID", "age": "Age (years)", "density": "BI-RADS density"})
    ),
    "other values": saved(
        with_cells({"none": "Nulliparous", "c": "3.0", "black": "African American", "no": "N"})
    ),
    "other unknowns and units": saved(with_cells({"": "N/A", "yes": "1", "45": "45 years"})),
    "workbook": workbook(Notes=[["Read me"]], Women=[["Title"], [], *AS_NUMBERS]),
}


@pytest.mark.parametrize("data", SAME.values(), ids=SAME)
def test_gives_the_clean_files_values(data):
    assert_frame_equal(values(data), values(saved()))


def test_a_dataframe_gives_the_same_values():
    frame = pd.DataFrame(AS_NUMBERS[1:], columns=ROWS[0]).replace({"": None})
    assert_frame_equal(read_patients(frame).frame, values(saved()))


@pytest.mark.parametrize(
    ("text", "encoding"), [("Zoë – 1€", "cp1252"), ("ER−", "utf-8"), ("Łęcka", "utf-16")]
)
def test_her_own_text_survives_its_encoding(text, encoding):
    assert read(saved(with_cells({"Zoë": text}), encoding)).sheet.cells["name"].iloc[0] == text


REFUSED = {
    "women.csv is empty": b" \n",
    "no rows below": saved(ROWS[:1]),
    "no column “age”": saved(with_cells({"age": "years"})),
    "row 5, column “race” holds “2”: Race and ethnicity must be white": b"T\n\n"
    + saved(with_cells({"black": "2"})),
    "row 2, column “age” holds “4S”": saved(with_cells({"45": "4S"})),
    "row 2, column “id” holds “7”.*more than one row": saved(with_cells({"007": "7"})),
    "row 3, column “id”: Patient id is missing": saved(with_cells({"7": ""})),
    "row 5: 2 cells where 8": saved([*ROWS, ["8", "50"]]),
    "row 2: more cells than headings": b"id,age,bmi\nA,50,22,5\n",
    "two columns headed “age”": saved(with_cells({"bmi": "age"})),
    "could each be age": saved(with_cells({"bmi": "AGE"})),
    "row 4: 4 cells where 3": b"id,age,race\nA,50,white\n\nid,age,race,density\nB,60,black,d\n",
    "“LCIS” could change who gets a risk": b"id,age,LCIS\nA,50,yes\n",
    "several sheets.*A and B": workbook(A=ROWS, B=ROWS),
    "cannot be read as a workbook": workbook(A=ROWS)[:500],
    "row 2: a quotation mark": b'id,age,name\nA,50,"open\nB,51,x\nC,52,y\n',
}


@pytest.mark.parametrize(("message", "data"), REFUSED.items(), ids=list(REFUSED))
def test_names_the_cause(message, data):
    with pytest.raises(TableError, match=message):
        read(data)


def test_a_sheet_can_be_chosen():
    assert len(values(workbook(A=ROWS, B=ROWS[:2]), sheet="B")) == 1


@pytest.mark.parametrize("heading", ["Height (in)", "alcohol"])
def test_a_heading_that_may_be_in_another_unit_is_not_taken(heading):
    assert read(f"id,age,{heading}\nA,50,2\n".encode()).unused == [heading]


def test_an_impossible_value_costs_only_its_row():
    table = read(b"id,age,biopsies\nA,50,99\nB,50,1\nC,50,1.5\n")
    (problem,) = table.problems
    assert problem.rows.tolist() == [True, False, True]
    assert "row 2, column “biopsies” holds “99” (and 1 other row)" in table.message(problem)


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("brca2", "BRCA2"),
        ("MLH1", "other"),
        ("BRCA1 positive", "BRCA1"),
        ("BRCA1/BRCA2", "yes"),
        ("BRCA1/2", "yes"),
        ("VUS", "no"),
        ("Y", "yes"),
    ],
)
def test_pathogenic_variants(typed, value):
    assert values(f"id,age,pathogenic_variant\nA,50,{typed}\n".encode()).iloc[0, 2] == value


def test_the_users_own_headings_and_codes():
    sheet = patients_sheet(Upload("a.csv", b"Nr;Alter;Kinder\nA;50;-9\nB;51;2\n"))
    table = type_patients(
        sheet,
        headings={"id": "Nr", "age": "Alter", "births": "Kinder"},
        codes={"births": {"-9": None}},
    )
    assert table.problems == ()
    np.testing.assert_array_equal(table.columns["births"], [np.nan, 2])


def test_percentages_and_a_comma_that_could_group_thousands():
    fields = [Number("risk", "Risk", low=0, high=1, proportion=True), Number("cost", "Cost")]

    def typed(data):
        return type_columns(read_sheet(Upload("a.csv", data), fields), fields).checked()

    table = typed(b'risk,cost\n1.67%,5\n"1,8 %",6\n0.02,7\n')
    assert table.columns["risk"].tolist() == [0.0167, 0.018, 0.02]
    with pytest.raises(TableError, match="holds “1,234”"):
        typed(b'risk,cost\n0.1,"1,234"\n')


def test_a_stray_cell_far_out_is_refused_before_it_takes_the_memory():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "id"
    book.save(stream)
    with pytest.raises(TooLargeError, match="reaches cell XFD1048576"):
        read(stream.getvalue())


def test_no_heading_or_spelling_is_declared_twice():
    headings = [heading for field in patient.TABLE for heading in field.headings]
    assert len(headings) == len(set(headings))
    for field in patient.FIELDS.values():
        for option in getattr(field, "options", ()):
            for spelling in (option.value, option.label, *option.spellings):
                assert field.value_of(spelling) == option.value


@pytest.mark.parametrize("kind", ["Windows", "workbook"])
@given(st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=4)), max_size=5))
def test_a_mangled_file_is_read_or_refused_in_our_own_words(kind, edits):
    data = bytearray(SAME[kind])
    for share, replacement in edits:
        place = int(share * len(data))
        data[place : place + 2] = replacement
    try:
        table = read(bytes(data))
    except InputError as error:
        assert "women.csv" in str(error)  # noqa: PT017
    else:
        assert len(table.columns["id"]) == len(table) > 0


def test_output_is_safe_in_a_spreadsheet_and_loses_nothing():
    texts = ["=1+1", "@x", "-cmd", "-1.5", 'a "b", c\nd', "Łęcka", None]
    frame = pd.DataFrame({"=h": texts, "risk": [1 / 3] * 6 + [np.nan], "n": range(7)})
    back = read_sheet(Upload("out.csv", csv_bytes(frame))).cells
    assert back["'=h"].tolist() == ["'=1+1", "'@x", "'-cmd", "-1.5", texts[4], "Łęcka", ""]
    assert (float(back["risk"].iloc[0]), back["risk"].iloc[-1]) == (1 / 3, "")


@given(st.lists(st.text('=+-@ \t\r\n",;.%e1aŁ', max_size=4), min_size=1))
def test_both_writers_guard_text_alike(texts):
    texts, stream = [*texts, "-1.5", "-1+1", "\tx"], io.BytesIO()
    write_columns({"=h": np.array(texts, dtype=object)}, stream)
    assert stream.getvalue().decode() == csv_bytes(pd.DataFrame({"=h": texts})).decode("utf-8-sig")


@pytest.mark.parametrize(
    "typed", ["BRCA1/2 negative", "BRCA1 neg", "no BRCA1", "BRCA2 VUS", "BRCA1?", "✓", "*"]
)
def test_a_doubtful_variant_is_neither_a_carrier_nor_unknown(typed):
    with pytest.raises(TableError, match="Pathogenic variant must be"):
        read(f"id,age,pathogenic_variant\nA,50,{typed}\n".encode())


def test_headings_with_a_hint_of_their_coding():
    data = b"id,age,Breast cancer (Y/N),Biopsies (n),Biopsy finding,Relatives (2nd degree)\n"
    table = read(data + b"A,50,Y,0,No biopsy,2\n")
    assert table.frame.iloc[0][["breast_cancer", "biopsies"]].tolist() == ["yes", 0]
    assert table.unused == ["Relatives (2nd degree)"]


def test_hispanic_origin_beside_race():
    rows = "A,50,White,Hispanic or Latino\nB,50,Black,Not Hispanic or Latino\nC,50,White,\n"
    table = read(f"id,age,Race,Ethnicity\n{rows}".encode())
    assert (list(table.columns["race"]), table.unused) == (["hispanic", "black", "white"], [])
    assert read(b"id,age,Race,Ethnicity\nA,50,White,Irish\n").unused == ["Ethnicity"]


def test_bcras_t1_is_her_age_whatever_other_columns_there_are():
    data = b"ID,age,T1,T2,N_Biop,HypPlas,AgeMen,Age1st,N_Rels,Race\nA,60,45,50,0,99,99,98,0,5\n"
    row = values(data).iloc[0]
    assert (row["age"], row["race"], row["first_birth_age"]) == (
        45,
        "hispanic_foreign_born",
        np.inf,
    )


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("biopsy_result,LCIS", "benign,yes"),
        ("biopsy_result,atypical_hyperplasia", "benign,1"),
        ("pathogenic_variant,BRCA1", ",positive"),
        ("pathogenic_variant,PALB2", "BRCA1,c.3113G>A"),
        ("BRCA1 status", "positive"),
        ("brca_mutation", "yes"),
        ("prior_lcis", "Y"),
        ("Hx of breast ca", "yes"),
        ("mantle radiation (y/n)", "y"),
    ],
)
def test_an_unread_column_that_would_change_her_risk_is_refused(headings, cells):
    with pytest.raises(TableError, match=r"row 2: the column .* could change who gets a risk"):
        read_patients(Upload("a.csv", f"id,age,{headings}\nA,50,{cells}\n".encode()))


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("LCIS,BRCA1,PALB2", "no,negative,N/A"),
        ("biopsy_result,LCIS", "lcis,yes"),
        ("pathogenic_variant,BRCA1", "BRCA1,positive"),
        ("mother_breast_cancer,p_brca1,brcapro_5y", "yes,0.1,0.02"),
    ],
)
def test_an_unread_column_that_adds_nothing_about_her_is_passed_over(headings, cells):
    table = read_patients(Upload("a.csv", f"id,age,{headings}\nA,50,{cells}\n".encode()))
    assert table.unused[-1] == headings.split(",")[-1]
