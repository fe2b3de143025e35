"""The bootstrap's compiled inner loop."""

from typing import Any

import numpy as np
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from prs_core.arrays import Flags, Floats, Integers

_AHEAD = 8
_CACHE_LINE = 64


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    """Ask the processor to start loading an address. It never faults."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        read, keep, data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        kind = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [pointer.type, *[read.type] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind)
        builder.call(hint, [pointer, read, keep, data])

    return types.void(types.intp), emit


@njit(cache=True, nogil=True, inline="always")
def _prefetch_row(array: NDArray[Any], row: int) -> None:
    width = array.strides[0]
    for offset in range(0, width + _CACHE_LINE, _CACHE_LINE):
        _prefetch(np.intp(array.ctypes.data) + row * width + min(offset, width - 1))


@njit(cache=True, nogil=True, fastmath={"contract"})
def sweep(
    women: Integers,
    risk: Floats,
    is_case: Flags,
    groups: Integers,
    weights: Floats,
    counts: NDArray[np.uint8],
    totals: Floats,
) -> None:
    """Add women, in order of rising risk, to the running totals of each of their groups.

    `totals` holds cases, controls, concordant pairs and expected cases, each as groups by
    replicates. Cases count half, because each is listed twice.
    """
    cases, controls, concordant, expected = totals[0], totals[1], totals[2], totals[3]
    width = counts.shape[1]
    drawn = np.empty(width)
    for step in range(len(women)):
        # Risk order jumps about in memory; unaided, a large cohort would wait on every woman.
        soon = women[min(step + _AHEAD, len(women) - 1)]
        _prefetch_row(counts, soon)
        _prefetch_row(groups, soon)
        _prefetch_row(weights, soon)
        woman, her_risk = women[step], risk[step]
        for draw in range(width):
            drawn[draw] = counts[woman, draw]
        for slot in range(groups.shape[1]):
            group, weight = groups[woman, slot], weights[woman, slot]
            if group < 0:
                break
            if is_case[step]:
                for draw in range(width):
                    half = drawn[draw] / 2
                    cases[group, draw] += half * weight
                    concordant[group, draw] += half * weight * controls[group, draw]
                    expected[group, draw] += half * her_risk
            else:
                for draw in range(width):
                    controls[group, draw] += drawn[draw] * weight
                    expected[group, draw] += drawn[draw] * her_risk
