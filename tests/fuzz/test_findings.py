"""Spoiled tables that have got past their readers' checks."""

import io
import zipfile

import pytest

from prs_core.errors import InputError, TableError, TooLargeError
from prs_core.sources import Upload
from prs_core.tables.patients import read_patients
from prs_core.tables.workbooks import rows_by_sheet
from prs_core.training.genes import read_genes
from tests.fuzz.table_targets import TESTS
from tests.genotypes.layouts import zipped
from tests.tables.exports import as_workbook


@pytest.mark.parametrize("position", ["9" * 5_000, "²"], ids=["long", "raised"])
def test_a_genes_position_that_is_digits_but_no_number(position):
    with pytest.raises(InputError, match="line 2: this is neither GTF nor BED"):
        read_genes(Upload("a.bed", f"1 5 9 A\n1 5 {position} B\n".encode()))


def test_a_workbook_that_makes_its_library_panic():
    data = bytearray((TESTS / "fuzz/data/patients.xls").read_bytes())
    data[1754:1758] = b"\3\0\0\0"
    with pytest.raises(TableError, match="cannot be read as a workbook"):
        read_patients(Upload("a.xls", bytes(data)))


def test_a_cell_far_beyond_the_size_that_its_sheet_states():
    archive = zipfile.ZipFile(io.BytesIO(as_workbook([["id", "age"], ["a", "50"]]).data))
    parts = {name: archive.read(name).replace(b'"B2"', b'"ZZ99999"') for name in archive.namelist()}
    with pytest.raises(TooLargeError, match="reaches cell ZZ99999"):
        read_patients(Upload("a.xlsx", zipped(parts)))


def test_the_empty_rows_above_a_stray_cell_are_not_held():
    book = as_workbook(
        [[], ["", "id", "age"], [], ["", "a", "50"], *[[]] * 5_000, ["", "b", "old"]]
    )
    assert list(rows_by_sheet(book.name, book.data, "Data")["Data"]) == [2, 4, 5_005]
    with pytest.raises(TableError, match="row 5005, column “age”"):
        read_patients(book)
