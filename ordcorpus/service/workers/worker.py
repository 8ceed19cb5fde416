"""A worker process. It takes pickled jobs on standard input, one at a time, and answers each."""

import logging
import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import IO, Any, NamedTuple

from ordcorpus.analyses.counting.recording_access import recordings_confined
from ordcorpus.api.corpus import Corpus
from ordcorpus.errors import QueryError, SourceError, UsageError, log
from ordcorpus.index.manifest import read_manifest
from ordcorpus.index.publishing import sweep_leftovers
from ordcorpus.service.api.errors import Refusal, indented, without_places
from ordcorpus.service.media import finder_for
from ordcorpus.service.settings import ServedCorpus
from ordcorpus.util.resources import Resources
from ordcorpus.util.tuning import tune_interpreter

LENGTH_BYTES = 8
_SECONDS_BETWEEN_LOOKS = 1
OUT_OF_MEMORY = "This needs more memory than the service allows. Narrow the query or the subcorpus."
FAILED = "The service failed to answer. Its log says why."


class Job(NamedTuple):
    served: ServedCorpus
    memory: int
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    may_listen: bool = False
    has_time_limit: bool = True


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(LENGTH_BYTES) + data


def _let_go_of_old_indexes(opened: dict[ServedCorpus, Corpus]) -> None:
    """An old index may hold removed words, and Windows deletes no file that is mapped."""
    for served, corpus in opened.items():
        mapped = corpus._subcorpus and corpus._subcorpus.index.manifest
        with suppress(OSError):
            if mapped and mapped != read_manifest(served.location.index_folder):
                corpus._release_index()
            sweep_leftovers(served.location)


def _fit_to_show(error: Exception, served: ServedCorpus) -> Exception:
    if isinstance(error, QueryError | Refusal):
        return error
    if isinstance(error, SourceError):
        name = os.path.basename(error.path)  # noqa: PTH119
        return SourceError(name, without_places(error.cause, served), error.line)
    if isinstance(error, UsageError):
        return UsageError(without_places(error.message, served))
    if isinstance(error, MemoryError):
        return Refusal(422, OUT_OF_MEMORY)
    log.error("%s", indented("".join(traceback.format_exception(error))))
    return Refusal(500, FAILED)


def _answer(data: bytes, opened: dict[ServedCorpus, Corpus], send: Callable[[bytes], None]) -> None:
    job: Job = pickle.loads(data)
    try:
        corpus = opened.setdefault(job.served, Corpus(job.served.location, Resources(job.memory)))
        # Rebuilding a stale index is not the query's doing, so its limits start afterwards.
        corpus._subject()
        send(framed(("started", time.process_time())))
        with recordings_confined(partial(finder_for, corpus, job.served, job.may_listen)):
            send(framed(("done", job.function(corpus, *job.arguments))))
    except Exception as error:
        send(framed(("failed", _fit_to_show(error, job.served))))


def _listen(source: IO[bytes], jobs: SimpleQueue[bytes]) -> None:
    while length := source.read(LENGTH_BYTES):
        jobs.put(source.read(int.from_bytes(length)))
    # The server has gone, perhaps in the middle of a job.
    os._exit(0)


def main() -> None:
    # Libraries may print, and on Windows may hang on a standard input that a thread is reading.
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    def send(data: bytes) -> None:
        sink.write(data)
        sink.flush()

    tune_interpreter()
    log.setLevel(logging.ERROR)
    jobs: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(source, jobs), daemon=True).start()
    send(framed(("ready", None)))
    opened: dict[ServedCorpus, Corpus] = {}
    looked = time.monotonic()
    while True:
        with suppress(Empty):
            _answer(jobs.get(timeout=_SECONDS_BETWEEN_LOOKS), opened, send)
        if time.monotonic() >= looked + _SECONDS_BETWEEN_LOOKS:
            _let_go_of_old_indexes(opened)
            looked = time.monotonic()
