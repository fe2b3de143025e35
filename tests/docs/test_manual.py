"""The manual's samples run, its links lead somewhere, and its generated parts are current."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from prs_core.cli import main
from prs_core.fields import patient
from scripts.make_docs import with_generated_parts

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    """Each fenced block of a language, after whatever follows the language on its first line."""
    pattern = rf"^```{language}\b *(.*?)\n(.*?)^```"
    return re.findall(pattern, page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def commands(page):
    """The `breast-risk` commands that end by themselves; the hosting tests start the servers."""
    lines = [
        line for _, text in blocks(page, "sh") for line in text.replace("\\\n", "").splitlines()
    ]
    words = [shlex.split(line, comments=True) for line in lines]
    return [w[1:] for w in words if w[:1] == ["breast-risk"] and w[1:2] not in ([], ["serve"])]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") or commands(p)], ids=lambda page: page.name
)
def test_samples_run(page, tmp_path, monkeypatch, capfd):
    """A `csv NAME` block is saved under that name; then Python runs, and then the commands."""
    for folder in ("assets", "tests/training/data"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    for name, text in blocks(page, "(?:csv|text)"):
        if name:
            Path(name).write_text(text, encoding="utf-8")
    names = {}
    for _, code in blocks(page, "python"):
        exec(code, names)
    for arguments in commands(page):
        with pytest.raises(SystemExit) as stopped:
            main(arguments)
        assert stopped.value.code == 0, capfd.readouterr().err


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), flags=re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@each_page
def test_generated_parts_are_current(page):
    text = page.read_text(encoding="utf-8")
    assert text == with_generated_parts(text), "run python -m scripts.make_docs"


def test_the_template_has_every_field():
    template = (ROOT / "assets/templates/patients.csv").read_text(encoding="utf-8-sig")
    assert template.strip().split(",") == [field.name for field in patient.TABLE]
