"""Runs a command for the benchmarks, and says what it used."""

import compileall
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import huamei

PROGRAMS = Path(sys.executable).parent
# A child's peak memory starts from its parent's, so a small launcher stands in between.
_LAUNCHER = """import os, sys, time
began = time.perf_counter()
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))"""


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # at the peak
    message: str  # standard error


def launch(program: str, *arguments: object, status: int = 0) -> Usage:
    """Run one of this environment's programs. Any other exit status ends the benchmark."""
    _compile()
    command = [sys.executable, "-S", "-c", _LAUNCHER, PROGRAMS / program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if done.returncode != status:
        sys.exit(f"{program} {arguments[0]} ended with status {done.returncode}: {done.stderr}")
    return Usage(*map(float, done.stdout.split()[-3:]), done.stderr.strip())


@cache
def _compile() -> None:
    compileall.compile_dir(Path(huamei.__file__).parent, quiet=1)  # as pip does on install
