"""Every command, Python function and screen, on inputs of three sizes from a new seed.

Each entry is its name, what its input is counted in, and a function from the inputs to the job.
Only the job is timed: commands and calls in CPU seconds, screens by the browser's clock.
"""

import secrets
import sys
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import prs_core
from benchmarks.browsing import opened_browser, seconds_on_screen, tab
from benchmarks.harness import COMMAND, process, short, side_by_side
from benchmarks.inputs import SIZES, Inputs
from prs_core.training.methods.registry import METHODS
from tests.browser.driver import running_server

_RISK = {"or_per_sd": 1.61, "population": "uk"}
_QUICK_METHODS = tuple(name for name in METHODS if name != "boosted")  # it takes minutes


def _command(given, *words, output="out.csv"):
    return process(*COMMAND, *words, "-o", given.folder / output)


def _report(ending, given):
    return _command(given, "report", given.visit, output=f"report{ending}")


def _assess_joined(given):
    joined = "--genotypes", given.bed, "--pedigrees", given.pedigrees
    return _command(given, "assess", given.table, *joined)


def _train_command(given):
    bed, *_, phenotypes = given.study
    options = "--phenotypes", phenotypes, "--method", "lasso"
    return _command(given, "train", bed, *options, output="trained")


def _train(given):
    bed, *_, phenotypes = given.study
    settings = prs_core.TrainingSettings(methods=_QUICK_METHODS)
    return lambda: setattr(given, "training", prs_core.train(bed, phenotypes, settings))


def _training_files(given):
    return lambda: list(prs_core.training_files(given.training))


COMMANDS = [
    ("score", "array rows", lambda i: _command(i, "score", i.array)),
    ("score", "women", lambda i: _command(i, "score", i.bed)),
    ("assess", "women", lambda i: _command(i, "assess", i.table)),
    ("assess --genotypes --pedigrees", "women", _assess_joined),
    *(
        (f"report -o {end}", "relatives", partial(_report, end))
        for end in (".pdf", ".txt", ".json")
    ),
    ("validate", "women", lambda i: _command(i, "validate", i.table, output="validated")),
    ("train --method lasso", "people", _train_command),
]
CALLS = [
    ("score()", "array rows", lambda i: partial(prs_core.score, i.array)),
    ("score()", "women", lambda i: partial(prs_core.score, i.bed)),
    ("assess()", "women", lambda i: partial(prs_core.assess, i.table)),
    ("concordance()", "women", lambda i: partial(prs_core.concordance, i.assessed)),
    (
        "absolute_risk()",
        "women",
        lambda i: partial(prs_core.absolute_risk, i.cohort.z, i.cohort.table["age"], 85, **_RISK),
    ),
    (
        "band_risks()",
        "bands",
        lambda i: partial(prs_core.band_risks, 20, 80, bands=i.bands, **_RISK),
    ),
    ("validate()", "women", lambda i: partial(prs_core.validate, i.table)),
    (
        "simulate_cohort()",
        "women",
        lambda i: partial(prs_core.simulate_cohort, i.size("women"), seed=i.seed),
    ),
    ("train(), all methods but boosted", "people", _train),
    ("training_files()", "people", _training_files),
]


def _arriving(title):
    return title, lambda app, _: partial(app.go, title)


def _uploading(title, label, name):
    return (
        f"{title}: upload",
        lambda app, given: partial(app.go(title).upload, label, getattr(given, name)),
    )


def _another_array(app, given):
    app.go("Genotypes").click("Remove or replace")
    return partial(app.upload, "Genotype files", given.array)


def _training_on_screen(app, given):
    *genotypes, phenotypes = given.study
    app.go("Score lab").upload("Genotypes", *genotypes).upload("Phenotype table", phenotypes)
    return lambda: app.click("Train").main.get_by_text("The score is").wait_for(timeout=300_000)


_OF_A_VISIT = "History", "Family", "Results", "Options", "Patient view", "Documents", "Models"
SCREENS = [  # in one tab, in this order
    ("relatives", *_uploading("Start", "Reopen a saved visit", "visit")),
    *(("relatives", *_arriving(title)) for title in _OF_A_VISIT),
    ("array rows", "Genotypes: upload", _another_array),
    ("women", *_uploading("Cohort", "Patients table", "table")),
    ("women", *_arriving("Review")),
    ("women", *_arriving("Validation")),
    ("people", "Score lab: train", _training_on_screen),
]


@dataclass(frozen=True)
class Growth:
    """One entry point's seconds at the three sizes."""

    name: str
    unit: str
    seconds: list[float]

    def cells(self):
        small, usual, tenfold = (f"{short(each)} s" for each in self.seconds)
        return {
            "Entry point": self.name,
            "Input": f"{' / '.join(f'{size:,}' for size in SIZES[self.unit])} {self.unit}",
            "Small": small,
            "Usual": usual,
            "Tenfold": tenfold,
            "Growth": f"{self.seconds[2] / self.seconds[1]:.1f}×",
        }


def _seconds(job):
    return side_by_side(job, enough=0.5)[0]


def commands(sizes):
    for name, unit, job in COMMANDS:
        yield Growth(f"`breast-risk {name}`", unit, [_seconds(job(given)) for given in sizes])


def calls(sizes):
    for name, unit, job in CALLS:
        job(sizes[0])()  # a running process has its libraries, tables and compiled code
        yield Growth(name, unit, [_seconds(job(given)) for given in sizes])


def screens(sizes):
    def tour(app, given):
        app.open("models")
        return [seconds_on_screen(app, job(app, given)) for _, _, job in SCREENS]

    with running_server(sizes[0].folder) as server, opened_browser() as browser:
        app = tab(browser, server.url)
        _warming_up, *tours = (tour(app, given) for given in (sizes[0], *sizes))
    for (unit, name, _), *seconds in zip(SCREENS, *tours, strict=True):
        yield Growth(name, unit, seconds)


def run(parts=(calls, commands, screens)) -> list[Growth]:
    seed = secrets.randbelow(10**6)
    print(f"Inputs from seed {seed}", file=sys.stderr)
    with tempfile.TemporaryDirectory() as folder:
        sizes = [Inputs(Path(tempfile.mkdtemp(dir=folder)), step, seed) for step in range(3)]
        return [row for part in parts for row in part(sizes)]
