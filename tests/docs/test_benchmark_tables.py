"""`make bench` has a place in the manual for each table, and its table of entry points is whole."""

import re
import shutil

import prs_core
from benchmarks import entry_points
from benchmarks.__main__ import AREAS, ROOT, write
from benchmarks.harness import Row, markdown
from pages.common.screens import SECTIONS
from prs_core.cli import app


def test_each_table_replaces_the_last_and_nothing_else(tmp_path):
    def outside_tables(folder):
        text = "".join(page.read_text("utf-8") for page in sorted(folder.glob("*.md")))
        return re.split(r"(?s)<!-- bench:\w+ -->\n(.*?)<!-- /bench:\w+ -->", text)

    docs = shutil.copytree(ROOT / "docs", tmp_path / "docs")
    before, table = outside_tables(docs), markdown([Row("Job", 2, "Peer", 3, target=2)])
    for name in ("machine", *AREAS):
        write(name, table, docs)
    after = outside_tables(docs)
    assert after[::2] == before[::2]
    assert after[1::2] == [table] * (1 + len(AREAS))
    assert table.endswith("| Job | 2 s | Peer | 3 s | 1.5× | 2× **missed** |\n")


def test_every_command_function_and_screen_is_timed():
    commands = {name.split()[0] for name, *_ in entry_points.COMMANDS}
    assert commands | {"serve"} == {command.name for command in app.registered_commands}
    functions = {name.partition("(")[0] for name, *_ in entry_points.CALLS}
    assert functions == {name for name in prs_core.__all__ if name.islower()}
    screens = {name.partition(":")[0] for _, name, _ in entry_points.SCREENS}
    assert screens == {title for section in SECTIONS.values() for title, _ in section.values()}
