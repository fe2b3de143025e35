"""KING-robust kinship (Manichaikul et al. 2010), and whom to drop so that no two are related."""

import heapq
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray
from scipy.special import ndtri

from prs_core.arrays import Floats, Integers
from prs_core.errors import TooLargeError
from prs_core.parallel import map_in_order
from prs_core.progress import Progress, silent
from prs_core.training.chunks import Dosages

RELATED = 0.0884
"""Above this, two people are second-degree relatives or closer."""
_PEOPLE_PER_TASK = 64
_MOST_PAIRS = 2_000_000

Bits = NDArray[np.uint64]


@dataclass(frozen=True)
class Relatives:
    """Pairs of people, `first` before `second`."""

    first: Integers
    second: Integers
    kinship: Floats
    """0.5 for duplicates, 0.25 for first-degree and 0.125 for second-degree relatives."""


def kinship_by_chance(people: int, variants: int) -> float:
    """The kinship that one pair of these people would exceed if none were related.

    Under Hardy-Weinberg proportions the estimate for an unrelated pair has a variance of
    3 / (4 variants), whatever the allele frequency.
    """
    pairs = max(people * (people - 1) / 2, 2)
    return float(-ndtri(1 / pairs) * np.sqrt(0.75 / variants))


def find_relatives(
    dosages: Dosages, *, above: float = RELATED, progress: Progress = silent
) -> Relatives:
    """Every pair whose kinship, over the variants called in both, exceeds `above`."""
    bits = np.dstack([_pack(dosages[start : start + 64]) for start in range(0, len(dosages), 64)])
    starts = range(0, len(bits), _PEOPLE_PER_TASK)
    found, pairs = [], 0
    for block in map_in_order(partial(_pairs_from, bits, above), starts, progress, "Kinship"):
        found.append(block)
        pairs += len(block[0])
        if pairs > _MOST_PAIRS:
            raise TooLargeError(
                f"More than {_MOST_PAIRS:,} pairs of people look related. Check that the "
                "genotype file does not repeat the same samples."
            )
    return Relatives(*(np.concatenate(column) for column in zip(*found, strict=True)))


def people_to_drop(relatives: Relatives, missing_calls: Integers) -> Integers:
    """Drop whoever is in most remaining pairs; on ties, who lacks more calls, then the later."""
    partners: defaultdict[int, set[int]] = defaultdict(set)
    for first, second in zip(relatives.first.tolist(), relatives.second.tolist(), strict=True):
        partners[first].add(second)
        partners[second].add(first)

    def priority(person: int) -> tuple[int, int, int]:
        return -len(partners[person]), -int(missing_calls[person]), -person

    queue = sorted(map(priority, partners))
    dropped = []
    while queue:
        entry = heapq.heappop(queue)
        person = -entry[2]
        if entry != priority(person):
            heapq.heappush(queue, priority(person))
        elif partners[person]:
            dropped.append(person)
            for partner in partners.pop(person):
                partners[partner].remove(person)
    return np.sort(np.array(dropped, dtype=np.int64))


def _pack(dosages: Dosages) -> Bits:
    """Up to 64 variants as one word per [person, copies]; a missing call sets no bit."""
    flags = np.zeros((dosages.shape[1], 3, 64), bool)
    flags[:, :, : len(dosages)] = np.rint(dosages.T)[:, None] == np.arange(3)[:, None]
    return np.packbits(flags, axis=2).view(np.uint64)


def _pairs_from(bits: Bits, above: float, start: int) -> tuple[Integers, Integers, Floats]:
    kinship = _kinship_rows(bits, start, min(start + _PEOPLE_PER_TASK, len(bits)))
    first, second = np.nonzero(kinship > above)
    return first + start, second, kinship[first, second]


@intrinsic
def _count_bits(context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


@numba.njit(cache=True, nogil=True)
def _kinship_rows(bits: Bits, start: int, stop: int) -> Floats:
    """Kinship of the people from `start` to `stop` with each later person; NaN elsewhere."""
    kinship = np.full((stop - start, len(bits)), np.nan)
    for second in range(start + 1, len(bits)):
        none_2, one_2, two_2 = bits[second, 0], bits[second, 1], bits[second, 2]
        for first in range(start, min(stop, second)):
            none_1, one_1, two_1 = bits[first, 0], bits[first, 1], bits[first, 2]
            only_first = only_second = both = opposite = 0
            for word in range(len(none_1)):
                only_first += _count_bits(one_1[word] & (none_2[word] | two_2[word]))
                only_second += _count_bits(one_2[word] & (none_1[word] | two_1[word]))
                both += _count_bits(one_1[word] & one_2[word])
                opposite += _count_bits(none_1[word] & two_2[word] | two_1[word] & none_2[word])
            heterozygous = both + min(only_first, only_second)
            if heterozygous:
                distance = only_first + only_second + 4 * opposite
                kinship[first - start, second] = 0.5 - distance / (4 * heterozygous)
    return kinship
