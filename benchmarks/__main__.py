"""`python -m benchmarks [--write] [AREA ...]` prints the table of those areas, or of all."""

import argparse
import compileall
import importlib
import os
import platform
import re
import sys
import time
from pathlib import Path

from benchmarks.harness import ONE_THREAD, markdown

ROOT = Path(__file__).parents[1]
AREAS = (
    "dashboard",
    "load",
    "entry_points",
    "risk",
    "pedigree",
    "scoring",
    "validation",
    "training",
    "cluster",
)


def machine() -> str:
    details = Path("/proc/cpuinfo")
    named = details.exists() and re.search(r"model name\s*: (.*)", details.read_text("utf-8"))
    processor = named[1] if named else platform.machine()
    software = f"{platform.system()} and Python {platform.python_version()}"
    return f"The machine had {os.cpu_count()} cores ({processor}), {software}.\n"


def write(name: str, text: str, folder: Path = ROOT / "docs") -> None:
    """Put `text` between `<!-- bench:NAME -->` and `<!-- /bench:NAME -->` in the manual."""
    start, end = f"<!-- bench:{name} -->\n", f"<!-- /bench:{name} -->"
    [page] = [page for page in folder.glob("*.md") if start in page.read_text(encoding="utf-8")]
    before, rest = page.read_text(encoding="utf-8").split(start)
    _, after = rest.split(end)
    page.write_text(before + start + text + end + after, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks")
    parser.add_argument("areas", nargs="*", metavar="AREA", help=", ".join(AREAS))
    parser.add_argument("--write", action="store_true", help="also put each table in docs/")
    asked = parser.parse_args()
    if unknown := set(asked.areas) - set(AREAS):
        parser.error(f"there is no area {unknown.pop()}; there are {', '.join(AREAS)}")
    os.environ.update(ONE_THREAD)  # before numpy is first imported
    for package in ("prs_core", "pages"):
        compileall.compile_dir(ROOT / package, quiet=1)  # as installing does
    print(machine())
    for area in asked.areas or AREAS:
        start = time.monotonic()
        table = markdown(importlib.import_module(f"benchmarks.{area}").run())
        print(f"### {area}\n\n{table}", flush=True)
        print(f"({time.monotonic() - start:.0f} seconds)\n", file=sys.stderr)
        if asked.write:
            write(area, table)
            write("machine", machine())


if __name__ == "__main__":
    main()
