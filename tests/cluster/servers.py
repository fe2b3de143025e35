"""A real Dask scheduler and its worker processes, on loopback only."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
ROOT = Path(__file__).parents[2]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Servers:
    """They run in `folder`, and log there."""

    def __init__(self, folder, protocol):
        self.folder, self._port, self._protocol = folder, free_port(), protocol
        self.address = f"{protocol}://127.0.0.1:{self._port}"
        self.processes = []

    def start_scheduler(self):
        options = "--port", str(self._port), "--protocol", self._protocol
        self.scheduler = self._start("scheduler", options)
        self._await(self.scheduler, "Scheduler at")

    def add_workers(self, count, *, threads=1, python_path=()):
        options = self.address, "--no-nanny", "--nthreads", str(threads)
        workers = [self._start("worker", options, python_path) for _ in range(count)]
        for worker in workers:
            self._await(worker, "Registered to")
        return workers

    @property
    def workers(self):
        return [each for each in self.processes[1:] if each.poll() is None]

    @property
    def logs(self):
        return "".join(map(self._log, self.processes))

    def _start(self, kind, options, python_path=()):
        command = sys.executable, "-m", "dask", kind, *options, *LOOPBACK
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(map(str, [*python_path, ROOT])),
            "DASK_TEMPORARY_DIRECTORY": str(self.folder),
        }
        with (self.folder / f"{len(self.processes)}.log").open("wb") as log:
            self.processes.append(
                subprocess.Popen(command, stdout=log, stderr=log, cwd=self.folder, env=environment)
            )
        return self.processes[-1]

    def _log(self, process):
        path = self.folder / f"{self.processes.index(process)}.log"
        return path.read_text(encoding="utf-8", errors="replace")

    def _await(self, process, text):
        deadline = time.monotonic() + 120
        while text not in self._log(process):
            assert process.poll() is None, self._log(process)
            assert time.monotonic() < deadline, self._log(process)
            time.sleep(0.05)


def kill(process):
    process.kill()
    process.wait()


@contextmanager
def running(folder, protocol="tcp"):
    """A scheduler, so far with no worker."""
    servers = Servers(folder, protocol)
    try:
        servers.start_scheduler()
        yield servers
    finally:
        for process in servers.processes:
            kill(process)
