"""Clocks, a memory gauge, and the tables that they fill."""

import compileall
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from statistics import median

import click
import psutil

import ordcorpus

COMMAND = [sys.executable, "-m", "ordcorpus"]
INPUT_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def compile_package() -> None:
    """An ordinary install has compiled its modules; an editable one may not have."""
    compileall.compile_dir(Path(ordcorpus.__file__).parent, quiet=1)


def print_table(heading: str, rows: Iterable[object]) -> None:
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
    """Run a command. Its memory is that of all its processes together."""

    def run() -> None:
        ended = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        if ended.returncode:
            said = ended.stderr[-2000:].decode(errors="replace")
            raise click.ClickException(f"{Path(command[0]).name} failed: {said}")

    return seconds_and_added_bytes(run)


def seconds_and_added_bytes(work: Callable[[], object]) -> tuple[float, int]:
    """The time, and the most that our child processes have grown by, sampled as `work` runs."""

    def clocked() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    before, most = _bytes_of_children(), 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(clocked)
        while not running.done():
            wait([running], timeout=0.05)
            grown = (size - before.get(pid, 0) for pid, size in _bytes_of_children().items())
            most = max(most, sum(size for size in grown if size > 0))
    return running.result(), most


def _bytes_of_children() -> dict[int, int]:
    """Mapped files are left out, where the system tells them apart."""
    sizes = {}
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            memory = child.memory_info()
            sizes[child.pid] = memory.rss - getattr(memory, "shared", 0)
    return sizes


def bytes_on_disk(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
