"""Unpacking a bz2 file on every core. Python's own reader takes one."""

import os
import re
from collections.abc import Generator
from itertools import pairwise
from typing import BinaryIO

import indexed_bzip2

from semantic_db.files.streams import size_of
from semantic_db.kernels.arrays import WORKERS

# A block starts with a mark of 48 bits and its checksum. A stream ends with this mark and theirs.
_END_MARK, _MARK_AND_CHECKSUM_BITS = 0x177245385090, 80
# Between two streams' blocks: any empty streams, and a header.
_GAP = re.compile(rb"(BZh[1-9]\x17rE8P\x90\0{4})*(BZh[1-9])?")
_LONGEST_GAP = 1 << 10


class Unpacker:
    """Damage is an `OSError`, as in Python's reader."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        # How many of the file's bytes have been unpacked.
        self.place = 0

    def pieces(self, size: int) -> Generator[bytes, None, None]:
        if not b"BZh".startswith(self._read(0, 3)):
            raise OSError("it does not start like one")
        os.lseek(self._file.fileno(), 0, os.SEEK_SET)
        try:
            with indexed_bzip2.open(self._file.fileno(), WORKERS) as reader:
                while piece := self._next(reader, size):
                    yield piece
                marks = sorted(reader.block_offsets())
        except (RuntimeError, ValueError) as damage:
            is_cut = "End of file" in str(damage)
            cut = f"it is cut off after {size_of(self._file):,} bytes"
            raise OSError(cut) if is_cut else _damaged(self.place) from None
        self._check(marks)

    def _next(self, reader: "indexed_bzip2.IndexedBzip2File", size: int) -> bytes:
        try:
            return bytes(reader.read(size))
        finally:
            self.place = reader.tell_compressed() // 8

    def _check(self, marks: list[int]) -> None:
        """The library finds blocks by their marks, so it passes over one whose mark is damaged.

        `marks` are offsets in bits, and the last is where it stopped.
        """
        combined = start = 0
        for at, following in pairwise([*marks[:-1], 8 * size_of(self._file)]):
            bits = int.from_bytes(self._read(at // 8, 11).ljust(11, b"\0")) >> (8 - at % 8)
            mark, checksum = divmod(bits % (1 << _MARK_AND_CHECKSUM_BITS), 1 << 32)
            if mark != _END_MARK:
                combined = (combined << 1 | combined >> 31) % (1 << 32) ^ checksum
                continue
            if checksum != combined:
                raise _damaged(start)
            combined, start = 0, -(-(at + _MARK_AND_CHECKSUM_BITS) // 8)
            if not _GAP.fullmatch(self._read(start, min(following // 8 - start, _LONGEST_GAP))):
                raise _damaged(start)

    def _read(self, start: int, size: int) -> bytes:
        os.lseek(self._file.fileno(), start, os.SEEK_SET)
        return os.read(self._file.fileno(), max(size, 0))


def _damaged(place: int) -> OSError:
    return OSError(f"it is damaged after byte {place:,}")
