"""`python -m benchmarks [GROUP ...]` prints a Markdown table for each bench_GROUP.py, or for those named."""

import importlib
import pkgutil
import subprocess
import sys

import benchmarks
from benchmarks.harness import HEADER

groups = [m.name.removeprefix("bench_") for m in pkgutil.iter_modules(benchmarks.__path__) if "bench_" in m.name]
chosen = sys.argv[1:] or groups
if unknown := set(chosen) - set(groups):
    sys.exit(f"no group {', '.join(unknown)}; there are {', '.join(groups)}")
if len(chosen) > 1:
    # A process each, so that no group inherits another's caches, threads or memory.
    sys.exit(max([subprocess.run([sys.executable, "-m", "benchmarks", group]).returncode for group in chosen]))
module = importlib.import_module(f"benchmarks.bench_{chosen[0]}")
print(f"\n{(module.__doc__ or '').splitlines()[0]}\n\n{HEADER}", flush=True)
for row in module.rows():
    print(row, flush=True)
