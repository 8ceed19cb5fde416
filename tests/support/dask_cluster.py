"""A real Dask scheduler with two worker processes, on loopback."""

from contextlib import contextmanager

import dask
from distributed import Client, LocalCluster

from tests.support.waiting import PATIENCE

# LocalCluster gives up for good on a dead worker that is not back within 15 seconds, and on a busy
# machine a restart takes longer.
SLOW_RESTARTS = {"distributed.deploy.lost-worker-timeout": f"{PATIENCE}s"}


@contextmanager
def running_cluster(folder):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with dask.config.set(SLOW_RESTARTS):
        workers = LocalCluster(n_workers=2, local_directory=str(folder), **options)
        try:
            client = Client(workers, set_as_default=False, timeout=PATIENCE)
            yield client
            client.close(timeout=PATIENCE)
        finally:
            workers.close(timeout=PATIENCE)
