"""Simulated genotypes in the layouts that users bring."""

from collections.abc import Iterable

import numpy as np

from prs_core.genotypes.formats.plink1 import BED_MAGIC
from prs_core.simulation.genotypes import Calls

_BED = bytes.maketrans(b"\x00\x01\x02\xff", bytes([3, 2, 0, 1]))


def _text(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _variants(calls: Calls) -> Iterable[tuple[int, int, str, str, str]]:
    names = [name or "." for name in calls.names]
    return zip(calls.chrom.tolist(), calls.pos.tolist(), names, calls.ref, calls.alt, strict=True)


def vcf_bytes(calls: Calls) -> bytes:
    header = [
        "##fileformat=VCFv4.2",
        "##source=breast-risk (simulated genotypes)",
        *(f"##contig=<ID={number}>" for number in np.unique(calls.chrom)),
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">',
        "\t".join(["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *calls.samples]),
    ]
    cells = np.array([b"\t0/0", b"\t0/1", b"\t1/1", b"\t./."])
    rows = (
        "{}\t{}\t{}\t{}\t{}\t.\tPASS\t.\tGT".format(*variant) + cells[counts].tobytes().decode()
        for variant, counts in zip(_variants(calls), calls.counts, strict=True)
    )
    return _text([*header, *rows])


def array_letters(ref: str, alt: str, count: int) -> str:
    """A genotype as an array reports it, with I and D for an indel's alleles."""
    if len(ref) != len(alt):
        ref, alt = ("I", "D") if len(ref) > len(alt) else ("D", "I")
    return "--" if count < 0 else ref * (2 - count) + alt * count


def array_bytes(calls: Calls, person: int = 0) -> bytes:
    """One person, in 23andMe's layout."""
    header = [
        "# Simulated genotypes in the layout of 23andMe",
        "# rsid\tchromosome\tposition\tgenotype",
    ]
    counts = calls.counts[:, person].tolist()
    rows = (
        f"{name}\t{chrom}\t{pos}\t{array_letters(ref, alt, count)}"
        for (chrom, pos, name, ref, alt), count in zip(_variants(calls), counts, strict=True)
    )
    return _text([*header, *rows])


def dosage_table_bytes(calls: Calls) -> bytes:
    headings = [f"{chrom}_{pos}_{ref}_{alt}" for chrom, pos, _, ref, alt in _variants(calls)]
    cells = np.array(["0", "1", "2", ""], dtype=object)
    rows = (
        ",".join([sample, *cells[counts]])
        for sample, counts in zip(calls.samples, calls.counts.T, strict=True)
    )
    return _text([",".join(["sample_id", *headings]), *rows])


def plink1_files(calls: Calls) -> dict[str, bytes]:
    """The content of the .bed, .bim and .fam, by ending. A1 is `alt`."""
    people = len(calls.samples)
    bed = [BED_MAGIC]
    codes = np.zeros(-(-people // 4) * 4, np.uint8)
    for counts in calls.counts:
        codes[:people] = np.frombuffer(counts.astype(np.int8).tobytes().translate(_BED), np.uint8)
        bed.append((codes[::4] | codes[1::4] << 2 | codes[2::4] << 4 | codes[3::4] << 6).tobytes())
    bim = (f"{c}\t{name}\t0\t{pos}\t{alt}\t{ref}" for c, pos, name, ref, alt in _variants(calls))
    fam = (f"0 {sample} 0 0 2 -9" for sample in calls.samples)
    return {".bed": b"".join(bed), ".bim": _text(bim), ".fam": _text(fam)}
