"""Labels as bytes in one buffer: spans of it, the table that numbers them, and orders of them."""

from bisect import bisect_left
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
    blocks,
    first_mentions,
    for_each,
    gather,
    in_parallel,
    offsets_of,
    ranges,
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
        """Whether each text is the same as the one at the same index of `other`."""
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
    """Each distinct size, with the indexes that have it."""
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


_TAG_SHIFT = np.uint64(32)
_TAG = np.uint64(0xFFFFFFFF) << _TAG_SHIFT


class LabelTable:
    """Labels end to end in one buffer. It only grows, so a number never changes its meaning.

    Each of the ascending `keys` is a *tag*, the high 32 bits of a label's hash, above the label's
    number. A hash only ever suggests a label: the bytes decide.
    """

    # Names the form of `keys` in a snapshot. It changes by itself when the hash does.
    KEYS_LAYOUT = f"tag32-number32-{hash_of('a label of some léngth'.encode()):x}"

    def __init__(self) -> None:
        self.buffer: Bytes = np.zeros(SLACK, np.uint8)
        self.offsets: Ints = np.zeros(1, np.int64)
        # `offsets` with spare room after them.
        self._offset_room: Ints = self.offsets
        # The newest keys are kept apart, so that adding a few does not move all the others.
        self._keys: Words = np.zeros(0, np.uint64)
        self._new_keys = self._keys
        # What a search for names has built from the labels.
        self.indexes: dict[str, Any] = {}

    @classmethod
    def of(cls, buffer: Bytes, offsets: Ints, keys: Words | None = None) -> "LabelTable":
        """A table over distinct labels that already lie end to end."""
        table = cls()
        if len(buffer) < offsets[-1] + SLACK:
            buffer = np.concatenate((buffer, table.buffer))
        table.buffer, table.offsets, table._offset_room = buffer, offsets, offsets
        if keys is None:
            tags = in_parallel(lambda part: table.spans(part).hashes() & _TAG, blocks(len(table)))
            keys = np.concatenate([table._keys, *tags]) | np.arange(len(table), dtype=np.uint64)
            keys.sort()
        table._keys = keys
        return table

    @property
    def keys(self) -> Words:
        return _merged(self._keys, self._new_keys)

    def take(self, ids: Ints) -> "LabelTable":
        """A new table of these distinct labels, numbered in this order."""
        spans = self.spans(ids)
        offsets = offsets_of(spans.lengths)
        buffer = np.zeros(int(offsets[-1]) + SLACK, np.uint8)
        for_each(lambda part: spans[part].copy_to(buffer, offsets[part]), blocks(len(ids)))
        return LabelTable.of(buffer, offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def spans(self, ids: Ints | slice = slice(None)) -> Spans:
        if not isinstance(ids, slice):
            ids = ids.astype(np.intp, copy=False)
        starts = self.offsets[:-1][ids]
        return Spans(self.buffer, starts, self.offsets[1:][ids] - starts)

    def text(self, number: int) -> str:
        start, end = self.offsets.data[number : number + 2]
        return str(self.buffer.data[start:end], "utf-8")

    def texts(self, ids: Ints) -> list[str]:
        return self.spans(ids).texts()

    def find(self, label: str) -> int:
        """The label's number, or -1."""
        wanted = label.encode()
        tag = hash_of(wanted) >> 32
        offsets = self.offsets.data
        for run in (self._keys, self._new_keys):
            keys = run.data
            at = bisect_left(keys, tag << 32)
            while at < len(keys) and keys[at] >> 32 == tag:
                number = keys[at] & 0xFFFFFFFF
                if self.buffer.data[offsets[number] : offsets[number + 1]] == wanted:
                    return number
                at += 1
        return -1

    def find_all(self, labels: Iterable[str]) -> Ints:
        return np.array([self.find(label) for label in labels], np.int32)

    def intern_texts(self, labels: Iterable[str]) -> Ints:
        return self.intern(Spans.of(labels))

    def intern(self, spans: Spans) -> Ints:
        """The number of each text. New ones are numbered in order of first mention."""
        if not len(spans):
            return np.zeros(0, np.int32)
        ids, is_added, keys = self._number_by_hash(spans)
        self._append(spans, np.flatnonzero(is_added), keys)

        def find_impostors(block: slice) -> Ints:
            repeats: Ints = (~is_added[block]).nonzero()[0] + block.start
            return repeats[~spans[repeats].equal(self.spans(ids[repeats]))]

        impostors = np.concatenate(list(in_parallel(find_impostors, blocks(len(spans)))))
        if len(impostors):
            ids[impostors] = self._intern_one_by_one(spans[impostors].texts())
        return ids

    def _number_by_hash(self, spans: Spans) -> tuple[Ints, Bools, Words]:
        """Each text's number if hashes never collided, which texts are new, and their keys."""
        order, is_first, tags = _group_by_hash(spans)
        firsts = order.compress(is_first)
        run_ids = self._suggestions(tags)
        is_new = run_ids < 0
        firsts = firsts[is_new]
        is_added = np.zeros(len(spans), np.bool_)
        is_added[firsts] = True
        ids = is_added.cumsum(dtype=np.int32)
        ids += len(self) - 1
        run_ids[is_new] = gather(ids, firsts)
        runs = is_first.cumsum(dtype=np.int32)

        def spread(block: slice) -> None:
            ids[order[block].astype(np.intp)] = run_ids.take(runs[block] - 1)

        for_each(spread, blocks(len(spans)))
        tags |= run_ids.view(np.uint32)
        return ids, is_added, tags[is_new]

    def _suggestions(self, tags: Words) -> Ints:
        """For each of these ascending tags, the number of a label that has it, or -1."""
        found = np.full(len(tags), -1, np.int32)
        for run in (self._keys, self._new_keys):
            if len(run) < len(tags):
                # Searching is the slow part, so it is done for the shorter side.
                starts = tags.searchsorted(run & _TAG)
                counts = tags.searchsorted(run & _TAG, "right") - starts
                found[ranges(starts, counts)] = run.astype(np.int32).repeat(counts)
            else:
                keys = run.take(run.searchsorted(tags), mode="clip")
                matches = keys & _TAG == tags
                found[matches] = keys[matches].astype(np.int32)
        return found

    def _intern_one_by_one(self, labels: list[str]) -> list[int]:
        """For the few labels whose hash belongs to another."""
        numbers = {label: self.find(label) for label in dict.fromkeys(labels)}
        new = [label for label, number in numbers.items() if number < 0]
        numbers.update({label: number for number, label in enumerate(new, len(self))})
        spans = Spans.of(new)
        keys = spans.hashes() & _TAG | np.arange(len(self), len(self) + len(new), dtype=np.uint64)
        self._append(spans, np.arange(len(new)), keys)
        return [numbers[label] for label in labels]

    def _append(self, spans: Spans, chosen: Ints, keys: Words) -> None:
        if not len(chosen):
            return
        ends = spans.lengths[chosen].astype(np.int64, copy=False)
        ends[0] += self.offsets[-1]
        room, offsets = _appended(self._offset_room, len(self.offsets), ends.cumsum(out=ends))
        starts = offsets[len(self) :]
        buffer = self.buffer
        if len(buffer) < offsets[-1] + SLACK or not buffer.flags.writeable:
            # Spare room makes the next few labels cheap, and costs nothing until it is touched.
            buffer = np.zeros(int(offsets[-1] * 1.25) + SLACK, np.uint8)
            buffer[: starts[0]] = self.buffer[: starts[0]]
        for_each(
            lambda part: spans[chosen[part]].copy_to(buffer, starts[part]), blocks(len(chosen))
        )
        # The stable sort is quick on keys that are nearly in order already.
        keys.sort(kind="stable")
        old, new = self._keys, _merged(self._new_keys, keys)
        # By now, moving the new keys again and again has cost as much as moving them all once.
        if len(new) ** 2 >= len(old) * len(keys):
            old, new = _merged(old, new), np.zeros(0, np.uint64)
        self._offset_room = room
        self.buffer, self.offsets, self._keys, self._new_keys = buffer, offsets, old, new


def _merged(keys: Words, others: Words) -> Words:
    """Two ascending runs as one."""
    if not (len(keys) and len(others)):
        return keys if len(keys) else others
    both = np.concatenate((keys, others))
    both.sort(kind="stable")
    return both


def _appended(room: Ints, count: int, more: Ints) -> tuple[Ints, Ints]:
    """Write more after the first `count` items, in a larger array if need be. Gives that array, and
    its part that is in use.
    """
    end = count + len(more)
    if end > len(room):
        old, room = room, np.empty(end + end // 4, room.dtype)
        room[:count] = old[:count]
    room[count:end] = more
    return room, room[:end]


def _group_by_hash(spans: Spans) -> tuple[Ints, Bools, Words]:
    """An order in which equal hashes are neighbours, where each run starts, and the runs' tags."""
    index_mask = np.uint64((1 << len(spans).bit_length()) - 1)
    keys = np.empty(len(spans), np.uint64)

    def make_keys(block: slice) -> None:
        indexes = np.arange(block.start, block.stop, dtype=np.uint64)
        np.bitwise_or(spans[block].hashes() & ~index_mask, indexes, out=keys[block])

    for_each(make_keys, blocks(len(spans)))
    keys.sort()
    order = keys.astype(np.int32)
    order &= np.int32(index_mask)
    keys &= ~index_mask
    is_first = np.ones(len(keys), np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
    tags = keys.compress(is_first)
    tags &= _TAG
    return order, is_first, tags


class Numbering:
    """Some label numbers in an order, in which the place of each is its *ordinal*."""

    def __init__(self, ids: Ints, ordinals: Ints) -> None:
        self.ids = self._room = ids
        # By label number, with -1 for none. The last is spare, and stands for all later labels.
        self._ordinals = ordinals

    @classmethod
    def of_first(cls, count: int) -> "Numbering":
        """The first labels, each with its own number as its ordinal."""
        ordinals = np.arange(count + 1, dtype=np.int32)
        ordinals[-1] = -1
        return cls(ordinals[:-1], ordinals)

    def __len__(self) -> int:
        return len(self.ids)

    def ordinal(self, number: int) -> int:
        return self._ordinals.item(number) if number < len(self._ordinals) else -1

    def ordinals_of(self, ids: Ints) -> Ints:
        return gather(self._padded(ids), ids)

    def extend(self, ids: Ints) -> None:
        """Put those of the labels that are new at the end, in order of first mention."""
        ordinals = self._padded(ids)
        distinct = ids[first_mentions(ids, len(ordinals))]
        new = distinct[ordinals[distinct] < 0]
        if len(new):
            self._room, longer = _appended(self._room, len(self), new)
            # One statement, which Ctrl-C cannot cut in two.
            ordinals[new], self.ids = np.arange(len(self), len(longer), dtype=np.int32), longer

    def cut_back(self, count: int) -> "Numbering":
        return Numbering(self.ids[:count], np.where(self._ordinals < count, self._ordinals, -1))

    def replaced(self, old: int, new: int) -> "Numbering":
        ids, ordinals = self.ids.copy(), self._padded(np.array([new])).copy()
        ids[ordinals[old]] = new
        ordinals[[old, new]] = -1, ordinals[old]
        return Numbering(ids, ordinals)

    def _padded(self, ids: Ints) -> Ints:
        missing = int(ids.max(initial=-1)) + 2 - len(self._ordinals)
        if missing > 0:
            spare = np.full(max(missing, len(self._ordinals) // 4), -1, np.int32)
            self._ordinals = np.concatenate((self._ordinals, spare))
        return self._ordinals
