"""A patients table joined, on id, with the genotypes and pedigrees that came with it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from prs_core.arrays import Texts
from prs_core.errors import InputError
from prs_core.models.women import Women
from prs_core.scores.polygenic import Polygenic
from prs_core.wording import counted

if TYPE_CHECKING:
    from prs_core.pedigree.columns import Families
    from prs_core.scores.scoring import ScoredPeople
    from prs_core.tables import Table


@dataclass(frozen=True)
class Join:
    """The ids that found no partner."""

    what: str
    """"genotypes" or "pedigrees"."""
    matched: int
    patients_without: Texts
    without_patient: Texts

    @property
    def summary(self) -> str:
        parts = [f"{self.what.capitalize()} joined for {counted(self.matched, 'woman', 'women')}"]
        if not self.complete:
            parts.append(f"{len(self.patients_without):,} without")
            parts.append(f"{counted(len(self.without_patient), 'id')} not in the patients table")
        return "; ".join(parts) + "."

    @property
    def complete(self) -> bool:
        """Whether every id on either side found its partner."""
        return not (len(self.patients_without) or len(self.without_patient))


def gather(
    women: Women, scored: ScoredPeople | None, families: Families | None
) -> tuple[Women, list[Join]]:
    """The women with their scores and families, and who was left over on either side."""
    joins = []
    if scored is not None:
        # An array export names nobody, so it can only be the one woman's.
        alone = scored.anonymous and len(women) == len(scored.sample_ids) == 1
        ids = np.array(scored.sample_ids, dtype=object) if alone else women.ids
        joins.append(join_ids("genotypes", ids, scored.sample_ids))
        women = with_genotypes(women, scored.polygenic(list(ids)))
    if families is not None:
        from prs_core.assessment.family import with_families

        joins.append(join_ids("pedigrees", women.ids, families.ids))
        women = with_families(women, families)
    return women, joins


def messages(
    table: Table, women: Women, scored: ScoredPeople | None, joins: list[Join]
) -> list[str]:
    """What the user should know of how her files were read."""
    # A misspelt heading would otherwise pass for an unknown answer.
    unused = f"Columns copied but not used for risk: {', '.join(table.unused)[:600]}."
    return [
        *table.sheet.notes,
        *[unused] * bool(table.unused),
        *(_about_score(scored) if scored else ()),
        *(join.summary for join in joins),
        *(
            f"{table.message(p)} The models that read it give no risk there."
            for p in women.problems
        ),
    ]


def _about_score(scored: ScoredPeople) -> list[str]:
    from prs_core.scores.describe import RESEARCH

    card = scored.score.card
    matching = (line for report in scored.reports for line in report.lines())
    return [*[RESEARCH] * card.research, *card.notes, *matching]


def join_ids(what: str, patients: Texts, others: Sequence[str] | Texts) -> Join:
    """Compare the ids as text. If none is shared, the files cannot belong together."""
    from prs_core.tables.ids import refuse_near_misses

    mine, theirs = pd.Index(patients, dtype=object), pd.Index(others, dtype=object)
    found, spare = mine.isin(theirs), theirs[~theirs.isin(mine)].to_numpy()
    refuse_near_misses("the patients table", patients[~found], f"the {what}", spare)
    if not found.any():
        raise InputError(
            f"No id of the patients table is among the {what}' ids: the table begins with "
            f"“{mine[0]}” and the {what} with “{theirs[0]}”. Ids must match as text, leading "
            "zeros included."
        )
    return Join(what, int(found.sum()), patients[~found], spare)


def with_genotypes(women: Women, scored: Polygenic) -> Women:
    """Use each woman's score from her genotypes, and a laboratory's only where that gives none."""
    laboratory = women.polygenic
    keep = np.isnan(scored.z) & ~np.isnan(laboratory.z)
    names = [column.name for column in fields(Polygenic)]
    return women.with_polygenic(
        Polygenic(*(np.where(keep, getattr(laboratory, n), getattr(scored, n)) for n in names))
    )
