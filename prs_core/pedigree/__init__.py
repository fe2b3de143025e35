"""Families, their file formats, and the chance that each member carries a BRCA1/2 variant."""
