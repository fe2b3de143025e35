"""GenomeStudio's final report: a line per sample and marker, in columns found by name."""

import re
from collections import Counter

import numpy as np

from prs_core.arrays import Integers
from prs_core.errors import GenotypeError
from prs_core.genotypes.containers import Lines, Member, damaged
from prs_core.genotypes.counts import Matrix
from prs_core.genotypes.endings import check_ending, cut_short
from prs_core.genotypes.formats.letters import (
    ARRAY_ALLELES,
    ARRAY_CODES,
    FIRST_INDEL_CODE,
    NOT_AN_ALLELE,
    count_letters,
)
from prs_core.genotypes.records import GenotypeFile, Style
from prs_core.genotypes.sites import Wanted
from prs_core.genotypes.text import Grid
from prs_core.progress import Progress

_HEADER_LINES = 200
_STRANDS = ("plus", "forward", "top")
"""In order of preference. Only Plus is the reference genome's forward strand."""


def looks_like_final_report(head: bytes) -> bool:
    return head.lstrip(b'"\r\n ').lower().startswith(b"[header]")


class _Columns:
    def __init__(self, heading: bytes, name: str) -> None:
        self.separator = max(b"\t,;", key=heading.count)
        titles = heading.decode(errors="replace").lower().split(chr(self.separator))
        self.count = len(titles)
        places = {re.sub(r"[^a-z0-9]", "", title): place for place, title in enumerate(titles)}
        strands = [s for s in _STRANDS if {f"allele1{s}", f"allele2{s}"} <= places.keys()]
        sample = places.get("sampleid", places.get("samplename"))
        if not strands or sample is None or "snpname" not in places:
            raise GenotypeError(
                f"{name} lacks columns that are needed. Export the final report in the standard "
                "layout with SNP Name, Sample ID, Chr, Position, Allele1 - Plus and Allele2 - Plus."
            )
        self.strand, self.sample, self.marker = strands[0], sample, places["snpname"]
        self.alleles = [places[f"allele{number}{self.strand}"] for number in (1, 2)]
        self.locus = [places[title] for title in ("chr", "position") if title in places]


def read_final_report(member: Member, wanted: Wanted, progress: Progress) -> GenotypeFile:
    lines = Lines(member, progress)
    header = b""
    while not (line := lines.take()).lstrip(b'"').lower().startswith(b"[data]"):
        header += line
        if lines.lines_taken > _HEADER_LINES:
            raise damaged(member.name, "it has no line [Data] below its header")
    columns = _Columns(lines.take(), member.name)
    rows_of: Counter[str] = Counter()
    people: dict[str, int] = {}
    markers: dict[tuple[str, int], int] = {}
    cells = []
    for chunk in lines:
        grid = _grid(chunk, columns, member.name)
        codes, texts = grid.coded(*grid.span(columns.sample))
        samples = [text.decode(errors="replace").strip() for text in texts]
        rows_of.update(dict(zip(samples, np.bincount(codes).tolist(), strict=True)))
        person = np.array([people.setdefault(sample, len(people)) for sample in samples], np.int64)
        rows, loci, letters = _kept(grid, columns, wanted, member.name)
        keys = zip(grid.strings(*grid.span(columns.marker, rows)), loci.tolist(), strict=True)
        marker = np.array([markers.setdefault(key, len(markers)) for key in keys], np.int32)
        cells.append((marker, person[codes[rows]].astype(np.int32), letters))
    _check_whole(header, rows_of, lines)
    check_ending(member.name, lines.ending, lambda line: line.split(bytes([columns.separator])))
    calls = np.zeros((2, len(markers), len(people)), np.uint8)
    for marker_numbers, person_numbers, letters in cells:
        calls[:, marker_numbers, person_numbers] = letters
    loci = np.array([locus for _, locus in markers], dtype=np.int64)
    names = [name for name, _ in markers]
    records, counts = count_letters(
        loci, names, (calls[0], calls[1]), ARRAY_ALLELES, Style.SINGLE_LETTERS
    )
    return GenotypeFile(
        member.name,
        "Illumina final report",
        list(people),
        max(rows_of.values(), default=0),
        records,
        counts,
        strand_unknown=columns.strand != "plus",
        unterminated=lines.unterminated,
    )


def _grid(chunk: bytes, columns: _Columns, name: str) -> Grid:
    rows = chunk.replace(b'"', b"")
    grid = Grid(rows, columns.count, columns.separator)
    if not grid.is_regular or (np.diff(grid.ends[:, -1], prepend=-1) == columns.count).any():
        rows = b"".join(row + b"\n" for row in rows.split(b"\n") if row.strip(b"\t,; "))
        grid = Grid(rows, columns.count, columns.separator)
    if not grid.is_regular:
        raise damaged(name, f"not every line has the {columns.count} columns of its heading")
    return grid


def _kept(
    grid: Grid, columns: _Columns, wanted: Wanted, name: str
) -> tuple[Integers, Integers, Matrix]:
    """The lines to keep, with their loci and allele codes."""
    letters = ARRAY_CODES[grid.bytes[np.stack([grid.span(place)[0] for place in columns.alleles])]]
    if (letters == NOT_AN_ALLELE).any():
        raise damaged(name, "an allele is something other than A, C, G, T, D, I or -")
    loci = grid.loci(*columns.locus)[0] if len(columns.locus) == 2 else np.zeros(grid.rows, int)
    keep = wanted.keeps(loci, lambda: grid.strings(*grid.span(columns.marker)))
    rows = np.flatnonzero(keep | (letters[0] >= FIRST_INDEL_CODE))
    return rows, loci[rows], letters[:, rows]


def _check_whole(header: bytes, rows_of: Counter[str], lines: Lines) -> None:
    """Every sample has a line for every marker, and the header says how many there are of each."""
    name, markers = lines.name, re.search(rb"Num SNPs\W+(\d{1,9})", header)
    # A report that was filtered to some markers keeps its header, but ends in a line break.
    if lines.unterminated and markers and int(markers[1]) > max(rows_of.values(), default=0):
        raise cut_short(name)
    if len(set(rows_of.values())) > 1:
        raise damaged(name, "its samples differ in their number of lines, or two share an id")
    stated = re.search(rb"Num Samples\W+(\d{1,9})", header)
    one_of_several = re.search(rb"File\W+\d+ of \d+", header)
    if stated and not one_of_several and int(stated[1]) > len(rows_of):
        raise damaged(name, f"it has {len(rows_of)} of the {int(stated[1])} samples that it states")
