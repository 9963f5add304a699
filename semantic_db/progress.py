"""Reporting how far long work has got, and the bar that shows it at a terminal."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar

from semantic_db.text.terminal import fitting, harmless

_DELAY = 1.0
_TICK = 0.1
_BAR_WIDTH = 24
ERASE_LINE = "\r\x1b[K"


class Task:
    def __init__(self, description: str, total: float | None) -> None:
        self.description = description
        self.total = total
        self.done = 0.0

    def advance(self, amount: float = 1) -> None:
        self.done += amount


class _Bar:
    """Drawn by its own thread, so that work which cannot report still shows signs of life."""

    def __init__(self) -> None:
        import threading

        # Outermost first.
        self.tasks: list[Task] = []
        self.started = self.quiet_since = 0.0
        self.stop = threading.Event()
        self._lock = threading.RLock()
        self._is_drawn = False
        threading.Thread(target=self._keep_drawing, daemon=True).start()

    @contextmanager
    def hidden(self) -> Iterator[None]:
        with self._lock:
            if self._is_drawn:
                self._write(ERASE_LINE, is_drawn=False)
            try:
                yield
            finally:
                self.quiet_since = time.monotonic()

    def _keep_drawing(self) -> None:
        while not self.stop.wait(_TICK):
            with self._lock, suppress(OSError):
                if (tasks := list(self.tasks)) and time.monotonic() - self.quiet_since >= _DELAY:
                    width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                    self._write(ERASE_LINE + fitting(self._line(tasks), width - 1), is_drawn=True)

    def _line(self, tasks: list[Task]) -> str:
        current = tasks[-1]
        seconds = time.monotonic() - self.started
        if current.total:
            share = min(current.done / current.total, 1.0)
            bar, amount = "#" * int(share * _BAR_WIDTH), f"{share:4.0%}"
        else:
            bar, amount = " " * (int(seconds / _TICK) % (_BAR_WIDTH - 2)) + "###", ""
        description = harmless(current.description).replace("\n", " ").expandtabs(1)
        return f"[{bar:<{_BAR_WIDTH}}] {amount:>4} {seconds:.0f} s  {description}"

    def _write(self, text: str, is_drawn: bool) -> None:
        sys.stderr.write(text)
        sys.stderr.flush()
        self._is_drawn = is_drawn


_bar: ContextVar[_Bar | None] = ContextVar("bar", default=None)


@contextmanager
def shown() -> Iterator[None]:
    """In this block, tasks that take over a second get a bar if standard error is a terminal."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield
        return
    bar = _Bar()
    token = _bar.set(bar)
    try:
        yield
    finally:
        bar.stop.set()
        _bar.reset(token)


def hidden() -> AbstractContextManager[None]:
    """Keep the bar off the terminal while something else is written or asked there."""
    bar = _bar.get()
    return nullcontext() if bar is None else bar.hidden()


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Task]:
    """Mark a block as work in progress. With a `total`, call `advance` as parts of it are done."""
    current, bar = Task(description, total), _bar.get()
    if bar is None:
        yield current
        return
    depth = len(bar.tasks)
    try:
        if not depth:
            bar.started = bar.quiet_since = time.monotonic()
        bar.tasks.append(current)
        yield current
    finally:
        del bar.tasks[depth:]
        if not depth:
            with bar.hidden():
                pass
