"""`breast-risk score`: the polygenic score of everyone in some genotype files."""

from pathlib import Path
from typing import Annotated

import typer

from prs_core.cli import common
from prs_core.cli import score_options as options


def run(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Array raw data, VCF, BCF, PLINK, BGEN or dosages."),
    ],
    score: options.ScoreOption = "prs313",
    ancestry: options.AncestryOption = "auto",
    whole_genome: options.WholeGenomeOption = None,
    mean: options.MeanOption = None,
    sd: options.SdOption = None,
    reference_ancestry: options.ReferenceAncestryOption = None,
    odds_ratio: options.OddsRatioOption = None,
    variants: Annotated[
        Path | None,
        typer.Option(metavar="FATES.csv", help="Also write what became of each variant."),
    ] = None,
    scheduler: common.Scheduler = None,
    output: common.CsvOutput = None,
) -> None:
    """Give each person's polygenic score, and her percentile among women of her ancestry."""
    from prs_core.csv_text import write_columns
    from prs_core.genotypes.opening import paths_read
    from prs_core.parallel import cluster_at
    from prs_core.scores.scoring import score_genotypes

    inputs = [*paths_read(files), Path(score)]
    for path in (output, variants):
        common.keep_inputs(path, inputs)
    chosen = options.chosen_score(score, mean, sd, reference_ancestry, odds_ratio)
    with cluster_at(scheduler) as cluster, common.progress_bar() as progress:
        scored = score_genotypes(
            files,
            chosen,
            ancestry=ancestry,
            whole_genome=whole_genome,
            progress=progress,
            cluster=cluster,
        )
    for line in [*chosen.card.notes, *(line for r in scored.reports for line in r.lines())]:
        common.tell(line)
    with common.output_file(output) as stream:
        if variants:
            from prs_core.tables import write_csv

            with common.output_file(variants) as fates:
                write_csv(scored.variant_fates(), fates)
        write_columns(scored.columns(), stream)
