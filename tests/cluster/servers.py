"""A real Dask scheduler and its workers on loopback, started by the manual's own commands."""

import os
import re
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
_USUAL_ADDRESS = "tcp://127.0.0.1:8786"


def documented(start, address=_USUAL_ADDRESS):
    """The words of each `console` line of docs/cluster.md that starts so, for this scheduler."""
    page = (ROOT / "docs/cluster.md").read_text(encoding="utf-8").replace(_USUAL_ADDRESS, address)
    lines = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL)).splitlines()
    return [shlex.split(line) for line in lines if line.startswith(start)]


class Servers:
    """They run in `folder`, and log there."""

    def __init__(self, folder, protocol):
        self.folder, self._protocol = folder, protocol
        self.processes = []

    def start_scheduler(self):
        [command] = documented("dask scheduler")
        self.scheduler = self._start([*command, "--port", "0", "--protocol", self._protocol])
        self.address = self._await(self.scheduler, r"Scheduler at: +(\S+)\s")[1]

    def add_workers(self, count, *, threads=1, python_path=()):
        [command] = documented("dask worker", self.address)
        command += ["--no-nanny", "--nthreads", str(threads)]  # a nanny would replace a killed one
        workers = [self._start(command, python_path) for _ in range(count)]
        for worker in workers:
            self._await(worker, "Registered to")
        return workers

    @property
    def workers(self):
        return [each for each in self.processes[1:] if each.poll() is None]

    @property
    def logs(self):
        return "".join(map(self._log, self.processes))

    def _start(self, words, python_path=()):
        assert "--host 127.0.0.1" in shlex.join(words)
        command = sys.executable, "-m", *words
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

    def _await(self, process, pattern):
        deadline = time.monotonic() + 120
        while not (found := re.search(pattern, self._log(process))):
            assert process.poll() is None, self._log(process)
            assert time.monotonic() < deadline, self._log(process)
            time.sleep(0.05)
        return found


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
