"""The stated limits on users' input, each at its value and just past it.

Limits that would cost seconds are lowered.
"""

import gzip
import io
import json
import zipfile
from functools import partial
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from pages.common.hosting import mode
from prs_core.errors import InputError, TooLargeError
from prs_core.genotypes import containers
from prs_core.genotypes.formats import plink1
from prs_core.pedigree import editing
from prs_core.pedigree.columns import Families
from prs_core.pedigree.family import Pedigree, Person
from prs_core.pedigree.formats import (
    bayesmendel,
    canrisk,
    canrisk_bytes,
    canrisk_losses,
    read_families,
)
from prs_core.scores import catalog_rows, saved
from prs_core.scores.loading import load_score
from prs_core.scores.scoring import score_genotypes
from prs_core.simulation.genotype_files import vcf_bytes
from prs_core.sources import Upload
from prs_core.tables import sheets, workbooks
from prs_core.tables.patients import read_patients
from prs_core.training import genes, kinship
from prs_core.training import settings as training
from prs_core.training.phenotypes import match_phenotypes, read_phenotype_table
from prs_core.validation.analysis import Analysis, Plan
from prs_core.validation.entry import load_cohort
from prs_core.validation.layout import cohort_sheet, named_layout
from prs_core.validation.study import Settings
from prs_core.visit.file import read_visit
from tests.fuzz.targets import CALLS, TESTS
from tests.genotypes.layouts import WRITERS, bcf_of, bed, uploads, zipped
from tests.pedigree.test_pedigree_formats import BAYESMENDEL
from tests.tables.exports import as_ods, as_text, as_workbook

PAIR = [["id", "age"], ["a", "50"], ["b", "60"]]
VCF = vcf_bytes(CALLS)
TABLE = WRITERS["dosages"](CALLS)["a.csv"]


def people(files):
    return len(score_genotypes(uploads(files), ancestry="EUR").sample_ids)


def zip_entries(past):
    notes = {f"{number}.log": b"." for number in range(9 + past)}
    with mock.patch.object(containers, "ZIP_ENTRIES_LIMIT", 10):
        return people({"a.zip": zipped({"a.vcf": VCF} | notes)})


def line(past):
    with mock.patch.multiple(containers, LINE_LIMIT=5_000, _CHUNK=777):
        return people({"a.vcf": b"##".ljust(5_000 + past) + b"\n" + VCF})


def unpacked_size(past):
    data = VCF + b" " * 3_000_000
    packed = gzip.compress(data)
    with mock.patch.object(containers, "UNPACKED_ALLOWANCE", len(data) - 200 * len(packed) - past):
        return people({"a.gz": packed})


def unpacked_size_of_a_zip(past):
    data = VCF + b" " * 3_000_000
    packed = zipped({"a.vcf": data})
    allowance = len(data) - 200 * len(packed) + (-1 if past else 200 * 100)  # less its contents
    with mock.patch.object(containers, "UNPACKED_ALLOWANCE", allowance):
        return people({"a.zip": packed})


def unpacked_lines(past):
    return people({"a.gz": gzip.compress(VCF + b"\n" * (499_000 + 11_000 * past))})


def bcf_records(past):
    pytest.importorskip("pysam")
    packed = bcf_of(VCF)
    with mock.patch.object(containers, "LINES_ALLOWANCE", 313 - len(packed) - past):
        return people({"a.bcf": packed})


def packed_bed(past):
    files = bed(CALLS)
    size = len(files["a.bed"]) - past
    with mock.patch.object(plink1, "PACKED_BED_LIMIT_MB", (size + 0.5) / 10**6):
        return people({"a.zip": zipped(files)})


def dosage_table(past):
    with mock.patch.object(sheets, "LIMIT_MB", 1):
        return people({"a.csv": (TABLE + (b" " * 9_999 + b"\n") * 100)[: 10**6 + past]})


def dosage_columns(past):
    """The headings alone are longer than the longest cell that `csv` takes."""
    more = [f",{number}_{'7' * 400}".encode() for number in range(400 + past)]
    rows = [row + b",1" * len(more) for row in TABLE.splitlines()[1:]]
    with mock.patch.object(sheets, "LIMIT_COLUMNS", 1 + 313 + 400):
        return people({"a.csv": b"\n".join([TABLE.splitlines()[0] + b"".join(more), *rows])})


def scoring_rows(past):
    data = b"rsID\teffect_allele\teffect_weight\n" + b"rs1\tA\t1\n" * (100 + past)
    with mock.patch.object(catalog_rows, "VARIANTS_LIMIT", 100):
        return load_score(Upload("score", data))


def saved_model(past):
    data = (TESTS / "training/data/trees-version-1.json").read_bytes().ljust(10**6 + past)
    with mock.patch.object(saved, "LIMIT_MB", 1):
        return load_score(Upload("score", gzip.compress(data)))


def visit(past):
    data = (TESTS / "visit/data/version-1.json").read_bytes()
    return read_visit(Upload("visit.json", data.ljust(5_000_000 + past)))


def canrisk_file(past):
    data = canrisk_bytes(Families.of({"A": editing.alone()})).ljust(10**6 + past)
    with mock.patch.object(canrisk, "LIMIT_MB", 1):
        return read_families(Upload("a.txt", data))


def bayesmendel_file(past):
    data = BAYESMENDEL.removeprefix('"",').replace(",", " ").encode().ljust(10**6 + past, b"\n")
    with mock.patch.object(bayesmendel, "LIMIT_MB", 1):
        return read_families(Upload("a.txt", data))


def workbook_unpacked(past):
    book = as_workbook(PAIR)
    size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(book.data)).infolist())
    with mock.patch.object(workbooks, "LIMIT_UNPACKED_MB", (size - past + 0.5) / 10**6):
        return read_patients(book)


def workbook_cells(save, columns, past):
    """A wide .xlsx sheet is measured before it is loaded, and the others afterwards."""
    with mock.patch.object(workbooks, "LIMIT_CELLS", 3 * columns - past):
        return read_patients(save([[*row, *map(str, range(columns - 2))] for row in PAIR]))


def workbook_columns(past):
    with mock.patch.object(sheets, "LIMIT_COLUMNS", 2 - past):
        return read_patients(as_workbook(PAIR))


def gene_rows(past):
    with mock.patch.object(genes, "_MOST_GENES", 5):
        return len(genes.read_genes(Upload("a.bed", b"1 5 9 A\n" * (5 + past))))


def related_pairs(past):
    same = np.tile(np.float32([0, 1, 2, 1] * 16)[:, None], 4)
    with mock.patch.object(kinship, "_MOST_PAIRS", 6 - past):
        return kinship.find_relatives(same)


def relatives_added(past):
    with mock.patch.object(editing, "MAX_PEOPLE", 10):
        return editing.three_generations({"sisters": 3 + past})


@pytest.mark.parametrize(
    ("read", "message"),
    [
        (zip_entries, "more than 10 files"),
        (line, "has a line of more than"),
        (unpacked_size, "200 times its size"),
        (unpacked_size_of_a_zip, "200 times its size"),
        (unpacked_lines, "more lines than it has bytes"),
        (bcf_records, "more lines than it has bytes"),
        (packed_bed, "a.bed unpacks to more than"),
        (dosage_table, "larger than 1 MB"),
        (dosage_columns, "714 columns"),
        (scoring_rows, "more than 100 rows"),
        (saved_model, "more than 1 MB"),
        (visit, "larger than 5 MB"),
        (canrisk_file, "larger than 1 MB"),
        (bayesmendel_file, "larger than 1 MB"),
        (workbook_unpacked, "unpacks to over"),
        (partial(workbook_cells, as_workbook, 27), "reaches cell AA3, which is over 80 cells"),
        (partial(workbook_cells, as_workbook, 2), "row 3 and column 2, which is over 5 cells"),
        (partial(workbook_cells, as_ods, 2), "row 3 and column 2, which is over 5 cells"),
        (workbook_columns, "more than 1 columns"),
        (gene_rows, "more than 5 genes"),
        (related_pairs, "More than 5 pairs"),
        (relatives_added, "at most 10 people"),
    ],
)
def test_at_the_limit_and_past_it(read, message):
    assert read(past=0)
    with pytest.raises(TooLargeError, match=message):
        read(past=1)


def cohort(years=10, groups=2, risks=1, groupings=1):
    rows = np.arange(200)
    table = {"id": rows, "follow_up_years": years, "outcome": rows % 3 // 2, "ward": rows % groups}
    columns = {f"risk{n}": (rows + n) % 90 / 1000 + 0.01 for n in range(risks)}
    table = pd.DataFrame(table | columns).assign(ward=lambda frame: "w" + frame.ward.astype(str))
    by = [f"ward{n}" for n in range(groupings)]
    sheet = cohort_sheet(table.assign(**dict.fromkeys(by, table.ward)))
    layout = named_layout(sheet, risks=list(columns), scores=[], columns={}, codes={}, joined=False)
    plan = Plan(Settings(replicates=0), None, by, [])
    return Analysis(load_cohort(sheet, layout), plan).risk_design


def own_codes(count):
    sheet = cohort_sheet(pd.DataFrame({"outcome": [f"c{n}" for n in range(count)]}))
    codes = {"outcome": dict.fromkeys(sheet.cells["outcome"], "none")}
    return named_layout(sheet, risks=[], scores=[], columns={}, codes=codes, joined=False)


def headings_in_row(number):
    return read_patients(as_text([["A title"]] * (number - 1) + PAIR))


def notes_below(count):
    return len(read_patients(as_text(PAIR + [["A note."]] * count))) == 2


def scoring_headings_in_line(number):
    header = b"# a comment\n" * (number - 1)
    return load_score(Upload("score", header + b"rsID\teffect_allele\teffect_weight\nrs1\tA\t1\n"))


def network_layers(count):
    layers = [{"weights": [[1.0]], "bias": [0.0]}] * count
    model = json.loads((TESTS / "training/data/network-version-1.json").read_bytes())
    model["variants"] = model["variants"][:1]
    model["model"] |= {"mean": [1.0], "sd": [1.0], "layers": layers, "output": [1.0]}
    return load_score(Upload("score", json.dumps(model).encode()))


def twin_pairs(count):
    people = [Person("f", "male"), Person("m", "female")]
    people += [Person(f"t{n}", "female", "f", "m", twin=str(n // 2)) for n in range(2 * count)]
    return canrisk_bytes(Families.of({"A": Pedigree(tuple(people), "m")}))


def in_a_demo(what, count):
    with mock.patch.object(mode, "current", return_value=mode.Mode(demo=True)):
        return mode.check_demo_limit(count, what) is None


def covariates(count):
    ids, names = list(map(str, range(99))), tuple(f"c{n}" for n in range(count))
    table = pd.DataFrame(np.random.default_rng(0).random((99, count)), columns=names)
    phenotypes = read_phenotype_table(table.assign(id=ids, case=np.arange(99) % 2))
    return match_phenotypes(phenotypes, ids, training.Settings(adjust=names))


@pytest.mark.parametrize(
    ("make", "limit", "message"),
    [
        (lambda n: cohort(years=n), 50, "over 50 years"),
        (lambda n: cohort(groups=n), 50, "more than 50 different values"),
        (lambda n: cohort(risks=n), 30, "At most 30 columns"),
        (lambda n: Settings(replicates=n), 20_000, "20,000 bootstrap"),
        (lambda n: cohort(groupings=n), 20, "at most 20 columns"),
        (own_codes, 40, "too many different values"),
        (covariates, 60, "more than 60 terms"),
        (headings_in_row, 50, "row 51"),
        (notes_below, 20, "1 cell where 2 are expected"),
        (scoring_headings_in_line, 1_000, "no column effect_allele"),
        (network_layers, 20, "layers"),
        (twin_pairs, 10, "at most 10 pairs of twins"),
        (partial(in_a_demo, "relatives"), 60, "at most 60 relatives"),
        (partial(in_a_demo, "bootstrap replicates"), 1_000, "at most 1,000 bootstrap"),
    ],
)
def test_a_count_at_the_limit_and_past_it(make, limit, message):
    assert make(limit)
    with pytest.raises(InputError, match=message):
        make(limit + 1)


def test_a_zips_list_of_contents_is_read_once():
    data = zipped({"a.vcf": VCF} | {f"{number}.txt": b"." for number in range(20)})
    with mock.patch.object(zipfile, "ZipFile", wraps=zipfile.ZipFile) as opened:
        assert people({"a.zip": data}) == 3
    assert opened.call_count == 1


def test_a_family_of_1000_and_of_1001():
    def family(size):
        rows = ["id,father,mother,sex,counselee,age,breast_age", "1,,,M,,70,", "2,,,F,yes,70,"]
        rows += [f"{number},1,2,F,,40," for number in range(3, size + 1)]
        return read_families(Upload("a.csv", "\n".join(rows).encode()))

    assert len(family(1_000).people) == 1_000
    with pytest.raises(InputError, match="more than 1,000 people"):
        family(1_001)


@pytest.mark.parametrize(("size", "told"), [(275, False), (276, True)])
def test_a_family_too_large_for_canrisk(size, told):
    people = [Person("f", "male"), Person("m", "female")]
    people += [Person(str(n), "female", "f", "m") for n in range(size - 2)]
    assert ("limit of 275" in str(canrisk_losses(Pedigree(tuple(people), "m")))) == told


@pytest.mark.parametrize(("alleles", "missing"), [(255, 0), (256, 1), (20_000, 1)])
def test_a_variant_with_very_many_alleles(alleles, missing):
    more = b"".join(b",<%d>" % number for number in range(alleles - 2))
    data = VCF.replace(b"A\t.\tPASS\t.\tGT", b"A" + more + b"\t.\tPASS\t.\tGT:GP", 1)
    scored = score_genotypes(Upload("a.vcf", data), ancestry="EUR")
    assert scored.columns()["variants_missing"].tolist() == [missing] * 3
