"""Time whole processes."""

import os
import subprocess
import sys
from pathlib import Path

# A child starts with its parent's peak memory, so each command is started by a small process that reports on it.
_MEASURED = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 2**20)
sys.exit(bool(status))
"""


def environment(package: Path | None) -> dict[str, str]:
    """`package` is a folder with another version of gnnrr in it."""
    return os.environ | ({"PYTHONPATH": str(package)} if package else {})


def measured(*arguments: str | Path, package: Path | None = None) -> tuple[float, float]:
    """The seconds and the peak GiB of a `gnnrr` command."""
    command = [sys.executable, "-c", _MEASURED, sys.executable, "-P", "-m", "gnnrr", *map(str, arguments)]
    done = subprocess.run(command, env=environment(package), capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, memory = done.stdout.split()
    return float(seconds), float(memory)
