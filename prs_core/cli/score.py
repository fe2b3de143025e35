"""`breast-risk score`: the polygenic score of everyone in some genotype files."""

import re
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import typer

from prs_core.cli import common
from prs_core.cli import score_options as options

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from prs_core.scores.scoring import ScoredPeople

_ROWS_AT_ONCE = 2000
_PLAIN = re.compile(r"\w[\w.-]*")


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
            _write_fates(scored, variants)
        _write(scored.columns(), stream)


def _write_fates(scored: "ScoredPeople", path: Path) -> None:
    from prs_core.tables import write_csv

    with common.output_file(path) as stream:
        write_csv(scored.variant_fates(), stream)


def _write(columns: "dict[str, NDArray[Any]]", stream: BinaryIO) -> None:
    """As `tables.write_csv`, whose imports alone take longer than scoring a genome."""
    stream.write(",".join(columns).encode() + b"\n")
    for start in range(0, len(columns["sample_id"]), _ROWS_AT_ONCE):
        some = [column[start : start + _ROWS_AT_ONCE] for column in columns.values()]
        cells: list[list[str]] = []
        for dtype, alike in groupby(some, lambda column: column.dtype):
            run = list(alike)
            cells += map(_texts, run) if dtype.hasobject else [_numbers(run)]
        stream.write("\n".join(map(",".join, zip(*cells, strict=True))).encode() + b"\n")


def _texts(column: "NDArray[Any]") -> list[str]:
    values: list[str] = column.tolist()
    distinct = set(values)
    if "".join(distinct).isalnum():
        return values
    changed = {text: _safe(text) for text in distinct if text and not _PLAIN.fullmatch(text)}
    return list(map(changed.get, values, values)) if changed else values


def _numbers(columns: "list[NDArray[Any]]") -> list[str]:
    """Each row's cells, with commas between: the digits of `repr`, twenty times as fast."""
    import numpy as np
    import orjson

    rows = orjson.dumps(np.column_stack(columns), option=orjson.OPT_SERIALIZE_NUMPY)
    return rows[2:-2].translate(None, b"nul").decode().split("],[")  # NaN was "null"


def _safe(text: str) -> str:
    """Quoted where needed, and never a formula to a spreadsheet."""
    if text.lstrip().startswith(("=", "+", "-", "@")) and not text[1:].isdecimal():
        text = "'" + text
    return text if set(text).isdisjoint('",;\t\r\n') else '"' + text.replace('"', '""') + '"'
