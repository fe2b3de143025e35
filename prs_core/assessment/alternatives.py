"""One woman with some answers changed, as a cohort: the basis of every "what if"."""

from collections.abc import Mapping, Sequence

import numpy as np

from prs_core.models.women import Answer, Women

Changes = Mapping[str, Answer]


def alternatives(woman: Women, changes: Sequence[Changes]) -> Women:
    """A copy of the woman for each set of changes."""
    history = woman.history(0)
    names = {name for each in changes for name in each}
    return woman.take(np.zeros(len(changes), dtype=int)).with_answers(
        {name: [each.get(name, history.get(name)) for each in changes] for name in names}
    )
