"""A whole training run: prepare, fit each method, then score the test people."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from prs_core.errors import InputError, UndefinedStatisticError
from prs_core.genotypes.study import Study, open_study
from prs_core.parallel import cluster_at
from prs_core.progress import Progress, part, silent
from prs_core.sources import Source, several
from prs_core.tables import TableSource
from prs_core.training import genes
from prs_core.training.ancestry import reference_ancestry
from prs_core.training.development import Development
from prs_core.training.evaluation import Trained, evaluate, held_out_metrics, roc_table
from prs_core.training.joint import join
from prs_core.training.methods.registry import METHODS
from prs_core.training.models import Fitted
from prs_core.training.outside import Outside, match_outside
from prs_core.training.people import SETS
from prs_core.training.phenotypes import match_phenotypes, read_phenotype_table
from prs_core.training.preparation import Prepared, prepare
from prs_core.training.result import Training
from prs_core.training.settings import OVERALL, Settings, require_choice
from prs_core.training.variants import Variants

if TYPE_CHECKING:
    from prs_core.cluster.client import Cluster

_DEFAULTS = Settings()


def train(
    genotypes: Source | Sequence[Source],
    phenotypes: TableSource,
    settings: Settings = _DEFAULTS,
    progress: Progress = silent,
    *,
    scheduler: str | None = None,
) -> Training:
    """Develop scores by each of `settings.methods`. The same seed gives the same result.

    With the address of a Dask `scheduler`, the association scan runs on its cluster.
    """
    with cluster_at(scheduler) as cluster:
        return _train(several(genotypes), phenotypes, settings, progress, cluster)


def _train(
    genotypes: Sequence[Source],
    phenotypes: TableSource,
    settings: Settings,
    progress: Progress,
    cluster: "Cluster | None",
) -> Training:
    if not settings.methods:
        raise InputError("Choose at least one method.")
    for method in settings.methods:
        require_choice("method", method, list(METHODS))
    table = read_phenotype_table(phenotypes)
    # A bad file must not come to light only after a long run.
    gene_table, edges = None, pd.DataFrame(columns=["first", "second"])
    if settings.genes is not None:
        gene_table = genes.read_genes(settings.genes)
        if settings.edges is not None:
            edges = genes.read_edges(settings.edges, set(gene_table["gene"]))
    study = open_study(genotypes, part(progress, 0, 0.03))
    if cluster:
        cluster.check_files(study.genotypes.common_parts)
    matched = match_phenotypes(table, study.samples, settings)
    outside = match_outside(study, settings)
    variants = Variants.of(study.variants)
    # Chunks run on threads of their own, and sums then do not depend on the number of cores.
    with threadpool_limits(1, "blas"):
        early = 0.6 if len(variants.table) > 20_000 else 0.2
        step = part(progress, 0.03, early)
        prepared = prepare(study, variants, len(study.samples), matched, settings, step, cluster)
        development = replace(prepared.development, outside=outside.scores)
        entries, contenders = _fit_methods(development, outside, part(progress, early, 0.9))
        progress(0.9, "Estimating ancestry")
        ancestry, notes = reference_ancestry(genotypes, development)
        training = _assess(study, prepared, entries, contenders, outside, part(progress, 0.92, 1))
    notes = [*training.notes, *notes]
    training = replace(training, ancestry=ancestry, notes=notes, synthetic=table.sheet.synthetic)
    return training if gene_table is None else _with_gene_map(training, gene_table, edges)


def _fit_methods(
    study: Development, outside: Outside, progress: Progress
) -> tuple[list[Fitted], list[str]]:
    """Every leaderboard entry, and for each method the name of the one that stands for it."""
    methods = [METHODS[name] for name in dict.fromkeys(study.settings.methods)]
    ends = np.cumsum([0, *(method.effort for method in methods)])
    entries, contenders = [], []
    for method, start, end in zip(methods, ends / ends[-1], ends[1:] / ends[-1], strict=False):
        own, *others = method.fit(study, part(progress, start, end))
        joined = []
        if study.settings.join:
            try:
                joined = join(study, own, outside.name)
            except UndefinedStatisticError as reason:
                own = replace(own, notes=[*own.notes, f"{own.name} has no joint score. {reason}"])
        entries += [own, *others, *joined]
        contenders.append((joined or [own])[0].name)
    if outside.scores:
        entries.append(Fitted(outside.name, "An outside score.", outside.scores))
    return entries, contenders


def _assess(
    study: Study,
    prepared: Prepared,
    entries: list[Fitted],
    contenders: list[str],
    outside: Outside,
    progress: Progress,
) -> Training:
    development, test = prepared.development, prepared.test
    scores = []
    for done, entry in enumerate(entries):
        progress(done / len(entries), "Scoring the test people")
        scores += [evaluate(development, test, entry, outcome) for outcome in entry.models]
    overall = [each for each in scores if each.outcome == OVERALL]
    rivals = [each for each in overall if each.name in contenders and each.can_be_saved]
    main = max(rivals, key=lambda each: np.nan_to_num(each.validation_odds_ratio), default=None)
    published = outside.name if outside.scores else None
    notes = [*prepared.flow.notes, *outside.notes, *(n for entry in entries for n in entry.notes)]
    notes += [
        f"{each.name} found no variant that tells people apart, so it has no score to save."
        for each in overall
        if each.sd == 0
    ]
    tables = {"quality_control": prepared.flow.table(), "roc": roc_table(scores, test)}
    for name in dict.fromkeys(name for entry in entries for name in entry.tables):
        parts = [entry.tables[name] for entry in entries if name in entry.tables]
        tables[name] = pd.concat(parts, ignore_index=True)
    return Training(
        settings=development.settings,
        variants=development.variants,
        build=study.build,
        ancestry=None,
        covariates=list(test.covariates.columns),
        rows=development.rows,
        scans=development.scans,
        scores=scores,
        main=None if main is None else main.name,
        published=published,
        metrics=held_out_metrics(scores, test, published, development.settings.seed),
        people=_people_table(study, prepared, scores),
        tables=tables,
        notes=notes,
    )


def _people_table(study: Study, prepared: Prepared, scores: list[Trained]) -> pd.DataFrame:
    sets = prepared.development.train, prepared.development.validation, prepared.test
    ids = np.array(study.samples, dtype=object)
    table = pd.concat(
        pd.DataFrame({"id": ids[each.numbers], "split": name, "case": 1 * each.case}, each.numbers)
        for name, each in zip(SETS, sets, strict=True)
    )
    values = {
        each.name if each.outcome == OVERALL else f"{each.name}_{each.outcome}": each.test_scores
        for each in scores
    }
    tested = pd.DataFrame(values, prepared.test.numbers)
    return table.join(prepared.components).join(tested).sort_index().reset_index(drop=True)


def _with_gene_map(training: Training, gene_table: pd.DataFrame, edges: pd.DataFrame) -> Training:
    """Map the main score's variants."""
    if not training.saved:
        return training
    rows = training.saved[0].model.rows
    chosen = training.variants.table.iloc[rows].assign(variant=training.variants.names(rows))
    mapped = genes.map_variants(chosen, gene_table)
    edges = edges[edges.isin(set(mapped["gene"])).all(axis=1)].reset_index(drop=True)
    tables = {"genes": genes.with_groups(mapped, edges), "gene_edges": edges}
    return replace(training, tables={**training.tables, **tables})
