"""On a real scheduler with two worker processes, every job gives the local run's bytes."""

import gzip
import os
import pickle
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from distributed import Client
from threadpoolctl import threadpool_limits

import prs_core
from prs_core.assessment import cohort
from prs_core.cli import main
from prs_core.cluster.client import Cluster
from prs_core.cluster.parcels import run_batch
from prs_core.errors import ClusterError, GenotypeError
from prs_core.genotypes import counts
from prs_core.genotypes.study import open_study
from prs_core.models.registry import MODELS
from prs_core.models.women import Women
from prs_core.parallel import Shipping, cluster_at, map_in_order
from prs_core.pedigree.formats.table import table_bytes
from prs_core.progress import silent
from prs_core.scores import genotyped, sums
from prs_core.scores.scoring import score_genotypes
from prs_core.simulation.families import simulate_families
from prs_core.simulation.genotype_files import array_bytes, plink1_files, vcf_bytes
from prs_core.simulation.genotypes import simulate_genotypes
from prs_core.simulation.women import as_typed_in, simulate_women
from prs_core.training import chunks
from prs_core.training.scan import fit_null, scan
from tests.cluster.servers import ROOT, documented, kill, running

STUDY = ROOT / "tests/training/data"
IDS = [f"Private-{number}" for number in range(250)]


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with running(tmp_path_factory.mktemp("dask")) as servers:
        yield servers


@pytest.fixture
def dask(scheduler, monkeypatch):
    """Two workers, also after one was killed, and chunks so small that each job has many."""
    scheduler.add_workers(2 - len(scheduler.workers), threads=2)
    monkeypatch.setattr(genotyped, "_PEOPLE_AT_ONCE", 64)
    monkeypatch.setattr(cohort, "_WOMEN_PER_CHUNK", 100)
    monkeypatch.setattr(chunks, "_CALLS_PER_CHUNK", 40_000)
    return scheduler


def write_bed(stem, calls):
    for ending, data in plink1_files(calls).items():
        stem.with_suffix(ending).write_bytes(data)
    return stem.with_suffix(".bed")


def gzipped(bed):
    bed.with_suffix(".bed.gz").write_bytes(gzip.compress(bed.read_bytes(), 1))
    bed.unlink()
    return bed.with_suffix(".bed.gz")


def reversed_people(calls):
    return replace(calls, samples=calls.samples[::-1], counts=calls.counts[:, ::-1])


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The same people in each layout, by its name."""
    folder = tmp_path_factory.mktemp("genotypes")
    calls = simulate_genotypes(IDS, ["EUR", "AFR"] * 125, seed=5, panel=False)
    calls.counts[np.random.default_rng(5).random(calls.counts.shape) < 0.01] = -1
    contents = {
        "all.vcf": vcf_bytes(calls),
        "late.vcf": vcf_bytes(reversed_people(calls.variants(calls.chrom > 9))),
        **{f"Private-{number}.txt": array_bytes(calls, number) for number in range(3)},
    }
    for name, data in contents.items():
        (folder / name).write_bytes(data)
    early = write_bed(folder / "early", calls.variants(calls.chrom <= 9))
    return {
        "bed": [write_bed(folder / "all", calls)],
        "bed.gz": [gzipped(write_bed(folder / "packed", calls))],
        "vcf": [folder / "all.vcf"],
        "split and reordered": [early, folder / "late.vcf"],
        "arrays": sorted(folder.glob("*.txt")),
    }


def command(*arguments):
    with pytest.raises(SystemExit) as stopped:
        main(list(map(str, arguments)))
    return stopped.value.code


def assert_same_output(dask, folder, *arguments):
    assert command(*arguments, "-o", folder / "here") == 0
    before = tasks_run(dask)
    assert command(*arguments, "-o", folder / "there", "--scheduler", dask.address) == 0
    assert tasks_run(dask) > before + 2
    assert content(folder / "there") == content(folder / "here")


def content(path):
    return {f.name: f.read_bytes() for f in path.iterdir()} if path.is_dir() else path.read_bytes()


def task_names(dask):
    with Client(dask.address, set_as_default=False) as client:
        return client.run_on_scheduler(
            lambda dask_scheduler: {each.key for each in dask_scheduler.transition_log}
        )


def tasks_run(dask):
    return len(task_names(dask))


@pytest.mark.parametrize("layout", ["bed", "bed.gz", "vcf", "split and reordered", "arrays"])
def test_score(dask, files, layout, tmp_path, monkeypatch):
    monkeypatch.chdir(files[layout][0].parent)  # the workers are elsewhere
    assert_same_output(dask, tmp_path, "score", *(path.name for path in files[layout]))


def test_the_command_in_the_manual(dask, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "assets", tmp_path / "assets")
    monkeypatch.chdir(tmp_path)
    [[_, *arguments]] = documented("breast-risk", dask.address)
    assert dask.address in arguments
    assert command(*arguments) == 0
    assert len(pd.read_csv("scores.csv")) == 20


@pytest.mark.skipif(not shutil.which("plink2"), reason="plink2 writes these formats")
@pytest.mark.parametrize(
    ("ending", "options"),
    [("pgen", ["--make-pgen"]), ("bgen", ["--export", "bgen-1.2", "ref-first"])],
)
def test_score_of_other_indexed_formats(dask, files, ending, options, tmp_path):
    convert = ["plink2", "--bfile", files["bed"][0].with_suffix(""), "--memory", "700", *options]
    subprocess.run([*convert, "--out", tmp_path / "made"], check=True, capture_output=True)
    assert_same_output(dask, tmp_path, "score", tmp_path / f"made.{ending}")


def test_a_packed_bed_large_enough_to_be_summed_as_it_is(dask, files):
    def set_sizes(people, genotypes):
        sums._PACKED_FROM, sums._COMPILED_FROM = people, genotypes

    def everywhere(*sizes):
        set_sizes(*sizes)
        with Client(dask.address, set_as_default=False) as client:
            client.run(set_sizes, *sizes)

    usual = sums._PACKED_FROM, sums._COMPILED_FROM
    everywhere(0, 0)
    try:
        here = prs_core.score(files["bed.gz"], ancestry="EUR")
        there = prs_core.score(files["bed.gz"], ancestry="EUR", scheduler=dask.address)
    finally:
        everywhere(*usual)
    pd.testing.assert_frame_equal(there, here, check_exact=True)


def test_genotypes_that_wait_in_a_temporary_file(dask, files, monkeypatch):
    monkeypatch.setattr(counts, "HELD_IN_MEMORY", 0)
    for given in (files["vcf"], files["split and reordered"]):
        there = prs_core.score(given, scheduler=dask.address)
        pd.testing.assert_frame_equal(there, prs_core.score(given), check_exact=True)


def test_assess(dask, files, tmp_path):
    women, families = tmp_path / "women.csv", tmp_path / "families.csv"
    table = simulate_women(len(IDS), seed=9).assign(id=IDS)
    as_typed_in(table).to_csv(women, index=False)
    some = simulate_families(IDS[:150], table["age"].to_numpy(float)[:150], seed=9)
    families.write_bytes(table_bytes(some))
    options = "--genotypes", *files["vcf"], "--pedigrees", families
    assert_same_output(dask, tmp_path, "assess", women, *options)
    assert (pd.read_csv(tmp_path / "there").filter(like="_5y").count() > 50).sum() == len(MODELS)


def test_assess_from_python(dask, files):
    patients = pd.DataFrame({"id": IDS, "age": np.arange(250) % 70 + 20})
    here = prs_core.assess(patients, genotypes=files["bed"])
    there = prs_core.assess(patients, genotypes=files["bed"], scheduler=dask.address)
    assert here["gail_prs_5y"].notna().sum() > 100
    pd.testing.assert_frame_equal(there, here, check_exact=True)


def test_however_many_threads_this_computer_has(dask, monkeypatch):
    """BLAS adds up in another order on several threads, given enough ancestries at once."""
    monkeypatch.setattr(cohort, "_WOMEN_PER_CHUNK", 1500)
    monkeypatch.setattr(genotyped, "_PEOPLE_AT_ONCE", 1500)
    women = prs_core.simulate_cohort(1500, seed=5)
    genotypes = women.genotype_files()
    with threadpool_limits(2, "blas"):
        here = prs_core.assess(women.table, genotypes=genotypes)
    there = prs_core.assess(women.table, genotypes=genotypes, scheduler=dask.address)
    pd.testing.assert_frame_equal(there, here, check_exact=True)


def test_train_and_then_score_with_its_network(dask, tmp_path):
    options = "--phenotypes", STUDY / "people.csv", "--method", "neural", "--ancestry", "EUR"
    assert_same_output(dask, tmp_path, "train", STUDY / "study.bed", *options)
    given = STUDY / "study.bed", tmp_path / "here/score.json"
    there = prs_core.score(*given, scheduler=dask.address)
    pd.testing.assert_frame_equal(there, prs_core.score(*given), check_exact=True)


def scoring(path):
    def job(progress, cluster):
        return score_genotypes(path, progress=progress, cluster=cluster).table().to_csv()

    return job


def scanning(paths):
    study, random = open_study(paths), np.random.default_rng(7)
    null = fit_null(random.integers(2, size=200).astype(float), random.normal(size=(2, 200)))

    def job(progress, cluster):
        (found,) = scan(study, np.arange(313), np.arange(200), [null], progress, cluster)
        return found.beta.tobytes() + found.se.tobytes()

    return job


def assessing(_):
    table = simulate_women(1500, seed=8).drop(columns="site")
    women = Women.of(table.pop("id").to_numpy(), dict(table.items()))

    def job(progress, cluster):
        assessment = cohort.assess_cohort(women, progress=progress, cluster=cluster)
        return assessment.frame(table[[]]).to_csv()

    return job


@pytest.mark.parametrize("layout", ["bed.gz", "vcf", "split and reordered"])
def test_scan_of_genotypes_that_were_decoded_here(dask, files, layout):
    job = scanning(files[layout])
    with cluster_at(dask.address) as cluster:
        assert job(silent, cluster) == job(silent, None)


@pytest.mark.parametrize("make", [scoring, assessing, scanning])
def test_a_worker_killed_midway_changes_nothing(dask, files, make, monkeypatch):
    monkeypatch.setattr(genotyped, "_PEOPLE_AT_ONCE", 8)
    job, seen = make(files["bed"]), []

    def progress(done, step):
        if not step.startswith("Reading"):
            seen.append(done)
            if done > seen[0] and len(dask.workers) == 2:
                assert done < 0.8
                kill(dask.workers[0])

    with cluster_at(dask.address) as cluster:
        assert job(progress, cluster) == job(silent, None)
    assert len(dask.workers) == 1
    assert seen == sorted(seen)
    assert seen[-1] == 1


def test_nor_does_one_that_dies_while_its_files_are_checked(dask):
    doomed = dask.workers[0]

    class Fatal:
        def __reduce__(self):
            return lambda pid: os.getpid() == pid and os._exit(1), (doomed.pid,)

    with cluster_at(dask.address) as cluster:
        cluster.check_files([Fatal()])
    assert doomed.wait(60) == 1


def before_each_batch(monkeypatch, action):
    submit = Cluster._submit

    def watched(self, function, *arguments):
        if function is run_batch:
            action(*arguments)
        return submit(self, function, *arguments)

    monkeypatch.setattr(Cluster, "_submit", watched)


def test_no_id_and_none_of_a_bed_is_sent(dask, files, monkeypatch):
    sent = []
    before_each_batch(
        monkeypatch, lambda job, batch: sent.extend([pickle.dumps(job.result()), *batch.items])
    )
    patients = pd.DataFrame({"id": IDS, "age": 50})
    for layout in ("bed", "vcf"):
        prs_core.assess(patients, genotypes=files[layout], scheduler=dask.address)
    everything = b"".join(sent)
    assert str(files["bed"][0]).encode() in everything
    assert b"Private" not in everything
    assert files["bed"][0].read_bytes()[3:19] not in everything


def test_failures_come_back_whole_and_reach_no_log(dask, files, tmp_path, caplog):
    repeated = tmp_path / "Private.vcf"
    repeated.write_bytes(files["vcf"][0].read_bytes().replace(b"Private-1\t", b"Private-0\t"))
    with pytest.raises(GenotypeError, match="sample id “Private-0” more than once"):
        prs_core.score([*files["vcf"], repeated], scheduler=dask.address)
    with cluster_at(dask.address) as cluster:
        results = map_in_order(float, IDS[:2], silent, "", shipping=Shipping(cluster, str))
        with pytest.raises(RuntimeError, match=r"ValueError: .*Private-0"):
            list(results)
    assert "Registered to" in dask.logs
    assert "Private" not in dask.logs + caplog.text
    assert {name[:-32] for name in task_names(dask)} == {"breast-risk-"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda bed: bed.unlink(missing_ok=True), "A worker cannot open .*all.bed"),
        (lambda bed: bed.write_bytes(bed.read_bytes()[::-1]), "a different file at .*all.bed"),
    ],
)
def test_a_worker_that_sees_another_file_or_none(
    dask, files, change, message, tmp_path, monkeypatch
):
    for path in files["bed"][0].parent.glob("all.*"):
        shutil.copy(path, tmp_path)
    monkeypatch.setattr(genotyped, "_PEOPLE_AT_ONCE", 1000)
    before_each_batch(monkeypatch, lambda *_: change(tmp_path / "all.bed"))
    with pytest.raises(ClusterError, match=message):
        prs_core.score(tmp_path / "all.bed", scheduler=dask.address)


def test_each_job_checks_the_version_again(dask, files, monkeypatch):
    monkeypatch.setattr(prs_core, "__version__", "99")
    with pytest.raises(ClusterError, match="this computer has breast-risk 99"):
        prs_core.score(files["bed"], scheduler=dask.address)
