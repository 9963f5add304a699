"""From a file's name to its text: paths, system errors, `.gz` and encodings."""

import codecs
import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from semantic_db.errors import FileError
from semantic_db.limits import MAX_COMPRESSION_RATIO, MAX_EXPANDED_BYTES, most_expanded
from semantic_db.text.messages import closest_file, did_you_mean

if TYPE_CHECKING:
    from semantic_db.kernels.arrays import Bytes

ENCODING_ADVICE = "save it as UTF-8 text, or name its encoding with --encoding"
_PIECE_BYTES = 1 << 22
# Most of the gain of the highest level, in a fraction of its time.
_GZIP_LEVEL = 4


def expanded(name: str) -> Path:
    """The path that a user means by a name, which may start with `~`."""
    if not name or "\0" in name:
        raise FileError(f"{name!r} is not a file name")
    return Path(os.path.expanduser(name))


@contextmanager
def explained(action: str) -> Iterator[None]:
    """Turn a failure of the operating system into an error that says what was being done."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as failure:
        cause = failure.strerror or str(failure)
        is_missing = isinstance(failure, FileNotFoundError) and failure.filename
        advice = did_you_mean(closest_file(Path(failure.filename))) if is_missing else ""
        raise FileError(f"{action}: {cause[:1].lower()}{cause[1:]}{advice}") from None


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def opened(name: str) -> Iterator[BinaryIO]:
    """What the named file holds, decompressed if it ends in `.gz`."""
    path = expanded(name)
    with (
        explained(f"cannot read {name}"),
        path.open("rb") as file,
        decompressed(name, file) if is_gzip(path) else file as content,
    ):
        yield content


@contextmanager
def decompressed(name: str, file: BinaryIO) -> Iterator[BinaryIO]:
    """A temporary file with the whole text, so that damage is found before anything is learned."""
    import gzip
    import tempfile
    import zlib

    counted, size = _Counted(file), size_of(file)
    with tempfile.TemporaryFile() as text, gzip.open(counted) as packed:
        try:
            while piece := packed.read(_PIECE_BYTES):
                if text.tell() + len(piece) > (most := most_expanded(size or counted.count)):
                    raise too_compressed(name, most, "unpack it with gunzip")
                text.write(piece)
        except (gzip.BadGzipFile, zlib.error, EOFError) as damage:
            raise FileError(f"{name} is not a whole gzip file: {damage}") from None
        text.seek(0)
        yield cast(BinaryIO, text)


def too_compressed(name: str, most: int, remedy: str) -> FileError:
    return FileError(
        f"{name} expands to more than {most >> 20:,} MB, the limit for a file of its size; "
        f"if you trust it, {remedy}"
    )


@contextmanager
def compressing(name: str, file: BinaryIO) -> Iterator[BinaryIO]:
    """What is written keeps to the limits of `decompressed`."""
    import gzip

    counted = _Counted(file)
    # With no name or time in the header, the same text always gives the same bytes.
    with gzip.GzipFile("", "wb", _GZIP_LEVEL, counted, mtime=0) as text:
        yield cast(BinaryIO, text)
        size = text.tell()
    if size > MAX_EXPANDED_BYTES:
        raise FileError(
            f"cannot save {name}: it would expand to more than {MAX_EXPANDED_BYTES >> 30} GB, "
            "and could not be loaded again; save it without .gz"
        )
    if size > most_expanded(counted.count):
        # Readers of gzip skip zeros at the end.
        file.write(bytes(size // MAX_COMPRESSION_RATIO + 1 - counted.count))


class _Counted(io.RawIOBase):
    """Counts the bytes that pass, which a pipe cannot tell."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self.count = file, 0

    def read(self, size: int = -1) -> bytes:
        self.count += len(data := self._file.read(size))
        return data

    def write(self, data: Any) -> int:
        self.count += (count := self._file.write(data))
        return count


def size_of(file: BinaryIO) -> int:
    """0 for a pipe."""
    return os.fstat(file.fileno()).st_size


def read_text(name: str, encoding: str = "utf-8") -> str:
    with opened(name) as file:
        return decode(name, file.read(), encoding)


def read_padded(file: BinaryIO, size: int) -> "Bytes":
    """The bytes as the scanners need them: with a line feed after them, and then some slack."""
    import numpy as np

    from semantic_db.kernels.labels import SLACK

    buffer = np.empty(size + 1 + SLACK, np.uint8)
    size = file.readinto(buffer.data[:size])  # type: ignore[attr-defined]
    buffer[size:] = ord("\n")
    return buffer[: size + 1 + SLACK]


def _codec(encoding: str) -> str:
    """The codec to read with. For UTF-8 that is the one which skips a byte-order mark."""
    try:
        b"a".decode(encoding, "ignore")
    except (LookupError, ValueError):
        raise FileError(f"'{encoding}' is not a text encoding") from None
    name = codecs.lookup(encoding).name
    return "utf-8-sig" if name == "utf-8" else name


def is_utf8(encoding: str) -> bool:
    return _codec(encoding) == "utf-8-sig"


def decode(name: str, data: bytes | memoryview, encoding: str = "utf-8") -> str:
    try:
        return str(data, _codec(encoding))
    except UnicodeError as fault:
        raise _not_text(name, encoding, fault) from None


def decode_pieces(name: str, pieces: Iterable[bytes], encoding: str) -> Iterator[str]:
    """`decode` for a file too long to hold, with every line end made a line feed."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(_codec(encoding))(), True)
    line = column = 1
    for data in chain(pieces, [b""]):
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as fault:
            raise _not_text(name, encoding, fault, line, column) from None
        line, column = _after(text, line, column)
        yield text


def _not_text(
    name: str, encoding: str, fault: UnicodeError, line: int = 1, column: int = 1
) -> FileError:
    """The line and column are those at which the decoder began."""
    culprit = "this"
    if isinstance(fault, UnicodeDecodeError):
        culprit = f"byte 0x{fault.object[fault.start]:02X}"
        line, column = _after(fault.object[: fault.start].decode(errors="replace"), line, column)
    return FileError(
        f"{name}:{line}:{column}: {culprit} is not {encoding.upper()}; "
        f"the file may be UTF-16, Latin-1 or binary; {ENCODING_ADVICE}"
    )


def _after(text: str, line: int, column: int) -> tuple[int, int]:
    breaks = text.count("\n")
    return line + breaks, len(text) - text.rfind("\n") if breaks else column + len(text)
