"""Files that do not spell out her reference calls. None may be scored from her variants alone."""

import re
from dataclasses import replace

import numpy as np
import pytest

from prs_core.errors import GenotypeError, WholeGenomeQuestionError
from prs_core.genotypes.matching import Fate
from prs_core.scores.builtin import built_in
from prs_core.scores.loading import load_score
from prs_core.scores.scoring import score_genotypes
from prs_core.simulation.genotype_files import vcf_bytes
from prs_core.simulation.genotypes import simulate_genotypes
from prs_core.sources import Upload
from tests.genotypes.layouts import plink_vcf, text, uploads, variants

PAIR = simulate_genotypes(["A", "B"], seed=5)
HER = replace(PAIR, samples=["A"], counts=PAIR.counts[:, :1])
CARRIED = HER.counts[:, 0] > 0
IS_INDEL = np.array([len(a) != len(b) for a, b in zip(HER.ref, HER.alt, strict=True)])
SITES = simulate_genotypes(["A"], seed=5, panel=False)
SITE_IS_INDEL = np.array([len(a) != len(b) for a, b in zip(SITES.ref, SITES.alt, strict=True)])


def vcf(calls):
    return Upload("a.vcf", vcf_bytes(calls))


def assumed(scored):
    """For each of PRS313's sites, in genome order."""
    order = built_in("prs313").sites.builds["GRCh37"].order
    return (scored.groups[0].match.fates == Fate.ASSUMED_REFERENCE)[order]


def notes(scored):
    return " ".join(scored.reports[0].notes)


def scoring_file(name, turn_every_third=False):
    """A built-in score as the Catalog has it: it does not say which allele is the reference's."""
    score = built_in(name)
    place, outcome = score.sites.builds["GRCh37"], score.shown
    rows = [
        [rsid, locus >> 32, locus & 0xFFFFFFFF, *place.alleles[code][:2], weight, f]
        for rsid, locus, code, weight, f in zip(
            score.sites.names,
            place.loci,
            place.codes,
            outcome.weights,
            outcome.default.frequencies,
            strict=True,
        )
    ]
    for row in rows[::3] if turn_every_third else []:
        row[3:] = row[4], row[3], -row[5], 1 - row[6]
    headings = "rsID chr_name chr_position effect_allele other_allele effect_weight"
    header = [["#genome_build=GRCh37"], [*headings.split(), "allelefrequency_effect"]]
    return Upload("score.txt", text(header + rows))


def test_plinks_export_of_one_person_keeps_her_homozygous_sites():
    exported, full = score_genotypes(uploads(plink_vcf(HER))), score_genotypes(vcf(HER))
    assert exported.columns()["z"] == pytest.approx(full.columns()["z"])
    assert exported.shares == pytest.approx(full.shares, abs=1e-3)


def test_a_row_without_alt_counts_the_base_that_it_names():
    snvs = HER.variants(~IS_INDEL)
    unmarked = re.sub(rb"##INFO.*\n", b"", plink_vcf(snvs)["a.vcf"])
    observed = score_genotypes(Upload("a.vcf", unmarked)).scored.observed
    assert observed == pytest.approx(score_genotypes(vcf(snvs)).scored.observed)


def test_a_raw_file_that_names_no_homozygous_allele_is_refused():
    rows = [row for row in variants(HER) if row[2] != "."]
    headings = [f"{name}_{alt if counts[0] == 1 else 0}" for _, _, name, _, alt, counts in rows]
    calls = [counts[0] % 2 for *_, counts in rows]
    table = text([["FID IID PAT MAT SEX PHENOTYPE", *headings], ["0 A 0 0 2 -9", *calls]], " ")
    with pytest.raises(GenotypeError, match="include-alt"):
        score_genotypes(Upload("a.raw", table))


@pytest.mark.parametrize(("indels", "said"), [(False, "No insertions"), (True, "No single-base")])
def test_a_kind_of_variant_that_a_genome_lacks_is_not_taken_as_reference(indels, said):
    scored = score_genotypes(vcf(HER.variants(CARRIED & (indels == IS_INDEL))), whole_genome=True)
    assert not assumed(scored)[indels != SITE_IS_INDEL].any()
    assert assumed(scored)[indels == SITE_IS_INDEL].any()
    assert said in notes(scored)


def test_small_chromosomes_that_a_genome_lacks_are_not_taken_as_reference():
    kept = CARRIED & ~np.isin(HER.chrom, [17, 19])
    scored = score_genotypes(vcf(HER.variants(kept)), whole_genome=True)
    assert not assumed(scored)[np.isin(SITES.chrom, [17, 19])].any()
    assert "chromosome 17 or 19" in notes(scored)


def test_nothing_is_assumed_past_the_end_of_a_genome_that_was_cut():
    rows = np.flatnonzero(CARRIED)
    rows = rows[: HER.chrom[rows].searchsorted(10) + 3]
    scored = score_genotypes(vcf(HER.variants(rows)), whole_genome=True)
    past = (SITES.chrom > 10) | ((SITES.chrom == 10) & (SITES.pos > HER.pos[rows[-1]]))
    assert not assumed(scored)[past].any()
    assert assumed(scored)[~past].any()


def test_a_small_joint_call_is_asked_about():
    joint = vcf(PAIR.variants(PAIR.counts.any(axis=1)))
    with pytest.raises(WholeGenomeQuestionError):
        score_genotypes(joint)
    observed = score_genotypes(joint, whole_genome=True).scored.observed
    assert observed == pytest.approx(score_genotypes(vcf(PAIR)).scored.observed)


@pytest.mark.parametrize("answer", [None, True])
@pytest.mark.parametrize("cut_out", [PAIR, HER])
def test_merged_lists_of_variants_are_refused(answer, cut_out):
    merged = vcf_bytes(cut_out.variants(PAIR.counts.any(axis=1))).replace(b"0/0", b"./.")
    with pytest.raises(GenotypeError, match="bcftools merge -0"):
        score_genotypes(Upload("a.vcf", merged), whole_genome=answer)


def test_blocks_whose_ends_only_len_gives_are_refused():
    declared = b'##FORMAT=<ID=LEN,Number=1,Type=Integer,Description="Length">\n#CHROM'
    with pytest.raises(GenotypeError, match="reference blocks as LEN"):
        score_genotypes(Upload("a.vcf", vcf_bytes(HER).replace(b"#CHROM", declared)))


def test_one_file_of_a_set_may_have_no_variants_but_not_all():
    empty = Upload("chrY.vcf", b"".join(re.findall(rb"(?m)^#.*\n", vcf_bytes(HER))))
    z = score_genotypes([empty, vcf(HER)]).columns()["z"]
    assert z == score_genotypes(vcf(HER)).columns()["z"]
    with pytest.raises(GenotypeError, match=r"chrY\.vcf holds no variants"):
        score_genotypes(empty)


def test_a_file_that_states_its_reference_calls_has_none_assumed():
    file = vcf(HER.variants(np.arange(len(HER.pos)) % 5 > 0))
    declared = score_genotypes(file, whole_genome=True)
    assert declared.columns()["z"] == score_genotypes(file).columns()["z"]
    assert "states its reference calls" in notes(declared)


def test_her_variants_alone_give_no_ancestry_and_no_raw_score():
    scored = score_genotypes(vcf(HER.variants(CARRIED)), whole_genome=False)
    assert np.isnan(scored.shares).all()
    assert np.isnan(scored.columns()["raw_score"]).all()
    assert scored.person("A").shares is None


@pytest.mark.parametrize(
    "reference_row", [rb"", rb"\1\t\2\t.\t\3\t<NON_REF>\t.\t.\tEND=\2\tGT\t0/0\n"]
)
def test_ids_do_not_stand_in_for_positions_where_only_variants_have_them(reference_row):
    data = vcf_bytes(simulate_genotypes(["A"], seed=5, build="GRCh38"))
    data = re.sub(rb"(?m)^(\d+)\t(\d+)\t\S+\t(\w)\w*\t.*0/0\n", reference_row, data)
    with pytest.raises(GenotypeError, match="harmonised file for GRCh38"):
        score_genotypes(Upload("a.vcf", data), scoring_file("prs313"), whole_genome=True)


def test_a_loaded_score_is_masked_in_a_genome_as_the_built_in_one_is():
    genome = vcf(HER.variants(CARRIED))
    loaded, own = (
        score_genotypes(genome, score, ancestry="EUR", whole_genome=True).columns()
        for score in (scoring_file("prs313"), "prs313")
    )
    assert loaded["raw_score"] == pytest.approx(own["raw_score"])
    assert loaded["coverage"] == pytest.approx(own["coverage"])


def test_a_score_on_both_strands_is_known_as_such_without_the_files_help():
    data = scoring_file("prs313").data.replace(b"\tA\tG\t", b"\tT\tC\t", 3)
    genome = re.sub(rb"(?m)^.*\tG\tA\t.*\n", b"", vcf_bytes(HER.variants(CARRIED)))
    scored = score_genotypes(Upload("a.vcf", genome), Upload("s.txt", data), whole_genome=True)
    assert "other_strand" not in scored.reports[0].fates
    assert scored.reports[0].fates["strand_unknown"] > 20


def test_the_reference_alleles_of_prs77_are_known_to_a_loaded_score():
    loaded = load_score(scoring_file("prs77", turn_every_third=True)).sites.builds["GRCh37"]
    known = [loaded.alleles[code].effect_is_reference for code in loaded.codes]
    assert known == [site % 3 == 0 for site in range(77)]
