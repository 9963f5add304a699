"""The limits on a line of statements. Saves keep to them too, so whatever is saved loads again."""

import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

from semantic_db import limits
from semantic_db.errors import FileError, Line
from semantic_db.files.streams import decode
from semantic_db.syntax.lines import has_too_many_tokens
from semantic_db.syntax.literal import literal_rule

if TYPE_CHECKING:
    from semantic_db.kernels.arrays import Bytes

RUN_BYTES = 1 << 20
# Far below the limit, so that only a line which spans pieces can pass it.
_PIECE_BYTES = 1 << 18
_FIRST_END = re.compile(rb"\n")
_LAST_END = re.compile(rb".*\n", re.DOTALL)


class _Gauge:
    def __init__(self) -> None:
        self._length = 0

    def overflows(self, piece: bytes | memoryview) -> bool:
        """Whether the line that earlier pieces began becomes too long in this one."""
        first = _FIRST_END.search(piece)
        length = self._length + (first.start() if first else len(piece))
        last = first and _LAST_END.match(piece)
        self._length = len(piece) - last.end() if last else length
        return length > limits.MAX_LINE_BYTES


def read_statements(name: str, file: BinaryIO, encoding: str) -> str:
    return decode(name, b"".join(_checked_pieces(name, file)), encoding)


def line_runs(name: str, file: BinaryIO, advance: Callable[[int], None]) -> "Iterator[Bytes]":
    """The rest of a real file in runs of whole lines, which all end in a line feed."""
    import numpy as np

    while run := file.read(min(RUN_BYTES, limits.MAX_LINE_BYTES)):
        begun = len(run) - run.rfind(b"\n") - 1
        if 0 < begun < len(run):
            file.seek(-begun, io.SEEK_CUR)
        elif begun:
            run += file.readline(limits.MAX_LINE_BYTES + 1 - begun)
            run, begun = run if run.endswith(b"\n") else run + b"\n", 0
            if len(run) - 1 > limits.MAX_LINE_BYTES:
                # Counting lines is slow, and only the error needs it.
                file.seek(0)
                deque(_checked_pieces(name, file), maxlen=0)
        advance(len(run) - begun)
        yield np.frombuffer(run, np.uint8, len(run) - begun)


def lines_of(name: str, stream: BinaryIO) -> Iterator[bytes]:
    """Each as soon as it has come. One that is too long may never end, so it ends the reading."""
    for number, line in enumerate(iter(lambda: stream.readline(limits.MAX_LINE_BYTES + 1), b""), 1):
        if len(line) - line.endswith(b"\n") > limits.MAX_LINE_BYTES:
            raise _too_long(name, number)
        yield line


class LoadableLines(io.RawIOBase):
    """Passes on what is written, unless a line is too long to be loaded again."""

    def __init__(self, name: str, file: BinaryIO) -> None:
        self._name, self._file, self._gauge = name, file, _Gauge()

    def write(self, data: Any) -> int:
        view = memoryview(data)
        for start in range(0, len(view), _PIECE_BYTES):
            if self._gauge.overflows(view[start : start + _PIECE_BYTES]):
                raise FileError(
                    f"cannot save {self._name}: a rule needs a line of more than {_limit()}, "
                    "which could not be loaded again; save it as .swb"
                )
        return self._file.write(data)


def parsable(text: str) -> str:
    """The text of some rules that are being saved, unless the grammar would refuse a line."""
    for line in text.split("\n") if len(text) > limits.MAX_TOKENS else ():
        if has_too_many_tokens(line) and not literal_rule(Line("", 0, line)):
            raise FileError(
                f"nothing was saved: a rule needs a line of more than {limits.MAX_TOKENS:,} kets "
                "and symbols, which could not be loaded again; save it as .swb"
            )
    return text


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    return iter(partial(file.read, _PIECE_BYTES), b"")


def _checked_pieces(name: str, file: BinaryIO) -> Iterator[bytes]:
    gauge, number = _Gauge(), 1
    for piece in _pieces(file):
        if gauge.overflows(piece):
            raise _too_long(name, number)
        number += piece.count(b"\n")
        yield piece


def _too_long(name: str, number: int) -> FileError:
    return FileError(
        f"{name}:{number}:1: this line is longer than {_limit()}; "
        "if it is a rule, spread it over several lines with +=>"
    )


def _limit() -> str:
    return f"{limits.MAX_LINE_BYTES >> 20} MB"
