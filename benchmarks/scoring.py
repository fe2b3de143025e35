"""Scoring beside PLINK and gnomon, on generated files. Our sums are checked against PLINK's."""

import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pysam

from benchmarks.harness import (
    COMMAND,
    PEERS,
    Row,
    peak_gigabytes,
    process,
    seconds_and_gigabytes,
    side_by_side,
)
from prs_core.genotypes.formats.plink1 import BED_MAGIC
from prs_core.scores.builtin import built_in
from prs_core.scores.loading import load_score
from prs_core.scores.scoring import score_genotypes
from prs_core.simulation.genotypes import simulate_genotypes

HAS_GNOMON = any(PEERS.glob("lib/*/site-packages/gnomon"))
HAS_SNPS = any(PEERS.glob("lib/*/site-packages/snps"))
PLINK2 = ("plink2", "--threads", 1, "--memory", 4000, "--silent")
SUMS = ("no-mean-imputation", "cols=scoresums")


@dataclass(frozen=True)
class Weights:
    """One score, as we are given it and as each peer wants it."""

    ours: str
    plink: Path
    gnomon: Path


def variants(count, random, *, panel=True):
    """PRS313's sites and the ancestry panel among random SNVs, in genome order."""
    known = simulate_genotypes(["A"], seed=1, panel=panel)
    extra = count - len(known.pos)
    pairs = np.array([["A", "G"], ["C", "T"], ["G", "A"], ["T", "C"]], dtype=object)
    ref, alt = pairs[random.integers(4, size=extra)].T
    chrom, pos = random.integers(1, 23, extra), random.integers(1, 140_000_000, extra)
    columns = {"chrom": chrom, "pos": pos, "ref": ref, "alt": alt}
    table = pd.DataFrame({k: np.append(getattr(known, k), v) for k, v in columns.items()})
    table = table.drop_duplicates(["chrom", "pos"]).sort_values(["chrom", "pos"])
    return table.assign(id=[f"rs{number}" for number in range(10**9, 10**9 + len(table))])


def write_weights(stem, table, weights, name=None):
    ours, plink, gnomon = (Path(f"{stem}.{ending}") for ending in ("txt", "plink", "tsv"))
    table = table.assign(
        weight=weights, place=table.chrom.astype(str) + ":" + table.pos.astype(str)
    )
    options = {"sep": "\t", "index": False}
    table[["id", "alt", "weight"]].to_csv(plink, header=False, **options)
    headings = ["variant_id", "effect_allele", "other_allele", "score"]
    table[["place", "alt", "ref", "weight"]].to_csv(gnomon, header=headings, **options)
    with ours.open("w", encoding="utf-8", newline="") as stream:
        stream.write("#genome_build=GRCh37\n")
        headings = ["rsID", "chr_name", "chr_position", "effect_allele", "other_allele"]
        columns = table[["id", "chrom", "pos", "alt", "ref", "weight"]]
        columns.to_csv(stream, header=[*headings, "effect_weight"], **options)
    return Weights(name or str(ours), plink, gnomon)


def prs313_weights(stem, table):
    score = built_in("prs313")
    weights = pd.Series(score.shown.weights, score.sites.builds["GRCh37"].loci)
    loci = table.chrom * 2**32 + table.pos
    own = loci.isin(weights.index)
    return write_weights(stem, table[own], weights[loci[own]].to_numpy(), "prs313")


def random_weights(stem, table, count, random):
    rows = np.sort(random.choice(len(table), min(count, len(table)), replace=False))
    return write_weights(stem, table.iloc[rows], random.normal(0, 0.01, len(rows)).round(7))


def write_vcf(path, table, random):
    """One person's calls, with a caller's usual fields: about 110 bytes a line, bgzipped."""
    calls = np.array(["0/0", "0/1", "1/1"])[random.integers(3, size=len(table))].tolist()
    depths, qualities = (random.integers(10, top, len(table)).tolist() for top in (60, 3000))
    rows = zip(*(table[c].tolist() for c in table), calls, depths, qualities, strict=True)
    plain = path.with_suffix("")
    with plain.open("w", encoding="utf-8") as stream:
        stream.write("##fileformat=VCFv4.2\n")
        stream.writelines(f"##contig=<ID={number}>\n" for number in range(1, 23))
        stream.write("#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\tA\n")
        stream.writelines(
            f"{chrom}\t{pos}\t{name}\t{ref}\t{alt}\t{quality}\tPASS\tAN=2;DP={depth};MQ=60\t"
            f"GT:AD:DP:GQ:PL\t{call}:{depth // 2},{depth - depth // 2}:{depth}:99:{quality},0,255\n"
            for chrom, pos, ref, alt, name, call, depth, quality in rows
        )
    pysam.tabix_compress(str(plain), str(path), force=True)
    plain.unlink()
    return path


def write_bed(stem, table, people, random):
    """With one call in 200 missing."""
    chances = np.array([0.2, 0.005, 0.4, 0.395])  # two of A1, missing, one, none
    bytes_ = np.prod(chances[np.arange(256)[:, None] >> np.arange(0, 8, 2) & 3], axis=1)
    pool = random.choice(256, people * 25, p=bytes_).astype(np.uint8)
    with stem.with_suffix(".bed").open("wb") as stream:
        stream.write(BED_MAGIC)
        for start in random.integers(len(pool) - people // 4, size=len(table)):
            stream.write(pool[start : start + people // 4].tobytes())
    bim = table.assign(cm=0)[["chrom", "id", "cm", "pos", "alt", "ref"]]
    bim.to_csv(stem.with_suffix(".bim"), sep="\t", header=False, index=False)
    fam = "".join(f"0 P{number} 0 0 2 -9\n" for number in range(people))
    stem.with_suffix(".fam").write_text(fam, encoding="utf-8")
    return stem.with_suffix(".bed")


def write_array(path, table, random):
    table = table[(table.ref + table.alt).str.len() == 2]
    first, second = np.where(random.random((2, len(table))) < 0.4, table.alt, table.ref)
    columns = table.assign(call=first + second)[["id", "chrom", "pos", "call"]]
    columns.to_csv(
        path, sep="\t", index=False, header=["# rsid", "chromosome", "position", "genotype"]
    )
    return path


def compare(job, path, weights, plink_input, *, cold=None, warm=None, ancestry="auto"):
    """Rows for a whole process and for a running one, which already has the score loaded."""
    out = path.with_name("out")
    plink = process(*PLINK2, *plink_input, "--score", weights.plink, *SUMS, "--out", out)
    command = process(
        *COMMAND, "score", path, "--score", weights.ours, "--ancestry", ancestry, "-o", f"{out}.csv"
    )
    score = load_score(weights.ours)

    sums = []

    def call():
        sums.append(score_genotypes(path, score, ancestry=ancestry).scored.observed)

    whole, running, peer = side_by_side(command, call, plink, enough=20)
    theirs = pd.read_csv(f"{out}.sscore", sep="\t").SCORE1_SUM
    for ours in (*sums, pd.read_csv(f"{out}.csv").observed_sum):
        np.testing.assert_allclose(ours, theirs, rtol=1e-4, atol=2e-4)
    rows = [
        Row(f"{job}: command", whole, "PLINK 2", peer, cold),
        Row(f"{job}: running process", running, "PLINK 2", peer, warm),
    ]
    if HAS_GNOMON and path.suffix in (".gz", ".bed"):
        rows.append(Row(f"{job}: command", whole, "gnomon", gnomon_seconds(path, weights)))
    return rows


def gnomon_seconds(path, weights):
    """In a new folder each time, since it keeps what it has converted beside its input."""

    def once():
        with tempfile.TemporaryDirectory() as folder:
            for file in path.parent.glob(f"{path.stem}.*"):
                (Path(folder) / file.name).symlink_to(file)
            local = shutil.copy(weights.gnomon, folder)
            call = "import gnomon, sys; gnomon.score(*sys.argv[1:])"
            process(PEERS / "bin" / "python", "-c", call, local, Path(folder) / path.name)()

    return side_by_side(once, rounds=3)[0]


def genome_rows(folder, random):
    table = variants(4_500_000, random)
    vcf = write_vcf(folder / "genome.vcf.gz", table, random)
    small = prs313_weights(folder / "genome-313", table)
    large = random_weights(folder / "genome-million", table, 1_000_000, random)
    short = write_vcf(folder / "short.vcf.gz", variants(450_000, random), random)
    job = "VCF of 4.5 million records"
    return [
        *compare(f"{job}, PRS313", vcf, small, ("--vcf", vcf), cold=4, warm=4),
        *compare(f"{job}, a million variants", vcf, large, ("--vcf", vcf), cold=2, warm=4),
        Row(f"{job}, PRS313: memory", peak_gigabytes(*COMMAND, "score", vcf), unit="GB"),
        Row("VCF a tenth as long: memory", peak_gigabytes(*COMMAND, "score", short), unit="GB"),
    ]


def cohort_rows(folder, random):
    table = variants(5000, random)
    stem = folder / "cohort"
    bed = write_bed(stem, table, 100_000, random)
    small = prs313_weights(folder / "weights-313", table)
    large = random_weights(folder / "weights-5000", table, 5000, random)
    process(*PLINK2, "--bfile", stem, "--make-pgen", "--out", folder / "two")()
    few = write_bed(folder / "few", table, 10_000, random).with_suffix("")
    process(*PLINK2, "--bfile", few, "--export", "bgen-1.2", "bits=8", "ref-first", "--out", few)()
    bgen = few.with_suffix(".bgen")
    job, bfile = "bed of 100,000 × 5,000", ("--bfile", stem)
    return [
        *compare(f"{job}, all scored", bed, large, bfile, cold=1, warm=4, ancestry="EUR"),
        *compare(f"{job}, only PRS313 scored", bed, small, bfile, ancestry="EUR"),
        *compare(
            "pgen of 100,000 × 5,000, all scored",
            folder / "two.pgen",
            large,
            ("--pfile", folder / "two"),
            warm=1.5,
            ancestry="EUR",
        ),
        *compare(
            "BGEN of 10,000 × 5,000, all scored",
            bgen,
            large,
            ("--bgen", bgen, "ref-first"),
            warm=1.5,
            ancestry="EUR",
        ),
    ]


def array_rows(folder, random):
    table = variants(640_000, random)
    array = write_array(folder / "array.txt", table, random)
    weights = prs313_weights(folder / "array-313", table)
    plink = process(
        "plink1.9",
        "--threads",
        1,
        "--memory",
        4000,
        "--23file",
        array,
        "--score",
        weights.plink,
        "sum",
        "--out",
        folder / "out",
    )
    command = process(*COMMAND, "score", array)
    whole, running, peer = side_by_side(command, lambda: score_genotypes(array), plink)
    job = "Array file of 640,000 rows, PRS313"
    rows = [
        Row(f"{job}: command", whole, "PLINK 1.9", peer),
        Row(f"{job}: running process", running, "PLINK 1.9", peer, 4),
    ]
    if HAS_SNPS:
        call = "import snps, sys; snps.SNPs(sys.argv[1], assign_par_snps=False)"
        (parsing,) = side_by_side(process(PEERS / "bin" / "python", "-c", call, array), rounds=1)
        rows.append(Row(f"{job}: command", whole, "snps (reading only)", parsing))
    return rows


def biobank_rows(folder, random):
    """PLINK does not estimate ancestry, so these have no peer."""
    bed = write_bed(folder / "biobank", variants(3313, random), 500_000, random)
    seconds, peak = seconds_and_gigabytes(*COMMAND, "score", bed)
    job = "bed of 500,000 people, PRS313 with ancestry from 3,000 markers"
    return [Row(f"{job}: command", seconds), Row(f"{job}: memory", peak, "Limit", 2, 1, "GB")]


def run() -> list[Row]:
    rows = []
    for part in (genome_rows, cohort_rows, array_rows, biobank_rows):
        with tempfile.TemporaryDirectory() as folder:
            rows += part(Path(folder), np.random.default_rng(3))
    return rows
