"""BGEN, through the `bgen` package."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import combinations_with_replacement, islice
from pathlib import Path
from typing import Any

import numpy as np

from prs_core.arrays import Integers
from prs_core.errors import GenotypeError, InputError
from prs_core.genotypes.containers import Lines, Member, damaged
from prs_core.genotypes.counts import Matrix
from prs_core.genotypes.endings import check_ending, cut_short
from prs_core.genotypes.formats.plink1 import allele_name
from prs_core.genotypes.formats.plink2 import ALLELE_BITS
from prs_core.genotypes.records import GenotypeFile, Records, Spelling, Style, coded_spellings
from prs_core.genotypes.sites import Wanted, chromosome_number, loci_of
from prs_core.progress import Progress

_VARIANTS_AT_ONCE = 20_000


@contextmanager
def _as_damage(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, RuntimeError, OSError, IndexError, MemoryError, OverflowError):
        raise damaged(name, "its variants cannot be read to the end") from None


def _open(path: Path) -> Any:
    from bgen import BgenReader

    return BgenReader(path, delay_parsing=True)


def _check_index(reader: Any, name: str) -> None:
    """The library finds variants by a .bgi beside the file, which may list only some of them."""
    with suppress(sqlite3.Error):
        if len(reader) == reader.header.nvariants:
            return
    raise GenotypeError(f"{name}.bgi is not an index of all of {name}. Move it away or remake it.")


class Bgen:
    """Keeps the file open, because each opening must walk all its variants to find one."""

    def __init__(self, path: Path, name: str) -> None:
        self._path, self._name, self._lock = path, name, threading.Lock()
        self.reader = _open(path)
        _check_index(self.reader, name)

    def __reduce__(self) -> tuple[type["Bgen"], tuple[Path, str]]:
        return Bgen, (self._path, self._name)

    def read(self, rows: Integers, people: range) -> Matrix:
        counts = np.empty((len(rows), len(people)), np.float32)
        with self._lock, _as_damage(self._name):
            for place, row in enumerate(rows.tolist()):
                variant = self.reader[row >> ALLELE_BITS]
                counts[place] = _dosages(variant, row & 0xFF)[people.start : people.stop]
        return counts.clip(0, 2, out=counts)


def _dosages(variant: Any, allele: int) -> Matrix:
    alleles, ploidy = len(variant.alleles), variant.ploidy
    if alleles == 2 and ploidy.tobytes() == b"\x02" * len(ploidy):
        return variant.alt_dosage
    diploid = ploidy == 2
    if variant.is_phased:
        copies = [int(each == allele) for each in range(alleles)] * 2
    else:
        pairs = sorted(combinations_with_replacement(range(alleles), 2), key=lambda p: p[::-1])
        copies = [pair.count(allele) for pair in pairs]
    if not diploid.any():
        return np.full(len(diploid), np.nan)
    return np.where(diploid, variant.probabilities[:, : len(copies)] @ copies, np.nan)


def _sample_ids(reader: Any, bgen: Member, sample_file: Member | None) -> list[str]:
    if sample_file is None:
        if not reader.header.has_sample_ids:
            raise GenotypeError(f"{bgen.name} holds no sample ids. Add {bgen.stem}.sample.")
        return list(reader.samples)
    lines = Lines(sample_file)
    headings, _types = lines.take().upper().split(), lines.take()
    column = int(headings[1:2] == [b"ID_2"])
    ids = [row[column].decode(errors="replace") for row in lines.rows() if len(row) > column]
    if lines.ending and len(lines.ending[-1].split()) < len(headings):
        raise cut_short(lines.name)
    if column == len(headings) - 1:
        check_ending(lines.name, lines.ending)
    if len(ids) != reader.header.nsamples:
        raise GenotypeError(
            f"{sample_file.name} lists {len(ids):,} people, but {bgen.name} holds "
            f"{reader.header.nsamples:,}. They are not of one set."
        )
    return ids


def _kept(batch: list[tuple[str, int, str, list[str]]], above: int, wanted: Wanted) -> Records:
    chromosomes, positions, names, alleles = zip(*batch, strict=True)
    numbers = {name: chromosome_number(name) for name in set(chromosomes)}
    loci = loci_of([numbers[name] for name in chromosomes], positions)
    keep = wanted.keeps(loci, lambda: names) & np.array([len(each) > 1 for each in alleles])
    rows = np.flatnonzero(keep)
    codes, spellings = coded_spellings(
        Spelling(Style.ANY_ORDER, tuple(allele_name(each.encode()) for each in alleles[row]))
        for row in rows.tolist()
    )
    kept_names = [names[row] for row in rows.tolist()]
    return Records.of(loci[rows], kept_names, codes, spellings, (above + rows) << ALLELE_BITS)


def read_bgen(
    bgen: Member, sample_file: Member | None, wanted: Wanted, progress: Progress
) -> GenotypeFile:
    with bgen.on_disk() as path, _as_damage(bgen.name):
        with _open(path) as reader:
            samples, total = _sample_ids(reader, bgen, sample_file), reader.header.nvariants
            listed = ((v.chrom, v.pos, v.rsid, v.alleles) for v in reader)
            parts, seen = [], 0
            while batch := list(islice(listed, _VARIANTS_AT_ONCE)):
                parts.append(_kept(batch, seen, wanted))
                seen += len(batch)
                progress(min(seen / max(total, 1), 1), f"Reading {bgen.name}")
        if seen != total:
            raise damaged(bgen.name, f"it has {seen:,} variants but states {total:,}")
        counts = Bgen(path, bgen.name)
        file = GenotypeFile(bgen.name, "BGEN", samples, total, Records.joined(parts), counts)
        if bgen.is_on_disk:
            return file
        with counts.reader:
            return file.detached()
