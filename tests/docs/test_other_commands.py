"""The manual's commands that `test_manual` cannot simply run: servers, make and the scripts."""

import json
import re
import shlex
import subprocess
import sys

import pytest
import typer.main

from prs_core.cli import app
from prs_core.visit.file import read_visit
from scripts import make_assets
from tests.browser.driver import COMMAND
from tests.docs.test_manual import PAGES, ROOT, blocks
from tests.hosting.servers import STREAMLIT_RUN, ask, sign_in_secrets, started, write_secrets

MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
HOSTING = ROOT / "docs" / "hosting.md"


def quoted(start):
    """The words of each command that the manual gives, in a sentence or a table, and starts so."""
    return [shlex.split(text) for text in dict.fromkeys(re.findall(f"`({start}[^`]*)`", MANUAL))]


SERVERS = quoted("breast-risk serve --") + quoted("streamlit run app.py --")


@pytest.mark.parametrize("words", SERVERS, ids=" ".join)
def test_a_hosted_server_starts_and_answers_to_its_name(words, tmp_path):
    """It is held to loopback, whatever address it is given."""
    demo = "--demo" in words
    if not demo:
        write_secrets(tmp_path, sign_in_secrets())
    if words[0] == "streamlit":
        command = [*STREAMLIT_RUN, "--server.port", "PORT", *words[3:]]
    else:
        command = [*COMMAND, *words[1:], "--port", "PORT"]
    with started(tmp_path, *command) as server:
        name = "demo.example.org" if demo else "risk.example.org"
        assert ask(server, Host=name).status_code == 200
        assert ask(server, Host="other.example.org").status_code == 403


def test_docker_run_gives_the_same_servers():
    entry = json.loads((ROOT / "Dockerfile").read_text("utf-8").partition("ENTRYPOINT")[2])
    [(_, text)] = blocks(HOSTING, "sh")
    runs = [shlex.split(line) for line in text.replace("\\\n", "").splitlines() if " run " in line]
    commands = [entry + words[words.index("breast-risk") + 1 :] for words in runs]
    assert commands == quoted("breast-risk serve --")


def test_the_cookie_secret_is_long_enough():
    [[_, *arguments]] = quoted("python -c")
    assert len(subprocess.check_output([sys.executable, *arguments]).strip()) >= 32


def test_every_make_target_exists():
    targets = set(re.findall(r"(?m)(?:^|`)make (\w+)", MANUAL))
    assert {"run", "test"} <= targets
    plan = subprocess.check_output(["make", "--dry-run", *targets], cwd=ROOT, text=True)
    assert "-m prs_core serve" in plan


def test_every_option_that_is_named_exists():
    commands = typer.main.get_command(app).commands.values()
    ours = {name for c in commands for p in c.params for name in (*p.opts, *p.secondary_opts)}
    pages = [page for page in PAGES if page.name not in ("benchmarks.md", "cluster.md")]
    named = {name for page in pages for name in re.findall(r"`(--[\w-]+)", page.read_text("utf-8"))}
    assert named - ours == {"--recode"}, "PLINK's"


def test_the_examples_are_what_their_script_writes(tmp_path, monkeypatch):
    for folder in ("examples", "templates"):
        (tmp_path / folder).mkdir()
    monkeypatch.setattr(make_assets, "ASSETS", tmp_path)
    make_assets.main()
    made = sorted(path.relative_to(tmp_path) for path in tmp_path.glob("*/*"))
    assert made == sorted(path.relative_to(ROOT / "assets") for path in ROOT.glob("assets/*/*"))
    for name in made:
        if name.suffix == ".json":
            new, kept = read_visit(tmp_path / name), read_visit(ROOT / "assets" / name)
            assert (new.history, new.pedigree) == (kept.history, kept.pedigree)
            # Her ancestry is found by iteration, which may stop a step apart on another machine.
            assert new.genetics.shown.z == pytest.approx(kept.genetics.shown.z, abs=1e-4)
        else:
            assert (tmp_path / name).read_bytes() == (ROOT / "assets" / name).read_bytes(), name
