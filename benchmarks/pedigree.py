"""BRCAPRO against the time recorded for BayesMendel, and against the size of the families."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.harness import COMMAND, Row, process, side_by_side
from prs_core.assessment.cohort import assess_cohort
from prs_core.assessment.family import with_families
from prs_core.assessment.relatives import review_family
from prs_core.figures.pedigree import pedigree_svg
from prs_core.models.women import Women
from prs_core.pedigree.columns import Families
from prs_core.pedigree.formats import canrisk_bytes, read_families, table_bytes
from prs_core.simulation.families import simulate_families

FAMILIES = 10_000
BAYESMENDEL = "BayesMendel 2.1-4, as recorded"
SECONDS_A_FAMILY = 0.06
"""Recorded in R 4.2 on families of 3 to 60 people. The package is not run here."""


def cohort(count: int, children: float) -> tuple[Women, Families]:
    ids = np.array([f"W{number}" for number in range(count)], dtype=object)
    ages = np.random.default_rng(1).integers(40, 75, count).astype(float)
    return Women.of(ids, {"age": ages}), simulate_families(ids, ages, seed=1, children=children)


def assessing(women: Women, families: Families) -> Callable[[], object]:
    return lambda: assess_cohort(with_families(women, families), models=["brcapro"])


def against_bayesmendel(folder: Path) -> list[Row]:
    women, families = cohort(FAMILIES, 1.85)
    table, canrisk, patients = (folder / name for name in ("a.csv", "b.canrisk", "patients.csv"))
    table.write_bytes(table_bytes(families))
    canrisk.write_bytes(canrisk_bytes(families))
    rows = (f"{her},{age:g}" for her, age in zip(women.ids, women.age, strict=True))
    patients.write_text("\n".join(["id,age", *rows]), encoding="utf-8")
    jobs = {
        "in memory": assessing(women, families),
        "from our table": lambda: assessing(women, read_families(table))(),
        "from a CanRisk file": lambda: assessing(women, read_families(canrisk))(),
        "whole `assess` command": process(*COMMAND, "assess", patients, "--pedigrees", table),
    }
    size = f"{FAMILIES:,} families of {families.sizes.mean():.0f}"
    return [
        Row(f"BRCAPRO, {size}, {job}", seconds, BAYESMENDEL, FAMILIES * SECONDS_A_FAMILY, 100)
        for job, seconds in zip(jobs, side_by_side(*jobs.values(), rounds=3), strict=True)
    ]


def by_size() -> list[Row]:
    """The time per person stays level if the time per family is linear in its size."""
    cohorts = [cohort(*shape) for shape in ((5_000, 1.85), (1_500, 4.6), (550, 8.7))]
    times = side_by_side(*(assessing(*each) for each in cohorts), rounds=3)
    return [
        Row(
            f"BRCAPRO per person, in families of {families.sizes.mean():.0f}",
            seconds / len(families.people) * 1e6,
            unit="µs",
        )
        for (_, families), seconds in zip(cohorts, times, strict=True)
    ]


def one_family() -> list[Row]:
    women, families = cohort(100, 3.2)
    place = int(abs(families.sizes - 60).argmin())
    woman, pedigree = women.take(slice(place, place + 1)), families.pedigree(place)
    review, drawing = side_by_side(
        lambda: review_family(woman, pedigree), lambda: pedigree_svg(pedigree)
    )
    size = len(pedigree.people)
    return [
        Row(
            f"Everyone's carrier probability, one family of {size}",
            review,
            BAYESMENDEL,
            SECONDS_A_FAMILY,
            2,
        ),
        Row(f"Drawing a family of {size}", drawing),
    ]


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        return [*against_bayesmendel(Path(folder)), *by_size(), *one_family()]
