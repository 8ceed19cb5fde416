"""Settings for the command line's process and the workers', and never for a user's own Python."""

import atexit
import gc
import sys


def tune_interpreter() -> None:
    """They change how fast a program runs, and nothing that it can do."""
    # Libraries and tiers are many objects and little garbage, so collect seldom, and not at exit.
    gc.freeze()
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # A thread that works in Arrow needs Python's lock often and briefly, and should not wait long.
    sys.setswitchinterval(0.0005)
