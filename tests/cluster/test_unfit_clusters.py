"""What a user is told when the cluster cannot do the job; TLS; and life without Dask."""

import socket
import sys

import dask
import pandas as pd
import pytest
from distributed import Security

import prs_core
from prs_core.assessment import cohort
from prs_core.cli import main
from prs_core.cluster import client, connecting
from prs_core.errors import ClusterError
from prs_core.models.women import Women
from prs_core.parallel import Shipping, cluster_at, map_in_order
from tests.cluster.servers import ROOT, documented, kill, running

HER_FILE = ROOT / "assets/examples/example-a.vcf"


@pytest.fixture
def silent_port(monkeypatch):
    """Held, so that no other program can come to answer there."""
    monkeypatch.setattr(connecting, "CONNECT_SECONDS", 0.3)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def refusal(address, tmp_path, capfd):
    with pytest.raises(SystemExit) as stopped:
        main(["score", str(HER_FILE), "--scheduler", address, "-o", str(tmp_path / "out.csv")])
    assert stopped.value.code == 1
    assert not (tmp_path / "out.csv").exists()
    (line,) = capfd.readouterr().err.splitlines()
    return line


@pytest.mark.parametrize(
    "form", ["tcp://127.0.0.1:{}", "127.0.0.1:{}", "http://127.0.0.1:{}", "127.0.0.1:port", " "]
)
def test_no_scheduler_there(form, silent_port, tmp_path, capfd, caplog):
    line = refusal(form.format(silent_port), tmp_path, capfd)
    assert ("No Dask scheduler answers" if form.strip() else "address is empty") in line
    assert not caplog.text


def test_dask_is_not_installed(silent_port, monkeypatch, tmp_path, capfd):
    monkeypatch.setitem(sys.modules, "distributed.versions", None)
    assert "needs Dask" in refusal(f"127.0.0.1:{silent_port}", tmp_path, capfd)


def test_no_sample_in_the_manual_goes_untried():
    assert documented("") == documented(("dask scheduler", "dask worker", "breast-risk", "export"))


def test_chunks_of_women_join_up(monkeypatch):
    """Also where one chunk has no note at all."""
    answers = {"race": ["white"] * 4, "density": ["b"] * 4, "age": [50, 55, 20, 80]}
    answers |= {"biopsies": [0] * 4, "first_degree_relatives": [0, 1, 0, 0]}
    women = Women.of(pd.Series(list("abcd")).to_numpy(), answers)
    whole = cohort.assess_cohort(women).models
    assert whole["bcsc"].note.isna().tolist() == [True, True, False, False]
    monkeypatch.setattr(cohort, "_WOMEN_PER_CHUNK", 2)
    for key, joined in cohort.assess_cohort(women).models.items():
        assert joined.risk_10y == pytest.approx(whole[key].risk_10y, rel=1e-12, nan_ok=True)
        assert list(joined.note.astype(str)) == list(whole[key].note.astype(str))
        assert list(joined.refusal.isna()) == list(whole[key].refusal.isna())


@pytest.fixture
def secured(tmp_path, monkeypatch):
    """A scheduler that speaks only TLS, set up through the environment as the manual says."""
    made = Security.temporary()
    files = {"ca.pem": made.tls_ca_file, "client.pem": made.tls_client_cert}
    for name, text in (files | {"client.key": made.tls_client_key}).items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    settings = dict(
        setting.replace("CLIENT", role).split("=")
        for _, setting in documented("export")
        for role in ("SCHEDULER", "WORKER", "CLIENT")
    )
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    read = dask.config.collect_env(settings)["distributed"]["comm"]
    merged = dask.config.merge(dask.config.get("distributed.comm"), read)
    with dask.config.set({"distributed.comm": merged}), running(tmp_path, "tls") as servers:
        yield servers


def run_until_killed(servers, process):
    def progress(done, step):
        if done and process.poll() is None:
            kill(process)

    with cluster_at(servers.address) as cluster:
        list(map_in_order(abs, range(50), progress, "", shipping=Shipping(cluster, int)))


def test_a_secured_cluster_from_its_start_to_its_end(secured, tmp_path, capfd, monkeypatch):
    assert "has no workers" in refusal(secured.address, tmp_path, capfd)

    older = tmp_path / "older/breast_risk-0.0.1.dist-info"
    older.mkdir(parents=True)
    (older / "METADATA").write_text("Name: breast-risk\nVersion: 0.0.1\n", encoding="utf-8")
    (outdated,) = secured.add_workers(1, python_path=[older.parent])
    assert "has breast-risk 0.0.1, but" in refusal(secured.address, tmp_path, capfd)
    kill(outdated)

    (worker,) = secured.add_workers(1)
    there = prs_core.score(HER_FILE, scheduler=secured.address)
    pd.testing.assert_frame_equal(there, prs_core.score(HER_FILE), check_exact=True)

    monkeypatch.setattr(client, "REPLACEMENT_SECONDS", 1)
    with pytest.raises(ClusterError, match="has no workers"):
        run_until_killed(secured, worker)

    secured.add_workers(1)
    with pytest.raises(ClusterError, match="was lost"):
        run_until_killed(secured, secured.scheduler)
    assert not capfd.readouterr().err
