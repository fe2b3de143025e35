"""The wheel and a git URL each give a whole product, outside the checkout."""

import zipfile

import pytest

from tests.browser.driver import Dashboard, running_server
from tests.install.environments import ROOT, build_wheel, call, new_environment, require_installing


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    require_installing()
    return new_environment(tmp_path_factory.mktemp("environment"))


def check_commands_and_dashboard(programs, browser, folder):
    command = programs / "breast-risk"
    examples = next(programs.parent.rglob("prs_core/dashboard/assets/examples"))
    genotypes = examples / "genotypes.vcf"
    assert call(command, "score", genotypes, cwd=folder).startswith("sample_id,build")
    assessed = call(
        command, "assess", examples / "patients.csv", "--genotypes", genotypes, cwd=folder
    )
    assert len(assessed.splitlines()) == 21
    call(command, "report", examples / "paternal-history.json", "-o", "report.pdf", cwd=folder)
    assert (folder / "report.pdf").read_bytes().startswith(b"%PDF")
    with running_server(folder, command=[command]) as server, browser.new_context() as context:
        app = Dashboard(context.new_page(), server.url).open().click("The models disagree")
        assert "The models disagree on whether" in app.text
        assert app.outside_requests == []


def test_the_wheel(programs, browser, tmp_path):
    wheel = build_wheel(tmp_path)
    with zipfile.ZipFile(wheel) as archive:
        top = {name.partition("/")[0] for name in archive.namelist()}
    assert {name for name in top if not name.endswith(".dist-info")} == {"prs_core"}
    call(programs / "pip", "install", "--quiet", "--no-compile", wheel, cwd=tmp_path)
    check_commands_and_dashboard(programs, browser, tmp_path)


def test_a_git_url(programs, browser, tmp_path):
    """The last commit, not the working tree. Only dependencies stay from the test above."""
    call(programs / "pip", "uninstall", "--yes", "breast-risk", cwd=tmp_path)
    call(
        programs / "pip", "install", "--quiet", "--no-compile", f"git+{ROOT.as_uri()}", cwd=tmp_path
    )
    check_commands_and_dashboard(programs, browser, tmp_path)
