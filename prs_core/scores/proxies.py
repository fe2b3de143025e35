"""PRS313's untyped variants, predicted from their neighbours on a consumer array."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from prs_core.arrays import Flags, Floats, Integers
from prs_core.genotypes.counts import Matrix, called
from prs_core.genotypes.landmarks import columns, table_sites
from prs_core.genotypes.matching import Fate, Match
from prs_core.genotypes.reading import Aligned
from prs_core.genotypes.sites import Sites
from prs_core.scores.builtin import numbers

ARRAYS = {"23andme_v5": "23andMe v5", "23andme_v4": "23andMe v4"}
"""The better one first."""
MIN_CALLED = 0.9
"""A table's measured accuracy holds only if nearly all its proxies are called."""
_TABLE = "ancestry/array_proxies"


@cache
def proxy_sites() -> Sites:
    """A site for each row of the proxy tables."""
    return table_sites(columns(_TABLE), "alt_allele")


@dataclass(frozen=True)
class ProxyTable:
    """One array's predictors. Rows are numbers in `proxy_sites`, grouped by their target."""

    array: str
    rows: Integers
    distinct: Integers
    """One place in `rows` for each proxy; some serve two targets."""
    targets: Integers
    """The PRS313 sites that have a predictor."""
    firsts: Integers
    """Where each target's rows start."""

    def predict(self, counts: Matrix) -> Floats:
        """Targets by people, from the counts of each row's alternative allele."""
        weights, f, intercepts = (
            numbers(_TABLE, column)[self.rows, None]
            for column in ("weight", "alt_frequency", "intercept")
        )
        terms = weights * np.where(called(counts), counts, 2 * f)
        return np.clip(intercepts[self.firsts] + np.add.reduceat(terms, self.firsts), 0, 2)

    def informed(self, counts: Matrix) -> Floats:
        """Targets by people: the share of each predictor that rests on called proxies."""
        weights, f = (numbers(_TABLE, c)[self.rows, None] for c in ("weight", "alt_frequency"))
        variances = weights**2 * f * (1 - f)
        known = np.add.reduceat(variances * called(counts), self.firsts)
        return known / np.add.reduceat(variances, self.firsts)

    def residual_sd(self, ancestry: str | None) -> float:
        """The SD of the full raw score around its estimate, in people not used for fitting."""
        rows = zip(*columns("ancestry/array_residuals").values(), strict=True)
        return next(float(sd) for *key, sd in rows if key == [self.array, ancestry])


@cache
def proxy_table(array: str) -> ProxyTable:
    table = columns(_TABLE)
    number = {name: site for site, name in enumerate(columns("scores/prs313")["variant_id"])}
    rows = np.flatnonzero(np.array(table["array"]) == array)
    sites = np.array([number[name] for name in table["variant_id"]])
    rows = rows[np.argsort(sites[rows], kind="stable")]
    targets, firsts = np.unique(sites[rows], return_index=True)
    _, distinct = np.unique(proxy_sites().builds["GRCh37"].loci[rows], return_index=True)
    return ProxyTable(array, rows, distinct, targets, firsts)


@dataclass(frozen=True)
class Proxies:
    """A table, and where its proxies are in a dataset."""

    table: ProxyTable
    match: Match

    @classmethod
    def of(cls, aligned: Aligned) -> "Proxies | None":
        """The table of which the files have the larger share, if that is enough."""
        if aligned.is_sequencing or len(aligned.score.found) == len(aligned.score.fates):
            return None
        match = aligned.match(proxy_sites())
        present = match.fates < Fate.STRAND_UNKNOWN
        tables = [proxy_table(array) for array in ARRAYS]
        shares = [present[table.rows[table.distinct]].mean() for table in tables]
        return cls(tables[int(np.argmax(shares))], match) if max(shares) >= MIN_CALLED else None

    def estimates(self, score: Match, people: range) -> tuple[Floats, Flags, Floats]:
        """Targets by people: the estimate, whether it replaces a missing call, and `informed`."""
        counts = self.match.dosages(self.table.rows, people)
        enough = called(counts[self.table.distinct]).mean(axis=0) >= MIN_CALLED
        used = ~called(score.dosages(self.table.targets, people)) & enough
        return self.table.predict(counts), used, self.table.informed(counts)
