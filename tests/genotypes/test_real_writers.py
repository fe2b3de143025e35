"""What real callers and converters write, where it is easy to misread."""

import gzip
import io
import re
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from prs_core.errors import GenotypeError, WholeGenomeQuestionError
from prs_core.scores.builtin import built_in
from prs_core.scores.scoring import score_genotypes
from prs_core.simulation.genotype_files import vcf_bytes
from prs_core.simulation.genotypes import simulate_genotypes
from tests.genotypes.layouts import NEEDS, WRITERS, bcf_of, bed, ped, text, uploads, zipped

CALLS = simulate_genotypes(["A"], seed=3, panel=False)
COUNTS = CALLS.counts[:, 0].astype(float)
SNVS = np.flatnonzero([len(r + a) == 2 for r, a in zip(CALLS.ref, CALLS.alt, strict=True)])
VARIANTS = CALLS.variants(COUNTS > 0)


def assert_read(files, expected, **options):
    """Each site's count as matched, before any is masked or filled."""
    match = score_genotypes(uploads(files), ancestry="EUR", **options).groups[0].match
    counts = match.dosages(np.arange(313), range(1))[:, 0]
    np.testing.assert_array_equal(np.where(counts <= 2, counts, np.nan), expected)


def without(rows):
    expected = COUNTS.copy()
    expected[rows] = np.nan
    return expected


def written(layout, calls):
    pytest.importorskip(NEEDS.get(layout, "numpy"))
    return WRITERS[layout](calls)


@pytest.mark.parametrize("code", [b"N", b"-", b"?"])
def test_a_peds_other_codes_for_no_call(code):
    """As from PLINK's --output-missing-genotype."""
    uncalled = np.arange(313) % 9 == 0
    counts = np.column_stack([np.where(uncalled, -1, COUNTS), np.ones(313)]).astype(np.int8)
    files = ped(replace(CALLS, samples=["A", "B"], counts=counts))
    ids, calls = files["a.ped"].split(b"-9", 1)
    calls = re.sub(rb"(?<=[ACGT] )0 0|^ 0 0", b" %s %s" % (code, code), calls)
    assert_read(files | {"a.ped": ids + b"-9" + calls}, without(uncalled))


@pytest.mark.parametrize("layout", ["bed", "pgen", "bgen"])
@pytest.mark.parametrize("code", [".", "N"])
def test_the_allele_that_nobody_has_is_left_unnamed(layout, code):
    ref = np.where(COUNTS == 2, CALLS.alt, CALLS.ref)
    alt = np.where(COUNTS == 1, CALLS.alt, code)
    assert_read(written(layout, replace(CALLS, ref=ref, alt=alt, counts=CALLS.counts % 2)), COUNTS)


def test_n_in_a_vcf_is_not_the_effect_allele():
    alt = CALLS.alt.copy()
    alt[SNVS[:9]] = "N"
    assert_read({"a.vcf": vcf_bytes(replace(CALLS, alt=alt))}, without(SNVS[:9]))


@pytest.mark.parametrize("layout", ["bed", "pgen", "bgen"])
def test_a_converted_reference_call_is_not_two_deletions(layout):
    """A VCF's `T . 0/0` at the deletion TC>T."""
    ref = np.where(COUNTS == 0, CALLS.ref.astype("U1"), CALLS.ref)
    alt = np.where(COUNTS == 0, ".", CALLS.alt)
    deletions = np.array([len(r) > len(a) for r, a in zip(CALLS.ref, CALLS.alt, strict=True)])
    files = written(layout, replace(CALLS, ref=ref, alt=alt))
    assert_read(files, without(deletions & (COUNTS == 0)))


def test_a_heading_that_names_only_a_deletions_short_allele():
    rows = zip(CALLS.chrom, CALLS.pos, CALLS.alt, strict=True)
    headings = " ".join("{}:{}_{}".format(*row) for row in rows)
    person = " ".join(map(str, CALLS.counts[:, 0]))
    data = f"FID IID PAT MAT SEX PHENOTYPE {headings}\n0 A 0 0 2 -9 {person}\n"
    assert_read({"a.raw": data.encode()}, COUNTS)


def headed(heading, copies, *, as_raw=False):
    rows = zip(CALLS.names, CALLS.chrom, CALLS.pos, CALLS.ref, CALLS.alt, strict=True)
    headings = [heading.format(id=n or p, at=f"{c}:{p}", ref=r, alt=a) for n, c, p, r, a in rows]
    if as_raw:
        first = ["FID IID PAT MAT SEX PHENOTYPE", "0 A 0 0 2 -9"]
        return {"a.raw": text([[first[0], *headings], [first[1], *copies]], " ")}
    return {"a.csv": text([["IID", *headings], ["A", *copies]], ",")}


@pytest.mark.parametrize(
    "heading",
    [
        "{id}_{ref}(/{alt})",
        "{id}_{alt}_{ref}",
        "{id}:1234:{alt}:{ref}",
        "{id}.{ref}",
        "{id} ({ref})",
        "GSA-{id}_{ref}",
        "{at}_{ref}",
        "{at}:{ref}:{alt}_{ref}",
    ],
)
def test_a_dosage_tables_heading_that_names_the_other_allele(heading):
    unnamed = [not name.startswith("rs") and "{id}" in heading for name in CALLS.names]
    assert_read(headed(heading, 2 - COUNTS), without(unnamed))


@pytest.mark.parametrize("heading", ["{id}_0", "{id}_{ref}..{alt}.", "{id}_{ref}_dosage"])
def test_a_heading_that_leaves_the_counted_allele_in_doubt(heading):
    with pytest.raises(GenotypeError, match="which allele is counted"):
        score_genotypes(uploads(headed(heading, 2 - COUNTS)))


@pytest.mark.parametrize("counted", ["minor", "reference"])
def test_a_table_that_names_no_allele_must_count_the_scores(counted):
    assert_read(headed("{at}", COUNTS), COUNTS)
    turned = (built_in("prs313").shown.default.frequencies > 0.5) | (counted == "reference")
    with pytest.raises(GenotypeError, match="seems to count others"):
        score_genotypes(uploads(headed("{at}", np.where(turned, 2 - COUNTS, COUNTS))))


def test_counts_of_another_scores_alleles_give_no_ancestry():
    rows = zip(CALLS.chrom, CALLS.pos, CALLS.ref, CALLS.alt, [0.1] * 313, strict=True)
    titles = ["chr_name", "chr_position", "effect_allele", "other_allele", "effect_weight"]
    (score,) = uploads({"s.txt": b"#genome_build=GRCh37\n" + text([titles, *rows], "\t")})
    files = uploads(headed("{at}", 2 - COUNTS))
    scored = score_genotypes(files, score)
    assert scored.columns()["raw_score"] == pytest.approx(0.1 * (2 - COUNTS).sum())
    assert np.isnan(scored.shares).all()
    assert score_genotypes(uploads(headed("{at}", COUNTS))).shares.sum() == pytest.approx(1)


@pytest.mark.parametrize("layout", ["bed", "ped"])
@pytest.mark.parametrize("codes", ["AB", "12"])
def test_alleles_named_by_codes_are_not_taken_for_bases(layout, codes):
    ref, alt = (np.full(313, code, dtype=object) for code in codes)
    with pytest.raises(GenotypeError, match="names alleles by codes"):
        score_genotypes(uploads(written(layout, replace(CALLS, ref=ref, alt=alt))))


def test_a_heading_that_names_an_allele_by_a_code():
    with pytest.raises(GenotypeError, match="names alleles by codes"):
        score_genotypes(uploads(headed("{id}_1", COUNTS)))


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ('"# rsid","chromosome","position","genotype"', '"{}","{}","{}","{}"'),
        ('"","rsid","chromosome","position","genotype"', '"7","{}",{},{},"{}"'),
        ("\trsid\tchromosome\tposition\tgenotype", "7\t{}\t{}\t{}\t{}"),
        ("rsid,chromosome,position,her mother,genotype,sister", "{},{},{},AA,{},CC"),
        ("rsid, chromosome, position, genotype", "{}, {}, {}, {}"),
        ('"# rsid\tchromosome\tposition\tgenotype"', '"{}\t{}\t{}\t{}"'),
    ],
)
def test_an_array_file_saved_again_by_r_pandas_or_a_spreadsheet(heading, row):
    (data,) = written("23andme", CALLS).values()
    rows = [row.format(*line.split()) for line in data.decode().splitlines() if line[0] != "#"]
    assert_read({"a.csv": "\n".join([heading, *rows, ""]).encode()}, COUNTS)


def test_a_raw_id_with_both_alleles_does_not_say_which_one_nobody_has():
    with pytest.raises(GenotypeError, match="does not name the allele"):
        score_genotypes(uploads(headed("{at}:{ref}:{alt}_0", COUNTS * 0, as_raw=True)))
    assert_read(headed("{at}:{ref}:{alt}_0(/{alt})", COUNTS * 0, as_raw=True), np.full(313, 2))


def test_a_psam_with_comments_above_its_heading():
    files = written("pgen", CALLS)
    assert_read(files | {"a.psam": b"# Release 3\n" + files["a.psam"]}, COUNTS)


@pytest.mark.parametrize("layout", ["bed", "ped", "pgen", "bgen", "23andme", "dosages"])
def test_a_list_of_variants_in_another_format_is_refused(layout):
    with pytest.raises(GenotypeError, match="calls only where a person differs"):
        score_genotypes(uploads(written(layout, VARIANTS)))


def test_copy_number_calls_beside_a_genome_are_not_reference_blocks():
    """DRAGEN and Canvas write N>. with an END for a stretch of two copies."""
    stretches = (b"%d\t1\t.\tN\t.\t.\tPASS\tEND=250000000\tGT\t./.\n" % n for n in range(1, 23))
    header = vcf_bytes(CALLS.variants(slice(0)))
    files = {"snv.vcf": vcf_bytes(VARIANTS), "cnv.vcf": header + b"".join(stretches)}
    with pytest.raises(WholeGenomeQuestionError):
        score_genotypes(uploads(files))
    assert_read(files, COUNTS, whole_genome=True)


@pytest.mark.parametrize(
    ("keys", "usual", "odd", "count"),
    [
        ("GT:AD:DP:GQ", ":9,9:18:60", "0/0:0,0:0:0", np.nan),
        ("GT:AD:DP:GQ", ":1200,1100:2300:60", "0/0:0,0:0:0", np.nan),
        ("GT:AD:DP:GQ", "", "0/0:0,0:0:0", np.nan),
        ("GT:DP:GQ", ":18:60", "0/0:0:1", np.nan),
        ("GT:DP:GQ", ":18:60", "0/0:0:40", 0),
        ("GT:DP:GQ", ":18:60", "0/0:.:.", 0),
        ("GT:DP:GQ:DS", ":18:60", "0/0:0:0:0.25", 0.25),
        ("GT:FT", ":PASS", "0/1:LowGQ;LowDP", np.nan),
        ("GT:DS:FT", "", "0/1:1:LowGQ", np.nan),
        ("GT:FT", ":.", "|1|1", 2),
    ],
)
def test_a_call_that_its_own_fields_disown(keys, usual, odd, count):
    lines = vcf_bytes(CALLS).decode().replace("PASS\t.\tGT", f"PASS\t.\t{keys}").splitlines()
    head, rows = lines[:-313], [line + usual for line in lines[-313:]]
    rows[0] = rows[0].rpartition("\t")[0] + "\t" + odd
    assert_read({"a.vcf": "\n".join([*head, *rows, ""]).encode()}, [count, *COUNTS[1:]])


@pytest.mark.parametrize("as_bcf", [False, True])
def test_snvs_that_a_caller_joined_with_their_neighbours(as_bcf):
    """As FreeBayes writes them. A whole genome would otherwise be reference there."""
    pos, ref, alt = CALLS.pos.copy(), CALLS.ref.copy(), CALLS.alt.copy()
    for site in SNVS[::3]:
        ref[site], alt[site] = f"{ref[site]}A", f"{alt[site]}C"
    for site in SNVS[1::3]:
        pos[site], ref[site], alt[site] = pos[site] - 2, f"GT{ref[site]}", f"CT{alt[site]}"
    both = SNVS[1::3][COUNTS[SNVS[1::3]] == 2][0]
    alt[both] += f",G{alt[both][1:]}"
    data = vcf_bytes(replace(CALLS, pos=pos, ref=ref, alt=alt).variants(COUNTS > 0))
    data = re.sub(rb"(,G.*\t)1/1", rb"\g<1>1/2", data)
    if as_bcf:
        pytest.importorskip("pysam")
    assert_read({"a": bcf_of(data) if as_bcf else data}, COUNTS, whole_genome=True)


def test_a_snvs_own_row_outranks_a_rarer_haplotype_that_holds_it():
    some = CALLS.variants(SNVS)
    joined = replace(some, ref=some.ref + "A", alt=some.alt + "C", counts=some.counts * 0)
    rows = vcf_bytes(joined).partition(b"FORMAT\tA\n")[2]
    assert_read({"a.vcf": vcf_bytes(CALLS) + rows}, COUNTS)


def test_a_gzip_whose_stored_name_looks_like_bgzips_mark():
    stream = io.BytesIO()
    with gzip.GzipFile("01BC.vcf", "wb", fileobj=stream) as packed:
        packed.write(vcf_bytes(CALLS))
    assert_read({"01BC.vcf.gz": stream.getvalue()}, COUNTS)


def test_a_zip_that_lost_bytes_before_its_list_of_contents():
    data = zipped({"a.vcf": vcf_bytes(CALLS)})
    with pytest.raises(GenotypeError, match="list of contents"):
        score_genotypes(uploads({"a.zip": data[:100] + data[108:]}))


def test_a_zip_in_deflate64_is_not_called_damaged():
    data = bytearray(zipped({"a.vcf": vcf_bytes(CALLS)}))
    data[data.rindex(b"PK\x01\x02") + 10] = 9
    with pytest.raises(GenotypeError, match="Unpack it first"):
        score_genotypes(uploads({"a.zip": bytes(data)}))


def test_a_fam_with_further_phenotypes():
    assert_read(bed(CALLS) | {"a.fam": b"0 A 0 0 2 -9 1 0.5\n"}, COUNTS)


@pytest.mark.parametrize("table", ["Variant", "Other"])
def test_a_bgen_index_of_some_variants_is_not_followed(table, tmp_path):
    from bgen import BgenReader

    path = tmp_path / "a.bgen"
    path.write_bytes(WRITERS["bgen"](CALLS)["a.bgen"])
    with BgenReader(path) as reader:
        offsets = [(variant.fileoffset,) for variant in reader]
    with closing(sqlite3.connect(f"{path}.bgi")) as index, index:
        index.execute(f"CREATE TABLE {table} (file_start_position)")
        index.executemany(f"INSERT INTO {table} VALUES (?)", offsets[1:])
    with pytest.raises(GenotypeError, match="not an index of all"):
        score_genotypes(path)
