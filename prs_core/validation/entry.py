"""From a cohort's files to its tables: the path that the command and the Python API share."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from prs_core.assessment import THRESHOLD
from prs_core.progress import Progress, part, silent
from prs_core.sources import Source, several
from prs_core.tables import Sheet, TableSource
from prs_core.validation.analysis import Analysis, Plan
from prs_core.validation.cohort import Cohort
from prs_core.validation.intake import build_cohort
from prs_core.validation.layout import Layout, cohort_sheet, named_layout
from prs_core.validation.study import Settings


def load_cohort(
    sheet: Sheet,
    layout: Layout,
    *,
    rules: Sequence[str] = (),
    genotypes: Sequence[Source] = (),
    pedigrees: TableSource | None = None,
    ancestry: str = "auto",
    whole_genome: bool | None = None,
    progress: Progress = silent,
) -> Cohort:
    """`build_cohort`, after scoring any genotypes with PRS313 and reading any pedigrees."""
    scored = families = None
    if genotypes:
        from prs_core.scores.scoring import score_genotypes

        scored = score_genotypes(
            genotypes, ancestry=ancestry, whole_genome=whole_genome, progress=part(progress, 0, 0.7)
        )
    if pedigrees is not None:
        from prs_core.pedigree.formats import read_families

        families = read_families(pedigrees)
    rest = part(progress, 0.7, 1)
    return build_cohort(
        sheet, layout, scored=scored, families=families, rule_names=rules, progress=rest
    )


def validate(
    cohort: TableSource,
    *,
    risks: Sequence[str] = (),
    scores: Sequence[str] = (),
    by: Sequence[str] | None = None,
    adjust: Sequence[str] = (),
    threshold: float = THRESHOLD,
    bootstrap: int = 1000,
    seed: int = 0,
    prevalence: float | None = None,
    rules: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    codes: Mapping[str, Mapping[Any, object]] | None = None,
    models: Sequence[str] | None = None,
    sheet: str | None = None,
    genotypes: Source | Sequence[Source] = (),
    pedigrees: TableSource | None = None,
    ancestry: str = "auto",
    whole_genome: bool | None = None,
) -> dict[str, pd.DataFrame]:
    """Review a cohort, and test its risks and scores against its outcomes.

    `cohort` is a DataFrame, or the path of a CSV file or workbook. `risks` and `scores` name its
    own columns; with neither, it is first assessed under every model. `columns` gives headings by
    field, and `codes` their meanings: `{"outcome": {1: "none", 2: "cancer"}}`. The other arguments
    are the options of `breast-risk validate`, and the result holds that command's tables by name,
    such as "metrics" and "concordance". A table that does not apply is empty.
    """
    settings = Settings(threshold, bootstrap, seed, prevalence)
    cells, files = cohort_sheet(cohort, sheet=sheet), several(genotypes)
    layout = named_layout(
        cells,
        risks=several(risks),
        scores=several(scores),
        columns=columns or {},
        codes=codes or {},
        joined=bool(files) or pedigrees is not None,
    )
    loaded = load_cohort(
        cells,
        layout,
        rules=several(rules),
        genotypes=files,
        pedigrees=pedigrees,
        ancestry=ancestry,
        whole_genome=whole_genome,
    )
    models, by = (None if names is None else several(names) for names in (models, by))
    analysis = Analysis(loaded, Plan(settings, models, by, several(adjust)))
    return analysis.tables() | analysis.row_tables()
