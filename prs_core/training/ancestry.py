"""Whose reference a trained score carries. It is never assumed."""

from collections.abc import Sequence

import numpy as np

from prs_core.arrays import Integers
from prs_core.errors import InputError
from prs_core.scores.published import ANCESTRIES, AUTO, MAINLY
from prs_core.scores.scoring import score_genotypes
from prs_core.sources import Source
from prs_core.training.development import Development

FEWEST_CONTROLS = 30
"""With fewer, the reference's mean is uncertain by more than a third of an SD."""
_AGREEING = 0.9


def reference_ancestry(
    genotypes: Sequence[Source], study: Development
) -> tuple[str | None, list[str]]:
    """The ancestry of the validation controls, as stated or as estimated, and what to tell."""
    controls = study.validation.numbers[~study.validation.case]
    if len(controls) < FEWEST_CONTROLS:
        return None, [
            f"The scores give no percentile: a reference needs {FEWEST_CONTROLS} validation "
            f"controls, and there are {len(controls)}."
        ]
    stated, found = study.settings.ancestry, _shared_ancestry(genotypes, controls)
    if stated == AUTO:
        return found, [] if found else [
            "The scores give raw values but no percentile, because the genotypes do not show that "
            "the controls share one ancestry. If they do, state it: when training (--ancestry), "
            "or when loading the score (--reference-ancestry)."
        ]
    if found in (None, stated):
        return stated, []
    return None, [
        f"The scores give no percentile: the study was stated to be of {ANCESTRIES[stated]} "
        f"ancestry, but its controls' genotypes look {ANCESTRIES[str(found)]}. Train again with "
        "the right ancestry, or state it when loading the score (--reference-ancestry)."
    ]


def _shared_ancestry(genotypes: Sequence[Source], people: Integers) -> str | None:
    """The group to which nine in ten of these people mainly belong, if there is one."""
    try:
        shares = score_genotypes(genotypes, whole_genome=False).shares[people]
    except InputError:  # too few known variants to tell by
        return None
    mainly = np.mean(shares >= MAINLY, axis=0)
    return list(ANCESTRIES)[mainly.argmax()] if mainly.max() >= _AGREEING else None
