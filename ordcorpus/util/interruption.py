"""Ctrl-C."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_SECONDS_TO_CLEAR_UP = 5


@contextmanager
def interruptible() -> Iterator[None]:
    """Let Ctrl-C end in KeyboardInterrupt, though DuckDB and Arrow make other errors of it.

    Pressing it again straight away does not cut the clearing up short.
    """
    pressed: list[float] = []

    def interrupt(*_: object) -> None:
        if not pressed or time.monotonic() > pressed[-1] + _SECONDS_TO_CLEAR_UP:
            pressed.append(time.monotonic())
            raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    try:
        with _handled_by(interrupt):
            yield
    except Exception:
        if pressed:
            raise KeyboardInterrupt from None
        raise


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ignore Ctrl-C. Processes that start meanwhile go on ignoring it."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        yield
        return
    with _handled_by(signal.SIG_IGN):
        _ignore_in_console(True)
        try:
            yield
        finally:
            _ignore_in_console(False)


def _ignore_in_console(ignore: bool) -> None:
    """On Windows a new process inherits this setting, and not the signal's handler."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, ignore)


@contextmanager
def _handled_by(handler: Any) -> Iterator[None]:
    before = signal.getsignal(signal.SIGINT)
    if before is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
