"""46 simulated files with one difficulty each. The answers were recorded as each was made."""

from pathlib import Path

import pytest

from prs_core.errors import GenotypeError, WholeGenomeQuestionError
from prs_core.scores.scoring import score_genotypes
from prs_core.sources import Upload
from tests.genotypes.answers import check_file, read_answers
from tests.visit.visits import EXAMPLES

DATA = Path(__file__).parent / "data"
CASES = dict(list(read_answers(DATA / "index.csv").groupby(["file", "outcome"])))
DOSAGES = read_answers(DATA / "expected_dosages.csv")
REFUSALS = {
    "positions_fit_no_build.vcf": "fewer than 5 of the score's variants",
    "cut_short.vcf.gz": "cut short",
    "short_row.vcf": "line 348 has 10 columns where 12",
    "sites_only.vcf": "no sample column",
    "repeated_sample_id.vcf": "more than once",
    "not_genotypes.txt": "not a genotype file",
}


@pytest.mark.parametrize(("name", "outcome"), CASES)
def test_file_has_its_stated_outcome(name, outcome):
    if outcome == "refuse":
        with pytest.raises(GenotypeError, match=f"{name}.*{REFUSALS[name]}"):
            score_genotypes(DATA / name)
    elif outcome == "ask":
        with pytest.raises(WholeGenomeQuestionError):
            score_genotypes(DATA / name)
    else:
        table = check_file(DATA / name, CASES[name, outcome], DOSAGES, 1e-7).table()
        assert table.percentile.isna().all() == (outcome == "too_few")
        assert table.note.str.contains("under 25%").all() == (outcome == "too_few")


@pytest.mark.parametrize(
    ("name", "said"),
    [
        (
            "header_names_wrong_build.vcf",
            "header names GRCh37, but the positions are those of GRCh38",
        ),
        ("mixed_strand.vcf", "31 A/T or C/G on an unknown strand"),
        ("duplicate_rows.vcf", "2 listed twice, with calls that disagree"),
        ("insertion_at_deletion_site.vcf", "2 listed with other alleles"),
        ("one_chromosome.vcf", "give all the files"),
        ("reference_blocks.g.vcf", "inside a reference block"),
    ],
)
def test_report_says_what_happened(name, said):
    assert said in " ".join(score_genotypes(DATA / name).reports[0].lines())


def test_variants_of_an_exome_give_no_percentile():
    table = score_genotypes(DATA / "variants_only_grch37.vcf", whole_genome=False).table()
    assert table.z.isna().all()
    assert "only the variants that she carries" in table.note[0]


def test_panel_markers_outside_a_cut_down_genome_are_not_taken_as_reference():
    scored = score_genotypes(DATA / "variants_only_grch37.vcf", whole_genome=True)
    assert scored.shares[0, 0] > 0.6  # simulated from European frequencies


def test_a_last_line_with_an_endless_number_for_its_chromosome_gets_our_own_error():
    data = (EXAMPLES / "example-d-array.txt").read_bytes() + b"rs1\t" + b"9" * 5000 + b"\t5\tAA"
    with pytest.raises(GenotypeError, match="middle of its last line"):
        score_genotypes(Upload("a.txt", data))
