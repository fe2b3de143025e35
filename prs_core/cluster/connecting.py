"""Reaching a scheduler, and making sure that its cluster would give this computer's results."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from prs_core.errors import ClusterError

if TYPE_CHECKING:
    from prs_core.cluster.client import Cluster

CONNECT_SECONDS = 15
"""A new scheduler imports pandas before it answers its first caller."""
FIRST_WORKER_SECONDS = 5
_SAME_ON_SCHEDULER: tuple[str, ...] = ("python", "breast-risk", "distributed")
_SAME_ON_WORKERS = (*_SAME_ON_SCHEDULER, "numpy", "pandas")
_NAMES = {"python": "Python", "distributed": "Dask"}


@contextmanager
def connect(address: str) -> Iterator["Cluster"]:
    """The cluster, once it is known to have workers with the same software."""
    try:
        from distributed.versions import VersionMismatchWarning
    except ImportError:
        raise ClusterError(
            "Running on a cluster needs Dask, which comes with the extra “cluster”: "
            "pip install '.[cluster]' in the breast-risk folder."
        ) from None
    from prs_core.cluster.client import Cluster

    with _without_dask_log():
        with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
            client = _client(address)
        try:
            cluster = Cluster(client, address)
            with cluster.plain_errors():
                cluster.await_workers(FIRST_WORKER_SECONDS)
                _check_versions(client.get_versions(packages=["breast-risk"]))
            yield cluster
        finally:
            client.close()


@contextmanager
def _without_dask_log() -> Iterator[None]:
    """Dask logs a traceback for each failure that is told here in one sentence."""
    log = logging.getLogger("distributed")
    loggers = {each: each.level for each in (log, log.getChild("client"))}
    for each in loggers:
        each.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for each, level in loggers.items():
            each.setLevel(level)


def _client(address: str) -> Any:
    from distributed import Client

    if not address.strip():
        raise ClusterError("The scheduler's address is empty. Write it as tls://HOST:PORT.")
    try:
        return Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError, OverflowError):
        raise ClusterError(
            f"No Dask scheduler answers at “{address}”. Check that it is running, that the address "
            "is as it prints it (tcp://HOST:PORT or tls://HOST:PORT) and, for TLS, the "
            "certificates."
        ) from None


def _check_versions(versions: dict[str, Any]) -> None:
    machines = [("The scheduler", versions["scheduler"], _SAME_ON_SCHEDULER)]
    machines += [
        (f"The worker at {address}", found, _SAME_ON_WORKERS)
        for address, found in versions["workers"].items()
    ]
    for machine, found, packages in machines:
        for package in packages:
            theirs, ours = _release(found, package), _release(versions["client"], package)
            if theirs != ours:
                name = _NAMES.get(package, package)
                has = f"{name} {theirs}" if theirs else f"no {name}"
                raise ClusterError(
                    f"{machine} has {has}, but this computer has {name} {ours}. Install the same "
                    "version throughout the cluster."
                )


def _release(found: dict[str, Any], package: str) -> str | None:
    version = found["packages"].get(package)
    return ".".join(version.split(".")[:2]) if package == "python" else version
