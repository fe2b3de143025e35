"""Fit the small dropout network of Hou et al. (2022).

Covariates bypass the hidden layers: log odds = w·h + c·covariates + c0, and the score is w·h. So
it needs genotypes alone. scikit-learn's network has neither dropout nor such a bypass.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.special import expit

from prs_core.arrays import Floats
from prs_core.progress import Progress, silent
from prs_core.scores.network import Layer, Network
from prs_core.training.chunks import Dosages
from prs_core.training.logistic import with_intercept

HIDDEN_LAYERS = 3
DROPOUT = 0.4
PASSES = 60
LEAK = 0.2
_BATCH = 128
_RATE, _MOMENTUM, _SMOOTHING, _EPSILON = 0.01, 0.9, 0.999, 1e-8

Parameters = list[Floats]
"""Each hidden layer's weights [input, unit] and bias, then w, then c0 and c."""


def fit_network(
    dosages: Dosages,
    covariates: Floats,
    case: Floats,
    random: np.random.Generator,
    progress: Progress = silent,
) -> Network:
    """Adam on the cross-entropy, for complete dosages and standardised covariates."""
    mean, sd = dosages.mean(axis=1, dtype=float), dosages.std(axis=1, dtype=float)
    sd[sd == 0] = 1
    inputs, bypass = (dosages.T - mean) / sd, with_intercept(covariates).T
    units = math.isqrt(len(dosages)) + 2
    parameters = starting_parameters(len(dosages), units, bypass.shape[1], random)
    optimiser = _Adam(parameters)
    for done in range(PASSES):
        progress(done / PASSES, "Fitting the network")
        order = random.permutation(len(case))
        for batch in np.split(order, range(_BATCH, len(order), _BATCH)):
            kept = random.random((HIDDEN_LAYERS, len(batch), units)) >= DROPOUT
            masks = kept / (1 - DROPOUT)
            optimiser.step(gradients(parameters, inputs[batch], bypass[batch], case[batch], masks))
    layers = [
        Layer(weights=weights.T.tolist(), bias=bias.tolist())
        for weights, bias in _hidden(parameters)
    ]
    output = parameters[-2].tolist()
    return Network(mean=mean.tolist(), sd=sd.tolist(), leak=LEAK, layers=layers, output=output)


def starting_parameters(
    inputs: int, units: int, bypass: int, random: np.random.Generator
) -> Parameters:
    """Glorot-uniform weights and zero biases."""

    def glorot(rows: int, columns: int) -> Floats:
        return random.uniform(-1, 1, (rows, columns)) * math.sqrt(6 / (rows + columns))

    parameters = []
    for before, after in pairwise([inputs, *[units] * HIDDEN_LAYERS]):
        parameters += [glorot(before, after), np.zeros(after)]
    return [*parameters, glorot(units, 1)[:, 0], np.zeros(bypass)]


def gradients(
    parameters: Parameters, inputs: Floats, bypass: Floats, case: Floats, masks: Floats
) -> Parameters:
    """Of the batch's mean cross-entropy. `masks` scales each [layer, person, unit]."""
    values, trail = inputs, []
    for (weights, bias), mask in zip(_hidden(parameters), masks, strict=True):
        summed = values @ weights + bias
        slope = np.where(summed > 0, 1, LEAK) * mask
        trail.append((values, slope, weights))
        values = summed * slope
    output, direct = parameters[-2:]
    error = (expit(values @ output + bypass @ direct) - case) / len(case)
    found = [error @ values, error @ bypass]
    upstream = np.outer(error, output)
    for values, slope, weights in reversed(trail):
        upstream = upstream * slope
        found = [values.T @ upstream, upstream.sum(axis=0), *found]
        upstream = upstream @ weights.T
    return found


def _hidden(parameters: Parameters) -> list[tuple[Floats, Floats]]:
    return list(zip(parameters[:-2:2], parameters[1:-2:2], strict=True))


class _Adam:
    """Kingma and Ba's optimiser, updating the parameters in place."""

    def __init__(self, parameters: Parameters) -> None:
        self._state = [(each, np.zeros_like(each), np.zeros_like(each)) for each in parameters]
        self._steps = 0

    def step(self, slopes: Sequence[Floats]) -> None:
        self._steps += 1
        for (parameter, mean, square), slope in zip(self._state, slopes, strict=True):
            mean += (1 - _MOMENTUM) * (slope - mean)
            square += (1 - _SMOOTHING) * (slope**2 - square)
            spread = np.sqrt(square / (1 - _SMOOTHING**self._steps)) + _EPSILON
            parameter -= _RATE * mean / (1 - _MOMENTUM**self._steps) / spread
