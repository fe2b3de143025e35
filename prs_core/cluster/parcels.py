"""What travels between this computer and the workers.

Dask logs a failed task's arguments and exception, and either could hold patient data. So it is
handed only parcels of bytes that print as nothing, and exceptions come back as results.
"""

import hashlib
import io
import pickle
import threading
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cloudpickle
from threadpoolctl import threadpool_limits

import prs_core
from prs_core.errors import ClusterError, InputError
from prs_core.sources import open_binary

_SAMPLES, _SAMPLE_BYTES = 16, 4096
_OPENING = threading.Lock()


class Parcel:
    """Pickled objects."""

    def __init__(self, *items: bytes) -> None:
        self.items = list(items)

    @property
    def size(self) -> int:
        return sum(map(len, self.items))

    def __sizeof__(self) -> int:
        """Dask places tasks and manages the workers' memory by it."""
        return self.size

    def add(self, content: object, shared: Sequence[object] = ()) -> None:
        stream = io.BytesIO()
        _Packer(stream, shared).dump(content)
        self.items.append(stream.getvalue())


class Job:
    """The work, and the objects that its tasks share. A worker unpacks them once."""

    def __init__(self, parcel: Parcel, version: str) -> None:
        self._parcel, self._version = parcel, version
        self._opened: tuple[Callable[[Any], object], Sequence[object]] | None = None

    @classmethod
    def of(cls, work: Callable[[Any], object], shared: Sequence[object]) -> "Job":
        parcel = Parcel()
        parcel.add((work, shared))
        return cls(parcel, prs_core.__version__)

    def __reduce__(self) -> tuple[type["Job"], tuple[Parcel, str]]:
        return Job, (self._parcel, self._version)

    def __sizeof__(self) -> int:
        return self._parcel.size

    def run(self, packed_task: bytes) -> object:
        with _OPENING:
            self._opened = self._opened or self._open()
        work, shared = self._opened
        return work(_Unpacker(packed_task, shared).load())

    def _open(self) -> tuple[Callable[[Any], object], Sequence[object]]:
        if self._version != prs_core.__version__:  # it joined after the cluster was checked
            raise ClusterError(
                f"A worker has breast-risk {prs_core.__version__}, but this computer has "
                f"breast-risk {self._version}. Install the same version throughout the cluster."
            )
        opened = pickle.loads(self._parcel.items[0])
        # As in a local run, so that sums are taken in the same order. The limit is the whole
        # process's, so it is never lifted: another thread may be in the middle of a task.
        threadpool_limits(1, "blas")
        return opened


def deliver(job: Job) -> Job:
    """The task whose result is the job, which Dask then copies to each worker that needs it."""
    return job


def run_batch(job: Job, batch: Parcel) -> Parcel:
    """On a worker: the tasks' results, or the exception that one of them raised."""
    try:
        return Parcel(pickle.dumps([job.run(task) for task in batch.items], protocol=5))
    except InputError as error:
        return Parcel(pickle.dumps(error))
    except MemoryError:
        return Parcel(pickle.dumps(ClusterError("A worker ran out of memory. Give each more.")))
    except Exception:
        return Parcel(pickle.dumps(RuntimeError(f"On a worker:\n{traceback.format_exc()}")))


def results_of(answer: Parcel) -> list[Any]:
    """What `run_batch` returned; its exception is raised here."""
    results = pickle.loads(answer.items[0])
    if isinstance(results, Exception):
        raise results
    return results


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Writes a shared object as its number, and a path with a fingerprint of its file."""

    def __init__(self, stream: io.BytesIO, shared: Sequence[object]) -> None:
        super().__init__(stream, protocol=5)
        self._numbers = {id(each): number for number, each in enumerate(shared)}

    def reducer_override(self, content: object) -> Any:
        if id(content) in self._numbers:
            return _shared_object, (self._numbers[id(content)],)
        if isinstance(content, Path):
            return _same_file, (str(content.absolute()), _fingerprint(content))
        return super().reducer_override(content)


class _Unpacker(pickle.Unpickler):
    def __init__(self, packed: bytes, shared: Sequence[object]) -> None:
        super().__init__(io.BytesIO(packed))
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._shared.__getitem__ if found is _shared_object else found


def _shared_object(number: int) -> object:
    """A name for `_Packer` to write; `_Unpacker` puts the job's own look-up in its place."""
    raise LookupError(number)


def _fingerprint(path: Path) -> bytes:
    """Of the size and of evenly spaced pieces: a biobank's file is too large to read whole."""
    with open_binary(path) as stream:
        size = stream.seek(0, io.SEEK_END)
        digest = hashlib.sha256(str(size).encode())
        for number in range(_SAMPLES):
            stream.seek(max(size - _SAMPLE_BYTES, 0) * number // (_SAMPLES - 1))
            digest.update(stream.read(_SAMPLE_BYTES))
    return digest.digest()


def _same_file(name: str, fingerprint: bytes) -> Path:
    """On a worker. Another file at that path would give wrong numbers with no other sign."""
    advice = "Keep the genotypes on storage that every worker sees at the same path."
    try:
        same = _fingerprint(Path(name)) == fingerprint
    except InputError:
        raise ClusterError(f"A worker cannot open {name}. {advice}") from None
    if not same:
        raise ClusterError(f"A worker has a different file at {name}. {advice}")
    return Path(name)
