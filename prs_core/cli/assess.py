"""`breast-risk assess`: every woman of a table under every model."""

from pathlib import Path
from typing import Annotated

import typer

from prs_core.cli import common, score_options, table_options


def run(
    patients: Annotated[Path, typer.Argument(metavar="PATIENTS", help="A CSV file or workbook.")],
    genotypes: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Their genotypes, joined on id. May be repeated."),
    ] = None,
    pedigrees: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Their families, joined on id.")
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The workbook's sheet to read.")] = None,
    column: table_options.ColumnOption = None,
    code: table_options.CodeOption = None,
    score: score_options.ScoreOption = "prs313",
    ancestry: score_options.AncestryOption = "auto",
    whole_genome: score_options.WholeGenomeOption = None,
    mean: score_options.MeanOption = None,
    sd: score_options.SdOption = None,
    reference_ancestry: score_options.ReferenceAncestryOption = None,
    odds_ratio: score_options.OddsRatioOption = None,
    scheduler: common.Scheduler = None,
    output: common.CsvOutput = None,
) -> None:
    """Give each woman's 5-year, 10-year and to-80 risk under each model, as proportions."""
    from prs_core.assessment.cohort import assess_cohort
    from prs_core.assessment.joining import gather, messages
    from prs_core.models.women import Women
    from prs_core.parallel import cluster_at
    from prs_core.tables import write_csv
    from prs_core.validation.layout import mapped_patients

    common.keep_inputs(output, [patients, pedigrees])
    columns, codes = table_options.columns(column), table_options.codes(code)
    with cluster_at(scheduler) as cluster, common.progress_bar() as progress:
        table = mapped_patients(patients, sheet=sheet, columns=columns, codes=codes)
        scored = families = None
        if genotypes:
            from prs_core.genotypes.opening import paths_read
            from prs_core.scores.scoring import score_genotypes

            common.keep_inputs(output, [*paths_read(genotypes), Path(score)])
            scored = score_genotypes(
                genotypes,
                score_options.chosen_score(score, mean, sd, reference_ancestry, odds_ratio),
                ancestry=ancestry,
                whole_genome=whole_genome,
                progress=progress,
                cluster=cluster,
            )
        if pedigrees:
            from prs_core.pedigree.formats import read_families

            families = read_families(pedigrees)
        women, joins = gather(Women.from_table(table), scored, families)
        assessment = assess_cohort(women, progress=progress, cluster=cluster)
    with common.output_file(output) as stream:
        write_csv(assessment.frame(table.sheet.cells), stream)
    for message in messages(table, women, scored, joins):
        common.tell(message)
