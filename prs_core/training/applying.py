"""Score a study's own people with a fitted model, exactly as its saved file will."""

import numpy as np

from prs_core.arrays import Floats, Integers
from prs_core.training.chunks import DosageSource, read_dosages, split_rows
from prs_core.training.models import Additive, Model, Nonlinear
from prs_core.training.people import People

_MOST_PROBED = 300


def mean_dosages(source: DosageSource, rows: Integers, people: Integers) -> Floats:
    """Each variant's mean over the people called; 0 where nobody is."""
    means = [np.empty(0)]
    for chunk in split_rows(rows, len(people)):
        dosages = read_dosages(source, chunk, people)
        called = np.count_nonzero(dosages >= 0, axis=1)
        means.append(np.nansum(dosages, axis=1, dtype=float) / np.maximum(called, 1))
    return np.concatenate(means)


def apply_model(source: DosageSource, model: Model, people: People, fill: Floats) -> Floats:
    """Each person's raw score. A missing call takes its variant's `fill`."""
    if not isinstance(model, Additive):
        return model.function.apply(_inputs(source, model, people, fill))
    total = np.zeros(len(people))
    for places in split_rows(np.arange(len(model.rows)), len(people)):
        total += model.weights[places] @ _complete(source, model.rows[places], people, fill[places])
    return total


def importance(source: DosageSource, model: Model, people: People, fill: Floats) -> Floats:
    """Per variant, the weight that would spread an additive score as much as it spreads this one.

    For a network or trees it is measured by handing each person the next one's genotype there.
    """
    if isinstance(model, Additive):
        return np.abs(model.weights)
    inputs = _inputs(source, model, people.take(np.arange(len(people))[:_MOST_PROBED]), fill)
    scores, sizes = model.function.apply(inputs), []
    for variant in inputs[: len(model.rows)]:
        own = variant.copy()
        variant[:] = np.roll(own, 1)
        change = np.linalg.norm(model.function.apply(inputs) - scores)
        sizes.append(change / (np.linalg.norm(variant - own) or 1))
        variant[:] = own
    return np.array(sizes)


def _complete(source: DosageSource, rows: Integers, people: People, fill: Floats) -> Floats:
    dosages = read_dosages(source, rows, people.numbers)
    return np.where(np.isnan(dosages), fill[:, None], dosages)


def _inputs(source: DosageSource, model: Nonlinear, people: People, fill: Floats) -> Floats:
    factors = people.factors[list(model.factors)].fillna(dict(model.factors)).to_numpy(float)
    return np.vstack([_complete(source, model.rows, people, fill), factors.T])
