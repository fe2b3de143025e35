"""`breast-risk validate`: a cohort's review and validation, as tables and a report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from prs_core.assessment import THRESHOLD
from prs_core.cli import common, table_options
from prs_core.cli import score_options as scoring
from prs_core.progress import Progress, part

if TYPE_CHECKING:
    from prs_core.validation.analysis import Analysis


def _each(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{text} May be repeated.")


Names = list[str] | None


def run(
    cohort: Annotated[Path, typer.Argument(metavar="COHORT", help="A CSV file or workbook.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Write here.")],
    risk: Annotated[Names, _each("--risk", "COL", "Your own 5-year risks, from 0 to 1.")] = None,
    score: Annotated[Names, _each("--score", "COL", "Your own scores.")] = None,
    by: Annotated[Names, _each("--by", "COL", "Report within its groups.")] = None,
    adjust: Annotated[Names, _each("--adjust", "COL", "Adjust scores' effects for it.")] = None,
    threshold: Annotated[float, typer.Option(metavar="P", help="High 5-year risk.")] = THRESHOLD,
    bootstrap: Annotated[int, typer.Option(metavar="N", help="Replicates.")] = 1000,
    seed: Annotated[int, typer.Option(metavar="N", help="Of the bootstrap.")] = 0,
    prevalence: Annotated[float | None, typer.Option(metavar="P", help="For liability R².")] = None,
    rule: Annotated[Names, _each("--rule", "NAME", "Apply a rule; mccarthy for all.")] = None,
    column: table_options.ColumnOption = None,
    code: table_options.CodeOption = None,
    model: Annotated[Names, _each("--model", "KEY", "Compare only this model.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Of a workbook.")] = None,
    genotypes: Annotated[list[Path] | None, _each("--genotypes", "FILE", "Joined on id.")] = None,
    pedigrees: Annotated[Path | None, typer.Option(metavar="FILE", help="Joined on id.")] = None,
    ancestry: scoring.AncestryOption = "auto",
    whole_genome: scoring.WholeGenomeOption = None,
) -> None:
    """Test risks and scores against outcomes; write metrics.csv, other tables and report.html.

    With no --risk or --score, the cohort is first assessed under every model.
    """
    from prs_core.validation.analysis import Analysis, Plan
    from prs_core.validation.entry import load_cohort
    from prs_core.validation.layout import cohort_sheet, named_layout
    from prs_core.validation.study import Settings

    plan = Plan(Settings(threshold, bootstrap, seed, prevalence), model, by, adjust or ())
    inputs = [cohort, *(genotypes or ()), pedigrees]
    with common.progress_bar() as progress:
        cells = cohort_sheet(cohort, sheet=sheet)
        layout = named_layout(
            cells,
            risks=risk or (),
            scores=score or (),
            columns=table_options.columns(column),
            codes=table_options.codes(code),
            joined=bool(genotypes or pedigrees),
        )
        built = load_cohort(
            cells,
            layout,
            rules=rule or (),
            genotypes=genotypes or (),
            pedigrees=pedigrees,
            ancestry=ancestry,
            whole_genome=whole_genome,
            progress=part(progress, 0, 0.3),
        )
        analysis = Analysis(built, plan)
        _write(analysis, output, inputs, part(progress, 0.3, 1))
    _summarise(analysis, output)


def _write(
    analysis: "Analysis", output: Path, inputs: list[Path | None], progress: Progress
) -> None:
    from prs_core.reports.validation import validation_report
    from prs_core.tables import write_csv

    with common.output_folder(output) as folder:
        for name, table in (analysis.tables(progress) | analysis.row_tables()).items():
            target = output / f"{name}.csv"
            common.keep_inputs(target, inputs)
            # A table that an earlier run left is emptied, so that it cannot pass for this run's.
            if len(table) or name in ("metrics", "concordance") or target.exists():
                with (folder / target.name).open("wb") as stream:
                    write_csv(table, stream)
        (folder / "report.html").write_text(validation_report(analysis), encoding="utf-8")


def _summarise(analysis: "Analysis", output: Path) -> None:
    for name, roll in analysis.rolls.items():
        left_out = "".join(f" {reason}: {count:,}." for reason, count in roll.counts().items())
        what = "In the cohort" if name == "cohort" else f"In the validation of {name}"
        common.tell(f"{what}: {roll.included.sum():,} of {len(roll.reason):,} rows.{left_out}")
    # A misspelt heading would otherwise pass for an unknown answer.
    if analysis.cohort.assessment and (unused := analysis.cohort.table.unused):
        common.tell(f"Columns that none of our models reads: {', '.join(unused)[:600]}.")
    for problem in analysis.cohort.table.problems:
        common.tell(analysis.cohort.table.message(problem))
    joins = (join.summary for join in analysis.cohort.joins)
    for message in (*analysis.cohort.table.sheet.notes, *joins, *analysis.notes):
        common.tell(message)
    if len(noted := analysis.tables()["metric_notes"]):
        common.tell(f"Figures undefined or on few cases: {len(noted):,}; see metric_notes.csv.")
    common.tell(f"Wrote {output / 'report.html'} and its tables.")
