"""Clocks, a memory gauge, and the tables that they fill."""

import compileall
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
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
    """Run a command. Its memory is that of all its processes together, sampled as it runs.

    Mapped files are left out, where the system tells them apart.
    """
    with tempfile.TemporaryFile() as messages:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=messages)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                sizes = (member.memory_info() for member in family)
                peak = max(peak, sum(size.rss - getattr(size, "shared", 0) for size in sizes))
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        if process.returncode:
            messages.seek(0)
            said = messages.read()[-2000:].decode(errors="replace")
            raise click.ClickException(f"{Path(command[0]).name} failed: {said}")
    return seconds, peak


def bytes_on_disk(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
