"""Worker processes, shared fairly and stopped at their limits.

Jobs queue for a few quick places, about one for each core, of which no user may hold all. A job
that proves slow gives up its place and runs on beside them, so nobody waits for it to end.
"""

import asyncio
import os
import pickle
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from typing import Any

import psutil

from ordcorpus.service.refusals import Refusal
from ordcorpus.service.settings import Limits
from ordcorpus.service.worker import FAILED, LENGTH_BYTES, OUT_OF_MEMORY, Job, framed

JOBS_OF_A_USER = 4
_CORES = min(os.cpu_count() or 1, 8)
_QUICK_SECONDS = 0.5
_SECONDS_BETWEEN_LOOKS = 0.1
_HEAVY_CPU_SECONDS = 3
_IDLE_WORKERS = _CORES + 3
_OWN_MEMORY = 1_000_000_000
"""What a worker may take beyond a query's tables: libraries, kept hits, and the answer."""
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)
# Ctrl-C reaches the workers too, but it is for the server to stop them.
_PROGRAM = (
    "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "from ordcorpus.service.worker import main; main()"
)

HasLeft = Callable[[], Awaitable[bool]]


class _Worker:
    def __init__(self, process: asyncio.subprocess.Process, folder: str) -> None:
        self._process, self._folder = process, folder
        self.started: float | None = None
        """When its job came under the limits."""
        self.is_demoted = False

    @classmethod
    async def start(cls) -> "_Worker":
        # A stopped worker cannot clear up, so its temporary files go where we can.
        folder = tempfile.mkdtemp(prefix="ordcorpus-")
        modules = os.pathsep.join(sys.path)
        environment = {"TMPDIR": folder, "PYTHONPATH": modules, "OPENBLAS_NUM_THREADS": "1"}
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", _PROGRAM),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env={**os.environ, **environment},
        )
        worker = cls(process, folder)
        try:
            await worker._message()
        except BaseException:
            await worker.stop()
            raise
        return worker

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    async def _message(self) -> tuple[str, Any]:
        assert self._process.stdout
        read = self._process.stdout.readexactly
        try:
            return pickle.loads(await read(int.from_bytes(await read(LENGTH_BYTES))))
        except asyncio.IncompleteReadError:
            raise Refusal(500, FAILED) from None

    async def outcome(self, job: Job) -> tuple[str, Any]:
        assert self._process.stdin
        self.started = None
        self._process.stdin.write(framed(job))
        while (message := await self._message())[0] == "started":
            self.started = time.monotonic()
        return message

    def _family(self) -> list[psutil.Process]:
        """On Windows, a virtual environment's Python is a launcher and its child."""
        with suppress(psutil.Error):
            if self.is_alive:
                own = psutil.Process(self._process.pid)
                return [*own.children(recursive=True), own]
        return []

    def usage(self) -> tuple[int, float]:
        """Its bytes, apart from the index files that it maps, and its seconds of processor time."""
        memory, seconds = 0, 0.0
        for process in self._family():
            with suppress(psutil.Error):
                info = process.memory_info()
                memory += getattr(info, "private", info.rss - getattr(info, "shared", 0))
                seconds += sum(process.cpu_times()[:2])
        return memory, seconds

    def demote(self) -> None:
        """Let others go first. A process may not take its priority back, so this one is spent."""
        self.is_demoted = True
        for process in self._family():
            with suppress(psutil.Error):
                process.nice(_LOW_PRIORITY)

    async def stop(self) -> None:
        for process in self._family():
            with suppress(psutil.Error):
                process.kill()
        await self._process.communicate()
        await asyncio.to_thread(shutil.rmtree, self._folder, ignore_errors=True)


class Pool:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._idle: list[_Worker] = []
        self._quick = asyncio.Semaphore(_CORES + 1)
        self._users: defaultdict[str, tuple[asyncio.Semaphore, ...]] = defaultdict(
            lambda: (asyncio.Semaphore(JOBS_OF_A_USER), asyncio.Semaphore(_CORES))
        )

    async def warm_up(self, workers: int = _CORES + 1) -> None:
        self._idle += await asyncio.gather(*(_Worker.start() for _ in range(workers)))

    async def close(self) -> None:
        while self._idle:
            await self._idle.pop().stop()

    async def run(self, job: Job, user: str, has_left: HasLeft | None) -> Any:
        """Without `has_left`, the job runs to its end although nobody waits for it."""
        running, quick = self._users[user]
        async with running, AsyncExitStack() as place:
            await place.enter_async_context(quick)
            await place.enter_async_context(self._quick)
            await _stay(has_left)
            worker = await self._free_worker()
            outcome = asyncio.create_task(worker.outcome(job))
            try:
                await self._watch(worker, outcome, place, has_left)
                state, value = outcome.result()
            except BaseException:
                outcome.cancel()
                await asyncio.wait([outcome])
                await worker.stop()
                raise
            if worker.is_demoted or len(self._idle) >= _IDLE_WORKERS:
                await worker.stop()
            else:
                self._idle.append(worker)
        if state == "failed":
            raise value
        return value

    async def _free_worker(self) -> _Worker:
        while self._idle:
            if (worker := self._idle.pop()).is_alive:
                return worker
            await worker.stop()
        return await _Worker.start()

    async def _watch(
        self,
        worker: _Worker,
        outcome: "asyncio.Task[Any]",
        place: AsyncExitStack,
        has_left: HasLeft | None,
    ) -> None:
        await asyncio.wait([outcome], timeout=_QUICK_SECONDS)
        if outcome.done():
            return
        await place.aclose()
        _, earlier_seconds = worker.usage()
        while not outcome.done():
            if worker.started is not None:
                await _stay(has_left)
                memory, seconds = worker.usage()
                if memory > self._limits.memory + _OWN_MEMORY:
                    raise Refusal(422, OUT_OF_MEMORY)
                if time.monotonic() > (worker.started or time.monotonic()) + self._limits.seconds:
                    raise Refusal(
                        422,
                        f"This was stopped at the service's limit of {self._limits.seconds:g} "
                        "seconds. Narrow the query or the subcorpus, or take a sample.",
                    )
                if seconds > earlier_seconds + _HEAVY_CPU_SECONDS and not worker.is_demoted:
                    worker.demote()
            await asyncio.wait([outcome], timeout=_SECONDS_BETWEEN_LOOKS)


async def _stay(has_left: HasLeft | None) -> None:
    if has_left and await has_left():
        raise Refusal(499, "The client left.")
