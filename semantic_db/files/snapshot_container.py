"""The bytes of a snapshot: a header, a JSON manifest and raw arrays, all under checksums."""

import json
import mmap
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from struct import Struct
from typing import Any, BinaryIO
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from semantic_db import progress
from semantic_db.errors import FileError
from semantic_db.kernels.arrays import blocks, in_parallel

Array = NDArray[Any]

VERSION = 1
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


def write_container(file: BinaryIO, contexts: Any, arrays: list[Array]) -> None:
    arrays = [np.asarray(each, each.dtype.newbyteorder("<"), order="C") for each in arrays]
    contents = [each.reshape(-1).view(np.uint8).data for each in arrays]
    entries, size = [], 0
    for array, content in zip(arrays, contents, strict=True):
        sums = list(in_parallel(crc32, _pieces(content)))
        entries.append({"type": array.dtype.str, "shape": array.shape, "at": size, "crc": sums})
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
    """What `write_container` was given, with every byte checked. The arrays outlive the block."""
    data = _mapped(file)
    manifest = _checked_manifest(name, data)
    try:
        contents = json.loads(manifest)
        body = data[_MANIFEST_START + len(manifest) :]
        yield contents["contexts"], _checked_arrays(name, contents["arrays"], body)
    except (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError):
        raise _damaged(name, "its parts do not fit together") from None


def _mapped(file: BinaryIO) -> memoryview:
    status = os.fstat(file.fileno())
    # Windows would refuse to save over a file that is mapped.
    if os.name == "nt" or not stat.S_ISREG(status.st_mode) or not status.st_size:
        return memoryview(file.read())
    return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def _checked_manifest(name: str, data: memoryview) -> bytes:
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
    if len(data) < size:
        raise FileError(f"{name} is cut off: it has {len(data):,} of its {size:,} bytes")
    if len(data) > size:
        raise _damaged(name, f"it has {len(data):,} bytes, and should have {size:,}")
    manifest = bytes(data[_MANIFEST_START : _MANIFEST_START + manifest_size])
    if crc32(manifest) != checksum:
        raise _damaged(name, "its manifest fails its checksum")
    return manifest


def _header_part(name: str, data: memoryview, form: Struct, start: int) -> tuple[Any, ...]:
    end = start + form.size
    if len(data) < end + _CHECKSUM.size:
        raise FileError(f"{name} is cut off: it ends inside its header")
    if (crc32(data[start:end]),) != _CHECKSUM.unpack_from(data, end):
        raise _damaged(name, "its header fails its checksum")
    return form.unpack_from(data, start)


def _checked_arrays(name: str, entries: list[Any], body: memoryview) -> list[Array]:
    arrays, pieces, expected = [], [], []
    end = 0
    for entry in entries:
        start, (length,) = entry["at"], entry["shape"]
        if start != end + _padding(end) or length < 0 or not _NUMBER_TYPE.fullmatch(entry["type"]):
            raise ValueError
        array = np.frombuffer(body, np.dtype(entry["type"]), length, start)
        end = start + array.nbytes
        if any(body[end : end + _padding(end)]):
            raise _damaged(name, "the padding between its arrays is not blank")
        arrays.append(array.astype(array.dtype.newbyteorder("="), copy=False))
        pieces += _pieces(body[start:end])
        expected += entry["crc"]
    with progress.task(f"checking {name}", len(pieces)) as task:
        for found, wanted in zip(in_parallel(crc32, pieces), expected, strict=True):
            if found != wanted:
                raise _damaged(name, "an array fails its checksum")
            task.advance()
    return arrays


def _pieces(content: memoryview) -> list[memoryview]:
    return [content[block] for block in blocks(len(content), _CHECKED_BYTES)]


def _padding(size: int) -> int:
    return -size % _ALIGNMENT


def _damaged(name: str, cause: str) -> FileError:
    return FileError(f"{name} is damaged: {cause}; restore it from a copy, or make it again")
