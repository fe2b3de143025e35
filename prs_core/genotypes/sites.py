"""Places in the genome, and the variants that a score asks a file for."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from prs_core.arrays import Flags, Integers, Texts

BUILDS = ("GRCh37", "GRCh38")
UNSTATED_BUILD = "not stated"
"""For a score trained on files whose build could not be told."""

_CHROMOSOMES = {str(number): number for number in range(1, 27)}
_CHROMOSOMES |= {"X": 23, "Y": 24, "XY": 25, "M": 26, "MT": 26}
CHROMOSOME_NAMES = ("0", *map(str, range(1, 23)), "X", "Y", "XY", "MT")
_BUILD_NAMES = {
    "GRCh37": re.compile(r"grch37|hg19|b37|hs37|v37|build ?37", re.IGNORECASE),
    "GRCh38": re.compile(r"grch38|hg38|b38|assembly38|build ?38", re.IGNORECASE),
}
_SIEVE = 1 << 17
_RSID = re.compile(r"(?<![a-z])rs\d+", re.IGNORECASE)


def chromosome_number(name: str) -> int:
    """1 to 26, as PLINK numbers them; 0 for any other contig."""
    plain = name.strip().upper().removeprefix("CHR").removesuffix(".0").lstrip("0")
    return _CHROMOSOMES.get(plain, 0)


def loci_of(chromosomes: Any, positions: Any) -> Integers:
    """Chromosome number and position in one integer that sorts; 0 where either is unknown."""
    numbers, positions = np.asarray(chromosomes, np.int64), np.asarray(positions, np.int64)
    return (numbers << 32 | positions) * ((numbers > 0) & (positions > 0))


def chromosome_of(loci: Integers) -> Integers:
    return loci >> 32


def position_of(loci: Integers) -> Integers:
    return loci & 0xFFFFFFFF


def build_named_in(text: str) -> str | None:
    """The build that a header names, under any usual name; None unless there is just one."""
    named = [build for build, pattern in _BUILD_NAMES.items() if pattern.search(text)]
    return named[0] if len(named) == 1 else None


def plain_name(name: str) -> str:
    """The rsID inside an id such as `GSA-rs123`, or else the id as it is."""
    found = _RSID.search(name)
    return found[0].lower() if found else name


def split_lines(lines: bytes) -> Texts:
    return np.array(lines.decode(errors="replace").split("\n")[:-1], dtype=object)


class SiteAlleles(NamedTuple):
    """What a score counts at one site, on the forward strand."""

    effect: str
    other: str
    """Empty where the scoring file does not say."""
    effect_is_reference: bool | None
    """None where it is not known which of the two the reference genome has."""


@dataclass(frozen=True)
class Coordinates:
    """Where a list of sites lies in one build."""

    loci: Integers
    codes: Integers
    """For each site, its place in `alleles`. A million sites have few distinct pairs."""
    alleles: Sequence[SiteAlleles]
    mixed_strands: bool = False
    """Some sites are known to be named on the reverse strand, which a sparse file may not show."""

    @classmethod
    def listed(
        cls, chromosomes: Iterable[str], positions: Iterable[Any], alleles: Iterable[SiteAlleles]
    ) -> "Coordinates":
        """From one value per site."""
        distinct: dict[SiteAlleles, int] = {}
        codes = [distinct.setdefault(pair, len(distinct)) for pair in alleles]
        numbers = list(map(cache(chromosome_number), chromosomes))
        return cls(loci_of(numbers, list(map(int, positions))), np.array(codes), list(distinct))

    @cached_property
    def order(self) -> Integers:
        return np.argsort(self.loci, kind="stable")

    def where(self, test: Callable[[SiteAlleles], bool]) -> Flags:
        """For each site, whether its alleles pass the test."""
        return np.array([test(pair) for pair in self.alleles], dtype=bool)[self.codes]


@dataclass(frozen=True)
class Sites:
    """The variants of a score, a marker panel or a proxy table."""

    ids: Texts | bytes
    """`names`, or a line for each: a million of them take long to split, and are seldom needed."""
    builds: dict[str, Coordinates]
    """At least one. The first one's alleles serve for matching by id."""

    def __len__(self) -> int:
        return len(next(iter(self.builds.values())).loci)

    @cached_property
    def names(self) -> Texts:
        """rsIDs or other ids; empty text where there is none."""
        return split_lines(self.ids) if isinstance(self.ids, bytes) else self.ids

    def coordinates(self, build: str | None) -> Coordinates:
        """In that build, or with no positions if the sites are not known in it."""
        if build in self.builds:
            return self.builds[build]
        first = next(iter(self.builds.values()))
        return replace(first, loci=np.zeros_like(first.loci))


class Wanted:
    """Which of a file's variants a reader keeps. With no sites, all of them."""

    def __init__(self, sites: Sequence[Sites] = (), *, by_name: bool = False) -> None:
        self.sites = sites
        self.everything = not sites
        self.needs_names = by_name or self.everything

    @cached_property
    def loci(self) -> Integers:
        """Sorted, in all builds, since a file's build is known only once it is read."""
        places = [place.loci for sites in self.sites for place in sites.builds.values()]
        loci = np.sort(np.concatenate(places), kind="stable")
        return np.append(loci[loci > 0], np.iinfo(np.int64).max)

    @cached_property
    def _names(self) -> set[str]:
        return {name for sites in self.sites for name in sites.names.tolist()} - {"", "."}

    def at(self, loci: Integers) -> Flags:
        """For each locus, whether a site lies there."""
        if self.everything or not len(loci):
            return np.ones(len(loci), dtype=bool)
        # A chunk of a sorted file spans few sites, and their low bits rule out most of its loci.
        first, last = self.loci.searchsorted([loci.min(), loci.max()])
        near = self.loci[first : last + 1]
        if len(near) > _SIEVE // 8:
            return near.take(near.searchsorted(loci)) == loci
        sieve = np.zeros(_SIEVE, dtype=bool)
        sieve[near & _SIEVE - 1] = True
        found = sieve.take(loci & _SIEVE - 1)
        rows = np.flatnonzero(found)
        likely = loci.take(rows)
        found[rows] = near.take(near.searchsorted(likely)) == likely
        return found

    def within(self, first: Integers, last: Integers) -> Flags:
        """For each stretch, ends included, whether a site lies in it."""
        return self.loci[self.loci.searchsorted(first)] <= last

    def named(self, names: Sequence[str]) -> Flags:
        """For each id, whether a site has it."""
        return np.array([self.everything or plain_name(n) in self._names for n in names], bool)

    def keeps(self, loci: Integers, names: Callable[[], Sequence[str]]) -> Flags:
        """By position, and by id too if positions have failed."""
        found = self.at(loci)
        return found | self.named(names()) if self.needs_names and not self.everything else found
