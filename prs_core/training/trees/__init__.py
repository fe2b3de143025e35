"""Boosted trees with the adaptive feature search of Behravan et al. (2018, 2020)."""
