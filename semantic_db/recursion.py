"""Room for deep recursion.

Rules may nest far deeper than one thread's stack can safely hold, so every few hundred calls
the evaluator carries on in a new thread while the old one waits.
"""

import sys
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

CALLS_PER_STACK = 400
_PYTHON_FRAMES = 20_000


def allow_deep_calls() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _PYTHON_FRAMES))


def on_fresh_stack(work: Callable[[], Result]) -> Result:
    import threading

    results: list[Result] = []
    failures: list[BaseException] = []
    done = threading.Event()

    def run() -> None:
        try:
            results.append(work())
        except BaseException as failure:
            failures.append(failure.with_traceback(None))
        finally:
            done.set()

    thread = threading.Thread(target=run, daemon=True)
    try:
        thread.start()
    except RuntimeError:
        raise MemoryError from None
    try:
        # A timed wait, because an endless one would never notice an interrupt from above.
        while not done.wait(0.005):
            pass
    except KeyboardInterrupt:
        _interrupt(thread.ident)
        thread.join()
        raise
    if failures:
        raise failures[0]
    return results[0]


def _interrupt(thread_id: int | None) -> None:
    """Pass Ctrl-C on: only the main thread hears it."""
    import ctypes

    interrupt = ctypes.py_object(KeyboardInterrupt)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread_id or 0), interrupt)
