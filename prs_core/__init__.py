"""Breast cancer risk from history, family and genotypes. The public functions are in `api`."""

import importlib
from typing import TYPE_CHECKING, Any

from prs_core.errors import InputError

if TYPE_CHECKING:
    from prs_core.api import absolute_risk, assess, band_risks, concordance, score, validate

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "absolute_risk",
    "assess",
    "band_risks",
    "concordance",
    "score",
    "validate",
]


def __getattr__(name: str) -> Any:
    """Load the functions, and pandas with them, only when one is asked for."""
    if name in __all__:
        return getattr(importlib.import_module("prs_core.api"), name)
    raise AttributeError(f"module 'prs_core' has no attribute {name!r}")
