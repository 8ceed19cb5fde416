"""Work that runs ahead of a caller who stops early."""

import threading

import pytest

from ordcorpus.formats.tagged.lines import in_threads
from ordcorpus.search.subcorpus import threaded
from ordcorpus.util import parallel

AHEAD = {
    "lines": in_threads,
    "segments": lambda work, jobs: threaded(work, jobs, 2),
    "windows": lambda work, jobs: parallel.one_ahead(map(work, jobs)),
}


@pytest.mark.parametrize("ahead", AHEAD.values(), ids=AHEAD)
def test_outcomes_come_in_order_up_to_a_fault(ahead):
    assert list(ahead(abs, range(-20, 1))) == list(range(20, -1, -1))
    outcomes = ahead(lambda number: 6 // number, [3, 2, 0, 1])
    assert (next(outcomes), next(outcomes)) == (2, 3)
    with pytest.raises(ZeroDivisionError):
        next(outcomes)


@pytest.mark.parametrize("ahead", AHEAD.values(), ids=AHEAD)
def test_dropping_the_outcomes_never_waits_for_good(ahead, monkeypatch):
    """The garbage collector drops them in any thread, whatever locks that holds."""
    monkeypatch.setattr(parallel, "_SECONDS_FOR_LAST_JOBS", 0.01)
    begun, released, stuck = threading.Event(), threading.Event(), []

    def work(number):
        if number:
            begun.set()
            stuck.append(not released.wait(20))
        return number

    outcomes = ahead(work, range(2))
    assert next(outcomes) == 0
    assert begun.wait(20)
    del outcomes
    assert stuck == []
    released.set()
