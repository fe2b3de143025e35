"""The rows of a PGS Catalog scoring file, as arrays. Formats 1 and 2, harmonised or not."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np

from prs_core.arrays import Flags, Floats, Integers
from prs_core.errors import ScoreError, TooLargeError
from prs_core.genotypes.containers import Lines
from prs_core.genotypes.counts import Matrix, factorised
from prs_core.genotypes.endings import check_ending
from prs_core.genotypes.sites import loci_of
from prs_core.genotypes.text import Grid

VARIANTS_LIMIT = 20_000_000
_EMPTY = (b"", b".", b"NA", b"NR", b"None")
_FLAGS = dict.fromkeys(("TRUE", "T", "YES", "Y", "1", "1.0"), True)
_FLAGS |= dict.fromkeys(("FALSE", "F", "NO", "N", "0", "0.0", ""), False)
_STEP_COLUMNS = ("dosage_0_weight", "dosage_1_weight", "dosage_2_weight")
_COMBINATIONS = ("is_haplotype", "is_diplotype", "is_interaction")
_OTHER_HEADINGS = {"reference_allele": "other_allele"}


@dataclass(frozen=True)
class Rows:
    """One entry per row. Absent numbers are NaN, absent loci 0."""

    names: Matrix
    """Bytes, with a line for each row."""
    loci: Integers
    harmonised_loci: Integers
    codes: Integers
    """Each row's place in the list of (effect allele, other allele)."""
    weights: Floats
    steps: Floats
    """Rows by 3: the per-dosage weights. It has no columns if the file has none."""
    dominant: Flags
    recessive: Flags
    compound: Flags
    """Haplotypes, interactions and rows that count only under a condition."""
    frequencies: Floats
    ratios: Floats
    """The author's odds or hazard ratio, where it stands beside the weight."""


class _Chunk:
    """Some rows, with columns found by name."""

    def __init__(self, grid: Grid, headings: list[str], name: str) -> None:
        self.grid, self.headings, self.name = grid, headings, name

    def span(self, heading: str) -> tuple[Integers, Integers]:
        return self.grid.span(self.headings.index(heading))

    def numbers(self, heading: str) -> Floats:
        if heading not in self.headings:
            return np.broadcast_to(np.nan, self.grid.rows)
        try:
            return self.grid.numbers(*self.span(heading), _EMPTY)
        except ValueError:
            raise ScoreError(
                f"{self.name}: column {heading} holds text that is not a number."
            ) from None

    def coded(self, heading: str) -> tuple[Integers, list[str]]:
        if heading not in self.headings:
            return np.zeros(self.grid.rows, np.int64), [""]
        codes, texts = self.grid.coded(*self.span(heading))
        return codes, ["" if t in _EMPTY else t.decode(errors="replace").upper() for t in texts]

    def where(self, heading: str, test: Callable[[str], bool] = _FLAGS.__getitem__) -> Flags:
        if heading not in self.headings:
            return np.zeros(self.grid.rows, dtype=bool)
        codes, texts = self.coded(heading)
        try:
            return np.array([test(text) for text in texts], dtype=bool)[codes]
        except KeyError:
            raise ScoreError(f"{self.name}: column {heading} must hold True or False.") from None

    def loci(self, chromosome: str, position: str) -> Integers:
        if not {chromosome, position} <= {*self.headings}:
            return np.broadcast_to(np.int64(0), self.grid.rows)
        loci, plain = self.grid.loci(*map(self.headings.index, (chromosome, position)))
        if plain.all():
            return loci
        positions = self.numbers(position)
        whole = (positions > 0) & (positions < 1e9) & (positions == np.floor(positions))
        if (~whole & (positions > 0)).any():
            raise ScoreError(f"{self.name}: column {position} holds a position that cannot be.")
        chromosomes = self.grid.chromosomes(*self.span(chromosome))
        return loci_of(chromosomes, np.where(whole, positions, 0))

    def names(self) -> Matrix:
        """The bytes of a line per row: the author's id, else the harmonised one, else nothing."""
        starts, ends = np.zeros((2, self.grid.rows), np.int64)
        for heading in ("hm_rsid", "rsid"):
            if heading in self.headings:
                first, last = self.span(heading)
                given = last - first > (self.grid.bytes.take(first) == ord("."))
                starts, ends = np.where(given, first, starts), np.where(given, last, ends)
        return self.grid.as_lines(starts, ends)

    def allele_codes(self, pairs: dict[tuple[str, str], int]) -> Integers:
        """Each row's place in `pairs`, which grows as needed."""
        (effect, effects), (other, others), (guess, guesses) = map(
            self.coded, ("effect_allele", "other_allele", "hm_inferotherallele")
        )
        keys = (effect * len(others) + other) * len(guesses) + guess
        distinct, which = factorised(keys)
        inferred = ["" if "/" in text else text for text in guesses]
        triples = (
            (*divmod(key // len(guesses), len(others)), key % len(guesses)) for key in distinct
        )
        found = ((effects[e], others[o] or inferred[g]) for e, o, g in triples)
        return np.array([pairs.setdefault(pair, len(pairs)) for pair in found], np.int64)[which]


def _grid(chunk: bytes, separator: str, columns: int, name: str) -> Grid:
    """Rows as they should be, or else unquoted, trimmed and padded to the heading's width."""
    padded = b" " in chunk and re.search(rb" [\t\n]|\t ", chunk)
    commented = b"#" in chunk and re.search(rb"(?m)^#", chunk)
    if separator == "\t" and b'"' not in chunk and not (padded or commented):
        grid = Grid(chunk.replace(b",", b"."), columns)
        if grid.is_regular and (np.diff(grid.ends[:, -1], prepend=-1) > columns).all():
            return grid
    lines = []
    try:
        for row in csv.reader(io.StringIO(chunk.decode("latin-1")), delimiter=separator):
            cells = [" ".join(cell.split()) for cell in row]
            if any(cells[columns:]):
                raise ScoreError(f"{name} has a row with more cells than there are headings.")
            if any(cells) and not cells[0].startswith("#"):
                lines.append("\t".join([*cells, *[""] * columns][:columns]) + "\n")
    except csv.Error:
        raise ScoreError(f"{name} has a quotation mark that is left open.") from None
    text = "".join(lines)
    return Grid((text if separator == "," else text.replace(",", ".")).encode("latin-1"), columns)


def read_rows(
    lines: Lines, heading: str, frequency_column: str
) -> tuple[Rows, list[tuple[str, str]], set[str]]:
    """The rows below `heading`, their distinct pairs of alleles, and the weight types they name."""
    separator = max("\t,;|", key=heading.count)
    titles = ["_".join(title.strip('" \n').lower().split()) for title in heading.split(separator)]
    headings = [_OTHER_HEADINGS.get(t, t) if "other_allele" not in titles else t for t in titles]
    if "effect_weight" not in headings and not {*_STEP_COLUMNS} <= {*headings}:
        raise ScoreError(f"{lines.name} has no column effect_weight, so it gives no weights.")
    if twice := [title for title in ("effect_allele", "effect_weight") if titles.count(title) > 1]:
        raise ScoreError(f"{lines.name} has the column {twice[0]} twice. Keep one.")
    if frequency_column not in headings:
        frequency_column = "allelefrequency_effect"
    pairs: dict[tuple[str, str], int] = {}
    parts, types, total = [], set(), 0
    for data in lines:
        chunk = _Chunk(_grid(data, separator, len(headings), lines.name), headings, lines.name)
        if (total := total + chunk.grid.rows) > VARIANTS_LIMIT:
            raise TooLargeError(f"{lines.name} has more than {VARIANTS_LIMIT:,} rows, the limit.")
        if chunk.grid.rows:
            types |= {*chunk.coded("weight_type")[1]}
            parts.append(_rows(chunk, pairs, frequency_column))
    if lines.ending and not lines.ending[-1].startswith(b"#"):
        check_ending(lines.name, lines.ending, lambda row: row.split(separator.encode()))
    if not parts:
        raise ScoreError(f"{lines.name} has no rows below its headings.")
    columns = (_joined([getattr(part, f.name) for part in parts]) for f in fields(Rows))
    return Rows(*columns), list(pairs), types - {""}


def _joined(parts: list[Matrix]) -> Matrix:
    """A column that the file lacks stays one repeated value, and takes no memory."""
    if all(part.strides == (0,) and len(part) > 1 for part in parts):
        return np.broadcast_to(parts[0][0], sum(map(len, parts)))
    return np.concatenate(parts)


def _rows(chunk: _Chunk, pairs: dict[tuple[str, str], int], frequency_column: str) -> Rows:
    steps = [
        chunk.numbers(column) for column in _STEP_COLUMNS if _STEP_COLUMNS[0] in chunk.headings
    ]
    compound = [*map(chunk.where, _COMBINATIONS), chunk.where("inclusion_criteria", bool)]
    return Rows(
        names=chunk.names(),
        loci=chunk.loci("chr_name", "chr_position"),
        harmonised_loci=chunk.loci("hm_chr", "hm_pos"),
        codes=chunk.allele_codes(pairs),
        weights=chunk.numbers("effect_weight"),
        steps=np.array(steps).reshape(len(steps), chunk.grid.rows).T,
        dominant=chunk.where("is_dominant"),
        recessive=chunk.where("is_recessive"),
        compound=np.any(compound, axis=0),
        frequencies=chunk.numbers(frequency_column),
        ratios=chunk.numbers("or" if "or" in chunk.headings else "hr"),
    )
