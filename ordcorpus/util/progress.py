"""One bar on standard error for long work, if somebody is watching."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial
from typing import Any

Advance = Callable[[float], None]


class _Bar:
    def __init__(self) -> None:
        self._display: Any = None

    def _start(self) -> None:
        if self._display is None:
            from rich.console import Console
            from rich.progress import Progress

            console = Console(stderr=True)
            self._display = Progress(console=console, transient=True, redirect_stdout=False)
            self._display.start()

    def stage(self, description: str, total: float | None) -> Advance:
        self._start()
        for task in self._display.task_ids:
            self._display.update(task, visible=False)
        return partial(self._display.advance, self._display.add_task(description, total=total))

    @contextmanager
    def substage(self, description: str, total: float) -> Iterator[Advance]:
        self._start()
        task = self._display.add_task(description, total=total)
        yield partial(self._display.advance, task)
        self._display.remove_task(task)

    def close(self) -> None:
        if self._display:
            self._display.stop()


class _Listener:
    """Stands in for the bar where another process shows it."""

    def __init__(self, tell: Callable[[str, float | None], None]) -> None:
        self._tell = tell

    def stage(self, description: str, total: float | None) -> Advance:
        done, told = 0.0, 0.0
        self._tell(description, 0 if total else None)

        def advance(amount: float) -> None:
            nonlocal done, told
            done += amount
            if total and done - told >= total / 100:
                self._tell(description, min((told := done) / total, 1))

        return advance

    def substage(self, description: str, total: float) -> AbstractContextManager[Advance]:
        return nullcontext(_ignore)


_bar: ContextVar[_Bar | _Listener | None] = ContextVar("bar", default=None)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show the stages that start within. Nothing is drawn until one does."""
    is_watched = sys.stderr and sys.stderr.isatty()
    if _bar.get() or not is_watched or threading.current_thread() is not threading.main_thread():
        yield
        return
    token = _bar.set(bar := _Bar())
    try:
        yield
    finally:
        _bar.reset(token)
        bar.close()


@contextmanager
def progress_to(tell: Callable[[str, float | None], None]) -> Iterator[None]:
    """Have a function told each stage, and the share of it that is done."""
    token = _bar.set(_Listener(tell))
    try:
        yield
    finally:
        _bar.reset(token)


def stage(description: str, total: float | None = None) -> Advance:
    """Start the bar anew. The function that this gives moves it on, from any thread."""
    bar = _bar.get()
    return bar.stage(description, total) if bar else _ignore


def substage(description: str, total: float) -> AbstractContextManager[Advance]:
    """A second bar under the stage's own, for as long as the block runs."""
    bar = _bar.get()
    return bar.substage(description, total) if bar else nullcontext(_ignore)


def _ignore(_: float) -> None:
    pass
