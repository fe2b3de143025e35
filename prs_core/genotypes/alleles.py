"""Whether a file's variant is a score's site, and which of its alleles to count."""

import enum
from typing import NamedTuple

from prs_core.genotypes.records import EFFECT, UNSEEN, Spelling, Style
from prs_core.genotypes.sites import SiteAlleles

MOST_ALLELES = 255
"""Their numbers must fit in a byte."""
_COMPLEMENT = {"A": "T", "C": "G", "G": "C", "T": "A", UNSEEN: UNSEEN}


class Fit(enum.IntEnum):
    """Best first. A site uses only its best-fitting variants."""

    EXACT = enum.auto()
    EXCHANGED = enum.auto()
    """An indel with its alleles the other way round, where their order says nothing."""
    ONE_ALLELE = enum.auto()
    """The file names one of an indel's alleles only."""
    COMPLEMENTED = enum.auto()
    BLOCK = enum.auto()
    NO_CALL = enum.auto()
    NONE = enum.auto()


class Comparison(NamedTuple):
    fit: Fit
    allele: int = 1
    """The number, in the file's spelling, of the allele to count."""


def trimmed(first: str, second: str) -> tuple[str, str]:
    """Without the trailing bases that both share: TAA>TA is TA>T."""
    shared, shorter = 0, min(len(first), len(second))
    while shared < shorter - 1 and first[~shared] == second[~shared]:
        shared += 1
    return first[: len(first) - shared], second[: len(second) - shared]


def is_indel(site: SiteAlleles) -> bool:
    return len(site.effect) != len(site.other or site.effect[:1])


def is_deletion(site: SiteAlleles) -> bool:
    """Whether the reference genome is known to have the longer allele."""
    return (
        bool(site.other)
        and is_indel(site)
        and site.effect_is_reference == (len(site.effect) > len(site.other))
    )


def hides_strand(site: SiteAlleles) -> bool:
    """A/T or C/G, which are the same on both strands, or an effect allele alone."""
    return not site.other or _COMPLEMENT.get(site.effect) == site.other


def on_other_strand(site: SiteAlleles) -> SiteAlleles:
    """Complemented, if it is a SNV whose letters show the strand; otherwise as it is."""
    if hides_strand(site) or {site.effect, site.other} - _COMPLEMENT.keys():
        return site
    return site._replace(effect=_COMPLEMENT[site.effect], other=_COMPLEMENT[site.other])


def compare(site: SiteAlleles, spelling: Spelling) -> Comparison:
    """Alleles are matched by their letters, never by the column that they stand in."""
    if spelling.alleles == (UNSEEN, EFFECT):
        return Comparison(Fit.EXACT)
    if not any(spelling.alleles) or len(spelling.alleles) > MOST_ALLELES:
        return Comparison(Fit.NO_CALL)
    if spelling.style == Style.SINGLE_LETTERS or {*spelling.alleles} <= {"D", "I", UNSEEN}:
        site = _as_letters(site)
    found = _on_this_strand(site, spelling)
    if found.fit == Fit.NONE and (turned := on_other_strand(site)) != site:
        found = _on_this_strand(turned, spelling)
        if found.fit != Fit.NONE:
            return found._replace(fit=Fit.COMPLEMENTED)
    return found


def _as_letters(site: SiteAlleles) -> SiteAlleles:
    """As an array writes it: I for an indel's longer allele and D for its shorter."""
    if not is_indel(site):
        return site
    longer = len(site.effect) > len(site.other)
    return site._replace(effect="I" if longer else "D", other="D" if longer else "I")


def _on_this_strand(site: SiteAlleles, spelling: Spelling) -> Comparison:
    alleles = spelling.alleles
    if UNSEEN in alleles:
        return _by_one_allele(site, alleles)
    if not site.other:
        # A lone base more likely means a SNV than an indel at that position, and never its anchor.
        doubtful = len(site.effect) == 1 and len(alleles[0]) != len(alleles[1])
        if site.effect not in alleles[doubtful:]:
            return Comparison(Fit.NONE)
        return Comparison(Fit.ONE_ALLELE if doubtful else Fit.EXACT, alleles.index(site.effect))
    wanted = trimmed(site.other, site.effect)
    pairs = [(a, b) for a in range(len(alleles)) for b in range(len(alleles)) if a != b]
    found = [(a, b) for a, b in pairs if trimmed(alleles[a], alleles[b]) == wanted]
    fits = [Comparison(_order_fit(site, spelling, a, b), b) for a, b in found]
    return min(fits, default=Comparison(Fit.NONE))


def _order_fit(site: SiteAlleles, spelling: Spelling, other: int, effect: int) -> Fit:
    if not is_indel(site) or (effect if site.effect_is_reference else other) == 0:
        return Fit.EXACT
    if spelling.style != Style.REFERENCE_FIRST:
        return Fit.EXCHANGED
    return Fit.EXCHANGED if site.effect_is_reference is None and effect == 0 else Fit.NONE


def _by_one_allele(site: SiteAlleles, alleles: tuple[str, ...]) -> Comparison:
    if len(alleles) > 2:
        return Comparison(Fit.NONE)
    seen = 1 - alleles.index(UNSEEN)
    fit = Fit.ONE_ALLELE if is_indel(site) else Fit.EXACT
    for other, effect in ((site.other, site.effect), trimmed(site.other, site.effect)):
        if alleles[seen] == effect:
            return Comparison(fit, seen)
        if alleles[seen] == other or (not other and alleles[seen] in _COMPLEMENT):
            return Comparison(fit, 1 - seen)
    return Comparison(Fit.NONE)
