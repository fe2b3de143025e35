"""A workbook's library holds every cell up to the last, and ends the process if it cannot."""

import io
import zipfile

import pytest

from prs_core.errors import TooLargeError
from prs_core.sources import Upload, zipped
from prs_core.tables.patients import read_patients
from tests.tables.exports import as_ods


def with_a_cell_in_column_1000(row):
    archive = zipfile.ZipFile(io.BytesIO(as_ods([["id", "age"], ["A", "50"]]).data))
    stray = (
        f'<table:table-row table:number-rows-repeated="{row - 3}"><table:table-cell/>'
        '</table:table-row><table:table-row><table:table-cell table:number-columns-repeated="999"/>'
        '<table:table-cell office:value-type="float" office:value="1"/></table:table-row>'
    ).encode()
    end = b'<table:table-row table:number-rows-repeated="1048000">'
    parts = (
        Upload(name, archive.read(name).replace(end, stray + b"<table:table-row>"))
        for name in archive.namelist()
    )
    return Upload("a.ods", zipped(parts))


def test_a_stray_cell_far_out_in_an_ods_file_is_refused_before_it_takes_the_memory():
    with pytest.raises(TooLargeError, match=r"a\.ods takes over 500 MB of memory"):
        read_patients(with_a_cell_in_column_1000(row=90_000))
