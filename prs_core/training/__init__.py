"""Develop a polygenic score from case-control genotypes. `run.train` is the way in."""
