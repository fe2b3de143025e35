"""Any clinical model with the polygenic score added to its hazard."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from prs_core.arrays import Floats
from prs_core.models.base import ClinicalModel, Rule
from prs_core.models.prs import score_rules
from prs_core.models.women import Women


def score_ratio(z: Floats, log_or: Floats, relatives: Floats) -> Floats:
    """Her hazard against that of women with the same history: exp(b z - (1 + k) b²/2).

    The first b²/2 makes the ratio average one, so that the model stays calibrated. Each of the
    k affected relatives takes off another, since the model has already counted the higher
    scores of such families. That term is derived for a rare disease, not taken from a paper.
    """
    return np.exp(log_or * z - (1 + relatives) * log_or**2 / 2)


class WithScore:
    """The model "+ PRS"."""

    def __init__(self, model: ClinicalModel, *, colour: str) -> None:
        self.model = model
        name = model.card.label.partition(" (")[0]
        self.card = replace(
            model.card,
            key=f"{model.card.key}_prs",
            label=f"{name} + PRS",
            colour=colour,
            needs=("score",),
            adds_to=model.card.key,
            summary=f"{name}, with her hazard multiplied by the relative risk of her polygenic "
            "score, scaled to average one.",
            for_whom=f"Women to whom {name} applies, with a score placed for their ancestry.",
            source=f"{name}, and the score's odds ratio per SD for her ancestry.",
            limits=(
                "This combination has not been validated.",
                "A family history and a high score are partly the same information. The overlap "
                "is taken out by a term derived for this project.",
                f"The limits of {name} apply too.",
            ),
        )

    def rules(self, women: Women) -> Iterator[Rule]:
        yield from score_rules(women)
        yield from self.model.rules(women)

    def risk(self, women: Women, end_ages: Floats) -> Floats:
        score = women.polygenic
        ratio = score_ratio(score.z, score.log_or, self.model.counted_relatives(women))
        return self.model.risk(women, end_ages, ratio)

    def average(self, women: Women, end_ages: Floats) -> Floats:
        return self.model.average(women, end_ages)
