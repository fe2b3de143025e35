"""`python -m benchmarks [AREA ...]` prints the table of those areas, or of all."""

import importlib
import os
import pkgutil
import platform
import sys

import benchmarks
from benchmarks.harness import ONE_THREAD, markdown

os.environ.update(ONE_THREAD)  # before numpy is first imported

print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
for area in sys.argv[1:] or [name for name in found if not name.startswith("_")]:
    if run := getattr(importlib.import_module(f"benchmarks.{area}"), "run", None):
        print(f"\n### {area.capitalize()}\n\n{markdown(run())}", flush=True)
