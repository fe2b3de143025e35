"""A training run as a reader sees it: sections for the page and the report, and its files."""

from collections.abc import Callable, Iterator
from itertools import cycle, pairwise

import pandas as pd

from prs_core.figures import training as figures
from prs_core.figures import training_trees as tree_figures
from prs_core.figures.cohort import Look
from prs_core.figures.style import NEUTRAL, SERIES, literal
from prs_core.figures.validation import forest, roc_curves
from prs_core.reports.cohort_text import with_interval
from prs_core.reports.html import Block, Chart, Folded, Heading, Table, Text, html_report
from prs_core.sources import Upload
from prs_core.tables import csv_bytes
from prs_core.training.evaluation import GROUPS, scores_for
from prs_core.training.people import SETS, TEST
from prs_core.training.result import Training
from prs_core.training.saving import card, interval, score_file, score_label
from prs_core.training.settings import OUTCOME_LABELS, OVERALL
from prs_core.validation.metrics import metric_files
from prs_core.wording import NO_NUMBER, NOTICE, counted

Section = Callable[[Training], Iterator[Block]]
IN_PARTS = ("Association scan", "Choices")
"""The sections that are read one heading at a time."""
_LISTED, _MOST_CURVES = 10, 4
_METRICS = {"auc": "AUC", "auc_adjusted": "Adjusted AUC", "or_per_sd": "OR per SD"}


def finding(training: Training) -> str:
    """The main result, in a sentence."""
    if training.main is None:
        return "No method found a score that tells people apart."
    score, tested = training.saved[0], training.set_sizes.loc[TEST]
    several = len(set(training.settings.methods)) > 1
    which = f"The best in validation was {score.name}" if several else f"The score is {score.name}"
    doubt = "" if score.auc.low > 0.5 else " That is no better than chance could give."
    return (
        f"{which}, with {counted(len(score.model.rows), 'variant')}. Its AUC in {tested.sum():,} "
        f"test people ({counted(tested['cases'], 'case')}) is {interval(score.auc, 3)}.{doubt}"
    )


def sections(training: Training) -> dict[str, Section]:
    """The parts that this run has, by title."""
    parts = {
        "Leaderboard": (_leaderboard, True),
        "Quality control": (_quality, True),
        "Association scan": (_scan, True),
        "Choices": (_choices, {"tuning", "ridge"} & set(training.tables)),
        "Trees": (_trees, "cross_validation" in training.tables),
        "Gene map": (_genes, "genes" in training.tables),
    }
    return {title: section for title, (section, present) in parts.items() if present}


def training_report(training: Training) -> str:
    """The whole report as HTML. It lists no single person."""
    blocks: list[Block] = [Text(finding(training))]
    blocks += [Text(note, notice=True) for note in training.notes]
    for title, section in sections(training).items():
        parts = list(section(training))
        blocks += [Heading(title), *(_folded(parts) if title in IN_PARTS else parts)]
    if training.saved:
        blocks.append(Heading("Score cards"))
    for score in (each for each in training.saved if each.outcome == OVERALL):
        blocks.append(Folded(score_label(training, score), [*map(Text, card(training, score))]))
    blocks.append(Text(NOTICE))
    return html_report("Score development" + " (synthetic data)" * training.synthetic, blocks)


def _folded(blocks: list[Block]) -> Iterator[Block]:
    """What lies under each heading, behind a click."""
    starts = [at for at, block in enumerate(blocks) if isinstance(block, Heading)]
    yield from blocks[: starts[0]]
    for start, end in pairwise([*starts, len(blocks)]):
        heading, *under = blocks[start:end]
        assert isinstance(heading, Heading)
        yield Folded(heading.text, under)


def output_files(training: Training) -> Iterator[Upload]:
    """Every score, every table and the report, one at a time."""
    yield from (score_file(training, score) for score in training.saved)
    yield Upload("report.html", training_report(training).encode())
    tables = {
        **metric_files(training.metrics),
        "sets": training.people,
        "scan": training.scan_table(),
    }
    for name, table in {**tables, **training.tables}.items():
        yield Upload(f"{name}.csv", csv_bytes(table).removeprefix("\ufeff".encode()))


def _leaderboard(training: Training) -> Iterator[Block]:
    areas = training.metrics[training.metrics["metric"] == "auc"]
    yield Table(
        _side_by_side(training, OVERALL),
        "Test people, who took no part in any choice, with 95% intervals. The adjusted AUC and the "
        "odds ratio per SD of the controls allow for the covariates. Picking the best row of this "
        "table would itself be a choice, and flatter that row.",
    )
    groups = {
        GROUPS[outcome]: outcome for outcome in GROUPS if GROUPS[outcome] in set(areas["group"])
    }
    by_group = {
        group: Look(OUTCOME_LABELS[outcome], colour)
        for (group, outcome), colour in zip(groups.items(), SERIES, strict=False)
    }
    rows = areas.assign(label=areas["model"], model=areas["group"])
    yield Chart(forest(rows, by_group, "AUC in the test people", null=0.5), "AUC by outcome.")
    for outcome in list(groups.values())[1:]:
        cases = areas.loc[areas["group"] == GROUPS[outcome], "cases"].iloc[0]
        yield Heading(f"{OUTCOME_LABELS[outcome]} disease", 3)
        yield Table(
            _side_by_side(training, outcome),
            f"{counted(cases, 'test case')} against all test controls. A method with no score of "
            "its own for the subtype enters with its overall score.",
        )
    yield Heading("ROC curves", 3)
    yield _roc_chart(training)


def _roc_chart(training: Training) -> Chart:
    """Many curves hide each other, so a long leaderboard shows only the two that matter most."""
    curves, caption = training.tables["roc"], "Overall disease in the test people."
    if training.main is not None and curves["model"].nunique() > _MOST_CURVES:
        curves = curves[curves["model"].isin([training.main, training.published])]
        caption += " The other scores' curves are in roc.csv."
    looks = {
        name: Look(literal(name), NEUTRAL if name == training.published else colour)
        for name, colour in zip(curves["model"].unique(), cycle(SERIES), strict=False)
    }
    return Chart(roc_curves(curves, looks), caption)


def _side_by_side(training: Training, outcome: str) -> pd.DataFrame:
    scores = scores_for(training.scores, outcome)
    metrics = training.metrics[training.metrics["group"] == GROUPS[outcome]]
    table = {"Score": list(scores), "Variants": [f"{len(s.model.rows):,}" for s in scores.values()]}
    headings = {**_METRICS, "auc_over_published": f"AUC gain over {training.published}"}
    for metric, heading in headings.items():
        rows = metrics[metrics["metric"] == metric].set_index("model")
        if len(rows):
            figures = rows[["estimate", "low", "high"]].reindex(list(scores)).to_numpy()
            table[heading] = [with_interval(metric, *each) for each in figures]
    return pd.DataFrame(table)


def _quality(training: Training) -> Iterator[Block]:
    yield Chart(
        figures.flow_chart(training.tables["quality_control"]),
        "Quality control. The Hardy-Weinberg test looks at training people only.",
    )
    sizes = training.set_sizes.loc[list(SETS)].map("{:,}".format).rename(columns=str.capitalize)
    sizes.insert(0, "Set", ["Training", "Validation", "Test"])
    sizes["Used to"] = ["fit", "choose settings, and as the reference", "measure performance"]
    yield Table(sizes, "The three sets, after quality control.")
    if "genotype PC2" in training.people:
        columns = (training.people[name] for name in ("genotype PC1", "genotype PC2", "case"))
        yield Chart(figures.component_plot(*columns), "The first two principal components.")


def _scan(training: Training) -> Iterator[Block]:
    for outcome, scan in training.scans.items():
        yield Heading(OUTCOME_LABELS[outcome], 3)
        yield Chart(
            figures.manhattan_plot(training, outcome),
            "Adjusted p-values in the training people. The dashed line is p = 5×10⁻⁸.",
        )
        inflation = f"QQ plot. The genomic inflation factor λ is {figures.inflation(scan.p):.2f}."
        yield Chart(figures.qq_plot(scan.p), inflation)
    if (pairs := training.tables.get("interactions")) is not None and len(pairs):
        yield Heading("Pairs of variants", 3)
        yield Table(
            _readable(pairs.head(_LISTED), beta="Product term", se="SE", p="p"),
            f"The strongest of {counted(len(pairs), 'pair')} in Hou's panel. "
            f"{(pairs['p'] < 0.05).sum()} have p < 0.05, where chance gives {len(pairs) / 20:.1f}.",
        )


def _choices(training: Training) -> Iterator[Block]:
    yield Text("These figures chose each setting, so they flatter it. They are not performance.")
    if (tuning := training.tables.get("tuning")) is not None:
        for (method, outcome), rows in tuning.groupby(["method", "outcome"], sort=False):
            yield Heading(f"{method}: {OUTCOME_LABELS[outcome]}", 3)
            shown = rows.drop(columns=["method", "outcome"])
            yield Table(_readable(shown, validation_or_per_sd="OR per SD in validation"))
    if (ridge := training.tables.get("ridge")) is not None:
        for outcome, rows in ridge.groupby("outcome", sort=False):
            yield Heading(f"ridge: {OUTCOME_LABELS[outcome]}", 3)
            shown = rows.drop(columns="outcome")
            yield Table(_readable(shown, deviance="10-fold deviance in training"))


def _trees(training: Training) -> Iterator[Block]:
    tables = training.tables
    comparison = tables["cross_validation"]
    runs, chance = comparison["runs"].iloc[0], comparison["chance"].iloc[0]
    yield Table(
        _readable(comparison.drop(columns="runs"), sd_over_runs="SD over runs", auc="AUC"),
        f"Means of {counted(runs, 'cross-validation run')} within the training and validation "
        "people, each with its own search and its own held-out fifth. The runs overlap, so their "
        "SD is no standard error. All rows but the lasso and a published score are boosted trees, "
        "which are not adjusted for ancestry.",
    )
    yield Chart(
        tree_figures.precision_recall_plot(tables["precision_recall"], chance),
        "Precision against recall. Chance is the share of cases.",
    )
    yield Heading("What the trees use", 3)
    yield Chart(
        tree_figures.leave_one_out_plot(tables["leave_one_out"]),
        "Leaving one feature out: negative means useful. Correlated features hide each other.",
    )
    yield Chart(
        tree_figures.shap_plot(tables["shap"]),
        "SHAP values of the validation people. They describe the model and show no cause; being "
        "selected together is no test of interaction.",
    )


def _genes(training: Training) -> Iterator[Block]:
    genes, edges = training.tables["genes"], training.tables["gene_edges"]
    mapped = genes[genes["gene"] != ""]
    yield Text(
        f"Of the {counted(genes['variant'].nunique(), 'variant')} in {training.main}, "
        f"{mapped['variant'].nunique():,} lie within 5 kb of a gene. The gene file must be on the "
        "genotypes' build."
    )
    if len(edges):
        caption = "Interactions from your file: prior knowledge, not findings of this study."
        yield Chart(tree_figures.gene_network(genes, edges), caption)
    names = genes["group"].map("Group {}".format).mask(genes["group"] == 0, "Lone genes")
    shown = genes.assign(name=names.mask(genes["gene"] == "", "No gene"))
    shown = shown.sort_values("group", key=lambda group: group.where(group > 0), kind="stable")
    rows = [
        (name, _first_few(sorted(set(part["gene"]))), _first_few(list(part["variant"].unique())))
        for name, part in shown.groupby("name", sort=False)
    ]
    yield Table(pd.DataFrame(rows, columns=["Group", "Genes", "Variants"]), "In full in genes.csv.")


def _first_few(names: list[str]) -> str:
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + more


def _readable(table: pd.DataFrame, **headings: str) -> pd.DataFrame:
    def cell(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else ""
        if isinstance(value, float):
            return NO_NUMBER if pd.isna(value) else f"{value:#.{3 + (value >= 1)}g}"
        return f"{value:,}" if isinstance(value, int) else str(value)

    return pd.DataFrame(
        {
            headings.get(name, name.replace("_", " ").capitalize()): map(cell, column.tolist())
            for name, column in table.items()
        }
    )
