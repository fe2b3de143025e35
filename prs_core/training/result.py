"""Everything that a training run gives. It holds no genotypes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from prs_core.arrays import Integers
from prs_core.training.evaluation import Trained
from prs_core.training.scan import Scan
from prs_core.training.settings import Settings
from prs_core.training.variants import Variants


@dataclass(frozen=True)
class Training:
    """One run of one or several methods on one study."""

    settings: Settings
    variants: Variants
    build: str | None
    ancestry: str | None
    """Whose reference the scores carry; None where it was neither stated nor clear."""
    covariates: Sequence[str]
    rows: Integers
    """The variants that passed quality control, in the order of the scans."""
    scans: Mapping[str, Scan]
    scores: Sequence[Trained]
    """Each leaderboard entry's scores, by outcome."""
    main: str | None
    """The entry that is saved as `score`; None if no method gave a score that can be saved."""
    published: str | None
    """The entry that is an outside score, there for comparison."""
    metrics: pd.DataFrame
    """Performance in the test people."""
    people: pd.DataFrame
    """Who passed quality control: `id`, `split`, `case`, components, and test people's scores."""
    tables: Mapping[str, pd.DataFrame]
    notes: Sequence[str]
    synthetic: bool = False
    """Whether the phenotype table says so, by a column of that name."""

    @property
    def saved(self) -> list[Trained]:
        """The new scores that can be written to a file, the main entry's first."""
        new = [each for each in self.scores if each.can_be_saved and each.name != self.published]
        return sorted(new, key=lambda each: each.name != self.main)

    @property
    def set_sizes(self) -> pd.DataFrame:
        """`cases` and `controls`, indexed by set."""
        counts = pd.crosstab(self.people["split"], self.people["case"])
        return pd.DataFrame({"cases": counts[1], "controls": counts[0]})

    def scan_table(self) -> pd.DataFrame:
        """A row per variant, with each outcome's log odds ratio, standard error and p."""
        table = self.variants.table.iloc[self.rows].reset_index(drop=True)
        for outcome, found in self.scans.items():
            for column, values in {"beta": found.beta, "se": found.se, "p": found.p}.items():
                table[f"{outcome}_{column}"] = values
        return table
