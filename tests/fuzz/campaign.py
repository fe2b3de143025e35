"""Runs spoiled files through every parser: `python -m tests.fuzz.campaign [FROM:]TO [TARGET...]`.

It is a process of its own, so that it can have a memory cap, and so that a crash or hang inside a
compiled library shows as one. A case depends only on its target's name and its number.
"""

import faulthandler
import sys
import warnings
from pathlib import Path
from random import Random

from prs_core.errors import InputError
from tests.fuzz import table_targets, targets

TARGETS = targets.TARGETS | table_targets.TARGETS
MEMORY = 2 << 30
SECONDS_PER_CASE = 60


def cap_memory():
    """On top of what is mapped already. Only Linux enforces such a limit."""
    if sys.platform == "linux":
        import resource

        pages = int(Path("/proc/self/statm").read_bytes().split()[0])
        limit = pages * resource.getpagesize() + MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def main(cases, *names):
    faulthandler.enable()
    warnings.simplefilter("error")
    cap_memory()
    for name in names or TARGETS:
        for number in range(*map(int, cases.split(":"))):
            faulthandler.dump_traceback_later(SECONDS_PER_CASE, exit=True)
            sys.stdout.write(f"\n{name} {number}")
            sys.stdout.flush()
            try:
                TARGETS[name](Random(f"{name} {number}"))
            except InputError:
                sys.stdout.write(" refused")
            else:
                sys.stdout.write(" used")


if __name__ == "__main__":
    main(*sys.argv[1:])
