"""The exact test of Hardy-Weinberg equilibrium (Wigginton et al. 2005), without mid-p."""

import math

import numba
import numpy as np
from scipy.special import gammaln

from prs_core.arrays import Floats, Integers

_TIE = 1e-9
_NEGLIGIBLE = 40.0  # in log units below the observed count's weight


def hardy_weinberg_p(counts: Integers) -> Floats:
    """One p-value per row of `counts`: the people with 0, 1 and 2 copies."""
    log_factorial = gammaln(np.arange(counts.sum(axis=1).max(initial=0) + 1) + 1.0)
    return _exact_p(np.ascontiguousarray(counts, np.int64), log_factorial)


@numba.njit(cache=True, nogil=True)
def _exact_p(counts: Integers, log_factorial: Floats) -> Floats:
    p = np.empty(len(counts))
    log_weights = np.empty(len(log_factorial))
    for variant in range(len(counts)):
        none, one, two = counts[variant]
        # Each step turns two heterozygotes into one homozygote of each kind.
        rare, common = min(none, two), max(none, two)
        steps = rare + one // 2 + 1
        for step in range(steps):
            heterozygous = one + 2 * (rare - step)
            log_weights[step] = (
                heterozygous * math.log(2.0)
                - log_factorial[heterozygous]
                - log_factorial[step]
                - log_factorial[common - rare + step]
            )
        observed, likeliest = log_weights[rare], log_weights[:steps].max()
        total = tail = 0.0
        for log_weight in log_weights[:steps]:
            if log_weight > observed - _NEGLIGIBLE:
                weight = math.exp(log_weight - likeliest)
                total += weight
                if log_weight <= observed + _TIE:
                    tail += weight
        p[variant] = tail / total
    return p
