"""Hou et al. (2022), "RLR": each weight from a regression on that variant alone."""

import numpy as np

from prs_core.progress import Progress
from prs_core.training.development import Development
from prs_core.training.models import Additive, Fitted
from prs_core.training.panel import choose_panel
from prs_core.training.scan import fit_null, scan_dosages


def fit(study: Development, progress: Progress) -> list[Fitted]:
    """As in the paper, the weights are not adjusted; the choice of the panel is."""
    panel = choose_panel(study, progress)
    dosages, models = study.dosages(panel), {}
    for outcome in study.outcomes:
        null = fit_null(study.train.outcome(outcome), np.empty((0, len(study.train))))
        models[outcome] = Additive.of(study.rows[panel], scan_dosages(dosages, null)[0])
    description = "A regression on each of the strongest variants alone, after Hou 2022."
    return [Fitted("marginal", description, models)]
