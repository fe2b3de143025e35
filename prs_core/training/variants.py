"""A study's variants: where they lie, and which of them a score can name."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from prs_core.arrays import Flags, Integers

_CHROMOSOME_NUMBERS = {str(number): number for number in range(1, 24)} | {"X": 23}
_CHROMOSOME_SPAN = 10**10  # far longer than any chromosome, and a whole number of 5 Mb bins


@dataclass(frozen=True)
class Variants:
    """Every variant of the genotype file, in its order."""

    table: pd.DataFrame
    """`chrom`, `pos`, `id`, `counted_allele` and `other_allele`."""
    chromosome: Integers
    """1 to 22, 23 for X, and 0 where the file gives no position."""
    coordinate: Integers
    """One number that sorts the genome, in bases within a chromosome."""
    usable: Flags
    """On an autosome or X, or known by id alone; and listed once."""

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Variants":
        """Place the variants of an opened study."""
        position = table["pos"].to_numpy(np.int64)
        number = table["chrom"].map(_CHROMOSOME_NUMBERS).fillna(0).to_numpy(np.int64)
        placed = position > 0
        chromosome = np.where(placed, number, 0)
        # Without positions nothing is known to be far apart, so neighbours in the file are near.
        within = np.where(placed, position, np.arange(len(table)) * 1_000)
        named = ~table["id"].isin(["", "."]).to_numpy()
        repeated = np.where(
            placed,
            table.duplicated(["chrom", "pos", "counted_allele", "other_allele"]),
            table.duplicated("id", keep=False),
        )
        usable = np.where(placed, number > 0, named) & ~repeated
        return cls(table, chromosome, chromosome * _CHROMOSOME_SPAN + within, usable)

    @property
    def autosomal(self) -> Flags:
        """Flags all but those on X."""
        return self.chromosome < 23

    @property
    def genome_order(self) -> Integers:
        """Every variant's number, sorted by chromosome and position."""
        return np.argsort(self.coordinate, kind="stable")

    def names(self, rows: Integers) -> list[str]:
        """Their ids, or their positions where they have none."""
        chosen = self.table.iloc[rows]
        return [
            name if name not in ("", ".") else f"{chrom}:{pos}"
            for name, chrom, pos in zip(chosen["id"], chosen["chrom"], chosen["pos"], strict=True)
        ]
