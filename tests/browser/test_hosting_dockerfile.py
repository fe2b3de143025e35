"""The Dockerfile's install and start commands, run without Docker. No image is built."""

import json
import shlex
import shutil
import site

from playwright.sync_api import expect

from tests.browser.driver import Dashboard
from tests.hosting.servers import CONFINED, refusal, started
from tests.install.environments import ROOT, call, new_environment, require_installing


def instruction(start):
    lines = (ROOT / "Dockerfile").read_text(encoding="utf-8").splitlines()
    [line] = [line for line in lines if line.startswith(start)]
    return line.partition(" ")[2]


def copy_build_context(folder):
    for line in (ROOT / ".dockerignore").read_text(encoding="utf-8").splitlines():
        if line.startswith("!"):
            source, copy = ROOT / line[1:], folder / line[1:]
            copy.parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(source, copy)


def test_the_install_and_start_commands(browser, tmp_path):
    require_installing()
    programs = new_environment(tmp_path / "environment")
    # tests/install downloads every dependency afresh; here pip finds them already present.
    packages = next(programs.parent.rglob("site-packages"))
    (packages / "present.pth").write_text("\n".join(site.getsitepackages()), encoding="utf-8")
    copy_build_context(tmp_path / "source")
    program, *options = shlex.split(instruction("RUN pip"))
    call(programs / program, *options, cwd=tmp_path / "source")
    shutil.rmtree(tmp_path / "source")
    assert (packages / "prs_core" / "dashboard" / "app.py").exists()

    program, *options = json.loads(instruction("ENTRYPOINT"))
    command, installed = [programs / program, *options], {"PYTHONPATH": str(CONFINED)}
    assert "has no sign-in" in refusal(tmp_path, *command, **installed)
    with (
        started(tmp_path, *command, "--demo", "--port", "PORT", **installed) as server,
        browser.new_context() as context,
    ):
        app = Dashboard(context.new_page(), server.url).open().click("The models disagree")
        expect(app.main).to_contain_text("The models disagree on whether")
        expect(app.main).to_contain_text("Files cannot be opened here")
