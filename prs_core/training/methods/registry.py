"""The training methods. To add one, write a module here with a `fit` function and list it."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from prs_core.progress import Progress

if TYPE_CHECKING:
    from prs_core.training.development import Development
    from prs_core.training.models import Fitted


@dataclass(frozen=True)
class Method:
    """A way to build a score. Its module is imported only when it runs."""

    module: str
    label: str
    paper: str
    effort: int = 1
    """Its rough share of a run's time, for the progress bar."""

    def fit(self, study: "Development", progress: Progress) -> "list[Fitted]":
        """Its score first, then any further entries for the leaderboard."""
        return import_module(f"{__package__}.{self.module}").fit(study, progress)


METHODS = {
    "stepwise": Method("stepwise", "Stepwise", "Mavaddat 2019", effort=2),
    "lasso": Method("lasso", "Lasso", "Mavaddat 2019", effort=2),
    "stepwise-bins": Method("stepwise_bins", "Stepwise in bins", "Gao 2022", effort=2),
    "marginal": Method("marginal", "Marginal", "Hou 2022"),
    "ridge": Method("ridge", "Ridge", "Hou 2022"),
    "neural": Method("neural", "Neural network", "Hou 2022", effort=2),
    "boosted": Method("boosted", "Boosted trees", "Behravan 2020", effort=12),
}
