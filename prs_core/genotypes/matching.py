"""The one matching step: from a file's records to effect-allele counts at a list of sites."""

import enum
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from prs_core.arrays import Flags, Integers
from prs_core.genotypes.alleles import Fit, compare, hides_strand, is_deletion, is_indel
from prs_core.genotypes.counts import Matrix, as_dosages, assemble, factorised
from prs_core.genotypes.dataset import ALL_REFERENCE, Dataset
from prs_core.genotypes.records import Lookup, Records, Style, expand
from prs_core.genotypes.sites import Coordinates, Sites, plain_name

REPEATS_AGREE_WITHIN = 0.01
_ORIENTED_SHARE, _ORIENTED_SITES = 0.99, 20


class Fate(enum.IntEnum):
    """What became of a site. The names, in lower case, are saved in visits."""

    CALLED = 0
    OTHER_STRAND = enum.auto()
    REFERENCE_BLOCK = enum.auto()
    ASSUMED_REFERENCE = enum.auto()
    PROXY = enum.auto()
    UNRELIABLE = enum.auto()
    NO_CALL = enum.auto()
    CONFLICT = enum.auto()
    FILTERED = enum.auto()
    STRAND_UNKNOWN = enum.auto()
    OTHER_ALLELES = enum.auto()
    ABSENT = enum.auto()


class Pairs(NamedTuple):
    """Sites with the records that could be them. Sorted by site."""

    site: Integers
    record: Integers
    fit: Integers
    allele: Integers

    def where(self, keep: Flags) -> "Pairs":
        if keep.all():
            return self
        return Pairs(*(column[keep] for column in self))


def _by_position(place: Coordinates, first: Integers, last: Integers) -> tuple[Integers, Integers]:
    if not len(first):
        return first, first
    ordered = place.loci[place.order]
    starts = ordered.searchsorted(np.maximum(first, 1))
    lengths = np.maximum(ordered.searchsorted(last, side="right") - starts, 0)
    records, ranks = expand(starts, lengths)
    return place.order[ranks], records


def _at_same_locus(place: Coordinates, lookup: Lookup) -> tuple[Integers, Integers]:
    ordered = place.loci.take(place.order)
    runs: Integers = lookup.loci.searchsorted(ordered)
    found = np.flatnonzero((lookup.loci.take(runs) == ordered) & (ordered > 0))
    runs, sites = runs.take(found), place.order.take(found)
    if len(lookup.bounds) - 2 < len(lookup.order):  # some locus has several records
        starts = lookup.bounds.take(runs)
        owners, runs = expand(starts, lookup.bounds[1:].take(runs) - starts)
        sites = sites.take(owners)
    return sites, lookup.order.take(runs)


def _by_name(sites: Sites, records: Records, among: Integers) -> tuple[Integers, Integers]:
    found: dict[str, list[int]] = {}
    for record, name in zip(among.tolist(), records.names[among], strict=True):
        found.setdefault(plain_name(name), []).append(record)
    names = sites.names.tolist() if found.keys() - {"", "."} else []
    pairs = [
        (site, record)
        for site, name in enumerate(names)
        if name in found and name not in ("", ".")
        for record in found[name]
    ]
    site, record = np.array(pairs, dtype=np.int64).reshape(-1, 2).T
    return site, record


def _candidates(
    sites: Sites, place: Coordinates, records: Records, by_name: bool
) -> tuple[Integers, Integers]:
    if by_name:
        return _by_name(sites, records, np.flatnonzero(~records.is_block))
    lookup = records.lookup
    spans, indels = lookup.spans, lookup.coded_indels
    spanned, span = _by_position(place, records.loci[spans], records.last[spans])
    # Arrays place an indel at the VCF position or one base after it.
    beside, indel = _by_position(place, records.loci[indels] - 1, records.loci[indels] - 1)
    found = [
        _at_same_locus(place, lookup),
        (spanned, spans[span]),
        (beside, indels[indel]),
        _by_name(sites, records, lookup.by_name),
    ]
    if not any(len(site) for site, _ in found[1:]):
        return found[0]
    site, record = (np.concatenate(column) for column in zip(*found, strict=True))
    return np.divmod(np.unique(site * len(records) + record), len(records))


def pair_up(sites: Sites, place: Coordinates, records: Records, *, by_name: bool) -> Pairs:
    """Compare each site with every record at its position, or with its id."""
    site, record = _candidates(sites, place, records, by_name)
    if (site[1:] < site[:-1]).any():
        order = np.argsort(site, kind="stable")
        site, record = site[order], record[order]
    return _compared(place, records, site, record)


def with_indels_compared_again(place: Coordinates, pairs: Pairs, records: Records) -> Pairs:
    """How an indel fits depends on which allele is the reference's, which `oriented` may find."""
    some = np.flatnonzero(place.where(is_indel).take(pairs.site))
    again = _compared(place, records, pairs.site[some], pairs.record[some])
    fit, allele = pairs.fit.copy(), pairs.allele.copy()
    fit[some], allele[some] = again.fit, again.allele
    return pairs._replace(fit=fit, allele=allele)


def _compared(place: Coordinates, records: Records, site: Integers, record: Integers) -> Pairs:
    kinds = max(len(records.spellings), 1)
    distinct, which = factorised(place.codes[site] * kinds + records.codes[record])
    compared = [
        (Fit.BLOCK, 1)
        if (spelling := records.spellings[key % kinds]).style == Style.REFERENCE_BLOCK
        else compare(place.alleles[key // kinds], spelling)
        for key in distinct
    ]
    fit, allele = np.array(compared, dtype=np.int16).reshape(-1, 2).T
    return Pairs(site, record, fit[which], allele[which])


def oriented(place: Coordinates, pairs: Pairs, records: Records) -> Coordinates:
    """Fill in which allele is the reference's, if the file shows that the score keeps to one rule.

    Scoring files do not say, but many list every variant as REF and ALT.
    """
    unknown = place.where(lambda site: site.effect_is_reference is None and not is_indel(site))
    ordered = np.array([s.style == Style.REFERENCE_FIRST for s in records.spellings], dtype=bool)
    telling = unknown[pairs.site] & (pairs.fit == Fit.EXACT) & ordered[records.codes[pairs.record]]
    if telling.sum() < _ORIENTED_SITES:
        return place
    share = np.mean(pairs.allele[telling] == 0)
    if 1 - _ORIENTED_SHARE < share < _ORIENTED_SHARE:
        return place
    alleles = [
        site._replace(effect_is_reference=bool(share > 0.5))
        if site.effect_is_reference is None
        else site
        for site in place.alleles
    ]
    return replace(place, alleles=alleles)


@dataclass(frozen=True)
class Match:
    """Where in a dataset each site's counts are."""

    dataset: Dataset
    fates: Integers
    """Per site. One that is called may still be a no-call for some people."""
    starts: Integers
    """Site i has the entries from `starts[i]` up to `starts[i + 1]` of `rows` and `flipped`."""
    rows: Integers
    flipped: Flags
    """The row counts the other allele."""
    unoriented: int
    """Sites known to be as in the reference genome, whose allele the score does not name."""

    @cached_property
    def found(self) -> Integers:
        """The sites that have counts."""
        return np.flatnonzero(self.starts[1:] != self.starts[:-1])

    def dosages(self, sites: Integers, people: range) -> Matrix:
        """Copies of the effect allele, sites by people. Repeats must agree, or are missing."""
        starts = self.starts.take(sites)
        lengths = self.starts[1:].take(sites) - starts
        if (lengths == 1).all():
            return self.entries(starts, people)
        counts = self.entries(expand(starts, lengths)[1], people)
        present = np.flatnonzero(lengths)
        if lengths.max() > 1:
            counts, firsts = as_dosages(counts), (np.cumsum(lengths) - lengths)[present]
            low, high = np.fmin.reduceat(counts, firsts), np.fmax.reduceat(counts, firsts)
            counts = np.where(high - low <= REPEATS_AGREE_WITHIN + 1e-6, (low + high) / 2, np.nan)
        return assemble([(present, counts)], len(sites), len(people))

    def entries(self, entries: Integers, people: range) -> Matrix:
        """Copies of the effect allele in single rows."""
        counts = self.dataset.read(self.rows[entries], people)
        flipped = np.flatnonzero(self.flipped[entries])
        counts[flipped] = 2 - counts[flipped]
        return counts


def _reference_allele(place: Coordinates, pairs: Pairs, records: Records) -> Integers:
    """Per site: 1 if the effect allele is the reference's, 0 if not, -1 if unknown."""
    known = [-1 if s.effect_is_reference is None else s.effect_is_reference for s in place.alleles]
    answer = np.array(known, dtype=np.int8)[place.codes]
    # A block that starts on a site shows which base its 0/0 means, whatever the score expects.
    blocks = pairs.where(pairs.fit == Fit.BLOCK)
    shown = blocks.where(records.loci[blocks.record] == place.loci[blocks.site])
    for site, record in zip(shown.site.tolist(), shown.record.tolist(), strict=True):
        alleles = place.alleles[place.codes[site]]
        base = records.spellings[records.codes[record]].alleles[0]
        if not is_indel(alleles) and base in (alleles.effect, alleles.other or base):
            answer[site] = base == alleles.effect
    return answer


def _without_anchors(place: Coordinates, pairs: Pairs, records: Records) -> Pairs:
    """At the deletion TC>T, a lone T is two deletions only if the file would write TC for none.

    PLINK keeps just the T of a VCF's reference call, and then no deletion shows its long allele.
    """
    lone = np.flatnonzero(pairs.fit == Fit.ONE_ALLELE)
    if not len(lone):
        return pairs
    lone = lone[place.where(is_deletion)[pairs.site[lone]]]
    seen = ["".join(s.alleles) * (s.style != Style.AS_HEADED) for s in records.spellings]
    lengths = np.array([len(bases.strip("DI")) for bases in seen])[
        records.codes[pairs.record[lone]]
    ]
    if (lengths > 1).any():
        return pairs
    fit = pairs.fit.copy()
    fit[lone[lengths == 1]] = Fit.NONE
    return pairs._replace(fit=fit)


def settle(
    dataset: Dataset, place: Coordinates, pairs: Pairs, *, strand_unknown: bool, assumed: Flags
) -> Match:
    """Choose each site's rows. `assumed` marks the sites where no row means reference."""
    records, count = dataset.records, len(place.loci)
    pairs = _without_anchors(place, pairs, records)
    best = np.full(count, Fit.NONE, dtype=np.int16)
    np.minimum.at(best, pairs.site, pairs.fit)
    fates = np.full(count, Fate.ABSENT, dtype=np.int8)
    fates[pairs.site] = Fate.OTHER_ALLELES
    fates[best < Fit.NONE] = Fate.FILTERED
    pairs = pairs.where((pairs.fit == best[pairs.site]) & ~records.filtered[pairs.record])
    fates[pairs.site[pairs.fit < Fit.NONE]] = Fate.CALLED
    for fit, fate in _FATE_OF_FIT.items():
        fates[pairs.site[pairs.fit == fit]] = fate
    fates[assumed & (best == Fit.NONE)] = Fate.ASSUMED_REFERENCE
    if strand_unknown:
        fates[place.where(hides_strand) & (fates < Fate.NO_CALL)] = Fate.STRAND_UNKNOWN
    reference = _reference_allele(place, pairs, records)
    as_reference = (fates == Fate.REFERENCE_BLOCK) | (fates == Fate.ASSUMED_REFERENCE)
    unoriented = as_reference & (reference < 0)
    fates[unoriented] = Fate.ABSENT

    pairs = pairs.where(fates[pairs.site] < Fate.ASSUMED_REFERENCE)
    biallelic = np.array([len(s.alleles) == 2 for s in records.spellings], dtype=bool)
    flipped = (pairs.allele == 0) & biallelic[records.codes[pairs.record]]
    rows = records.rows[pairs.record] + pairs.allele + flipped
    absent = np.flatnonzero(fates == Fate.ASSUMED_REFERENCE)
    site = np.concatenate([pairs.site, absent])
    rows = np.concatenate([rows, np.full(len(absent), ALL_REFERENCE)])
    flipped = np.concatenate([flipped, np.zeros(len(absent), dtype=bool)])
    flipped |= as_reference[site] & (reference[site] == 1)
    order = np.argsort(site, kind="stable")
    starts = np.append(0, np.cumsum(np.bincount(site, minlength=count)))
    return Match(dataset, fates, starts, rows[order], flipped[order], int(unoriented.sum()))


_FATE_OF_FIT = {
    Fit.COMPLEMENTED: Fate.OTHER_STRAND,
    Fit.BLOCK: Fate.REFERENCE_BLOCK,
    Fit.NO_CALL: Fate.NO_CALL,
}
