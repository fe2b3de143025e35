"""Rewrite the generated parts of the manual: `python -m scripts.make_docs`."""

import re
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from prs_core.fields import patient
from prs_core.reports.pdf import pdf_report
from prs_core.visit.results import assess_visit
from tests.browser.driver import CHROMIUM_FLAGS, Dashboard, running_server
from tests.models.papers import PAPER_FIGURES, our_figure
from tests.visit.visits import example

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)


def columns():
    rows = [
        [
            f"`{field.name}`",
            "see below" if field.name == "population" else field.allowed,
            field.help,
        ]
        for field in patient.TABLE
    ]
    return table(["Column", "Values", "Meaning"], rows)


def paper_figures():
    labels = patient.choice("population").labels
    rows = [
        [
            row.paper,
            labels[row.population].partition(",")[0],
            row.quantity.removesuffix(" 20-80").replace(">=", "≥"),
            *(f"{v:.3g}" + "%" * (row.unit == "percent") for v in (row.published, our_figure(row))),
        ]
        for row in PAPER_FIGURES
    ]
    return table(["Paper", "Population", "Figure", "Published", "Ours"], rows)


def with_generated_parts(text):
    """The text with what stands between `<!-- NAME -->` and `<!-- /NAME -->` made afresh."""
    parts = {
        "columns": columns,
        "papers": paper_figures,
        "populations": lambda: ", ".join(f"`{key}`" for key in patient.choice("population").probes),
    }
    return re.sub(
        r"(<!-- (\w+) -->).*?(<!-- /\2 -->)",
        lambda found: found[1] + parts[found[2]]() + found[3],
        text,
        flags=re.DOTALL,
    )


def screenshots(app, images, pause_ms=1500):
    """Of a dashboard that has just been opened."""
    for name, step in (
        ("start", app.settle),
        ("results", lambda: app.click("The models disagree")),
        ("patient-view", lambda: app.go("Patient view")),
        ("family", lambda: app.go("Start").click("Cancer on her father's side").go("Family")),
    ):
        step()
        app.page.mouse.move(700, 5)
        app.page.wait_for_timeout(pause_ms)  # charts draw after the script has ended
        app.page.screenshot(path=images / f"{name}.png")


def main():
    for page in DOCS.glob("*.md"):
        page.write_text(with_generated_parts(page.read_text(encoding="utf-8")), encoding="utf-8")
    (DOCS / "sample-report.pdf").write_bytes(pdf_report(assess_visit(example("paternal-history"))))
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server(folder) as server,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        )
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        screenshots(Dashboard(page, server.url).open(), DOCS / "images")


if __name__ == "__main__":
    main()
