"""Breast cancer risk from history, family and genotypes: the names below are the public ones."""

import importlib
from typing import TYPE_CHECKING, Any

from prs_core.errors import InputError

if TYPE_CHECKING:
    from prs_core.api import absolute_risk, assess, band_risks, concordance, score
    from prs_core.reports.training import output_files as training_files
    from prs_core.simulation.cohort import simulate_cohort
    from prs_core.training.run import train
    from prs_core.training.settings import Settings as TrainingSettings
    from prs_core.validation.entry import validate

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "TrainingSettings",
    "absolute_risk",
    "assess",
    "band_risks",
    "concordance",
    "score",
    "simulate_cohort",
    "train",
    "training_files",
    "validate",
]

_OUTSIDE_API = {
    "TrainingSettings": ("training.settings", "Settings"),
    "simulate_cohort": ("simulation.cohort", "simulate_cohort"),
    "train": ("training.run", "train"),
    "training_files": ("reports.training", "output_files"),
    "validate": ("validation.entry", "validate"),
}


def __getattr__(name: str) -> Any:
    """Load a function, and the libraries behind it, only when it is asked for."""
    if name not in __all__:
        raise AttributeError(f"module 'prs_core' has no attribute {name!r}")
    module, attribute = _OUTSIDE_API.get(name, ("api", name))
    return getattr(importlib.import_module(f"prs_core.{module}"), attribute)
