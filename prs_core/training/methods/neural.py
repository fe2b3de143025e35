"""Hou et al. (2022), "ANN": a small dropout network on the panel."""

import numpy as np

from prs_core.progress import Progress, part
from prs_core.training.development import Development
from prs_core.training.models import Fitted, Nonlinear
from prs_core.training.network import DROPOUT, HIDDEN_LAYERS, PASSES, fit_network
from prs_core.training.panel import choose_panel


def fit(study: Development, progress: Progress) -> list[Fitted]:
    """One network per outcome, with the depth, dropout and passes that the paper settled on."""
    panel = np.sort(choose_panel(study, part(progress, 0, 0.4)))
    dosages, models = study.dosages(panel), {}
    setting = f"{HIDDEN_LAYERS} hidden layers, dropout {DROPOUT}, {PASSES} passes"
    share = 0.6 / len(study.outcomes)
    for turn, outcome in enumerate(study.outcomes):
        network = fit_network(
            *study.regression(dosages, outcome),
            study.random(f"neural {outcome}"),
            part(progress, 0.4 + turn * share, 0.4 + (turn + 1) * share),
        )
        models[outcome] = Nonlinear(study.rows[panel], network, setting)
    return [Fitted("neural", "A neural network on the strongest variants, after Hou 2022.", models)]
