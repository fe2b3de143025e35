"""A score by its name, or from a file."""

import os

from prs_core.errors import GenotypeError, ScoreError
from prs_core.genotypes.containers import members
from prs_core.scores.builtin import CARDS, built_in
from prs_core.scores.score import Score
from prs_core.sources import Source, Upload, name_of
from prs_core.wording import listing


def load_score(score: Score | Source) -> Score:
    """A built-in score's name, a PGS Catalog scoring file, or a saved network or trees."""
    if isinstance(score, Score):
        return score
    if isinstance(score, str) and (name := score.strip().lower().replace("_", "-")) in CARDS:
        return built_in(name)
    if not isinstance(score, Upload) and not os.path.lexists(score):
        raise ScoreError(
            f"There is no score “{score}”. Name {listing(CARDS, 'or')}, or give a scoring file."
        )
    try:
        return _from_file(score)
    except GenotypeError as error:  # from the unpacking that both kinds of file share
        raise ScoreError(str(error)) from None


def _from_file(source: Source) -> Score:
    files = members(source)
    if len(files) != 1:
        raise ScoreError(f"{name_of(source)} should hold one scoring file. Unpack it first.")
    if files[0].head().lstrip().startswith(b"{"):
        from prs_core.scores.saved import LIMIT_MB, load_saved

        return load_saved(files[0].content(LIMIT_MB), files[0].name)
    from prs_core.scores.catalog import read_catalog

    return read_catalog(files[0])
