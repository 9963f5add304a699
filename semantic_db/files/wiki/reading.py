"""Streaming a dump's parts: unpacking them, cutting them into runs, and sharing those out."""

import pickle
import subprocess
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import BinaryIO, NamedTuple

from semantic_db import limits
from semantic_db.errors import FileError
from semantic_db.files.streams import decode_pieces, is_utf8, python_running, size_of, unpacked
from semantic_db.files.wiki import pages
from semantic_db.files.wiki.bzip2 import Unpacker
from semantic_db.files.wiki.pages import Pages, Run
from semantic_db.files.wiki.titles import Wiki
from semantic_db.kernels.arrays import WORKERS

RUN_BYTES = 1 << 21
# So many runs take about as long as starting other processes does.
RUNS_READ_HERE = 4
_PAGE_END = b"</page>"


class Part(NamedTuple):
    name: str
    file: BinaryIO
    compression: str


def runs_of(
    part: Part, encoding: str, advance: Callable[[int], None]
) -> Generator[Run, None, None]:
    """`advance` is told of the bytes of the file that have been read."""
    run, waiting, size = Run(part.name, b"", 1, True, False), list[bytes](), 0
    with closing(_pieces(part, advance)) as packed:
        pieces: Iterator[bytes] = packed
        if not is_utf8(encoding):
            pieces = map(str.encode, decode_pieces(part.name, packed, encoding))
        line, is_first = 1, True
        try:
            for piece in pieces:
                before, mark, after = piece.rpartition(_PAGE_END)
                if mark:
                    run = Run(part.name, b"".join([*waiting, before, mark]), line, is_first, False)
                    yield run
                    line, is_first, waiting, size = line + run.data.count(b"\n"), False, [], 0
                waiting.append(after)
                if (size := size + len(after)) > limits.MAX_WIKI_PAGE_BYTES:
                    run = run._replace(data=run.data + waiting[0])
                    raise FileError(
                        f"{part.name} has a page of more than {limits.MAX_WIKI_PAGE_BYTES >> 20} "
                        "MB, which no article is without its history"
                    )
        except FileError as fault:
            where = f"; reading stopped at line {line:,}{run.after_page(len(run.data))}"
            raise FileError(fault.message + where * bool(run.data)) from None
    yield Run(part.name, b"".join(waiting), line, is_first, True)


def _pieces(part: Part, advance: Callable[[int], None]) -> Generator[bytes, None, None]:
    name, file, compression = part
    with ExitStack() as held:
        pieces: Iterator[bytes] = iter(partial(file.read, RUN_BYTES), b"")
        done, place = 0, file.tell if size_of(file) else lambda: 0
        if compression == ".bz2" and size_of(file):
            unpacker = Unpacker(file)
            pieces, place = (
                held.enter_context(closing(unpacker.pieces(RUN_BYTES))),
                lambda: unpacker.place,
            )
            pieces = unpacked(name, file, compression, True, pieces)
        elif compression:
            pieces = unpacked(name, file, compression, True)
        for piece in pieces:
            advance(-done + (done := place()))
            yield piece


class Readers:
    """Other processes, one for each thread that asks at once: Python's threads would take turns."""

    def __init__(self) -> None:
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._started: list[subprocess.Popen[bytes]] = []

    def pages_in(self, number: int, run: Run, wiki: Wiki) -> Pages:
        """`number` counts the runs."""
        if number < RUNS_READ_HERE or WORKERS == 1:
            return pages.pages_in(run, wiki)
        process = self._borrow()
        assert process.stdin and process.stdout
        try:
            pickle.dump((run, wiki), process.stdin)
            process.stdin.flush()
            answer: Pages | str = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise FileError(f"cannot read {run.name}: a process that helped was stopped") from None
        self._idle.put(process)
        if isinstance(answer, str):
            raise FileError(answer)
        return answer

    def close(self) -> None:
        for process in self._started:
            with suppress(OSError), process:
                process.kill()

    def _borrow(self) -> "subprocess.Popen[bytes]":
        with suppress(Empty):
            return self._idle.get_nowait()
        command, environment = python_running("-c", f"from {pages.__name__} import serve; serve()")
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment
        )
        self._started.append(process)
        return process
