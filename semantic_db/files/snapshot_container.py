"""The bytes of a snapshot: a header, a JSON manifest and raw arrays, all under checksums."""

import io
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import repeat
from struct import Struct
from threading import Lock
from typing import Any, BinaryIO
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from semantic_db import progress
from semantic_db.errors import FileError
from semantic_db.kernels.arrays import blocks, in_parallel, touch

Array = NDArray[Any]

VERSION = 2
MAGIC = b"\x89SWB\r\n\x1a\n"

# Each is followed by its own checksum. Every version starts with the first: magic and version.
_IDENTITY = Struct("<8sI")
# The sizes of the file and of the manifest, and the manifest's checksum.
_EXTENT = Struct("<QQI")
_CHECKSUM = Struct("<I")
_EXTENT_START = _IDENTITY.size + _CHECKSUM.size
_MANIFEST_START = _EXTENT_START + _EXTENT.size + _CHECKSUM.size
_ALIGNMENT = 64
_CHECKED_BYTES = 1 << 22
_NUMBER_TYPE = re.compile(r"[<|][iuf][1248]")

# Where a piece of an array starts, the room for it, and what gives its checksum.
_Place = tuple[int, memoryview, Callable[[memoryview], int | str]]


def write_container(file: BinaryIO, contexts: Any, arrays: list[Array]) -> None:
    arrays = [np.asarray(each, each.dtype.newbyteorder("<"), order="C") for each in arrays]
    contents = [each.reshape(-1).view(np.uint8).data for each in arrays]
    entries, size = [], 0
    for array, content in zip(arrays, contents, strict=True):
        sums = list(in_parallel(_xxh3, _pieces(content)))
        entries.append({"type": array.dtype.str, "shape": array.shape, "at": size, "xxh3": sums})
        size += len(content) + _padding(len(content))
    manifest = json.dumps({"contexts": contexts, "arrays": entries}, separators=(",", ":")).encode()
    manifest += b" " * _padding(_MANIFEST_START + len(manifest))
    extent = _EXTENT.pack(_MANIFEST_START + len(manifest) + size, len(manifest), crc32(manifest))
    for part in (_IDENTITY.pack(MAGIC, VERSION), extent):
        file.write(part + _CHECKSUM.pack(crc32(part)))
    file.write(manifest)
    with progress.task("writing the snapshot", size) as task:
        for content in contents:
            for piece in _pieces(content):
                task.advance(file.write(piece))
            file.write(bytes(_padding(len(content))))


@contextmanager
def opened(name: str, file: BinaryIO) -> Iterator[tuple[Any, list[Array]]]:
    """What `write_container` was given, with every byte checked.

    The arrays are copies. Mapped ones would change, or vanish, when the file is written over.
    """
    if not file.seekable():
        file = io.BytesIO(file.read())
    manifest, size = _checked_manifest(name, file)
    try:
        contents = json.loads(manifest)
        body = _Body(name, file, _MANIFEST_START + len(manifest), size)
        yield contents["contexts"], body.checked_arrays(contents["arrays"])
    except (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError):
        raise _damaged(name, "its parts do not fit together") from None


def _checked_manifest(name: str, file: BinaryIO) -> tuple[bytes, int]:
    """With the size of the file."""
    found = file.seek(0, os.SEEK_END)
    file.seek(0)
    data = file.read(_MANIFEST_START)
    if not data:
        raise FileError(f"{name} is empty, so it is not a snapshot")
    if not MAGIC.startswith(data[: len(MAGIC)]):
        raise FileError(
            f"{name} is not a snapshot, or its start is damaged; if it is text, rename it to .sw"
        )
    _, version = _header_part(name, data, _IDENTITY, 0)
    if version > VERSION:
        raise FileError(
            f"{name} is a snapshot of format version {version}, and this sdb reads up to version "
            f"{VERSION}; upgrade it, or have the newer sdb convert the file to .sw"
        )
    size, manifest_size, checksum = _header_part(name, data, _EXTENT, _EXTENT_START)
    if found < size:
        raise FileError(f"{name} is cut off: it has {found:,} of its {size:,} bytes")
    if found > size:
        raise _damaged(name, f"it has {found:,} bytes, and should have {size:,}")
    manifest = file.read(min(manifest_size, size))
    if crc32(manifest) != checksum:
        raise _damaged(name, "its manifest fails its checksum")
    return manifest, size


def _header_part(name: str, data: bytes, form: Struct, start: int) -> tuple[Any, ...]:
    end = start + form.size
    if len(data) < end + _CHECKSUM.size:
        raise FileError(f"{name} is cut off: it ends inside its header")
    if (crc32(data[start:end]),) != _CHECKSUM.unpack_from(data, end):
        raise _damaged(name, "its header fails its checksum")
    return form.unpack_from(data, start)


class _Body:
    """The part of a file from `start` up to `end`, which holds its arrays."""

    def __init__(self, name: str, file: BinaryIO, start: int, end: int) -> None:
        self._name, self._file = name, file
        self._start, self._size = start, end - start
        self._lock = Lock()

    def checked_arrays(self, entries: list[Any]) -> list[Array]:
        arrays, expected = [], []
        places: list[_Place] = []
        end = 0
        for entry in entries:
            start, (length,), kind = entry["at"], entry["shape"], entry["type"]
            if start != end + _padding(end) or not _NUMBER_TYPE.fullmatch(kind):
                raise ValueError
            end = start + length * np.dtype(kind).itemsize
            if not start <= end <= self._size:
                raise ValueError
            self._fill(end, padding := memoryview(bytearray(_padding(end))))
            if any(padding):
                raise _damaged(self._name, "the padding between its arrays is not blank")
            arrays.append(array := np.empty(length, kind))
            pieces = _pieces(array.view(np.uint8).data)
            # Version 1 has the slower checksum.
            checksum, sums = (crc32, entry["crc"]) if "crc" in entry else (_xxh3, entry["xxh3"])
            places += zip(range(start, end, _CHECKED_BYTES), pieces, repeat(checksum))
            expected += sums
        with progress.task(f"reading {self._name}", len(places)) as task:
            for found, wanted in zip(in_parallel(self._read, places), expected, strict=True):
                if found != wanted:
                    raise _damaged(self._name, "an array fails its checksum")
                task.advance()
        return [array.astype(array.dtype.newbyteorder("="), copy=False) for array in arrays]

    def _read(self, place: _Place) -> int | str:
        """Gives the checksum. One thread works it out while another reads."""
        start, piece, checksum = place
        # This needs no lock.
        touch(np.frombuffer(piece, np.uint8))
        self._fill(start, piece)
        return checksum(piece)

    def _fill(self, start: int, piece: memoryview) -> None:
        with self._lock:
            self._file.seek(self._start + start)
            if self._file.readinto(piece) < len(piece):  # type: ignore[attr-defined]
                raise FileError(f"{self._name} was cut off while it was being read; try again")


def _xxh3(piece: memoryview) -> str:
    return xxh3_64(piece).hexdigest()


def _pieces(content: memoryview) -> list[memoryview]:
    return [content[block] for block in blocks(len(content), _CHECKED_BYTES)]


def _padding(size: int) -> int:
    return -size % _ALIGNMENT


def _damaged(name: str, cause: str) -> FileError:
    return FileError(f"{name} is damaged: {cause}; restore it from a copy, or make it again")
