"""Tables with a row per person and a column per variant: PLINK's .raw, and dosage tables."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from prs_core.arrays import Integers
from prs_core.errors import GenotypeError
from prs_core.genotypes.containers import Lines, Member, damaged
from prs_core.genotypes.counts import Matrix, Store, called, from_dosages
from prs_core.genotypes.endings import LINES_COMPARED, check_ending
from prs_core.genotypes.formats.plink1 import ID_COLUMNS, allele_name, grid_of
from prs_core.genotypes.records import (
    EFFECT,
    UNSEEN,
    GenotypeFile,
    Records,
    Spelling,
    Style,
    coded_spellings,
)
from prs_core.genotypes.sites import Wanted, chromosome_number, loci_of
from prs_core.progress import Progress
from prs_core.sources import Upload, decode

if TYPE_CHECKING:
    from prs_core.tables.sheets import Sheet

_PLACED = re.compile(
    r"(?P<chrom>(?:chr)?\w{1,2})[_:\s-](?P<pos>\d{1,9})"
    r"(?:[_:\s-](?P<ref>[ACGT]+)[_:\s/>-](?P<alt>[ACGT]+))?",
    re.IGNORECASE,
)
_WITH_ALLELE = re.compile(r"(?P<id>.+)_(?P<counted>[^_(]+)(?:\(/(?P<other>[^)]+)\))?")
_AS_PLINK_HEADS = re.compile(
    r"(?P<id>.{0,20}rs\d+|\w{1,5}[_:]\d+(?:[_:][ACGT]+[_:][ACGT]+)?)"
    r"_(?P<counted>[ACGTDI]+|[0-4B])(?:\(/(?P<other>[^)]+)\))?",
    re.IGNORECASE,
)
_LAST_ALLELE = re.compile(
    r"(?P<id>.{0,20}rs\d+(?:[_:.]\d+)*)[_:.\s(-]{1,2}"
    r"(?:(?P<other>[ACGTDI]+)[_:.\s/>-])?(?P<counted>[ACGTDI]+)\)?",
    re.IGNORECASE,
)
_STRAY_ALLELE = re.compile(r"rs\d+(?:[\W_].{0,40})?[\W_][ACGT]+(?:[\W_]|$)", re.IGNORECASE)
"""In a heading of no known form, so that the column may count either allele."""
_VARIANT_HEADING = re.compile(rb"rs\d+|\d[_: ]\d{4,9}[_: ]?", re.IGNORECASE)
_UNNAMED_SHARE = 0.05
_NO_CALL = (-1, -9, 9, -99, 99, -999, 999)


def looks_like_raw(head: bytes) -> bool:
    return head.split(maxsplit=4)[:4] == [b"FID", b"IID", b"PAT", b"MAT"]


def looks_like_dosage_table(head: bytes) -> bool:
    """A workbook, or text with a heading row that names variants."""
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return True
    rows = head.splitlines()[:20]
    starts_with_id = re.match(rb'\W*sample[ _]?id"?\s*[,;\t|]', head, re.IGNORECASE)
    return bool(starts_with_id) or any(len(_VARIANT_HEADING.findall(row)) >= 5 for row in rows)


def _column(heading: str, *, names_allele: bool) -> tuple[str, int, Spelling]:
    """A heading's id, locus and alleles. The column counts the second allele."""
    name, counted, other = heading, None, UNSEEN
    if found := _WITH_ALLELE.fullmatch(heading) if names_allele else _alleles_in(heading):
        name, counted = found["id"], allele_name(found["counted"].encode())
        other = allele_name((found["other"] or "0").encode())
    placed = _PLACED.fullmatch(name)
    locus = int(loci_of(chromosome_number(placed["chrom"]), int(placed["pos"]))) if placed else 0
    if placed and placed["ref"]:
        # In a .raw file the id stays as it was, whichever of its alleles is counted.
        ref, alt = placed["ref"].upper(), placed["alt"].upper()
        for pair in ((ref, alt), (alt, ref)):
            fits = other in (UNSEEN, pair[0]) and counted in (UNSEEN, pair[1])
            if counted is None or (fits and (other or counted)):
                return name, locus, Spelling(Style.ANY_ORDER, pair)
    if counted is None:
        counted = UNSEEN if _STRAY_ALLELE.search(heading) else EFFECT
    return name, locus, Spelling(Style.AS_HEADED, (other, counted))


def _alleles_in(heading: str) -> re.Match[str] | None:
    """For a dosage table's heading, unless it is just a position and two alleles."""
    if _PLACED.fullmatch(heading):
        return None
    return _AS_PLINK_HEADS.fullmatch(heading) or _LAST_ALLELE.fullmatch(heading)


def _wanted_columns(
    headings: Sequence[str], wanted: Wanted, *, names_allele: bool
) -> tuple[Integers, Records]:
    columns = [_column(heading, names_allele=names_allele) for heading in headings]
    names = [name for name, _, _ in columns]
    loci = np.array([locus for _, locus, _ in columns], dtype=np.int64)
    additive = np.array([not heading.endswith("_HET") for heading in headings], dtype=bool)
    kept = np.flatnonzero((wanted.at(loci) | wanted.named(names)) & additive)
    codes, spellings = coded_spellings(columns[place][2] for place in kept)
    kept_names = [names[place] for place in kept]
    return kept, Records.of(loci[kept], kept_names, codes, spellings, np.arange(len(kept)) - 1)


def _stored(counts: Matrix) -> Store:
    store = Store()
    store.add(counts)
    return store


def _lacks_alleles(records: Records, counts: Matrix) -> bool:
    """PLINK heads a homozygous column `rs1_0`, so only heterozygous sites would count."""
    unnamed = np.array([not any(s.alleles) for s in records.spellings], dtype=bool)[records.codes]
    return bool(called(counts[unnamed]).any(axis=1).sum() > _UNNAMED_SHARE * len(records))


def _check_last_row(name: str, data: bytes, sheet: "Sheet") -> None:
    """A row that was cut short would pass for a note below the table."""
    if sheet.separator and not data.rstrip(b"\0").endswith((b"\n", b"\r")):
        lines = decode(data).encode().splitlines()[sheet.cells.index[0] - 1 :][-LINES_COMPARED:]
        rows = list(filter(bytes.strip, lines))
        check_ending(name, rows, lambda row: row.split(sheet.separator.encode()), alike_from=1)


def read_raw(member: Member, wanted: Wanted, progress: Progress) -> GenotypeFile:
    lines = Lines(member, progress)
    headings = lines.take().decode(errors="replace").split()
    kept, records = _wanted_columns(headings[ID_COLUMNS:], wanted, names_allele=True)
    samples: list[str] = []
    counts: list[Matrix] = [np.zeros((len(kept), 0), np.float32)]
    for chunk in lines:
        grid = grid_of(chunk, len(headings), member.name)
        samples += grid.strings(*grid.span(1))
        starts, ends = grid.ends[:, kept + ID_COLUMNS - 1] + 1, grid.ends[:, kept + ID_COLUMNS]
        try:
            values = grid.numbers(starts.ravel(), ends.ravel(), (b"NA",))
        except ValueError:
            raise damaged(member.name, "a count is neither a number nor NA") from None
        counts.append(from_dosages(values).reshape(starts.shape).T)
    whole = np.concatenate(counts, axis=1)
    check_ending(member.name, lines.ending, alike_from=ID_COLUMNS)
    if _lacks_alleles(records, whole):
        raise GenotypeError(
            f"{member.name} does not name the allele at sites where everyone in it is homozygous. "
            "Give the .bed, .bim and .fam, or export it with `--recode A include-alt`."
        )
    store, variants = _stored(whole), len(headings) - ID_COLUMNS
    return GenotypeFile(member.name, "PLINK 1 raw", samples, variants, records, store)


def read_dosage_table(member: Member, wanted: Wanted, progress: Progress) -> GenotypeFile:
    import pandas as pd

    from prs_core.fields import Number, Text, simplify
    from prs_core.tables import read_sheet
    from prs_core.tables.cells import as_numbers, as_text
    from prs_core.tables.sheets import LIMIT_MB

    sample = Text("sample_id", "Sample id", spellings=("id", "IID", "sample"))
    data = member.content(LIMIT_MB)
    sheet = read_sheet(Upload(member.name, data), [sample])
    _check_last_row(member.name, data, sheet)
    headings = list(sheet.cells.columns)
    id_names = map(simplify, (sample.name, *sample.spellings))
    ids = next((h for name in id_names for h in headings if simplify(h) == name), None)
    if ids is None:
        raise GenotypeError(
            f"{member.name} has no column sample_id. A dosage table has that column, and one per "
            "variant, headed like 1_7917076_G_A or rs707475."
        )
    samples = as_text(sheet.cells[ids]).tolist()
    if "" in samples:
        raise GenotypeError(f"{member.name}, row {sheet.cells.index[samples.index('')]}: no {ids}.")
    headings.remove(ids)
    kept, records = _wanted_columns(headings, wanted, names_allele=False)
    dosage = Number(name="dosage", label="Dosage", low=0, high=2)
    counts = np.empty((len(kept), len(samples)), np.float32)
    step = max(1_000_000 // len(samples), 1)
    for start in range(0, len(kept), step):
        progress(start / len(kept), f"Reading {member.name}")
        cells = sheet.cells[[headings[place] for place in kept[start : start + step]]]
        column = pd.concat([column for _, column in cells.items()], ignore_index=True)
        values, unreadable = as_numbers(column, dosage, {}, sheet.separator)
        dosages = from_dosages(values)
        # A 3 is no missing call: the whole table may count from 1.
        unreadable |= np.isnan(dosages) & ~np.isnan(values) & ~np.isin(values, _NO_CALL)
        if unreadable.any():
            place, row = divmod(int(unreadable.argmax()), len(samples))
            raise GenotypeError(
                f"{member.name}, row {cells.index[row]}, column {cells.columns[place]}: not a "
                "number from 0 to 2. Give the count of the effect allele, or leave the cell empty."
            )
        counts[start : start + step] = dosages.reshape(-1, len(samples))
    if _lacks_alleles(records, counts):
        raise GenotypeError(
            f"{member.name} has headings that do not show which allele is counted. Head each "
            "column like rs707475_A or 1_7917076_G_A, with the counted allele last."
        )
    return GenotypeFile(
        member.name, "Dosage table", samples, len(headings), records, _stored(counts)
    )
