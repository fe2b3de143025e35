"""1000 Genomes people and real scoring files, against PLINK 2, vcf2prs and pgscatalog.core."""

import numpy as np
import pandas as pd
import pytest

from prs_core.genotypes.containers import Lines, Member
from prs_core.scores.builtin import built_in
from prs_core.scores.genotyped import read_genotypes
from prs_core.scores.loading import load_score
from prs_core.scores.proxies import proxy_sites, proxy_table
from prs_core.scores.scoring import score_genotypes
from prs_core.sources import Upload
from tests.genotypes.answers import check_file, dosages_of, read_answers

SHARES = ["q_eur", "q_afr", "q_eas", "q_sas", "q_nat"]


@pytest.fixture(scope="module")
def public(outside):
    return outside / "public" / "genotypes"


@pytest.fixture(scope="module")
def answers(outside):
    return outside / "reference" / "genotypes"


@pytest.fixture(scope="module")
def people(public):
    return pd.read_csv(public / "1000g_samples.csv")


def test_the_17_uploads(public, answers):
    dosages = read_answers(public / "files" / "expected_dosages.csv")
    files = read_answers(answers / "files_expected.csv").groupby("file")
    assert len(files) == 17
    for name, expected in files:
        path = public / "files" / name
        check_file(path, expected, dosages, 1e-4 if "imputed" in name else 1e-8)
        shares = score_genotypes(path, whole_genome=expected.option.notna().any()).shares
        np.testing.assert_allclose(shares, expected[SHARES], atol=0.01)


@pytest.mark.parametrize("build", ["grch37", "grch38"])
def test_sums_equal_plink_and_vcf2prs(public, answers, build):
    expected = pd.read_csv(answers / "1000g_scores.csv")
    scored = score_genotypes(public / f"1000g_prs313_{build}.vcf.gz", ancestry="EUR")
    assert scored.sample_ids == expected["sample"].tolist()
    for outcome, placed in scored.scored.placed.items():
        np.testing.assert_allclose(placed.raw, expected[f"plink2_{outcome}"], atol=1e-9)
    np.testing.assert_allclose(scored.table().raw_score, expected.vcf2prs_raw, atol=1e-9)
    # Our mean is that of the frequencies, -0.42403; vcf2prs has -0.423913.
    offset = (-0.423913 - built_in("prs313").shown.default.mean) / 0.611145
    assert abs(offset) < 2e-4
    np.testing.assert_allclose(scored.table().z - offset, expected.vcf2prs_z, atol=1e-5)


def test_prs77_equals_plink(public, answers):
    scored = score_genotypes(public / "1000g_prs77_grch37.vcf.gz", "prs77", ancestry="EUR")
    expected = pd.read_csv(answers / "1000g_scores.csv").plink2_prs77_74_sites
    np.testing.assert_allclose(scored.table().observed_sum, expected, atol=1e-5)


def test_canrisks_examples(public, answers):
    for name, expected in pd.read_csv(answers / "canrisk_sample_scores.csv").groupby("file"):
        table = score_genotypes(public / name, ancestry="EUR").table()
        np.testing.assert_allclose(table.raw_score, expected.vcf2prs_raw, atol=1e-6)


def test_real_variant_calls(public):
    scored = score_genotypes(public / "na12878_freebayes_grch37.vcf.gz", whole_genome=True)
    assert scored.table().observed_sum[0] == pytest.approx(-0.2773)
    assert scored.table().ancestry[0] == "EUR"


@pytest.mark.parametrize("panel", [[], ["1000g_ancestry_panel_grch37.bed"]])
def test_every_continental_group_is_centred(public, answers, people, panel):
    scored = score_genotypes([public / name for name in ("1000g_prs313_grch37.vcf.gz", *panel)])
    groups = scored.table().groupby(people.super_population)
    assert groups.z.mean().abs().max() < 0.15
    assert groups.percentile.agg(lambda p: (p > 90).mean()).between(0.065, 0.13).all()
    if panel:
        expected = pd.read_csv(answers / "1000g_ancestry_proportions.csv")
        rows = pd.Index(scored.sample_ids).get_indexer(expected["sample"])
        np.testing.assert_allclose(scored.shares[rows], expected[SHARES], atol=0.01)


@pytest.mark.parametrize("kept", [0.9, 0.6, 0.4])
def test_range_holds_the_full_percentile(public, people, kept):
    path = public / "1000g_prs313_grch37.vcf.gz"
    full = score_genotypes(path).table().percentile
    lines = b"".join(Lines(Member(path))).splitlines(keepends=True)
    random, held = np.random.default_rng(1), []
    for _ in range(3):
        thinned = b"".join(x for x in lines if x.startswith(b"#") or random.random() < kept)
        table = score_genotypes(Upload("a.vcf", thinned)).table()
        held.append(full.between(table.percentile_low, table.percentile_high)[table.z.notna()])
    assert pd.concat(held).groupby(people.super_population).mean().min() >= 0.9


@pytest.mark.parametrize(("array", "least"), [("23andme_v5", 0.9), ("23andme_v4", 0.8)])
def test_proxies_on_chromosomes_10_and_16_in_people_not_fitted(public, people, array, least):
    (group,) = read_genotypes(public / "1000g_regions_chr10_chr16_grch37.bed")
    table, score = proxy_table(array), built_in("prs313")
    estimates = table.predict(group.aligned.match(proxy_sites()).dosages(table.rows, range(2002)))
    truth = dosages_of(score_genotypes(public / "1000g_prs313_grch37.vcf.gz", ancestry="EUR"))
    weights = score.shown.weights * np.isin(score.sites.builds["GRCh37"].loci >> 32, [10, 16])
    with_proxies, typed_only = truth.copy(), truth.copy()
    with_proxies[:, table.targets], typed_only[:, table.targets] = estimates.T, 0
    parts = pd.DataFrame(
        {"full": truth @ weights, "proxies": with_proxies @ weights, "typed": typed_only @ weights}
    )
    r = (
        parts[people.used_in_fitting == 0]
        .groupby(people.super_population)
        .corr()
        .xs("full", level=1)
    )
    assert r.proxies["EUR"] > least
    assert (r.proxies > r.typed).all()


def test_catalog_files_parse_as_the_catalogs_parser_does(outside):
    folder = outside / "public" / "scores" / "pgs_catalog"
    for row in pd.read_csv(
        outside / "reference" / "scores" / "pgs_catalog_parsed.csv"
    ).itertuples():
        score = load_score(folder / row.file)
        none, one, two = score.steps.T
        dominant, recessive = (none == 0) & (one == two), (none == 0) & (one == 0)
        assert len(score.sites) == row.n_rows
        assert len(score.sites) - len(score.stepped) == row.n_additive
        assert (dominant.sum(), recessive.sum()) == (row.n_dominant, row.n_recessive)
        total = score.shown.weights.sum() + two[dominant | recessive].sum()
        assert total == pytest.approx(row.sum_effect_weight)
        if row.n_with_hm_pos:
            loci = next(iter(score.sites.builds.values())).loci
            assert ((loci > 0).sum(), (loci & 0xFFFFFFFF).sum()) == (
                row.n_with_hm_pos,
                row.sum_hm_pos,
            )


@pytest.mark.parametrize("name", ["PGS000004_v1.txt", "PGS000004_hmPOS_GRCh38.txt"])
def test_the_catalogs_prs313_equals_ours(outside, public, answers, name):
    score = outside / "public" / "scores" / "pgs_catalog" / name
    table = score_genotypes(public / "1000g_prs313_grch37.vcf.gz", score, ancestry="EUR").table()
    np.testing.assert_allclose(
        table.raw_score, pd.read_csv(answers / "1000g_scores.csv").plink2_overall, atol=1e-9
    )
    calls = score_genotypes(public / "na12878_freebayes_grch37.vcf.gz", score, whole_genome=True)
    assert calls.table().observed_sum[0] == pytest.approx(-0.2773)
