"""Deep recursion within Python's recursion limit, which belongs to the host program.

The limit counts the frames of one stack, so work that finds its stack deep carries on in another:
a greenlet. That runs in the same thread, so Ctrl-C, locks and thread-local data work as usual.
"""

import sys
from collections.abc import Callable
from functools import partial, wraps
from threading import local
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

if TYPE_CHECKING:
    from greenlet import greenlet

Result = TypeVar("Result")
Given = ParamSpec("Given")

# Well under the default limit of 1,000, which must also cover the host's own frames, those added
# between two looks at the stack, and whatever a built-in calls or imports.
_FRAMES_PER_STACK = 150
# Each new stack starts as deep as the host was. A host with less room than this gets short stacks.
_AMPLE_ROOM, _FRAMES_PER_SHORT_STACK = 400, 10
# A look at the stack takes about a microsecond, and a step onto a new one far longer.
LEVELS_PER_LOOK = 8


class _Recursion(local):
    level = 0
    frames_per_stack = _FRAMES_PER_STACK


_recursion = _Recursion()


def is_stack_deep(frames: int = 0) -> bool:
    try:
        sys._getframe(frames or _recursion.frames_per_stack)
    except ValueError:
        return False
    return True


def with_room(work: Callable[[], Result]) -> Result:
    """Do the work, on another stack if this one is deep."""
    if not is_stack_deep():
        return work()
    stacks = SpareStacks()
    try:
        return stacks.run(work)
    finally:
        stacks.release()


def from_host(work: Callable[[], Result]) -> Result:
    """Do the work that the host asks for: on its own stack, unless that is nearly full."""
    if not is_stack_deep(sys.getrecursionlimit() - _AMPLE_ROOM):
        return work()
    usual, _recursion.frames_per_stack = _recursion.frames_per_stack, _FRAMES_PER_SHORT_STACK
    try:
        return with_room(work)
    finally:
        _recursion.frames_per_stack = usual


def recursive(function: Callable[Given, Result]) -> Callable[Given, Result]:
    """Let a function call itself to any depth. Mark one function in each circle of calls."""

    @wraps(function)
    def counted(*given: Given.args, **keywords: Given.kwargs) -> Result:
        level = _recursion.level = _recursion.level + 1
        try:
            if level % LEVELS_PER_LOOK:
                return function(*given, **keywords)
            return with_room(partial(function, *given, **keywords))
        finally:
            _recursion.level = level - 1

    return counted


class SpareStacks:
    """They are kept until `release`, because a loop may step onto the same one a million times."""

    def __init__(self) -> None:
        self._next: dict[greenlet, greenlet] = {}
        self._starter: greenlet | None = None

    def run(self, work: Callable[[], Result]) -> Result:
        """Do the work on the stack after this one."""
        import greenlet

        current = greenlet.getcurrent()
        # Whoever left the host's stack first has the shallowest starter.
        owner = getattr(current, "spare_stacks", self)
        stack = owner._next.get(current)
        if stack is None or stack.dead:
            stack = owner._next[current] = greenlet.greenlet(_serve)
            vars(stack)["spare_stacks"] = owner
            if owner._starter is None or owner._starter.dead:
                owner._starter = greenlet.greenlet(_start_stacks)
            owner._starter.parent = current
            owner._starter.switch(stack)
        stack.gr_context = current.gr_context
        result: Result = stack.switch(work)
        return result

    def release(self) -> None:
        self._starter = None
        # Newest first: each holds the one before, so the other order would free them recursively.
        while self._next:
            self._next.popitem()


def _start_stacks(stack: "greenlet") -> None:
    """A greenlet inherits the depth of the one that starts it, so this one starts them all."""
    while True:
        stack = stack.switch()


def _serve() -> None:
    """Do each piece of work that the stack before hands over. An exception goes back there too."""
    from greenlet import getcurrent

    caller: Any = getcurrent().parent

    def serve() -> None:
        work = caller.switch()
        while True:
            work = caller.switch(work())

    try:
        with_room_for_frames(serve)
    except BaseException as failure:
        # A traceback through every stack could run to 100,000 lines.
        failure.__traceback__ = None
        raise


def with_room_for_frames(work: Callable[[], Result]) -> Result:
    """Do the work with memory to hand for a whole stack of frames.

    CPython keeps frames in 16 KB chunks, and maps and unmaps one each time a recursion crosses the
    edge, which can double its time. This function claims a frame of 32 KB that it never uses, and
    so earns a chunk of twice that size.
    """
    return work()


with_room_for_frames.__code__ = with_room_for_frames.__code__.replace(co_stacksize=(1 << 12) + 1)
