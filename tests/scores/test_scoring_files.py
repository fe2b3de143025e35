"""Scores that are loaded from PGS Catalog files."""

import gzip
import math
from dataclasses import replace

import numpy as np
import pytest

from prs_core.errors import GenotypeError, ScoreError
from prs_core.scores.catalog import research_score
from prs_core.scores.loading import load_score
from prs_core.scores.score import with_reference
from prs_core.scores.scoring import score_genotypes
from prs_core.simulation.genotype_files import array_bytes, vcf_bytes
from prs_core.simulation.genotypes import Calls, simulate_genotypes
from prs_core.sources import Upload
from tests.genotypes.layouts import text

CALLS = Calls(
    ["none", "one", "two", "uncalled"],
    chrom=np.array([1, 2, 3]),
    pos=np.array([1000, 2000, 3000]),
    names=np.array(["rs1", "rs2", "rs3"], dtype=object),
    ref=np.array(["A", "C", "G"], dtype=object),
    alt=np.array(["G", "T", "A"], dtype=object),
    counts=np.array([[0, 1, 2, -1], [0, 1, 2, 0], [0, 1, 2, 0]], np.int8),
)
VCF = Upload("a.vcf", vcf_bytes(CALLS))
HEADINGS = "rsID chr_name chr_position effect_allele other_allele effect_weight"
ROWS = ["rs1 1 1000 G A 0.5", "rs2 2 2000 C T -2.5E-01", "rs3 3 3000 A G 0.125"]
SUMS = [-0.5, 0.375, 1.25, -0.5]
REFERENCE = "#reference_mean=0.25\n#reference_sd=2\n#reference_ancestry=AFR\n"


def scoring_file(rows=ROWS, more="", header="#genome_build=GRCh37\n", separator="\t"):
    lines = [f"{HEADINGS} {more}".split(), *(row.split(" ") for row in rows)]
    return Upload("score.txt", header.encode() + text(lines, separator))


def table(score, file=VCF, ancestry="AFR"):
    return score_genotypes(file, score, ancestry=ancestry).table()


PLAIN = scoring_file().data


@pytest.mark.parametrize(
    "data",
    [
        PLAIN,
        gzip.compress(PLAIN, mtime=0),
        PLAIN.decode().encode("utf-16"),
        PLAIN.replace(b"\n", b"\r\n\r\n"),
        PLAIN.replace(b"\t", b","),
        PLAIN.replace(b"\t", b";").replace(b".", b","),
        PLAIN.lower().replace(b"\tg\t", b'\t"g"\t'),
        PLAIN.replace(b"#genome_build=GRCh37", b"# Original Genome Build = hg19\t\t").replace(
            b"other_", b"reference_"
        ),
        PLAIN.replace(b"GRCh37", b"NR"),
        PLAIN + b"#rs1\t1\t1000\tG\tA\t9\n",
        b"#variants_number=" + b"9" * 5_000 + b"\n" + PLAIN,
        PLAIN.replace(b".", b","),
        PLAIN.replace(b"weight\n", b"weight\tlocus_name\n"),
    ],
)
def test_as_it_is_saved(data):
    scored = table(Upload("score", data))
    assert scored.observed_sum.tolist() == SUMS
    assert scored.z.isna().all()


def test_dominant_recessive_and_per_dosage_rows():
    steps = "dosage_0_weight dosage_1_weight dosage_2_weight"
    more = f"is_dominant is_recessive {steps} allelefrequency_effect"
    rows = [
        "rs1 1 1000 G A 1 Yes False    0.1",
        "rs2 2 2000 T C 10 FALSE TRUE",
        "rs3 3 3000 A G    100 200 700",
    ]
    raw = table(scoring_file(rows, more)).raw_score
    assert raw.tolist() == pytest.approx([100, 201, 711, 100 + 1 - 0.9**2])


def test_ratios_become_logarithms_only_when_they_are_ratios():
    header = "#genome_build=GRCh37\n#weight_type=OR\n"
    ratio = load_score(scoring_file(["rs1 1 1000 G A 1.5"], header=header))
    assert ratio.shown.weights == pytest.approx([math.log(1.5)])
    already = load_score(scoring_file(["rs1 1 1000 G A 0.405 1.5"], "OR", header))
    assert already.shown.weights.tolist() == [0.405]


def test_effect_allele_alone_counts_zero_in_a_woman_without_it():
    score = scoring_file(["rs1 1 1000 G  1", "rs2 2 2000 T  1", "rs3 3 3000 A  1"])
    row = table(score, Upload("a.txt", array_bytes(CALLS))).iloc[0]
    assert (row.observed_sum, row.variants_missing) == (0, 0)


def test_rows_that_cannot_be_scored_are_listed_and_lower_coverage():
    score = load_score(scoring_file([*ROWS, " 6  HLA-A*03:01  5"]))
    assert "HLA-A*03:01" in score.card.notes[0]
    assert table(score).coverage[0] == pytest.approx(0.328125 / 25.328125)


def test_a_reference_serves_its_own_ancestry_only():
    score = scoring_file(header=f"#genome_build=GRCh37\n{REFERENCE}#odds_ratio_per_sd=1.4\n")
    assert table(score).z[:3].tolist() == [(total - 0.25) / 2 for total in SUMS[:3]]
    assert table(score, ancestry="EUR").z.isna().all()
    assert score_genotypes(VCF, score, ancestry="AFR").polygenic().log_or[0] == pytest.approx(
        math.log(1.4)
    )
    restated = with_reference(load_score(score), ancestry="EUR", mean=0, sd=1)
    assert "no odds ratio" in score_genotypes(VCF, restated, ancestry="EUR").polygenic().reason[0]


def test_a_missing_variant_with_no_frequency_is_not_counted_as_zero():
    rows = ["rs1 1 1000 G A 0.5", "rs2 2 2000 C T 0.5", "rs3 3 3000 A G 0.5"]
    scored = table(scoring_file(rows, header=f"#genome_build=GRCh37\n{REFERENCE}"))
    assert scored.z.isna().tolist() == [False, False, False, True]
    assert "no frequency" in scored.note[3]


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (Upload("a", b"id,age\n1,50\n"), "no column effect_allele"),
        (scoring_file(["rs1 1 1000 G A high"]), "effect_weight holds text"),
        (scoring_file([*ROWS, "rs4 1 5 G A "]), "variant 4 of the file has no weight"),
        (scoring_file([" 1 1000 G A 1"], header=""), "no positions in a stated build"),
        (scoring_file(header=f"#variants_number=4\n{REFERENCE}"), "cut short"),
        (scoring_file(header="#weight_type=Odds Ratio over expected risk\n"), "multiplied"),
        (scoring_file(["rs1 1 1000 G A 1 True True"], "is_dominant is_recessive"), "both dominant"),
        (Upload("a", gzip.compress(PLAIN)[:-9]), "cut short"),
        (scoring_file(["rs1 1 1000 G A 1 dom"], "is_dominant"), "must hold True or False"),
        (scoring_file(["rs1 1 1000 G A 1 2"], "effect_weight"), "effect_weight twice"),
        (scoring_file(["rs1 1 1000 G A 1e308"]), "weight beyond"),
        (scoring_file(header="#reference_mean=0\n#reference_sd=1e-320\n"), "an SD above 0"),
        (
            scoring_file(
                ["rs1 1 1000 G A  1 1.2 1.4"],
                "dosage_0_weight dosage_1_weight dosage_2_weight",
                "#weight_type=OR\n",
            ),
            "per-dosage weights as ratios",
        ),
        ("prs312", "Name prs313"),
    ],
)
def test_refusals(file, message):
    with pytest.raises(ScoreError, match=message):
        load_score(file)


def rows_of(calls, swap_every=None):
    rows = []
    for row, (chrom, pos, ref, alt) in enumerate(
        zip(calls.chrom, calls.pos, calls.ref, calls.alt, strict=True)
    ):
        alleles = f"{ref} {alt}" if swap_every and row % swap_every == 0 else f"{alt} {ref}"
        rows.append(f" {chrom} {pos} {alleles} 1")
    return rows


def test_a_score_in_the_other_build_is_refused():
    score = scoring_file(rows_of(simulate_genotypes(["A"], seed=1)))
    file = Upload("a.vcf", vcf_bytes(simulate_genotypes(["A"], seed=1, build="GRCh38")))
    with pytest.raises(GenotypeError, match="harmonised file for GRCh38"):
        table(score, file)


def test_whole_genome_needs_to_know_the_reference_allele():
    calls = simulate_genotypes(["A"], seed=1)
    file = Upload("a.vcf", vcf_bytes(calls.variants(calls.counts[:, 0] > 0)))
    scored = score_genotypes(file, scoring_file(rows_of(calls)), whole_genome=True)
    assert scored.scored.observed.tolist() == [calls.counts.sum()]
    with pytest.raises(GenotypeError, match="does not say which allele"):
        score_genotypes(file, scoring_file(rows_of(calls, swap_every=3)), whole_genome=True)


def test_a_model_gets_filled_dosages_by_the_positions_it_was_trained_on():
    score = research_score(
        {},
        "trees",
        ids=["", ""],
        chrom=["1", "2"],
        pos=[1000, 2000],
        effect=["G", "C"],
        other=["A", "T"],
        frequencies=[0.25, 0.5],
        importance=[1, 1],
        predict=lambda dosages: dosages.prod(axis=1),
    )
    scored = table(score)
    assert scored.raw_score.tolist() == [0, 1, 0, 1]
    assert scored.note.str.contains("Research score").all()


@pytest.mark.parametrize("lacking", [2, 6, 7, 8, 9, 10])
def test_a_scoring_file_cut_in_its_last_row(lacking):
    """Its frequency is shortened or lost, or its weight too."""
    rows = [f"rs{n} 1 {n}000 G A 0.{n}25 0.{n}125" for n in range(1, 10)]
    data = scoring_file(rows, "allelefrequency_effect").data
    assert load_score(Upload("a", data[:-1])).shown.weights[-1] == 0.925
    with pytest.raises(ScoreError, match="seems cut short"):
        load_score(Upload("a", data[:-lacking]))


def test_a_whole_scores_reference_is_not_put_on_part_of_its_file():
    score = load_score(scoring_file(header="#genome_build=GRCh37\n#variants_number=4\n"))
    assert "It may be cut short" in score.card.notes[0]
    with pytest.raises(ScoreError, match="fewer variants than its header"):
        with_reference(score, ancestry="EUR", mean=0, sd=1)


@pytest.mark.parametrize("names_other", [True, False])
def test_a_score_that_cannot_show_the_files_strand(names_other):
    """An A/T variant, or 40 with one allele named, in a file that is on the reverse strand."""
    calls = simulate_genotypes(["A"], seed=1, panel=False)
    pairs = calls.ref + calls.alt
    sites = np.flatnonzero(pairs == ("AT" if names_other else "CT"))[: 1 if names_other else 40]
    rows = [f". {calls.chrom[s]} {calls.pos[s]} T {'A' if names_other else '.'} 1" for s in sites]
    score = scoring_file(rows)
    forward = table(score, Upload("a.txt", array_bytes(calls)))
    assert forward.raw_score[0] == calls.counts[sites].sum()
    turn = np.vectorize(lambda bases: bases.translate(str.maketrans("ACGT", "TGCA")), "O")
    reverse = replace(calls, ref=turn(calls.ref), alt=turn(calls.alt))
    assert table(score, Upload("a.txt", array_bytes(reverse))).variants_called[0] == 0


def test_a_raw_score_far_from_the_stated_mean_gets_no_percentile():
    score = with_reference(load_score(scoring_file()), ancestry="AFR", mean=0.2, sd=0.1)
    scored = table(score)
    assert scored.z[:3].tolist() == pytest.approx([-7, 1.75, math.nan], nan_ok=True)
    assert "over 10 SDs from the mean" in scored.note[2]


def test_odds_ratios_named_in_full():
    header = "#genome_build=GRCh37\n#weight_type=Odds Ratio (OR)\n"
    score = load_score(scoring_file(["rs1 1 1000 G A 1.5"], header=header))
    assert score.shown.weights == pytest.approx([math.log(1.5)])
