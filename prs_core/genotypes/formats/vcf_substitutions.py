"""Neighbouring SNVs that a caller such as FreeBayes writes as one variant, like CAT>TAC."""

import re
from collections.abc import Iterator

import numpy as np

from prs_core.arrays import Integers
from prs_core.genotypes.sites import Wanted

REACH = 50
"""How many bases before a site such a variant is looked for."""
_EXAMPLE = re.compile(rb"\t[ACGT][ACGT](?:\t[ACGT]{2}|[ACGT]\t[ACGT]{3})\t")
_SAMPLED_BYTES = 1 << 18


def joins_snvs(start: bytes) -> bool:
    """Whether a file whose variants begin so comes from such a caller."""
    return bool(_EXAMPLE.search(start, 0, _SAMPLED_BYTES))


def as_snvs(lines: list[bytes], loci: Integers, wanted: Wanted) -> tuple[bytes, Integers]:
    """A VCF line for each wanted base that these lines change, and its locus."""
    found = [
        (locus + offset, snv)
        for line, locus in zip(lines, loci.tolist(), strict=True)
        for offset, snv in _split(line.rstrip(b"\n").split(b"\t"))
    ]
    places = np.array([locus for locus, _ in found], np.int64)
    rows = np.flatnonzero(wanted.at(places))
    return b"".join(found[row][1] for row in rows), places[rows]


def _split(fields: list[bytes]) -> Iterator[tuple[int, bytes]]:
    if len(fields) < 10 or len(fields[3]) < 2 or fields[8].split(b":")[0] != b"GT":
        return
    ref, alts = fields[3].upper(), fields[4].upper().split(b",")
    alike = {
        b"%d" % n: alt for n, alt in enumerate(alts, 1) if len(alt) == len(ref) and alt.isalpha()
    }
    for offset in range(min(len(ref), REACH + 1) if alike else 0):
        for base in sorted({alt[offset] for alt in alike.values()} - {ref[offset]}):
            codes = {b".": b"."} | {n: b"1" for n, alt in alike.items() if alt[offset] == base}
            calls = (re.findall(rb"\d+|\.", cell.split(b":")[0]) for cell in fields[9:])
            cells = (b"/".join(codes.get(allele, b"0") for allele in call) for call in calls)
            snv = b"%c\t%c" % (ref[offset], base)
            yield (
                offset,
                b"\t".join([*fields[:2], b".", snv, *fields[5:7], b".\tGT", *cells]) + b"\n",
            )
