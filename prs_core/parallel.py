"""The one way in which chunks of a job are run: here, or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from prs_core.progress import Progress, part

if TYPE_CHECKING:
    from prs_core.cluster.client import Cluster

_MOST_THREADS = 8
Result = TypeVar("Result")


class Shipping(NamedTuple):
    """How a job's tasks reach a cluster. Any `Path` in them is a file that the workers read."""

    cluster: "Cluster"
    portable: Callable[[Any], object]
    """From a task, one with the same result that holds only what a worker needs."""
    shared: Sequence[object] = ()
    """Objects that many tasks hold. Like the work itself, they go to each worker once."""
    batch: int = 1
    """How many tasks may travel together, where each takes well under a second."""


def cluster_at(scheduler: str | None) -> "AbstractContextManager[Cluster | None]":
    """A connection to the Dask scheduler at this address; without one, None."""
    if scheduler is None:
        return nullcontext()
    from prs_core.cluster.connecting import connect

    return connect(scheduler)


def map_in_order(
    work: Callable[..., Result],
    tasks: Sequence[Any],
    progress: Progress,
    step: str,
    *,
    in_turn: bool = False,
    shipping: Shipping | None = None,
) -> Iterator[Result]:
    """Yield `work(task)` for each task, in the tasks' order.

    With `shipping` they run on its cluster. Otherwise they run on threads or, with `in_turn`, one
    at a time: that is for tasks so large that `work` takes a `progress` of its own. Only a few
    tasks are under way at once, so memory is bounded and a cancellation is prompt.
    """
    if shipping:
        yield from shipping.cluster.run(work, tasks, progress, step, shipping)
    elif in_turn:
        for done, task in enumerate(tasks):
            share = part(progress, done / len(tasks), (done + 1) / len(tasks))
            with _blas().limit(limits=1):  # as on a worker: more threads add up in another order
                result = work(task, progress=share)
            yield result
    else:
        yield from _on_threads(work, tasks, progress, step)


@cache
def _blas() -> Any:
    """NumPy's. Finding it takes milliseconds."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def _on_threads(
    work: Callable[..., Result], tasks: Sequence[Any], progress: Progress, step: str
) -> Iterator[Result]:
    from concurrent.futures import ThreadPoolExecutor

    threads = _thread_count()
    with ThreadPoolExecutor(threads) as pool:
        running = deque(pool.submit(work, task) for task in tasks[:threads])
        for done in range(len(tasks)):
            progress(done / len(tasks), step)
            result = running.popleft().result()
            if done + threads < len(tasks):
                running.append(pool.submit(work, tasks[done + threads]))
            yield result


def _thread_count() -> int:
    """The cores to use: OMP_NUM_THREADS, as for the numerical libraries, or else up to eight."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(asked), 1) if asked.isdigit() else min(os.cpu_count() or 1, _MOST_THREADS)
