"""The same genotypes in every format. Each writer returns file contents by name."""

import gzip
import io
import re
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from prs_core.simulation.genotype_files import (
    array_bytes,
    array_letters,
    dosage_table_bytes,
    plink1_files,
    vcf_bytes,
)
from prs_core.sources import Upload


def text(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows).encode()


def variants(calls):
    names = [name or "." for name in calls.names]
    return list(zip(calls.chrom, calls.pos, names, calls.ref, calls.alt, calls.counts, strict=True))


def uploads(files):
    return [Upload(name, data) for name, data in files.items()]


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def written(write):
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder) / "file")
        return (Path(folder) / "file").read_bytes()


def vcf_with(key, cells):
    def write(calls):
        changes = dict(zip((b"0/0", b"0/1", b"1/1", b"./."), cells, strict=True))
        data = vcf_bytes(calls).replace(b"PASS\t.\tGT", b"PASS\t.\t" + key)
        data = re.sub(rb"[01.]/[01.]", lambda call: changes[call[0]], data)
        return {"a.vcf": data}

    return write


def plink_vcf(calls):
    """As PLINK 1.9 exports it: REF is the commoner allele, and ALT a dot if nobody has another."""
    rows = [
        ["##fileformat=VCFv4.2"],
        ['##INFO=<ID=PR,Number=0,Type=Flag,Description="Provisional reference allele">'],
        ["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", *calls.samples],
    ]
    for chrom, pos, name, ref, alt, counts in variants(calls):
        cells = np.array(["0/0", "0/1", "1/1", "./."])
        if (counts == 2).sum() > (counts == 0).sum():
            ref, alt, cells = alt, ref, cells[[2, 1, 0, 3]]
        alt = alt if {"0/1", "1/1"} & {*cells[counts]} else "."
        rows.append([chrom, pos, name, ref, alt, ".", ".", "PR", "GT", *cells[counts]])
    return {"a.vcf": text(rows)}


def by_chromosome(calls):
    """Every other file has its people in reverse."""
    backwards = replace(calls, samples=calls.samples[::-1], counts=calls.counts[:, ::-1])
    files = {
        f"chr{n}.vcf.gz": gzip.compress(
            vcf_bytes((calls if n % 2 else backwards).variants(calls.chrom == n)), mtime=0
        )
        for n in range(1, 23)
    }
    return {"all.zip": zipped(files)}


def bgzipped(calls):
    import pysam

    def write(path):
        with pysam.BGZFile(str(path), "wb") as stream:
            stream.write(vcf_bytes(calls))

    return {"a.vcf.gz": written(write)}


def bcf_of(vcf):
    import pysam

    def write(path):
        path.with_suffix(".vcf").write_bytes(vcf)
        with (
            pysam.VariantFile(path.with_suffix(".vcf")) as source,
            pysam.VariantFile(path, "wb", header=source.header) as target,
        ):
            for record in source:
                target.write(record)

    return written(write)


def bed(calls):
    return {f"a{ending}": data for ending, data in plink1_files(calls).items()}


def ped(calls):
    rows = variants(calls)
    pairs = [[f"{r} {r}", f"{r} {a}", f"{a} {a}", "0 0"] for *_, r, a, _ in rows]
    people = [
        [0, sample, 0, 0, 2, -9, *(pair[count] for pair, count in zip(pairs, counts, strict=True))]
        for sample, counts in zip(calls.samples, calls.counts.T, strict=True)
    ]
    return {"a.ped": text(people, " "), "a.map": text([c, n, 0, p] for c, p, n, *_ in rows)}


def raw(calls):
    """Counts the reference allele, as PLINK 2 does."""
    headings = [f"{c}:{p}:{r}:{a}_{r}" for c, p, _, r, a, _ in variants(calls)]
    people = [
        [0, sample, 0, 0, 2, -9, *np.array(["2", "1", "0", "NA"])[counts]]
        for sample, counts in zip(calls.samples, calls.counts.T, strict=True)
    ]
    return {"a.raw": text([["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE", *headings], *people])}


def pgen(calls):
    import pgenlib

    def write(path):
        with pgenlib.PgenWriter(bytes(path), len(calls.samples), len(calls.pos), False) as writer:
            writer.append_biallelic_batch(
                np.where(calls.counts < 0, -9, calls.counts).astype(np.int8, order="C")
            )

    pvar = [["#CHROM", "POS", "ID", "REF", "ALT"], *(row[:5] for row in variants(calls))]
    psam = [["#IID"], *([sample] for sample in calls.samples)]
    return {"a.pgen": written(write), "a.pvar": text(pvar), "a.psam": text(psam)}


def pgen_with_packed_pvar(calls):
    files = pgen(calls)
    packed = pa.compress(files.pop("a.pvar"), "zstd", asbytes=True)
    return files | {"a.pvar.zst": packed}


def bgen(calls):
    from bgen import BgenWriter

    chances = np.vstack([np.eye(3), np.full(3, np.nan)])

    def write(path):
        with BgenWriter(path, len(calls.samples), calls.samples, "zlib") as writer:
            for chrom, pos, name, ref, alt, counts in variants(calls):
                writer.add_variant(name, name, str(chrom), pos, [ref, alt], chances[counts])

    return {"a.bgen": written(write)}


def bgen_with_sample_file(calls):
    people = [[0, sample, 0] for sample in calls.samples]
    return bgen(calls) | {"a.sample": text([["ID_1", "ID_2", "missing"], [0, 0, 0], *people], " ")}


def final_report(calls):
    headings = ["Sample ID", "SNP Name", "Chr", "Position", "Allele1 - Plus", "Allele2 - Plus"]
    rows = [
        [sample, name, chrom, pos, *array_letters(ref, alt, counts[person])]
        for person, sample in enumerate(calls.samples)
        for chrom, pos, name, ref, alt, counts in variants(calls)
    ]
    header = [["[Header]"], ["Num Samples", len(calls.samples)], ["[Data]"], headings]
    return {"a.csv": text(header + rows, ",")}


def arrays(line):
    def write(calls):
        return {
            f"{sample}.txt": text(
                [line.format(name, chrom, pos, *array_letters(ref, alt, counts[person]))]
                for chrom, pos, name, ref, alt, counts in variants(calls)
            )
            for person, sample in enumerate(calls.samples)
        }

    return write


WRITERS = {
    "vcf": lambda calls: {"a.vcf": vcf_bytes(calls)},
    "vcf-ds": vcf_with(b"GT:DP:DS", [b"./.:9:0", b"0|0:9:1.0", b"1|1", b".:.:."]),
    "vcf-gp": vcf_with(b"GP", [b"1,0,0", b"0.25,0.5,2.5e-1", b"0,0,1", b"."]),
    "vcf-gzip": lambda calls: {"a.vcf.gz": gzip.compress(vcf_bytes(calls), mtime=0)},
    "vcf-bgzip": bgzipped,
    "vcf-plink": plink_vcf,
    "vcf-by-chromosome": by_chromosome,
    "bcf": lambda calls: {"a.bcf": bcf_of(vcf_bytes(calls))},
    "bed": bed,
    "bed-zip": lambda calls: {"set.zip": zipped(bed(calls))},
    "ped": ped,
    "raw": raw,
    "pgen": pgen,
    "pgen-zst": pgen_with_packed_pvar,
    "bgen": bgen,
    "bgen-sample": bgen_with_sample_file,
    "dosages": lambda calls: {"a.csv": dosage_table_bytes(calls)},
    "final-report": final_report,
    "23andme": lambda calls: {
        f"{s}.txt": array_bytes(calls, n) for n, s in enumerate(calls.samples)
    },
    "ancestrydna": arrays("{}\t{}\t{}\t{}\t{}"),
    "myheritage": arrays('"{}","{}","{}","{}{}"\r'),
}
NEEDS = {"vcf-bgzip": "pysam", "bcf": "pysam", "pgen": "pgenlib", "pgen-zst": "pgenlib"}
"""Libraries that Windows lacks."""
