"""Worker processes, shared fairly and stopped at their limits.

Jobs queue for a few quick places, about one for each core, of which no user may hold all. A job
that proves slow gives up its place and runs on beside them, so nobody waits for it to end.
"""

import asyncio
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from typing import Any

import psutil

from ordcorpus.service.api.errors import Refusal
from ordcorpus.service.settings import Limits
from ordcorpus.service.workers.memory import own_memory
from ordcorpus.service.workers.worker import FAILED, LENGTH_BYTES, OUT_OF_MEMORY, Job, framed
from ordcorpus.util.resources import CORES

JOBS_OF_A_USER = 4
# Judged by the clock alone, every job on a busy machine would be slow, and start one more worker.
_QUICK_CPU_SECONDS, _QUICK_SECONDS = 0.3, 3
_SECONDS_BETWEEN_LOOKS = 0.1
_HEAVY_CPU_SECONDS = 3
_QUICK_PLACES = CORES + 1
_SECONDS_TO_KEEP_A_SPARE = 60
_SECONDS_TO_CLEAR_UP = 10
_OWN_MEMORY = 1_000_000_000
"""What a worker may take beyond a query's tables: libraries, kept hits, and the answer."""
# Jobs that each keep to their limit may still fill the machine between them.
_LARGE_JOB = _LEAST_FREE_MEMORY = 500_000_000
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)
_PROGRAM = "from ordcorpus.service.workers.worker import main; main()"

DisconnectCheck = Callable[[], Awaitable[bool]]


class _Worker:
    def __init__(self, process: asyncio.subprocess.Process, folder: str) -> None:
        self._process, self._folder = process, folder
        self.started: float | None = None
        """When its job came under the limits."""
        self._earlier_cpu_seconds = 0.0
        self.is_demoted = False
        self.idle_since = time.monotonic()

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
            # Out of the reach of Ctrl-C from the start, since it is for the server to stop them.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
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
            self.started, self._earlier_cpu_seconds = time.monotonic(), message[1]
        return message

    def _family(self) -> list[psutil.Process]:
        """The worker's process and its descendants.

        On Windows, a virtual environment's Python is a launcher and its child.
        """
        with suppress(psutil.Error):
            if self.is_alive:
                process = psutil.Process(self._process.pid)
                return [*process.children(recursive=True), process]
        return []

    def usage(self) -> tuple[int, float]:
        """The worker's bytes, without mapped index files, and its job's processor seconds."""
        memory, seconds = 0, -self._earlier_cpu_seconds
        for process in self._family():
            with suppress(psutil.Error):
                memory += own_memory(process)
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
        self._spare: asyncio.Task[None] | None = None
        self._requests: set[asyncio.Task[Any]] = set()
        self._quick = asyncio.Semaphore(_QUICK_PLACES)
        self._users: defaultdict[str, tuple[asyncio.Semaphore, ...]] = defaultdict(
            lambda: (asyncio.Semaphore(JOBS_OF_A_USER), asyncio.Semaphore(_QUICK_PLACES - 1))
        )
        self._rehearsal: Sequence[Job] = ()
        self.is_stopping = False

    async def warm_up(self, rehearsal: Sequence[Job]) -> None:
        """Start workers now. They and later spares run `rehearsal`, to load what queries need."""
        self._rehearsal = rehearsal
        await asyncio.gather(*(self._add_worker() for _ in range(_QUICK_PLACES)))

    async def _add_worker(self) -> None:
        worker = await _Worker.start()
        for job in self._rehearsal:
            await worker.outcome(job)
        self._idle.append(worker)

    async def close(self) -> None:
        """Requests that were cancelled get the time to stop their workers and clear up."""
        if pending := self._requests | ({self._spare} if self._spare else set()):
            await asyncio.wait(pending, timeout=_SECONDS_TO_CLEAR_UP)
        while self._idle:
            await self._idle.pop().stop()

    async def run(self, job: Job, user: str, has_left: DisconnectCheck | None) -> Any:
        """Without `has_left`, the job runs to its end although nobody waits for it."""
        if request := asyncio.current_task():
            self._requests.add(request)
            request.add_done_callback(self._requests.discard)
        running, quick = self._users[user]
        async with running, AsyncExitStack() as place:
            await place.enter_async_context(quick)
            await place.enter_async_context(self._quick)
            await _stay(has_left)
            worker = await self._free_worker()
            outcome = asyncio.create_task(worker.outcome(job))
            try:
                await self._watch(worker, job, outcome, place, has_left)
                state, value = outcome.result()
            except BaseException:
                outcome.cancel()
                await asyncio.wait([outcome])
                await worker.stop()
                raise
            await self._take_back(worker)
        if state == "failed":
            raise value
        return value

    async def _free_worker(self) -> _Worker:
        while self._idle:
            if (worker := self._idle.pop()).is_alive:
                return worker
            await worker.stop()
        return await _Worker.start()

    async def _take_back(self, worker: _Worker) -> None:
        if worker.is_demoted:
            return await worker.stop()
        worker.idle_since = now = time.monotonic()
        self._idle.append(worker)
        is_unneeded = self._idle[0].idle_since < now - _SECONDS_TO_KEEP_A_SPARE
        if is_unneeded and len(self._idle) > _QUICK_PLACES:
            await self._idle.pop(0).stop()

    async def _watch(
        self,
        worker: _Worker,
        job: Job,
        outcome: "asyncio.Task[Any]",
        place: AsyncExitStack,
        has_left: DisconnectCheck | None,
    ) -> None:
        sent, is_slow = time.monotonic(), False
        while not (await asyncio.wait([outcome], timeout=_SECONDS_BETWEEN_LOOKS))[0]:
            now, started = time.monotonic(), worker.started
            memory, cpu_seconds = worker.usage() if started else (0, 0)
            if not is_slow and (cpu_seconds > _QUICK_CPU_SECONDS or now > sent + _QUICK_SECONDS):
                is_slow = True
                await place.aclose()
                self._keep_a_spare()
            if self.is_stopping and has_left:
                raise Refusal(503, "The service is being stopped.")
            if started is None:
                continue
            self._enforce(memory, now - started if job.has_time_limit else 0)
            # A quick job ends sooner than a new worker starts.
            if is_slow:
                await _stay(has_left)
            if cpu_seconds > _HEAVY_CPU_SECONDS and not worker.is_demoted:
                worker.demote()

    def _keep_a_spare(self) -> None:
        if self._rehearsal and not self._idle and (self._spare is None or self._spare.done()):
            self._spare = asyncio.create_task(self._add_worker())

    def _enforce(self, memory: int, seconds: float) -> None:
        if memory > self._limits.memory + _OWN_MEMORY:
            raise Refusal(422, OUT_OF_MEMORY)
        if memory > _LARGE_JOB and psutil.virtual_memory().available < _LEAST_FREE_MEMORY:
            raise Refusal(422, "The server is short of memory. Try later, or narrow the query.")
        if seconds > self._limits.seconds:
            raise Refusal(
                422,
                f"This was stopped at the service's limit of {self._limits.seconds:g} seconds. "
                "Narrow the query or the subcorpus, or take a sample.",
            )


async def _stay(has_left: DisconnectCheck | None) -> None:
    if has_left and await has_left():
        raise Refusal(499, "The client left.")
