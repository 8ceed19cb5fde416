"""Waits that end. pytest's own limit on a test lapses once it has failed, so clean-up needs these.

Workers import this module, so it stays light.
"""

import os
import subprocess
import threading
import time
from contextlib import contextmanager

PATIENCE = int(os.environ.get("ORDCORPUS_PATIENCE", "300"))
"""Seconds for any one wait: enough for a very busy machine."""


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"still waiting after {PATIENCE} seconds"
        time.sleep(0.02)


def received(pipe, sender):
    if not pipe.poll(PATIENCE):
        _give_up(sender)
    return pipe.recv()


def join(worker):
    """Waits for a thread or a process to end."""
    worker.join(PATIENCE)
    if worker.is_alive():
        _give_up(worker)


def _give_up(worker):
    # Python waits for its child processes before it exits.
    if not isinstance(worker, threading.Thread):
        worker.kill()
    raise AssertionError(f"still waiting for {worker.name} after {PATIENCE} seconds")


@contextmanager
def child_process(command, **options):
    """`Popen`, but the process is killed when patience ends, and with it any wait on its pipes."""
    with subprocess.Popen(command, **options) as process:
        killer = threading.Timer(PATIENCE, process.kill)
        killer.daemon = True
        killer.start()
        try:
            yield process
            process.wait()
            assert killer.is_alive(), f"{command} was killed after {PATIENCE} seconds"
        finally:
            killer.cancel()
            process.kill()
