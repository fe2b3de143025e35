"""All the variants of a set of files, for training a score."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from prs_core.arrays import Integers
from prs_core.errors import GenotypeError
from prs_core.genotypes.counts import Matrix
from prs_core.genotypes.dataset import Dataset, same_people
from prs_core.genotypes.excerpts import StudyCounts
from prs_core.genotypes.landmarks import ancestry_panel, prs313_sites
from prs_core.genotypes.opening import read_all, recognise
from prs_core.genotypes.reading import landmark_build, locate
from prs_core.genotypes.records import Layout
from prs_core.genotypes.sites import CHROMOSOME_NAMES, Sites, Wanted, chromosome_of, position_of
from prs_core.progress import Progress, silent
from prs_core.sources import Source

if TYPE_CHECKING:
    import pandas as pd


class Study:
    """A variant per alternative allele, in the files' order. Threads may share it."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.samples = dataset.samples
        records = dataset.records
        layout = Layout.of(records.codes, records.spellings)
        usable = (layout.allele > 0) & ~(records.is_block | records.filtered)[layout.record]
        self._record, self._allele = layout.record[usable], layout.allele[usable]
        self._rows = records.rows[self._record] + self._allele
        self.genotypes = StudyCounts(dataset, self._rows)

    @cached_property
    def build(self) -> str | None:
        """None where too few known variants are in the files to tell."""
        return landmark_build(self._dataset, [prs313_sites(), ancestry_panel()])

    @cached_property
    def variants(self) -> "pd.DataFrame":
        """`chrom`, `pos`, `id`, `counted_allele` and `other_allele` (empty if nobody has it)."""
        import pandas as pd

        records = self._dataset.records
        loci, codes = records.loci[self._record], records.codes[self._record]
        sizes = np.array([len(spelling.alleles) for spelling in records.spellings], np.int64)
        alleles = np.array([a for s in records.spellings for a in s.alleles], dtype=object)
        first = (np.cumsum(sizes) - sizes)[codes]
        return pd.DataFrame(
            {
                "chrom": np.array(CHROMOSOME_NAMES, dtype=object)[chromosome_of(loci)],
                "pos": position_of(loci),
                "id": records.names[self._record],
                "counted_allele": alleles[first + self._allele],
                "other_allele": alleles[first],
            }
        )

    def locate(self, sites: Sites) -> tuple[Integers, Integers, Integers]:
        """A score's sites that are here: their numbers, their variants' numbers, and signs.

        The sign is -1 where the effect allele is the variant's other allele.
        """
        match = locate(self._dataset, sites, [prs313_sites(), ancestry_panel()])
        found = match.found
        rows, flipped = match.rows[match.starts[found]], match.flipped[match.starts[found]]
        variants = np.minimum(self._rows.searchsorted(rows), len(self._rows) - 1)
        listed = self._rows[variants] == rows
        return found[listed], variants[listed], np.where(flipped[listed], -1, 1)

    def counts(self, variants: slice | Integers) -> Matrix:
        """Variants by people: int8 with -1 for a no-call, or float32 dosages with NaN."""
        return self.genotypes.counts(variants)


def open_study(sources: Sequence[Source], progress: Progress = silent) -> Study:
    """Read the variant lists. PLINK and BGEN genotypes stay on disk until they are asked for."""
    files = read_all(recognise(sources), Wanted(), progress)
    groups = same_people(files)
    if len(groups) > 1:
        raise GenotypeError(
            f"{files[0].name} and {files[groups[1][0]].name} hold different people. For training, "
            "merge them into one file, or into one per chromosome."
        )
    return Study(Dataset(files))
