"""Millions of short texts as places in one byte buffer: hashing, comparing and copying them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from struct import unpack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semantic_db.kernels.arrays import (
    Bools,
    Bytes,
    Ints,
    offsets_of,
    run_starts,
)

Words = NDArray[np.uint64]

# Texts are read eight bytes at a time, so a buffer ends with this many spare bytes.
SLACK = 8

_MULTIPLIER = 0x9E3779B97F4A7C15
_MIX_SHIFT = 29
_WORD = (1 << 64) - 1
# A last word is filled up with 0xFF, which UTF-8 never holds: equal words mean equal texts.
_FILLERS = np.array([_WORD << 8 * kept & _WORD for kept in range(8)], np.uint64)


@dataclass(frozen=True)
class Spans:
    buffer: Bytes
    starts: Ints
    lengths: Ints

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Spans":
        encoded = [text.encode() for text in texts]
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        buffer = np.frombuffer(b"".join([*encoded, bytes(SLACK)]), np.uint8)
        return cls(buffer, offsets_of(lengths)[:-1], lengths)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: slice | Ints | Bools) -> "Spans":
        return Spans(self.buffer, self.starts[chosen], self.lengths[chosen])

    def texts(self) -> list[str]:
        view = self.buffer.data
        bounds = zip(self.starts.tolist(), (self.starts + self.lengths).tolist(), strict=True)
        return [str(view[start:end], "utf-8") for start, end in bounds]

    def hashes(self) -> Words:
        """A 64-bit hash of each text, best in its high bits. `hash_of` gives the same."""
        result = np.empty(len(self), np.uint64)
        for count, chosen in _groups(self.lengths >> 3):
            words = self._words(chosen, count + 1)
            words[:, -1] |= _FILLERS.take(self.lengths.take(chosen) & 7)
            words ^= words >> np.uint64(_MIX_SHIFT)
            result[chosen] = words @ _multipliers(count + 1)
        return result

    def equal(self, other: "Spans") -> Bools:
        """Whether each text is the same as the one in the same place of `other`."""
        same: Bools = self.lengths == other.lengths
        lengths = np.minimum(self.lengths, other.lengths)
        for count, chosen in _groups(lengths >> 3):
            differences = self._words(chosen, count + 1)
            differences ^= other._words(chosen, count + 1)
            differences[:, -1] &= ~_FILLERS.take(lengths.take(chosen) & 7)
            if differences.max():
                same[chosen[differences.any(axis=1)]] = False
        return same

    def start_with(self, prefix: str) -> Bools:
        wanted = np.void(prefix.encode())
        found: Bools = self.lengths >= wanted.itemsize
        if wanted.itemsize and found.any():
            found[found] = windows(self.buffer, wanted.itemsize)[self.starts[found]] == wanted
        return found

    def copy_to(self, target: Bytes, starts: Ints, spill: int = 0) -> None:
        """Copy each text to its start. It is quicker if 3 or 7 bytes after each may be spoilt."""
        sources = self.starts.astype(np.intp, copy=False)
        for length, chosen in _groups((self.lengths + spill) & ~spill if spill else self.lengths):
            if length:
                texts = windows(self.buffer, length)[sources[chosen]]
                windows(target, length)[starts[chosen]] = texts

    def _words(self, chosen: Ints, count: int) -> Words:
        """A row of `count` words from the start of each chosen text."""
        starts = self.starts.take(chosen).astype(np.intp, copy=False)
        return windows(self.buffer, 8 * count)[starts].view("<u8").reshape(-1, count)


def hash_of(text: bytes) -> int:
    count = len(text) // 8 + 1
    total = 0
    words: Sequence[int] = unpack(f"<{count}Q", text.ljust(8 * count, b"\xff"))
    for word in reversed(words):
        total = (total + (word ^ word >> _MIX_SHIFT)) * _MULTIPLIER & _WORD
    return total


def windows(buffer: Bytes, width: int) -> NDArray[Any]:
    """A view whose item i is the `width` bytes from i on, so one index moves a whole text."""
    return np.ndarray((len(buffer) - width + 1,), f"V{width}", buffer, strides=(1,))


@lru_cache(maxsize=64)
def _multipliers(count: int) -> Words:
    return np.full(count, _MULTIPLIER, np.uint64).cumprod()


def _groups(sizes: Ints) -> Iterator[tuple[int, Ints]]:
    """Each distinct size, with the places that have it."""
    if not len(sizes):
        return
    smallest, largest = int(sizes.min()), int(sizes.max())
    if smallest == largest:
        yield smallest, np.arange(len(sizes))
        return
    # On narrow integers a stable sort is a radix sort.
    narrow = sizes.astype(np.min_scalar_type(largest))
    order = narrow.argsort(kind="stable")
    ordered = narrow.take(order)
    starts = run_starts(ordered).tolist()
    for start, end in zip(starts, [*starts[1:], len(order)], strict=True):
        yield int(ordered[start]), order[start:end]
