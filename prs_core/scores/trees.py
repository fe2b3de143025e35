"""Apply saved boosted trees (Behravan et al. 2018) to genotypes, without XGBoost."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from prs_core.arrays import Floats
from prs_core.scores.saved_parts import Number, Part

LEAF = -1


class Tree(Part):
    """Nodes in parallel lists, the root first and every child after its parent."""

    variant: list[int] = Field(min_length=1)
    """The variant that a node asks about, or -1 at a leaf."""
    value: list[Number]
    """A leaf's log odds; elsewhere the dosage below which a person goes left."""
    left: list[int]
    right: list[int]

    @model_validator(mode="after")
    def _check_links(self) -> Self:
        nodes = len(self.variant)
        if not len(self.value) == len(self.left) == len(self.right) == nodes:
            raise ValueError("a tree's lists differ in length")
        for node, variant in enumerate(self.variant):
            children = self.left[node], self.right[node]
            leads_on = variant >= 0 and node < min(children) and max(children) < nodes
            if not leads_on and (variant, *children) != (LEAF, LEAF, LEAF):
                raise ValueError("a tree's nodes do not lead to its leaves")
        return self

    def apply(self, dosages: Floats) -> Floats:
        """Each person's leaf."""
        variant, value = np.array(self.variant), np.array(self.value)
        children = np.array([self.right, self.left])
        node = np.zeros(dosages.shape[1], np.intp)
        while len(people := np.flatnonzero(variant[node] != LEAF)):
            at = node[people]
            # The trees were grown in single precision, so a tie must be judged in it.
            below = dosages[variant[at], people].astype(np.float32) < value[at].astype(np.float32)
            node[people] = children[below.astype(np.intp), at]
        return value[node]


class Forest(Part):
    """The score is the sum of a person's leaves."""

    kind: Literal["trees"] = "trees"
    variant_count: int
    trees: list[Tree] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_variants(self) -> Self:
        if max(max(tree.variant) for tree in self.trees) >= self.variant_count:
            raise ValueError("a tree asks about a variant that is not listed")
        return self

    def apply(self, dosages: Floats) -> Floats:
        """The score, in log odds, for complete dosages indexed [variant, person]."""
        total = np.zeros(dosages.shape[1])
        for tree in self.trees:
            total += tree.apply(dosages)
        return total
