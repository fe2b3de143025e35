"""Breast cancer risk from history, family and genotypes."""

__version__ = "0.1.0"
