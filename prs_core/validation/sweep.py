"""The bootstrap's compiled inner loop."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from prs_core.arrays import Flags, Floats, Integers


@njit(cache=True, nogil=True, fastmath={"contract"})
def sweep(
    pool: NDArray[np.float32],
    starts: Integers,
    weight: Floats,
    risk: Floats,
    is_case: Flags,
    width: int,
) -> Floats:
    """Sum women, in order of rising risk, in each of `width` replicates.

    A woman's counts are those of `pool` from her start on. The rows of the result are the weighted
    cases, controls and concordant pairs, and the expected cases. Cases count half, because each
    is listed twice.
    """
    totals = np.zeros((4, width))
    cases, controls, concordant, expected = totals[0], totals[1], totals[2], totals[3]
    # A signed index is tested for being negative, which keeps a loop from being vectorised.
    place, draws = starts.astype(np.uint64), range(np.uint64(width))
    at = 0
    while at < len(place):
        a, weight_a, risk_a = place[at], weight[at], risk[at]
        if is_case[at]:
            for draw in draws:
                half = pool[a + draw] / 2
                cases[draw] += half * weight_a
                concordant[draw] += half * weight_a * controls[draw]
                expected[draw] += half * risk_a
            at += 1
        elif at + 4 > len(place) or is_case[at + 1] or is_case[at + 2] or is_case[at + 3]:
            for draw in draws:
                controls[draw] += pool[a + draw] * weight_a
                expected[draw] += pool[a + draw] * risk_a
            at += 1
        else:
            # Four controls at a time read and write the totals a quarter as often.
            b, weight_b, risk_b = place[at + 1], weight[at + 1], risk[at + 1]
            c, weight_c, risk_c = place[at + 2], weight[at + 2], risk[at + 2]
            d, weight_d, risk_d = place[at + 3], weight[at + 3], risk[at + 3]
            for draw in draws:
                p, q, r, s = pool[a + draw], pool[b + draw], pool[c + draw], pool[d + draw]
                controls[draw] = (
                    controls[draw] + p * weight_a + q * weight_b + r * weight_c + s * weight_d
                )
                expected[draw] = expected[draw] + p * risk_a + q * risk_b + r * risk_c + s * risk_d
            at += 4
    return totals
