"""What users bring, at a small size, a usual one and ten times that. Each is made on first use."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

import prs_core
from benchmarks.scoring import variants, write_array
from prs_core.pedigree.formats import table_bytes
from prs_core.simulation.families import simulate_families
from prs_core.simulation.study import example_study
from prs_core.sources import Upload
from prs_core.tables import csv_bytes
from prs_core.visit.file import read_visit, visit_bytes

SIZES = {
    "relatives": (7, 25, 250),
    "array rows": (4_000, 640_000, 6_400_000),
    "women": (500, 5_000, 50_000),
    "people": (300, 1_000, 10_000),
    "bands": (1, 10, 100),
}
_EXAMPLE = Path(__file__).parents[1] / "assets/examples/models-disagree.json"


@dataclass
class Inputs:
    """`step` is the place in each of `SIZES`."""

    folder: Path
    step: int
    seed: int
    training: object = None
    """What `train` last made of the study."""

    def size(self, unit):
        return SIZES[unit][self.step]

    def _saved(self, *uploads):
        for upload in uploads:
            (self.folder / upload.name).write_bytes(upload.data)
        return [self.folder / upload.name for upload in uploads]

    @cached_property
    def visit(self):
        """The first example, with the simulated family that is nearest in size."""
        visit, wanted = read_visit(_EXAMPLE), self.size("relatives")
        ids, ages = list(map(str, range(300))), np.full(300, visit.history["age"])
        children = (0.1, 1.6, 8)[self.step]
        families = simulate_families(ids, ages, np.zeros(300), seed=self.seed, children=children)
        pedigree = families.pedigree(int(abs(families.sizes - 1 - wanted).argmin()))
        return self._saved(Upload("visit.json", visit_bytes(replace(visit, pedigree=pedigree))))[0]

    @cached_property
    def array(self):
        random = np.random.default_rng(self.seed)
        table = variants(self.size("array rows"), random)
        return write_array(self.folder / "array.txt", table, random)

    @cached_property
    def cohort(self):
        return prs_core.simulate_cohort(self.size("women"), seed=self.seed)

    @cached_property
    def table(self):
        return self._saved(self.cohort.table_file())[0]

    @cached_property
    def bed(self):
        return self._saved(*self.cohort.genotype_files())[0]

    @cached_property
    def pedigrees(self):
        return self._saved(Upload("pedigrees.csv", table_bytes(self.cohort.families())))[0]

    @cached_property
    def assessed(self):
        return prs_core.assess(self.table)

    @cached_property
    def study(self):
        """The .bed, .bim and .fam of 3,313 variants, and then the phenotypes."""
        study = example_study(seed=self.seed, people=self.size("people"))
        return self._saved(*study.genotypes, Upload("people.csv", csv_bytes(study.phenotypes)))

    @property
    def bands(self):
        edges = np.linspace(0, 100, self.size("bands") + 1)
        return list(pairwise(edges))
