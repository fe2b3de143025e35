"""Score a study's own people with a fitted model, exactly as its saved file will."""

import numpy as np

from prs_core.arrays import Floats, Integers
from prs_core.training.chunks import DosageSource, read_dosages, split_rows
from prs_core.training.models import Additive, Model
from prs_core.training.people import People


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

    def complete(places: Integers) -> Floats:
        dosages = read_dosages(source, model.rows[places], people.numbers)
        return np.where(np.isnan(dosages), fill[places, None], dosages)

    everything = np.arange(len(model.rows))
    if isinstance(model, Additive):
        parts = (
            model.weights[each] @ complete(each) for each in split_rows(everything, len(people))
        )
        return sum(parts, np.zeros(len(people)))
    factors = people.factors[list(model.factors)].fillna(dict(model.factors)).to_numpy(float)
    return model.function.apply(np.vstack([complete(everything), factors.T]))
