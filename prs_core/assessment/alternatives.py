"""One woman with some answers changed, as a cohort: the basis of every "what if"."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from prs_core.models.brcapro import race_of
from prs_core.models.women import Answer, Women

Changes = Mapping[str, Answer]


def alternatives(woman: Women, changes: Sequence[Changes]) -> Women:
    """A copy of the woman for each set of changes."""
    history = woman.history(0)
    names = {name for each in changes for name in each}
    others = woman.take(np.zeros(len(changes), dtype=int)).with_answers(
        {name: [each.get(name, history.get(name)) for each in changes] for name in names}
    )
    if "race" not in names or not others.families.by_race.size:
        return others
    genotype = others.families.by_race[np.arange(len(others)), race_of(others)]
    return replace(others, families=replace(others.families, genotype=genotype))
