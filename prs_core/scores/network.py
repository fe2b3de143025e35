"""Apply a saved neural network (Hou et al. 2022) to genotypes."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from prs_core.arrays import Floats
from prs_core.scores.saved_parts import Number, Part


class Layer(Part):
    """A dense layer, followed by a leaky rectifier."""

    weights: list[list[Number]]
    """Indexed [unit, input]."""
    bias: list[Number] = Field(min_length=1)


class Network(Part):
    """Dosages, standardised, pass through the layers; `output` weighs the last layer's units."""

    kind: Literal["network"] = "network"
    mean: list[Number]
    sd: list[Number]
    leak: float = Field(ge=0, le=1)
    layers: list[Layer] = Field(min_length=1, max_length=20)
    output: list[Number]

    @property
    def variant_count(self) -> int:
        """How many variants it takes."""
        return len(self.mean)

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        if len(self.sd) != len(self.mean) or min(self.sd, default=0) < 1e-6:
            raise ValueError("each variant needs a mean and a positive SD")
        inputs = len(self.mean)
        for layer in self.layers:
            if [len(unit) for unit in layer.weights] != [inputs] * len(layer.bias):
                raise ValueError("a layer does not fit the one before it")
            inputs = len(layer.bias)
        if len(self.output) != inputs:
            raise ValueError("the output does not fit the last layer")
        return self

    def apply(self, dosages: Floats) -> Floats:
        """The score, in log odds, for complete dosages indexed [variant, person]."""
        values = (dosages.T - np.array(self.mean)) / np.array(self.sd)
        for layer in self.layers:
            values = values @ np.array(layer.weights).T + np.array(layer.bias)
            values = np.where(values > 0, values, self.leak * values)
        return values @ np.array(self.output)
