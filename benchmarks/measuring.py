"""Clocks, a memory gauge, and the tables that they fill."""

import compileall
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

import ordcorpus

COMMAND = [sys.executable, "-m", "ordcorpus"]


def compile_package() -> None:
    """An ordinary install has compiled its modules; an editable one may not have."""
    compileall.compile_dir(Path(ordcorpus.__file__).parent, quiet=1)


def print_table(heading: str, rows: Iterator[str]) -> None:
    print(f"\n| {heading} |\n{'|---' * (heading.count(' | ') + 1)}|")
    for row in rows:
        print(f"| {row} |", flush=True)


def median_seconds(work: Callable[[], object], runs: int) -> float:
    """The median of several runs, after one that warms the caches."""
    work()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def run_quietly(command: Sequence[str]) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def seconds_and_peak_bytes(command: Sequence[str]) -> tuple[float, int]:
    """Run a command. Its memory is that of all its processes together, sampled as it runs."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak
