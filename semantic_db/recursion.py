"""Room for deep recursion.

Rules may nest far deeper than one thread's stack can safely hold, so every few thousand frames
the evaluator carries on in a new thread while the old one waits.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TypeVar

Result = TypeVar("Result")

# How often the stack is looked at. So many calls of the deepest body must fit in the frames left.
CALLS_PER_STACK = 25
_FRAMES_PER_STACK = 4_000
_PYTHON_FRAMES = 24_000
_M_ARENA_MAX = -8


def allow_deep_calls() -> None:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _PYTHON_FRAMES))


def with_room_for_frames(work: Callable[[], Result]) -> Result:
    """Do the work with half a megabyte of frames to hand.

    CPython keeps frames in 16 KB chunks, and maps and unmaps one each time a recursion crosses
    the edge, which can take a third of its time. This function's own huge frame earns a chunk of
    twice the size.
    """
    return work()


with_room_for_frames.__code__ = with_room_for_frames.__code__.replace(co_stacksize=(1 << 16) + 1)


def on_fresh_stack(work: Callable[[], Result]) -> Result:
    """Do the work in a new thread, unless this one still has plenty of room."""
    return _in_new_thread(work) if _is_deep() else work()


def _is_deep() -> bool:
    try:
        sys._getframe(_FRAMES_PER_STACK)
    except ValueError:
        return False
    return True


def _in_new_thread(work: Callable[[], Result]) -> Result:
    import threading

    _share_one_heap()
    results: list[Result] = []
    failures: list[BaseException] = []
    has_begun = is_cancelled = False
    done = threading.Event()

    def run() -> None:
        nonlocal has_begun
        try:
            has_begun = True
            if not is_cancelled:
                results.append(work())
        except BaseException as failure:
            failures.append(failure.with_traceback(None))
        finally:
            done.set()

    thread = threading.Thread(target=run, daemon=True)
    try:
        thread.start()
        # A timed wait, because an endless one would never notice an interrupt from above.
        while not done.wait(0.005):
            pass
    except RuntimeError:
        raise MemoryError from None
    except KeyboardInterrupt:
        is_cancelled = True
        if has_begun and not done.is_set():
            _interrupt(thread.ident)
            thread.join()
        raise
    if failures:
        raise failures[0]
    return results[0]


@cache
def _share_one_heap() -> None:
    """glibc reserves 64 MB for each thread's heap, which soon exhausts a capped address space."""
    if sys.platform == "linux":
        import ctypes
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            with suppress(AttributeError):
                ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _interrupt(thread_id: int | None) -> None:
    """Pass Ctrl-C on: only the main thread hears it."""
    import ctypes

    interrupt = ctypes.py_object(KeyboardInterrupt)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread_id or 0), interrupt)
