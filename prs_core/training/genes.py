"""The gene map of Behravan et al. (2020), from the user's own files of genes and interactions.

The edges are prior knowledge, not findings of the study.
"""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from prs_core.errors import InputError, TooLargeError
from prs_core.genotypes.containers import Lines, members
from prs_core.sources import Source, name_of
from prs_core.tables import workbooks

FLANK = 5_000
_MOST_GENES = 2_000_000
_MOST_DIGITS = 10
_ATTRIBUTES = [re.compile(rf'\b{key}[ =]"?([^";]+)') for key in ("gene_name", "gene_id")]
_HUMAN = "9606"


def read_genes(source: Source) -> pd.DataFrame:
    """A GTF or BED file as `chrom`, `start`, `end` (1-based, inclusive) and `gene`."""
    genes = []
    for number, line in _lines(source):
        if line.startswith(("#", "track", "browser")):
            continue
        cells = line.split("\t") if "\t" in line else _cells(line)
        if len(cells) == 9 and _is_span(*cells[3:5]) and not cells[1].isdigit():
            if cells[2] == "gene" and (name := _gene_name(cells[8])):
                genes.append((cells[0], int(cells[3]), int(cells[4]), name))
        elif len(cells) >= 4 and _is_span(*cells[1:3]):
            genes.append((cells[0], int(cells[1]) + 1, int(cells[2]), cells[3].strip('" ')))
        elif genes:  # before the first gene it may be a heading
            raise InputError(f"{name_of(source)}, line {number}: this is neither GTF nor BED.")
        if len(genes) > _MOST_GENES:
            raise TooLargeError(f"{name_of(source)} lists more than {_MOST_GENES:,} genes.")
    if not genes:
        raise InputError(
            f"{name_of(source)} holds no gene. Give a GTF file with “gene” rows, or a BED file "
            "of chromosome, start, end and name."
        )
    table = pd.DataFrame(genes, columns=["chrom", "start", "end", "gene"])
    return table.assign(chrom=table["chrom"].str.upper().str.removeprefix("CHR"))


def map_variants(variants: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    """A row per `variant` and each gene within 5 kb of it; the gene is empty if there is none."""
    on = {
        chrom: (part["start"].to_numpy(), part["end"].to_numpy(), part["gene"].to_numpy(object))
        for chrom, part in genes.groupby("chrom")
    }
    rows = []
    for variant, chrom, position in variants[["variant", "chrom", "pos"]].itertuples(index=False):
        start, end, names = on.get(chrom, np.empty((3, 0)))
        near = names[(start - FLANK <= position) & (position <= end + FLANK)]
        rows += [(variant, chrom, position, gene) for gene in sorted(set(near)) or [""]]
    return pd.DataFrame(rows, columns=["variant", "chrom", "pos", "gene"])


def read_edges(source: Source, genes: set[str]) -> pd.DataFrame:
    """The undirected edges between `genes`, from two columns of symbols or a BioGRID TAB file."""
    known = {gene.upper(): gene for gene in genes}
    columns, organisms, edges, pairs = [0, 1], [], set(), 0
    for _, line in _lines(source):
        cells = line.split("\t") if columns[0] else _cells(line)
        if "Official Symbol Interactor A" in line:
            headings = line.split("\t")
            columns = [n for n, each in enumerate(headings) if each.startswith("Official Symbol")]
            organisms = [n for n, each in enumerate(headings) if re.match("Organism (ID )?I", each)]
        elif len(cells) > max([*columns, *organisms]) and not line.startswith("#"):
            named = [cells[column].strip('" ').upper() for column in columns]
            pairs += all(name in known for name in named)
            ends = {known.get(name, "") for name in named}
            if len(ends) == 2 and all(ends) and all(cells[each] == _HUMAN for each in organisms):
                edges.add(tuple(sorted(ends)))
    if not pairs:
        raise InputError(
            f"{name_of(source)} holds no pair of the gene file's genes. Give their symbols in the "
            "first two columns, or a BioGRID TAB 2 or TAB 3 file."
        )
    return pd.DataFrame(sorted(edges), columns=["first", "second"])


def with_groups(mapped: pd.DataFrame, edges: pd.DataFrame) -> pd.DataFrame:
    """Add `group`: connected genes share a number, the largest group first. Lone genes have 0."""
    linked = pd.Index(sorted({*edges["first"], *edges["second"]}), dtype=object)
    ends = linked.get_indexer(edges["first"]), linked.get_indexer(edges["second"])
    graph = coo_array((np.ones(len(edges)), ends), shape=(len(linked), len(linked)))
    component = connected_components(graph, directed=False)[1]
    rank = np.argsort(np.argsort(-np.bincount(component), kind="stable")) + 1
    group = dict(zip(linked, rank[component].tolist(), strict=True))
    return mapped.assign(group=[group.get(gene, 0) for gene in mapped["gene"]])


def _cells(line: str) -> list[str]:
    return re.split(r"\s*[\t,;|]\s*|\s+", line.replace('"', ""))


def _is_span(start: str, end: str) -> bool:
    return start.isdecimal() and end.isdecimal() and max(len(start), len(end)) <= _MOST_DIGITS


def _gene_name(attributes: str) -> str | None:
    return next((found[1] for each in _ATTRIBUTES if (found := each.search(attributes))), None)


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    """The numbered lines that hold anything. These files are too large to read whole."""
    number = 0
    files = members(source)
    if any(workbooks.is_one(file.head()) for file in files):
        raise InputError(f"{name_of(source)} is a workbook. Save it as CSV or tab-separated text.")
    for chunk in chain.from_iterable(map(Lines, files)):
        for line in chunk.decode(errors="replace").splitlines():
            number += 1
            if (line := line.strip()).strip(',;|"'):
                yield number, line
