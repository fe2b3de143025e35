"""Raw data from 23andMe, AncestryDNA, MyHeritage, FamilyTreeDNA and Living DNA.

All are a line per marker: id, chromosome, position, and the genotype in one field or two.
"""

import csv
import re
from collections.abc import Iterator

import numpy as np

from prs_core.arrays import Integers
from prs_core.genotypes.containers import Lines, Member, damaged
from prs_core.genotypes.counts import Matrix
from prs_core.genotypes.endings import cut_short
from prs_core.genotypes.formats.letters import (
    ARRAY_ALLELES,
    ARRAY_CODES,
    NO_CALL,
    NOT_AN_ALLELE,
    count_letters,
)
from prs_core.genotypes.records import GenotypeFile, Style
from prs_core.genotypes.sites import (
    CHROMOSOME_NAMES,
    Wanted,
    build_named_in,
    chromosome_of,
    loci_of,
)
from prs_core.genotypes.text import Grid
from prs_core.progress import Progress

_VENDORS = ("23andMe", "AncestryDNA", "MyHeritage", "Living DNA")
_TO_TABS = bytes.maketrans(b",; ", b"\t\t\t")
_MARKER = re.compile(
    rb"[^#\s]\S*\t+(?:chr)?(?:\d\d?|X|Y|XY|MT?)\t+\d+\t+[ACGTDI0_-]{1,2}(?:\t+[ACGTDI0_-])?\s*",
    re.IGNORECASE,
)
_TITLES = [
    re.compile(title)
    for title in ("rsid", "chr|chrom|chromosome", "pos|position", "genotype|results?|allele[12]")
]
_X_MARKERS, _X_HETEROZYGOUS = 1000, 0.05
"""A man has one X, so he is heterozygous only at its tips: a few in a hundred of its markers."""
_HEADER_LINES, _HEADING_BYTES = 200, 10_000
_MARKER_ID = re.compile(rb"(rs|i)\d+", re.IGNORECASE)


def _tabbed(text: bytes) -> bytes:
    if any(mark in text for mark in (b",", b";", b" ", b'"')):
        return text.translate(_TO_TABS, b'"')
    return text


def _is_marker(line: bytes) -> bool:
    return bool(_MARKER.fullmatch(_tabbed(line).lstrip()))


def _cells(text: bytes) -> Iterator[list[str]]:
    separator = max(b"\t", b",", b";", key=text.count).decode()
    return csv.reader(text.decode("latin-1").split("\n"), delimiter=separator)


def _titles(line: bytes) -> list[str]:
    """Split as the rows below it are, since a heading may be empty or hold a space."""
    cells = next(_cells(re.sub(rb'^("?)#+\s*', rb"\1", line[:_HEADING_BYTES].lower())))
    titles = cells[0].split() if len(cells) == 1 else cells
    return [title.strip("# ") for title in titles]


def _column_order(line: bytes) -> list[int] | None:
    """For a line of headings: the columns of id, chromosome, position and genotype."""
    if b"rsid" not in line.lower():
        return None
    titles = _titles(line)
    found = [[at for at, title in enumerate(titles) if name.fullmatch(title)] for name in _TITLES]
    return [at for places in found for at in places] if all(found) else None


def _in_usual_order(chunk: bytes, order: list[int], name: str) -> bytes:
    """For a file whose columns were moved or added to in a spreadsheet."""
    lines = ("\t".join(row[at] for at in order if at < len(row)) + "\n" for row in _cells(chunk))
    try:
        return "".join(lines).encode("latin-1")
    except csv.Error:
        raise damaged(name, "a quotation mark is left open") from None


def looks_like_array(head: bytes) -> bool:
    return any(
        _is_marker(line) or _column_order(line) for line in head.splitlines()[:_HEADER_LINES]
    )


def read_array(member: Member, wanted: Wanted, progress: Progress) -> GenotypeFile:
    lines = Lines(member, progress)
    header, order = _read_header(lines)
    columns = 5 if len(order or _tabbed(lines.peek()).split()) > 4 else 4
    loci: list[Integers] = [np.zeros(0, np.int64)]
    calls: list[Matrix] = [np.zeros((2, 0), np.uint8)]
    names: list[str] = []
    variants, chunk, on_x = 0, b"", np.zeros(2, np.int64)
    for chunk in lines:
        chunk = _in_usual_order(chunk, order, member.name) if order else chunk
        above = lines.lines_taken + variants
        grid, positions = _markers(_tabbed(chunk), columns, member.name, above)
        places = loci_of(grid.chromosomes(*grid.span(1)), positions)
        rows = _kept(grid, places, wanted)
        loci.append(places[rows])
        on_x += _calls_on_x(grid, places)
        calls.append(_letters(grid, rows, member.name))
        names += grid.strings(*grid.span(0, rows))
        variants += grid.rows
    first, second = np.concatenate(calls, axis=1)[:, :, None]
    records, counts = count_letters(
        np.concatenate(loci), names, (first, second), ARRAY_ALLELES, Style.SINGLE_LETTERS
    )
    if lines.unterminated and not _is_whole(chunk):
        raise cut_short(member.name)
    return GenotypeFile(
        member.name,
        f"{_vendor(header)} raw data",
        [member.stem],
        variants,
        records,
        counts,
        build_named_in(header),
        unterminated=lines.unterminated,
        named_after_file=True,
        seems_male=bool(on_x[0] >= _X_MARKERS and on_x[1] < _X_HETEROZYGOUS * on_x[0]),
    )


def _read_header(lines: Lines) -> tuple[str, list[int] | None]:
    """The text above the markers, and the order of the columns if it is not the usual one."""
    header = ""
    while lines.peek() and not _is_marker(lines.peek()):
        line = lines.take()
        header += line.decode(errors="replace")
        if order := _column_order(line):
            usual = order == list(range(sum(map(bool, _titles(line)))))
            return header, None if usual else order
        if lines.lines_taken > _HEADER_LINES:
            break
    return header, None


def _vendor(header: str) -> str:
    named = [vendor for vendor in _VENDORS if vendor.lower() in header.lower()]
    if named:
        return named[0]
    return "FamilyTreeDNA" if "RESULT" in header.upper() else "Array"


def _is_whole(last_line: bytes) -> bool:
    """An autosomal genotype has two letters."""
    fields = _tabbed(last_line).split()
    on_autosome = len(fields) > 1 and fields[1].isdigit() and float(fields[1]) <= 22
    closed = last_line.rstrip().endswith(b'"') or not last_line.count(b'"') % 2
    both_letters = not on_autosome or len(b"".join(fields[3:])) == 2
    return _is_marker(last_line) and closed and both_letters


def _markers(chunk: bytes, columns: int, name: str, above: int) -> tuple[Grid, Integers]:
    """The chunk's markers and their positions, without comments, headings and blank lines."""
    grid = Grid(chunk, columns)
    if grid.is_regular:
        starts, ends = grid.span(2)
        positions, stops = grid.integers(starts)
        if ((stops == ends) & (stops > starts)).all():
            return grid, positions
    markers = []
    for number, line in enumerate(chunk.split(b"\n"), start=above + 1):
        fields = line.split()
        if (
            len(fields) > 3
            and fields[2].isdigit()
            and len(fields[2]) < 10
            and not fields[0].startswith(b"#")
        ):
            markers.append(b"\t".join([*fields[:3], b"".join(fields[3:])]) + b"\n")
        elif fields and _MARKER_ID.fullmatch(fields[0]):
            raise damaged(name, f"line {number:,} lacks a whole position or a genotype")
    grid = Grid(b"".join(markers), 4)
    return grid, grid.integers(grid.span(2)[0])[0]


def _kept(grid: Grid, loci: Integers, wanted: Wanted) -> Integers:
    """The lines to keep. Vendors place indels in several ways, so all are kept."""
    first_letters = grid.bytes.take(grid.ends[:, 2] + 1) | 0x20
    indel = (first_letters == ord("d")) | (first_letters == ord("i"))
    return np.flatnonzero(wanted.keeps(loci, lambda: grid.strings(*grid.span(0))) | indel)


def _calls_on_x(grid: Grid, loci: Integers) -> tuple[int, int]:
    """How many markers on the X chromosome are called, and how many with two different alleles."""
    ends = grid.ends[np.flatnonzero(chromosome_of(loci) == CHROMOSOME_NAMES.index("X"))]
    first, last = ARRAY_CODES.take(grid.bytes.take([ends[:, 2] + 1, ends[:, -1] - 1]))
    is_first, is_last = ((code != NO_CALL) & (code != NOT_AN_ALLELE) for code in (first, last))
    return int(is_first.sum()), int((is_first & is_last & (first != last)).sum())


def _letters(grid: Grid, rows: Integers, name: str) -> Matrix:
    """Each marker's two allele codes. A single letter is a haploid call, which is not used."""
    starts, ends = grid.ends[rows, 2] + 1, grid.ends[rows, -1]
    while (padded := (grid.bytes.take(ends - 1) == ord("\t")) & (ends > starts)).any():
        ends = ends - padded
    letters = ARRAY_CODES.take(grid.bytes.take(np.stack([starts, ends - 1])))
    letters[:, ends == starts] = NO_CALL
    if (letters == NOT_AN_ALLELE).any():
        raise damaged(name, "a genotype holds something other than A, C, G, T, D, I or a no-call")
    # A few exports spell indels out. Those name no allele that a score could be sure of.
    letters[:, (ends - starts < 2) | (ends - starts > grid.ends.shape[1] - 2)] = NO_CALL
    return letters
