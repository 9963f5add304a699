"""`.gz` around a text format."""

import gzip
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

from semantic_db.errors import FileError
from semantic_db.limits import MAX_EXPANDED_BYTES

_PIECE_BYTES = 1 << 22
# Most of the gain of the highest level, in a fraction of its time.
_LEVEL = 4


@contextmanager
def expanded(name: str, file: BinaryIO) -> Iterator[BinaryIO]:
    """A temporary file with the whole text, so that damage is found before anything is learned."""
    with tempfile.TemporaryFile() as text, gzip.GzipFile(fileobj=file, mode="rb") as packed:
        try:
            while piece := packed.read(_PIECE_BYTES):
                if text.tell() + len(piece) > MAX_EXPANDED_BYTES:
                    raise FileError(f"{name} expands to more than {MAX_EXPANDED_BYTES >> 30} GB")
                text.write(piece)
        except (gzip.BadGzipFile, zlib.error, EOFError) as damage:
            raise FileError(f"{name} is not a whole gzip file: {damage}") from None
        text.seek(0)
        yield cast(BinaryIO, text)


@contextmanager
def compressing(file: BinaryIO) -> Iterator[BinaryIO]:
    # With no name or time in the header, the same text always gives the same bytes.
    with gzip.GzipFile("", "wb", _LEVEL, file, mtime=0) as packed:
        yield cast(BinaryIO, packed)
