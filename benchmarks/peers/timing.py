"""Timing a job on an engine, which for a peer lives in a process that can be stopped."""

import json
import multiprocessing
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median

import click
import psutil

from benchmarks.peers.jobs import Engine, Job, Work

_MOST_RUNS = 9
_SECONDS_A_JOB = 0.5
_SECONDS_TO_PREPARE = 120


@dataclass(frozen=True)
class Timing:
    seconds: float
    answer: str | None
    """None if the engine was stopped, so that `seconds` is a lower bound."""
    first_seconds: float = 0.0
    """The first run's time, which would give away a cache of results."""

    @property
    def stopped(self) -> bool:
        return self.answer is None

    def __str__(self) -> str:
        """The time in milliseconds."""
        decimals = 2 if self.seconds < 0.01 else 1
        return f"{'at least ' if self.stopped else ''}{1000 * self.seconds:,.{decimals}f}"


class EngineError(click.ClickException):
    """An engine refused a job, or died."""


def clocked(work: Work) -> tuple[float, str]:
    start = time.perf_counter()
    answer = work()
    return time.perf_counter() - start, answer


def repeated(run: Callable[[], tuple[float, str]], *, trust_first_from: float = 1.0) -> Timing:
    """The median after a run to warm up, which counts itself only if it was too long to matter."""
    first, answer = run()
    times = [first] if first >= trust_first_from else []
    while len(times) < _MOST_RUNS and sum(times) < _SECONDS_A_JOB:
        times.append(run()[0])
    return Timing(median(times), answer, first)


class Worker:
    """A long-lived process for one engine. It is started anew only after it was stopped."""

    def __init__(self, engine: type[Engine], folder: Path) -> None:
        self._engine, self._folder = engine, folder
        self._running: tuple[multiprocessing.process.BaseProcess, Connection] | None = None

    def timed(self, job: Job, limit: float) -> Timing:
        try:
            self._ask(job, _SECONDS_TO_PREPARE)
        except TimeoutError:
            raise EngineError(f"{self._engine.name} never got ready for {job}") from None
        try:
            return repeated(lambda: self._ask(None, limit))
        except TimeoutError:
            return Timing(limit, None)

    def _ask(self, request: Job | None, limit: float) -> tuple[float, str]:
        if self._running is None:
            context = multiprocessing.get_context("spawn")
            near, far = context.Pipe()
            process = context.Process(target=_serve, args=(self._engine, self._folder, far))
            process.start()
            far.close()
            self._running = process, near
        connection = self._running[1]
        connection.send(request)
        if not connection.poll(limit):
            self.stop()
            raise TimeoutError
        try:
            reply = connection.recv()
        except (EOFError, ConnectionError):
            reply = "its process died"
        if isinstance(reply, str):
            self.stop()
            raise EngineError(f"{self._engine.name} failed: {reply}")
        return reply

    def stop(self) -> None:
        if self._running:
            process, connection = self._running
            with suppress(psutil.NoSuchProcess):
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
            process.kill()
            process.join()
            connection.close()
            self._running = None


def _serve(kind: type[Engine], folder: Path, connection: Connection) -> None:
    """A job is to be prepared, and None asks for one run of it."""
    try:
        engine = kind(folder)
        while True:
            if job := connection.recv():
                work = engine.prepared(job)
            connection.send((0.0, "") if job else clocked(work))
    except (KeyboardInterrupt, EOFError):
        pass
    except Exception as error:
        connection.send(" ".join(str(error).split()) or repr(error))


class KeptTimings:
    """Peers' timings on one corpus. They are always kept, and used again only on request."""

    def __init__(self, path: Path, *, reuse: bool) -> None:
        self._path, self._reuse = path, reuse
        self._kept = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}

    def get(self, key: str, measure: Callable[[], Timing]) -> Timing:
        if not (self._reuse and key in self._kept):
            self._kept[key] = asdict(measure())
            self._path.write_text(json.dumps(self._kept, indent=1), encoding="utf-8")
        return Timing(**self._kept[key])
