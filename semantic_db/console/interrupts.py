"""When Ctrl-C takes effect: during a statement, whose transaction is then rolled back."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


class Interrupts:
    def __init__(self) -> None:
        self._is_allowed = False

    @contextmanager
    def handled(self) -> Iterator[None]:
        """In this block Ctrl-C does nothing, except where it is `allowed`."""
        before = signal.signal(signal.SIGINT, self._handle)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, before)

    @contextmanager
    def allowed(self) -> Iterator[None]:
        self._is_allowed = True
        try:
            yield
        finally:
            self._is_allowed = False

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if self._is_allowed and not _is_stopping():
            raise KeyboardInterrupt


def _is_stopping() -> bool:
    """Whether an earlier Ctrl-C is still being cleaned up after."""
    failure = sys.exception()
    while failure is not None and not isinstance(failure, KeyboardInterrupt):
        failure = failure.__context__
    return failure is not None
