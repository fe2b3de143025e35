"""From genotypes to a percentile, beside the same steps written out from their definitions."""

import csv
import io
import json
import math
import pickle
import subprocess
import sys
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from prs_core import data
from prs_core.cli import main
from prs_core.errors import GenotypeError, ScoreError
from prs_core.figures import score as figures
from prs_core.genotypes.landmarks import columns
from prs_core.scores import describe
from prs_core.scores.ancestry import component_frequencies, estimate_shares
from prs_core.scores.builtin import built_in, numbers
from prs_core.scores.genotyped import read_genotypes
from prs_core.scores.individual import person_genetics
from prs_core.scores.laboratory import laboratory_genetics, laboratory_scores
from prs_core.scores.published import ANCESTRIES, log_or_per_sd
from prs_core.scores.scoring import score_genotypes, score_range
from prs_core.simulation.genotype_files import array_bytes, vcf_bytes
from prs_core.simulation.genotypes import simulate_genotypes
from prs_core.sources import Upload
from tests.genotypes.layouts import bed

SDS = {"EUR": 0.611145, "AFR": 0.547, "EAS": 0.564, "SAS": 0.608, "AMR": 0.658}


def vcf(ancestry="EUR", ids=("A",), **options):
    return Upload("a.vcf", vcf_bytes(simulate_genotypes(ids, ancestry, seed=1, **options)))


@pytest.mark.parametrize(
    ("ancestry", "mean"),
    [("EUR", -0.424), ("AFR", 0.176), ("EAS", 0.169), ("SAS", -0.256), ("AMR", -0.073)],
)
def test_references_have_the_known_means(ancestry, mean):
    assert built_in("prs313").shown.references[ancestry].mean == pytest.approx(mean, abs=5e-4)


def test_effect_per_european_sd_is_converted():
    assert math.exp(log_or_per_sd("prs313", "EAS")) == pytest.approx(1.46, abs=0.005)
    assert math.exp(log_or_per_sd("prs313", "AFR")) == pytest.approx(1.27)
    assert math.isnan(log_or_per_sd("prs313-er-pos", "AMR"))


@settings(max_examples=10)
@given(
    seed=st.integers(0, 2**32), ancestry=st.sampled_from(list(ANCESTRIES)), lost=st.floats(0, 0.5)
)
def test_missing_variants_are_filled_from_her_own_reference(seed, ancestry, lost):
    calls = simulate_genotypes(["A"], ancestry, seed=seed, panel=False)
    kept = np.random.default_rng(seed).random(313) >= lost
    f, weights = (
        numbers("scores/prs313", f"eaf_{ancestry}"),
        numbers("scores/prs313", "beta_overall"),
    )
    z = ((calls.counts[:, 0] - 2 * f) * weights)[kept].sum() / SDS[ancestry]
    variances = 2 * f * (1 - f) * weights**2
    coverage = variances[kept].sum() / variances.sum()
    file = Upload("a.vcf", vcf_bytes(calls.variants(kept)))
    row = score_genotypes(file, ancestry=ancestry).table().iloc[0]
    assert (row.z, row.coverage) == pytest.approx((z, coverage))
    span = 100 * stats.norm.cdf(z + np.array([-1, 0, 1]) * 1.959964 * np.sqrt(max(1 - coverage, 0)))
    assert [row.percentile_low, row.percentile, row.percentile_high] == pytest.approx(span)


@settings(max_examples=10)
@given(seed=st.integers(0, 2**32), table=st.sampled_from(["ancestry/panel", "scores/prs313"]))
def test_shares_are_the_maximum_that_scipy_finds(seed, table):
    random, f = np.random.default_rng(seed), component_frequencies(table)
    g = random.binomial(2, f @ random.dirichlet(np.full(5, 0.3)))
    best = optimize.minimize(
        lambda q: -np.mean(g * np.log(f @ q) + (2 - g) * np.log(1 - f @ q)),
        np.full(5, 0.2),
        bounds=[(0, 1)] * 5,
        constraints=optimize.LinearConstraint(np.ones(5), 1, 1),
        options={"ftol": 1e-12},
    )
    np.testing.assert_allclose(
        estimate_shares(g[:, None].astype(np.uint8), f)[0], best.x, atol=0.005
    )


def test_mixed_ancestry_mixes_mean_variance_and_effect():
    genetics = person_genetics(vcf({"EUR": 0.3, "AFR": 0.7}, z=1.5))
    q, groups = np.array(list(genetics.shares.values())), built_in("prs313").shown.components
    mean, variance = q @ [g.mean for g in groups], q @ np.square(list(SDS.values()))
    assert q[:2] == pytest.approx([0.3, 0.7], abs=0.06)
    assert genetics.shown.z == pytest.approx((genetics.shown.raw_score - mean) / variance**0.5)
    assert genetics.shown.z == pytest.approx(1.5, abs=0.1)
    assert genetics.shown.log_or == pytest.approx(q @ [log_or_per_sd("prs313", a) for a in SDS])


def test_one_patient_equals_her_row_of_the_cohort_under_every_choice():
    file = vcf(["AFR", "AMR"], ["A", "B"])
    genetics = person_genetics(file, sample_id="B")
    for choice in ("auto", *ANCESTRIES):
        scored = score_genotypes(file, ancestry=choice)
        for outcome in ("overall", "er_pos", "er_neg"):
            hers = replace(genetics, ancestry=choice).polygenic(outcome)
            row = scored.polygenic(["B"], outcome)
            np.testing.assert_allclose([hers.z, hers.log_or], [row.z, row.log_or], atol=1e-5)
            assert hers.reason == row.reason
    assert "no odds ratio" in genetics.placement("er_pos").reason
    assert "no sample with her id" in scored.polygenic(["b"]).reason[0]
    json.dumps(asdict(genetics), allow_nan=False)


def test_first_sample_is_never_taken_unasked():
    with pytest.raises(GenotypeError, match="Say which is hers"):
        person_genetics(vcf(ids=["A", "B"]))


def test_no_percentile_without_her_own_reference():
    calls = simulate_genotypes(["A"], seed=1, panel=False).variants(slice(None, None, 4))
    few = Upload("a.vcf", vcf_bytes(calls.variants(np.arange(79))))
    assert np.isnan(score_genotypes(few).columns()["z"][0])
    prs77 = score_genotypes(vcf(["EUR", "AFR"], ["A", "B"]), "prs77").table()
    assert prs77.z.isna().tolist() == [False, True]
    assert prs77.raw_score.notna().all()
    assert "only for women of European ancestry" in prs77.note[1]


def test_a_choice_against_the_genotypes_is_pointed_out():
    genetics = person_genetics(vcf("AFR"))
    assert describe.ancestry_warning(replace(genetics, ancestry="AFR")) == ""
    wrong = dict(describe.score_facts(replace(genetics, ancestry="EUR"))[::-1])
    assert "African" in wrong["Note"]
    assert "chosen by the counselor" in wrong["Reference group"]


def test_drivers_are_her_largest_departures_and_add_up():
    calls = simulate_genotypes(["A"], seed=1, panel=False)
    placement = person_genetics(Upload("a", vcf_bytes(calls)), ancestry="EUR").shown
    f, weights = numbers("scores/prs313", "eaf_EUR"), numbers("scores/prs313", "beta_overall")
    shifts = (calls.counts[:, 0] - 2 * f) * weights / SDS["EUR"]
    largest = np.argsort(-abs(shifts))[:10]
    assert [d.variant for d in placement.drivers] == calls.names[largest].tolist()
    assert [d.shift for d in placement.drivers] == pytest.approx(shifts[largest], abs=1e-4)
    assert sum(figures.drivers_chart(placement).data[0].x) == pytest.approx(placement.z)


def test_laboratory_scores():
    genetics = laboratory_genetics("afr", percentile=90, is_hers=True)
    assert genetics.polygenic().z == pytest.approx(1.281552)
    assert genetics.shown.log_or == pytest.approx(math.log(1.27))
    assert np.isnan(laboratory_genetics("EUR", z=2, is_hers=False).polygenic().z).all()
    with pytest.raises(ScoreError, match="Is this a percentile"):
        laboratory_genetics("EUR", z=85, is_hers=True)
    column = laboratory_scores(np.array([1, 1, np.nan]), ["EUR", None, "EUR"])
    assert np.isnan(column.z).tolist() == [False, True, True]
    assert "prs_ancestry" in column.reason[1]


@pytest.fixture
def on_disk(tmp_path):
    for name, content in bed(simulate_genotypes(["=1+1", "a,b", "007"], seed=1)).items():
        (tmp_path / name).write_bytes(content)
    return tmp_path / "a.bed"


def test_a_range_of_people_can_be_scored_elsewhere(on_disk):
    (group,) = read_genotypes(on_disk)
    there = score_range(pickle.loads(pickle.dumps(group)), range(1, 3), "EUR")
    assert there.observed == pytest.approx(score_genotypes(on_disk).scored.observed[1:])


def test_command_prints_the_table_in_full_and_safely(on_disk, tmp_path, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["score", str(on_disk.with_suffix("")), "--variants", str(tmp_path / "fates.csv")])
    printed = capsys.readouterr()
    rows = list(csv.DictReader(io.StringIO(printed.out)))
    assert [row["sample_id"] for row in rows] == ["'=1+1", "a,b", "007"]
    assert [float(row["z"]) for row in rows] == score_genotypes(on_disk).table().z.tolist()
    assert "313 read from the file" in printed.err
    assert (tmp_path / "fates.csv").read_text(encoding="utf-8").count("read from the file") == 313


def test_command_does_not_overwrite_a_companion(on_disk, capsys):
    with pytest.raises(SystemExit, match="1"):
        main(["score", str(on_disk), "-o", str(on_disk.with_suffix(".fam"))])
    assert "is also an input" in capsys.readouterr().err


def test_command_imports_nothing_heavy(on_disk):
    command = [sys.executable, "-X", "importtime", "-c", "from prs_core.cli import main; main()"]
    log = subprocess.run([*command, "score", on_disk], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in log.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"pandas", "scipy", "pyarrow", "numba", "plotly", "streamlit"}


def array_with_proxies(called):
    """23andMe v5's typed sites and proxies, with no copy of any alternative allele."""
    rows = [row for row in data.rows("ancestry/array_proxies") if row["array"] == "23andme_v5"]
    ids = columns("scores/prs313")["variant_id"]
    typed = ~np.isin(ids, [row["variant_id"] for row in rows])
    calls = simulate_genotypes(["A"], seed=1, panel=False).variants(typed)
    calls.counts[:] = 0
    lines = sorted(
        {"rs0\t{chrom}\t{pos_grch37}\t{ref_allele}{ref_allele}\n".format(**row) for row in rows}
    )
    proxies = "".join(lines[: int(called * len(lines))]).encode()
    intercepts = {row["variant_id"]: min(max(float(row["intercept"]), 0), 2) for row in rows}
    raw = numbers("scores/prs313", "beta_overall") @ [intercepts.get(name, 0) for name in ids]
    return Upload("a.txt", array_bytes(calls) + proxies), raw


def test_proxies_stand_in_only_when_nearly_all_are_called():
    file, raw = array_with_proxies(1)
    genetics = person_genetics(file, ancestry="AFR")
    assert genetics.reading.proxy_table == "23andme_v5"
    assert genetics.shown.raw_score == pytest.approx(raw)
    assert genetics.shown.coverage == pytest.approx(1 - (0.2842 / 0.547) ** 2)
    assert person_genetics(array_with_proxies(0.8)[0]).reading.proxy_table is None


@pytest.mark.parametrize("chromosome", ["2", "10"])
def test_uncalled_proxies_widen_the_range(chromosome):
    """Over 90% are still called, but nothing is known of that chromosome's part of the score."""
    lines = array_with_proxies(1)[0].data.splitlines(keepends=True)
    kept = b"".join(line for line in lines if f"\t{chromosome}\t".encode() not in line)
    genetics = person_genetics(Upload("a.txt", kept), ancestry="AFR")
    table = columns("scores/prs313")
    f, weights = (numbers("scores/prs313", name) for name in ("eaf_AFR", "beta_overall"))
    variances = f * (1 - f) * weights**2
    lost = variances[np.array(table["chrom"]) == chromosome].sum() / variances.sum()
    assert genetics.reading.proxy_table == "23andme_v5"
    assert genetics.shown.coverage == pytest.approx(1 - (0.2842 / 0.547) ** 2 - lost + 0.03)


def test_the_command_writes_every_digit_and_leaves_unknowns_empty(tmp_path, capsys):
    calls = simulate_genotypes(["A", "B"], seed=1)
    calls.counts[:, 1] = -1
    (path := tmp_path / "a.vcf").write_bytes(vcf_bytes(calls))
    with pytest.raises(SystemExit):
        main(["score", str(path), "--ancestry", "EUR"])
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    for name, column in score_genotypes(path, ancestry="EUR").columns().items():
        cells = [row[name] for row in rows]
        written = cells if column.dtype.hasobject else [float(cell or "nan") for cell in cells]
        np.testing.assert_array_equal(written, column)
    assert [row["z"] == "" for row in rows] == [False, True]
