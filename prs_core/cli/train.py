"""`breast-risk train`: develop a score from case-control genotypes."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

import typer

from prs_core.cli import common
from prs_core.errors import InputError
from prs_core.training.methods.registry import METHODS

_EARLIER = "earlier"


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text)


def run(
    genotypes: Annotated[list[Path], typer.Argument(metavar="GENOTYPES...", help="As for score.")],
    phenotypes: Annotated[Path, _option("FILE", "id, case; optionally er_status and split.")],
    output: Annotated[Path, _option("DIR", "The folder for the results.", "--output", "-o")],
    method: Annotated[
        list[str], _option("NAME", f"{', '.join(METHODS)} or all. Repeat it to compare methods.")
    ],
    adjust: Annotated[list[str] | None, _option("COL", "A covariate. Repeatable.")] = None,
    pcs: Annotated[
        int | None, _option("N", "Principal components. Default: 10, or 2 under 10,000 variants.")
    ] = None,
    ancestry: Annotated[
        str, _option("GROUP", "The study's: EUR, AFR, EAS, SAS, AMR, or auto to estimate it.")
    ] = "auto",
    join: Annotated[
        str | None, _option("SCORE", "Combine with this score: a name, such as prs313, or a file.")
    ] = None,
    join_er_pos: Annotated[
        str | None, _option("SCORE", "The same for ER-positive disease.")
    ] = None,
    join_er_neg: Annotated[
        str | None, _option("SCORE", "The same for ER-negative disease.")
    ] = None,
    seed: Annotated[int, _option("N", "The same seed repeats a run exactly.")] = 0,
    call_rate: Annotated[float, _option("SHARE", "The least, of variants and of people.")] = 0.99,
    maf: Annotated[float, _option("SHARE", "The least minor allele frequency.")] = 0.01,
    threshold: Annotated[
        list[float] | None,
        _option("P", "For forward selection. Repeatable. Default: 1e-5 to 0.05."),
    ] = None,
    subtype_weights: Annotated[
        str, _option("WAY", "overall, refitted, hybrid, case-only, or best in validation.")
    ] = "best",
    panel_size: Annotated[int, _option("N", "Variants in marginal, ridge and neural.")] = 24,
    factors: Annotated[
        list[str] | None, _option("NAME=COL,COL", "A group of risk factors for the trees.")
    ] = None,
    grid: Annotated[str, _option("GRID", "For the trees: quick, or the paper's full.")] = "quick",
    genes: Annotated[Path | None, _option("FILE", "GTF or BED, for the gene map.")] = None,
    edges: Annotated[Path | None, _option("FILE", "Gene pairs, or a BioGRID TAB file.")] = None,
    scheduler: common.Scheduler = None,
) -> None:
    """Develop a score, and measure it in people who took no part in any choice."""
    from prs_core.genotypes.opening import paths_read
    from prs_core.reports.training import finding, output_files
    from prs_core.scores.score import ancestry_code
    from prs_core.training.run import train
    from prs_core.training.settings import Settings

    outside = {"overall": join, "er_pos": join_er_pos, "er_neg": join_er_neg}
    methods = [name.strip().lower() for names in method for name in names.split(",")]
    settings = Settings(
        methods=tuple(METHODS if "all" in methods else methods),
        adjust=tuple(adjust or ()),
        components=pcs,
        ancestry=ancestry_code(ancestry, or_auto=True),
        join={outcome: score for outcome, score in outside.items() if score},
        seed=seed,
        call_rate=call_rate,
        minor_frequency=maf,
        thresholds=tuple(threshold or Settings.thresholds),
        subtype_weights=subtype_weights,
        panel_size=panel_size,
        factors=_factor_groups(factors or []),
        grid=grid,
        genes=genes,
        edges=edges,
    )
    inputs = [
        *paths_read(genotypes),
        phenotypes,
        genes,
        edges,
        *(Path(s) for s in outside.values() if s),
    ]
    with common.output_folder(output) as folder, common.progress_bar() as progress:
        training = train(genotypes, phenotypes, settings, progress, scheduler=scheduler)
        for file in output_files(training):
            common.keep_inputs(output / file.name, inputs)
            (folder / file.name).write_bytes(file.data)
        written = {path.name for path in folder.iterdir()}
    _set_aside_earlier_scores(output, written)
    for line in (*training.notes, finding(training), f"See {output / 'report.html'}."):
        common.tell(line)


def _factor_groups(options: list[str]) -> dict[str, tuple[str, ...]]:
    groups = {}
    for option in options:
        name, _, listed = option.rpartition("=")
        columns = tuple(filter(None, map(str.strip, listed.split(","))))
        if not columns or (name := name.strip() or "risk factors") in groups:
            raise InputError(f"Write --factors as NAME=COL,COL with a new name, not “{option}”.")
        groups[name] = columns
    return groups


def _set_aside_earlier_scores(output: Path, written: Collection[str]) -> None:
    """An earlier run's score must not pass for the one that the new metrics describe."""
    for path in sorted([*output.glob("score*.txt"), *output.glob("score*.json")]):
        if path.name not in written and path.is_file() and b"research_score" in path.read_bytes():
            (output / _EARLIER).mkdir(exist_ok=True)
            path.replace(output / _EARLIER / path.name)
            common.tell(f"{path.name} is from an earlier run, and is now in {output / _EARLIER}.")
