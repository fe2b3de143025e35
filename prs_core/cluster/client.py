"""Feeding a job's tasks to a cluster, and taking the results back in order."""

import pickle
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeVar

import dask
from distributed import KilledWorker

from prs_core.cluster.parcels import Job, Parcel, deliver, results_of, run_batch
from prs_core.errors import ClusterError
from prs_core.progress import Progress

if TYPE_CHECKING:
    from prs_core.parallel import Shipping

REPLACEMENT_SECONDS = 60
"""How long a job waits for a new worker, once all are gone."""
_BATCHES_PER_THREAD = 3
_BYTES_PER_BATCH, _BYTES_UNDER_WAY = 16_000_000, 1_000_000_000
Result = TypeVar("Result")


class Cluster:
    """A connection to a Dask scheduler; `parallel.cluster_at` makes one."""

    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._threads = 0

    def run(
        self,
        work: Callable[..., Result],
        tasks: Sequence[Any],
        progress: Progress,
        step: str,
        shipping: "Shipping",
    ) -> Iterator[Result]:
        """`parallel.map_in_order`. Dask runs again whatever a lost worker had."""
        progress(0, step)
        # Scattered data would be lost with its worker. A task's result can be made again.
        job = self._submit(deliver, Job.of(work, shipping.shared))
        batches = self._batches(tasks, shipping)
        running: deque[tuple[Any, int]] = deque()
        done, counted = 0, time.monotonic()
        while done < len(tasks):
            if time.monotonic() - counted > 1:
                self.await_workers(REPLACEMENT_SECONDS)
                counted = time.monotonic()
            while self._has_room(running) and (batch := next(batches, None)):
                running.append((self._submit(run_batch, job, batch), batch.size))
            if answer := self._answer(running[0][0]):
                running.popleft()
                results = results_of(answer)
                done += len(results)
                yield from results
            progress(done / len(tasks), step)

    def check_files(self, shared: Sequence[object]) -> None:
        """Fail now if a worker lacks a file that these objects name, and not hours into a job."""
        job, nothing = Job.of(len, shared), Parcel(pickle.dumps(()))
        with self.plain_errors():  # a worker that dies just now is no reason to give up
            answers = self._client.run(run_batch, job, nothing, on_error="ignore")
        for answer in answers.values():
            results_of(answer)

    def await_workers(self, seconds: float) -> None:
        """Count the workers' threads, waiting this long if there are none."""
        deadline = time.monotonic() + seconds
        while True:
            with self.plain_errors():
                if self._client.status != "running":
                    raise ConnectionError
                self._threads = sum(self._client.nthreads().values())
            if self._threads:
                return
            if time.monotonic() > deadline:
                raise ClusterError(
                    f"The scheduler at {self._address} has no workers. Start some with "
                    f"`dask worker {self._address}`, and run again."
                )
            time.sleep(0.2)

    @contextmanager
    def plain_errors(self) -> Iterator[None]:
        """Around calls to Dask."""
        try:
            yield
        except KilledWorker:
            raise ClusterError(
                "Several workers died on the same part of the job, most likely for lack of memory. "
                "Give each worker at least 2 GB for each of its threads."
            ) from None
        except (OSError, CancelledError):
            raise ClusterError(
                f"The connection to the cluster at {self._address} was lost. Check that its "
                "scheduler is running, and run again."
            ) from None

    def _batches(self, tasks: Sequence[Any], shipping: "Shipping") -> Iterator[Parcel]:
        """Packed only when there is room for them. A small job is still spread over everyone."""
        most = min(shipping.batch, max(len(tasks) // (_BATCHES_PER_THREAD * self._threads), 1))
        batch = Parcel()
        for number, task in enumerate(tasks, 1):
            batch.add(shipping.portable(task), shipping.shared)
            if len(batch.items) == most or batch.size > _BYTES_PER_BATCH or number == len(tasks):
                yield batch
                batch = Parcel()

    def _has_room(self, running: deque[tuple[Any, int]]) -> bool:
        held = sum(size for _, size in running)
        return len(running) < _BATCHES_PER_THREAD * self._threads and held < _BYTES_UNDER_WAY

    def _submit(self, function: Callable[..., object], *arguments: object) -> Any:
        """Under a name that says nothing of the content."""
        large = {"distributed.admin.large-graph-warning-threshold": "1 TB"}
        with self.plain_errors(), dask.config.set(large):
            if self._client.status != "running":
                raise ConnectionError
            return self._client.submit(function, *arguments, key=f"breast-risk-{uuid.uuid4().hex}")

    def _answer(self, future: Any) -> Parcel | None:
        """None if it takes over a second, so that the caller can look after the job."""
        with self.plain_errors(), suppress(TimeoutError):
            future.exception(timeout=1)  # waits without fetching, which may take longer
            return future.result(timeout=REPLACEMENT_SECONDS)
        return None
