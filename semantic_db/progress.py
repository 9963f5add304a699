"""Reporting how far long work has got. Nothing is shown unless a display is watching."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Task:
    def __init__(self, description: str, total: float | None) -> None:
        self.description = description
        self.total = total
        self.done = 0.0

    def advance(self, amount: float = 1) -> None:
        self.done += amount


# The tasks under way, outermost first. A display puts its own list here, and reads it as it likes.
watched: ContextVar[list[Task] | None] = ContextVar("watched", default=None)


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Task]:
    """Mark a block as work in progress. With a `total`, call `advance` as parts of it are done."""
    current, tasks = Task(description, total), watched.get()
    if tasks is None:
        yield current
        return
    tasks.append(current)
    try:
        yield current
    finally:
        tasks.remove(current)
