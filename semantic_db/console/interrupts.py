"""When Ctrl-C takes effect: during a statement, but never half-way through a change to the store.

The handler looks at what is running and tries again a moment later, so the store pays nothing.
"""

import signal
import sys
import time
from _thread import interrupt_main, start_new_thread
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_RETRY_SECONDS = 0.002
# Quick steps that must be finished once begun, by module. Each entry starts a qualified name.
INDIVISIBLE = {
    __name__: ("Interrupts.",),
    "semantic_db.store.context": ("Context.learn", "Context._remove"),
    "semantic_db.store.journal": ("Journal.",),
    "semantic_db.store.knowledge": ("Knowledge.",),
    "semantic_db.files.ledger": ("FileRecord.",),
}
# These are indivisible only in their own lines: what they call may be slow, and changes nothing.
INDIVISIBLE_LINES = {
    "semantic_db.store.context": ("Context.add", "Context.append", "Context._extend"),
    "semantic_db.store.known": ("KnownOrder.",),
    "semantic_db.store.packed.packing": ("learn_batch",),
    # Between a manager's two halves, an interrupt would put off its cleaning up.
    "contextlib": ("_GeneratorContextManager.",),
}


class Interrupts:
    def __init__(self) -> None:
        self._is_allowed = False
        self._is_pending = False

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
            self._is_allowed = self._is_pending = False

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if not self._is_allowed or _is_stopping():
            return
        self._is_pending = _must_finish(frame)
        if not self._is_pending:
            raise KeyboardInterrupt
        # Not `threading.Timer`: the interrupted code may be holding its locks.
        start_new_thread(self._retry, ())

    def _retry(self) -> None:
        time.sleep(_RETRY_SECONDS)
        if self._is_pending:
            interrupt_main()


def _is_stopping() -> bool:
    """Whether an earlier Ctrl-C is still being cleaned up after."""
    failure = sys.exception()
    while failure is not None and not isinstance(failure, KeyboardInterrupt):
        failure = failure.__context__
    return failure is not None


def _must_finish(frame: FrameType | None) -> bool:
    if frame is not None and _is_among(frame, INDIVISIBLE_LINES):
        return True
    while frame is not None and not _is_among(frame, INDIVISIBLE):
        frame = frame.f_back
    return frame is not None


def _is_among(frame: FrameType, steps: dict[str, tuple[str, ...]]) -> bool:
    return frame.f_code.co_qualname.startswith(steps.get(frame.f_globals.get("__name__", ""), ()))
