"""Principal components of the genotypes, to adjust for ancestry."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import svds

from prs_core.arrays import Flags, Floats, Integers
from prs_core.training.chunks import Dosages, fill_missing
from prs_core.training.linkage import keep_unlinked, linked_pairs

_WINDOW_VARIANTS = 50
_THINNING_R2 = 0.2
_MOST_IN_DOUBLE_PRECISION = 10_000_000  # calls; larger studies trade the last digits for memory


def thin(dosages: Dosages, chromosomes: Integers) -> Flags:
    """Keep no two variants within 50 places on a chromosome that have r² above 0.2."""
    order = np.arange(len(dosages))
    ends = np.searchsorted(chromosomes, chromosomes, side="right")
    reach = np.minimum(order + _WINDOW_VARIANTS, ends)
    pairs = linked_pairs(lambda run: fill_missing(dosages[run].copy()), reach, _THINNING_R2)
    return keep_unlinked(pairs, order)


def principal_components(dosages: Dosages, count: int) -> tuple[Floats, Floats]:
    """Unit-length components, [component, person], and their eigenvalues, as PLINK 2 gives them.

    `dosages` may be overwritten. Each component's largest entry is made positive.
    """
    small = dosages.size <= _MOST_IN_DOUBLE_PRECISION
    precision, tolerance = (np.float64, 1e-4) if small else (np.float32, 1e-2)
    scaled: NDArray[Any] = fill_missing(dosages).astype(precision, copy=False)
    mean = scaled.mean(axis=1, keepdims=True)
    scaled -= mean
    scaled /= np.sqrt(np.maximum(mean * (1 - mean / 2), 1e-12))
    start = np.random.default_rng(0).standard_normal(min(scaled.shape)).astype(precision)
    _, singular, components = svds(scaled, count, v0=start, tol=tolerance)
    components = components[::-1].astype(np.float64)
    largest = np.take_along_axis(components, np.abs(components).argmax(axis=1)[:, None], axis=1)
    return components * np.sign(largest), singular[::-1].astype(np.float64) ** 2 / len(scaled)
