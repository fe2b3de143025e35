"""PLINK 2 sets: .pgen with .pvar and .psam, through pgenlib."""

from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from prs_core.arrays import Integers
from prs_core.errors import GenotypeError
from prs_core.genotypes.containers import Lines, Member, damaged
from prs_core.genotypes.counts import Matrix, assemble, from_dosages
from prs_core.genotypes.formats.plink1 import (
    allele_name,
    check_last_variant,
    column_of,
    read_bim,
    read_fam,
)
from prs_core.genotypes.formats.vcf import stated_build
from prs_core.genotypes.formats.vcf_calls import passes
from prs_core.genotypes.records import GenotypeFile, Records, Spelling, Style
from prs_core.genotypes.sites import Wanted
from prs_core.genotypes.text import Grid, spaced_grid
from prs_core.progress import Progress

ALLELE_BITS = 8
"""A row is a variant's number in the file, followed by this many bits for the allele."""


def looks_like_pgen(head: bytes) -> bool:
    return head[:2] == b"\x6c\x1b" and head[2:3] in (b"\x02", b"\x03", b"\x04", b"\x10", b"\x11")


@dataclass(frozen=True)
class Pgen:
    path: Path
    name: str
    people: int
    allele_counts: Integers
    has_dosages: bool

    def read(self, rows: Integers, people: range) -> Matrix:
        import pgenlib

        variants, alleles = (rows >> ALLELE_BITS).astype(np.uint32), rows & 0xFF
        simple = self.allele_counts[variants] == 2
        subset = np.array(people, np.uint32) if len(people) < self.people else None
        offsets = None
        if (self.allele_counts > 2).any():
            offsets = np.append(0, np.cumsum(self.allele_counts)).astype(np.uintp)
        try:
            with pgenlib.PgenReader(
                bytes(self.path), self.people, len(self.allele_counts), subset, offsets
            ) as reader:
                counts = self._biallelic(reader, variants[simple], len(people))
                if simple.all():
                    return counts
                pieces = [(np.flatnonzero(simple), counts)]
                for place in np.flatnonzero(~simple):
                    calls = np.empty(len(people), np.int8)
                    reader.read(variants[place], calls, alleles[place])
                    pieces.append((np.array([place]), np.maximum(calls, -1).view(np.uint8)))
        except RuntimeError:
            raise damaged(
                self.name, "it cannot be read, or does not fit its .pvar and .psam"
            ) from None
        return assemble(pieces, len(rows), len(people))

    def _biallelic(self, reader: Any, variants: Integers, people: int) -> Matrix:
        counts = np.empty((len(variants), people), np.float32 if self.has_dosages else np.int8)
        if len(variants):
            (reader.read_dosages_list if self.has_dosages else reader.read_list)(variants, counts)
        if self.has_dosages:
            return from_dosages(counts)
        return np.maximum(counts, np.full(people, -1, np.int8), out=counts).view(np.uint8)


def _read_psam(psam: Member) -> list[str]:
    lines = Lines(psam)
    if not lines.peek().startswith(b"#"):
        return read_fam(psam)
    while lines.peek().startswith(b"#"):
        headings = lines.take().lstrip(b"#").split()
    if b"IID" not in headings:
        raise damaged(psam.name, "its heading has no IID column")
    return column_of(lines, headings.index(b"IID"), len(headings))


def _read_pvar(
    pvar: Member, style: Style, wanted: Wanted, progress: Progress
) -> tuple[Records, Integers, str | None]:
    """The wanted variants, every variant's number of alleles, and the build in the header."""
    lines = Lines(pvar, progress)
    header = []
    while lines.peek().startswith(b"##"):
        header.append(lines.take().decode(errors="replace"))
    if not lines.peek().startswith(b"#"):
        records, numbers, total = read_bim(pvar, wanted, progress)
        return replace(records, rows=numbers << ALLELE_BITS), np.full(total, 2, np.uint8), None
    headings = lines.take().split()
    if headings[:5] != [b"#CHROM", b"POS", b"ID", b"REF", b"ALT"]:
        raise damaged(pvar.name, "its columns do not begin #CHROM, POS, ID, REF, ALT")
    parts, allele_counts, total = [], [np.zeros(0, np.uint8)], 0
    for chunk in lines:
        grid = Grid(chunk, len(headings))
        if not (grid.is_regular or (grid := spaced_grid(chunk, len(headings))).is_regular):
            raise damaged(pvar.name, f"not every line has {len(headings)} columns")
        records = _pvar_records(grid, headings, style, wanted)
        parts.append(replace(records, rows=(records.rows + total) << ALLELE_BITS))
        commas, (starts, ends) = grid.find(ord(",")), grid.span(4)
        allele_counts.append(
            (2 + commas.searchsorted(ends) - commas.searchsorted(starts)).astype(np.uint8)
        )
        total += grid.rows
    check_last_variant(lines, 3)
    return Records.joined(parts), np.concatenate(allele_counts), stated_build(header)


def _pvar_records(grid: Grid, headings: list[bytes], style: Style, wanted: Wanted) -> Records:
    loci, _ = grid.loci(0, 1)
    keep = wanted.keeps(loci, lambda: grid.strings(*grid.span(2)))
    rows = np.flatnonzero(keep)
    codes, texts = grid.coded(grid.span(3, rows)[0], grid.span(4, rows)[1])
    spellings = [
        Spelling(style, tuple(map(allele_name, text.replace(b"\t", b",").split(b","))))
        for text in texts
    ]
    names = grid.strings(*grid.span(2, rows)) if wanted.needs_names else None
    records = Records.of(loci[rows], names, codes, spellings, rows)
    if b"FILTER" not in headings:
        return records
    codes, filters = grid.coded(*grid.span(headings.index(b"FILTER"), rows))
    return replace(records, filtered=~np.array([passes(text) for text in filters], bool)[codes])


def read_pgen(
    pgen: Member, pvar: Member, psam: Member, wanted: Wanted, progress: Progress
) -> GenotypeFile:
    if find_spec("pgenlib") is None:
        raise GenotypeError(
            f"{pgen.name} is a PLINK 2 file, which cannot be read on this system. Convert it with "
            "`plink2 --pfile NAME --export vcf bgz vcf-dosage=DS`."
        )
    head = pgen.head()
    if len(head) < 12:
        raise damaged(pgen.name, "its header stops short")
    mode, control = head[2], head[11]
    # A set converted from PLINK 1 marks its reference alleles as provisional.
    style = Style.ANY_ORDER if control >> 6 > 1 else Style.REFERENCE_FIRST
    has_dosages = mode != 0x02 and not (mode >= 0x10 and control & 0x0F < 4)
    samples = _read_psam(psam)
    records, allele_counts, build = _read_pvar(pvar, style, wanted, progress)
    if not len(allele_counts):
        raise damaged(pvar.name, "it lists no variants")
    with pgen.on_disk() as path:
        counts = Pgen(path, pgen.name, len(samples), allele_counts, has_dosages)
        file = GenotypeFile(
            pgen.name, "PLINK 2 pgen", samples, len(allele_counts), records, counts, build
        )
        # Reading the last variant shows whether the file is whole.
        counts.read(np.array([(file.variants - 1) << ALLELE_BITS | 1]), range(len(samples)))
        return file if pgen.is_on_disk else file.detached()
