"""What the command does about its own process: closed output, and signals."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf
from pathlib import Path
from typing import Any, TextIO

_ENDING_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


class _Outlet(io.FileIO):
    """Once its reader has left, it discards what is written, up to `allowance` bytes."""

    allowance = inf

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            self.allowance -= len(data)
            if self.allowance < 0:
                # The flush on the way out must not fail too.
                self.allowance = inf
                raise
            return len(data)


def prepare_streams() -> None:
    sys.stdout, sys.stderr = _prepared(sys.stdout), _prepared(sys.stderr)


def stop_when_unread(allowance: int = 0) -> None:
    """Nothing but printing is left: past so many unread bytes, raise `BrokenPipeError`."""
    buffer = getattr(sys.stdout, "buffer", None)
    if isinstance(outlet := getattr(buffer, "raw", buffer), _Outlet):
        outlet.allowance = allowance


def _prepared(stream: TextIO | None) -> TextIO:
    # A stream that was closed before we started is None.
    stream = stream or open(os.devnull, "w")  # noqa: SIM115
    if not isinstance(stream, io.TextIOWrapper):
        return stream
    if stream in (sys.__stdout__, sys.__stderr__) and not (stream.isatty() or stream.seekable()):
        outlet = _Outlet(stream.fileno(), "w", closefd=False)
        stream = io.TextIOWrapper(
            outlet if isinstance(stream.buffer, io.RawIOBase) else io.BufferedWriter(outlet),
            line_buffering=stream.line_buffering,
            write_through=stream.write_through,
        )
    stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    return stream


@contextmanager
def removed_if_terminated(path: Path) -> Iterator[None]:
    """A Python handler must wait for a long call to return, so only this block has one."""

    def die(number: int, frame: object) -> None:
        with suppress(OSError):
            path.unlink()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    # One that is ignored, as under nohup, stays so.
    fatal = [each for each in _ENDING_SIGNALS if signal.getsignal(each) == signal.SIG_DFL]
    try:
        for each in fatal:
            signal.signal(each, die)
        yield
    finally:
        for each in fatal:
            signal.signal(each, signal.SIG_DFL)


@contextmanager
def children_deaf_to_interrupts() -> Iterator[None]:
    """Ctrl-C reaches every process of a terminal. Those started in this block leave it to us."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
