"""Variants that are known in both builds. They show which build a file is in."""

import csv
from dataclasses import replace
from functools import cache
from itertools import repeat

import numpy as np

from prs_core import data
from prs_core.genotypes.sites import Coordinates, SiteAlleles, Sites, chromosome_of, loci_of


@cache
def columns(name: str) -> dict[str, tuple[str, ...]]:
    """A shipped table as text. Scoring one woman takes less time than importing pandas."""
    with data.path(name).open(encoding="utf-8", newline="") as stream:
        return {column[0]: column[1:] for column in zip(*csv.reader(stream), strict=True)}


def table_sites(table: dict[str, tuple[str, ...]], effect: str) -> Sites:
    """From a shipped table whose `ref_allele` and `effect` columns hold in each build it has."""
    alleles = map(cache(SiteAlleles), table[effect], table["ref_allele"], repeat(False))
    place = Coordinates.listed(table["chrom"], table["pos_grch37"], alleles)
    builds = {"GRCh37": place}
    if "pos_grch38" in table:
        loci = loci_of(chromosome_of(place.loci), list(map(int, table["pos_grch38"])))
        builds["GRCh38"] = replace(place, loci=loci)
    return Sites(np.array(table["rsid"], dtype=object), builds)


@cache
def ancestry_panel() -> Sites:
    return table_sites(columns("ancestry/panel"), "alt_allele")


@cache
def prs313_sites() -> Sites:
    """In GRCh38 one site has other alleles, and at one the effect allele is the reference's."""
    table = columns("scores/prs313")
    builds = {}
    for build, other in (("GRCh37", "ref_grch37"), ("GRCh38", "other_grch38")):
        ending = build.lower()
        rows = zip(table[f"effect_{ending}"], table[other], table[f"ref_{ending}"], strict=True)
        alleles = (SiteAlleles(effect, other, effect == ref) for effect, other, ref in rows)
        builds[build] = Coordinates.listed(table["chrom"], table[f"pos_{ending}"], alleles)
    return Sites(np.array(table["rsid"], dtype=object), builds)
