"""The options that choose and place a polygenic score, for every command that takes one."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from prs_core.scores.score import Score

ScoreOption = Annotated[
    str,
    typer.Option(
        "--score",
        metavar="NAME_OR_FILE",
        help="prs313, prs313-er-pos, prs313-er-neg, prs77, a PGS Catalog file or a trained score.",
    ),
]
AncestryOption = Annotated[
    str,
    typer.Option(
        "--ancestry",
        metavar="auto|EUR|AFR|EAS|SAS|AMR",
        help="Whom each woman is compared with. auto estimates it from her genotypes.",
    ),
]
WholeGenomeOption = Annotated[
    bool | None,
    typer.Option(
        "--whole-genome/--not-whole-genome",
        help="For a VCF that lists variants only: whether a site that it leaves out is reference.",
        show_default=False,
    ),
]
MeanOption = Annotated[
    float | None,
    typer.Option("--mean", help="For a score from a file: its mean in unaffected women."),
]
SdOption = Annotated[float | None, typer.Option("--sd", help="Its SD in the same women.")]
ReferenceAncestryOption = Annotated[
    str | None,
    typer.Option(
        "--reference-ancestry", metavar="EUR|AFR|EAS|SAS|AMR", help="The ancestry of those women."
    ),
]
OddsRatioOption = Annotated[
    float | None,
    typer.Option("--or-per-sd", help="Its odds ratio per SD, which a risk needs."),
]


def chosen_score(
    score: str,
    mean: float | None,
    sd: float | None,
    reference_ancestry: str | None,
    odds_ratio: float | None,
) -> "Score":
    """The score, with its reference if any part of one was stated."""
    from prs_core.scores.loading import load_score
    from prs_core.scores.score import with_reference

    loaded = load_score(score)
    if (mean, sd, reference_ancestry, odds_ratio) == (None,) * 4:
        return loaded
    return with_reference(
        loaded, ancestry=reference_ancestry, mean=mean, sd=sd, odds_ratio=odds_ratio
    )
