"""The scan against PLINK 2, the lasso path against glmnet, and the memory of a genome-wide run.

glmnet is Debian's r-cran-glmnet. Everything runs on one thread.
"""

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.harness import COMMAND, Row, process, seconds_and_gigabytes, side_by_side
from prs_core.genotypes.formats.plink1 import BED_MAGIC

PEOPLE, COVARIATES = 10_000, 12
_CAUSAL = 100
_CODES = np.arange(256)[:, None] >> np.arange(0, 8, 2) & 3  # of a .bed byte's four people
_COPIES = np.array([2, 0, 1, 0])  # by code; the second, a missing call, is never drawn

_SCAN = """
import sys, numpy as np
from prs_core.genotypes.study import open_study
from prs_core.training.scan import fit_null, scan
table = np.loadtxt(sys.argv[1] + ".tsv", skiprows=1)
null = fit_null(table[:, 2] - 1, table[:, 3:].T)
study = open_study([sys.argv[1] + ".bed"])
(found,) = scan(study, np.arange(int(sys.argv[2])), np.arange(len(table)), [null])
np.savetxt(sys.argv[1] + ".ours", np.column_stack([found.beta, found.se, found.p]), "%g")
"""
_LASSO = """
import sys, time, numpy as np
from prs_core.genotypes.study import open_study
from prs_core.training.penalised import PenalisedPath
case = np.loadtxt(sys.argv[1] + ".tsv", skiprows=1)[:, 2] - 1
calls = open_study([sys.argv[1] + ".bed"]).counts(slice(None))
calls.tofile(sys.argv[1] + ".calls")
dosages, none = calls.astype(np.float32), np.empty((0, len(case)))
list(PenalisedPath(dosages[:5], none, case).fits([0.001]))
start = time.process_time()
path = PenalisedPath(dosages, none, case)
fits = list(path.fits(list(path.largest_penalty * np.geomspace(1, 0.05, 50))))
print(time.process_time() - start, np.count_nonzero(fits[-1].weights))
"""
_GLMNET = """
suppressMessages(library(glmnet)); stem <- commandArgs(TRUE)[1]
y <- read.delim(paste0(stem, ".tsv"))[[3]] - 1; calls <- paste0(stem, ".calls")
x <- matrix(as.double(readBin(calls, "integer", file.size(calls), size = 1)), length(y))
took <- system.time(fit <- glmnet(x, y, "binomial", nlambda = 50, lambda.min.ratio = 0.05))
cat(took[1] + took[2], tail(fit$df, 1))
"""


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        return [scan(Path(folder, "a")), lasso(Path(folder, "b")), *genome(Path(folder, "c"))]


def scan(stem: Path, variants: int = 20_000) -> Row:
    """Whole processes, from the .bed file to a table of results."""
    write_study(stem, variants)
    table = f"{stem}.tsv"
    ours, theirs = side_by_side(
        process(sys.executable, "-c", _SCAN, stem, variants),
        process(
            *("plink2", "--bfile", stem, "--pheno", table, "--pheno-name", "status"),
            *("--covar", table, "--covar-col-nums", f"4-{3 + COVARIATES}"),
            *("--glm", "hide-covar", "omit-ref", "--threads", 1, "--out", stem),
        ),
        rounds=3,
    )
    odds = pd.read_csv(f"{stem}.status.glm.logistic.hybrid", sep="\t")["OR"]
    np.testing.assert_allclose(np.loadtxt(f"{stem}.ours")[:, 0], np.log(odds), atol=1e-4)
    job = f"Scan, {PEOPLE:,} people × {variants:,} variants, {COVARIATES} covariates"
    return Row(job, ours, "plink2 --glm", theirs, target=6)


def lasso(stem: Path, variants: int = 3_000) -> Row:
    """The fit alone, as each program times it."""
    write_study(stem, variants)
    jobs = process(sys.executable, "-c", _LASSO, stem), process("Rscript", "-e", _GLMNET, stem)
    rounds = np.array([[job().split() for job in jobs] for _ in range(3)], dtype=float)
    np.testing.assert_allclose(rounds[:, 0, 1], rounds[:, 1, 1], rtol=0.01)
    ours, theirs = map(statistics.median, rounds[:, :, 0].T)
    job = f"Lasso path, {PEOPLE:,} people × {variants:,} variants, 50 penalties"
    return Row(job, ours, "glmnet", theirs, target=2)


def genome(stem: Path, variants: int = 500_000) -> list[Row]:
    """`breast-risk train` with its defaults."""
    write_study(stem, variants)
    options = "--phenotypes", f"{stem}.csv", "--method", "lasso", "-o", f"{stem}-results"
    seconds, peak = seconds_and_gigabytes(*COMMAND, "train", f"{stem}.bed", *options)
    job = f"train --method lasso, {PEOPLE:,} people × {variants:,} variants"
    return [Row(job, seconds), Row(job, peak, "the limit", 4, target=1, unit="GB")]


def _urn(frequency: float) -> np.ndarray:
    """65,536 bytes of a .bed, each of four people, in Hardy-Weinberg proportions."""
    chances = np.array([frequency**2, 0, 2 * frequency * (1 - frequency), (1 - frequency) ** 2])
    places = (np.arange(2**16) + 0.5) / 2**16
    return np.searchsorted(chances[_CODES].prod(axis=1).cumsum(), places).astype(np.uint8)


def write_study(stem: Path, variants: int) -> None:
    """PLINK files of independent variants, and the phenotypes."""
    random = np.random.default_rng(variants)
    covariates = random.normal(size=(COVARIATES, PEOPLE))
    log_odds = 0.3 * covariates[0]
    with stem.with_suffix(".bed").open("wb") as bed:
        bed.write(BED_MAGIC)
        urns = [_urn(frequency) for frequency in np.linspace(0.05, 0.5, 46)]
        for number, urn in enumerate(random.integers(len(urns), size=variants)):
            packed = urns[urn].take(random.bit_generator.random_raw(PEOPLE // 16).view(np.uint16))
            bed.write(packed)
            if number < _CAUSAL:
                log_odds += random.normal(0, 0.15) * _COPIES[_CODES[packed].ravel()]
    lines = (
        f"{1 + 22 * number // variants}\tv{number}\t0\t{1 + 6_000 * (number % 40_000)}\tA\tG\n"
        for number in range(variants)
    )
    stem.with_suffix(".bim").write_text("".join(lines), encoding="utf-8")
    ids = np.arange(1, PEOPLE + 1)
    stem.with_suffix(".fam").write_text("".join(f"{n} {n} 0 0 2 -9\n" for n in ids), "utf-8")
    case = (random.random(PEOPLE) < expit(log_odds - log_odds.mean())).astype(int)
    pd.DataFrame({"id": ids, "case": case}).to_csv(stem.with_suffix(".csv"), index=False)
    columns = {f"c{number}": values for number, values in enumerate(covariates)}
    table = pd.DataFrame({"FID": ids, "IID": ids, "status": case + 1, **columns})
    table.to_csv(stem.with_suffix(".tsv"), sep="\t", index=False)
