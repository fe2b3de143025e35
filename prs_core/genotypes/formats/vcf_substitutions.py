"""Neighbouring SNVs that a caller such as FreeBayes writes as one variant, like CAT>TAC."""

import re
from collections.abc import Iterator

import numpy as np

from prs_core.arrays import Integers
from prs_core.genotypes.formats.vcf_calls import FIXED_COLUMNS
from prs_core.genotypes.sites import Wanted

REACH = 50
"""How many bases before a site such a variant is looked for."""
_EXAMPLE = re.compile(rb"\t[ACGT][ACGT](?:\t[ACGT]{2}|[ACGT]\t[ACGT]{3})\t")
_ALLELE = re.compile(rb"\d+|\.")
_SAMPLED_BYTES = 1 << 18


def joins_snvs(start: bytes) -> bool:
    """Whether a file whose variants begin so comes from such a caller."""
    return bool(_EXAMPLE.search(start, 0, _SAMPLED_BYTES))


def as_snvs(lines: list[bytes], loci: Integers, wanted: Wanted) -> tuple[bytes, Integers]:
    """A VCF line and its locus for each wanted SNV that these lines hold only inside another."""
    rows = [
        (locus, fields)
        for locus, line in zip(loci.tolist(), lines, strict=True)
        if len(fields := line.split(b"\t", FIXED_COLUMNS)) > FIXED_COLUMNS
    ]
    found = [(at + offset, base, line) for at, row in rows for offset, base, line in _split(row)]
    if found:
        own = {(at, alt) for at, row in rows if len(row[3]) == 1 for alt in row[4].split(b",")}
        found = [snv for snv in found if snv[:2] not in own]
    places = np.array([snv[0] for snv in found], np.int64)
    kept = np.flatnonzero(wanted.at(places))
    return b"".join(found[place][2] for place in kept), places[kept]


def _split(fields: list[bytes]) -> Iterator[tuple[int, bytes, bytes]]:
    """For each base that an ALT as long as REF changes: how far in, to what, and its line."""
    if len(fields[3]) < 2 or fields[8].split(b":")[0] != b"GT":
        return
    ref, alts = fields[3].upper(), enumerate(fields[4].upper().split(b","), start=1)
    alike = {b"%d" % n: alt for n, alt in alts if len(alt) == len(ref) and alt.isalpha()}
    for offset in range(min(len(ref), REACH + 1) if alike else 0):
        here = slice(offset, offset + 1)
        for base in sorted({alt[here] for alt in alike.values()} - {ref[here]}):
            codes = {b".": b"."} | {n: b"1" for n, alt in alike.items() if alt[here] == base}
            calls = (_ALLELE.findall(cell.split(b":")[0]) for cell in fields[-1].split(b"\t"))
            cells = (b"/".join(codes.get(allele, b"0") for allele in call) for call in calls)
            fixed = [*fields[:2], b".", ref[here], base, *fields[5:7], b".", b"GT"]
            yield offset, base, b"\t".join([*fixed, *cells]) + b"\n"
