"""The table that gives each distinct label a number."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

import numpy as np

from semantic_db.kernels.arrays import (
    Bools,
    Bytes,
    Ints,
    blocks,
    for_each,
    gather,
    in_parallel,
    offsets_of,
    ranges,
)
from semantic_db.kernels.spans import SLACK, Spans, Words, hash_of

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
        self.keys: Words = np.zeros(0, np.uint64)
        # What a search for names has built from the labels.
        self.indexes: dict[str, Any] = {}

    @classmethod
    def of(cls, buffer: Bytes, offsets: Ints, keys: Words | None = None) -> "LabelTable":
        """A table over distinct labels that already lie end to end."""
        table = cls()
        if len(buffer) < offsets[-1] + SLACK:
            buffer = np.concatenate((buffer, table.buffer))
        table.buffer, table.offsets = buffer, offsets
        if keys is None:
            tags = in_parallel(lambda part: table.spans(part).hashes() & _TAG, blocks(len(table)))
            keys = np.concatenate([table.keys, *tags]) | np.arange(len(table), dtype=np.uint64)
            keys.sort()
        table.keys = keys
        return table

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
        view = self.buffer.data
        bounds = zip(
            self.offsets.take(ids).tolist(), self.offsets[1:].take(ids).tolist(), strict=True
        )
        return [str(view[start:end], "utf-8") for start, end in bounds]

    def find(self, label: str) -> int:
        """The label's number, or -1."""
        wanted = label.encode()
        tag = hash_of(wanted) >> 32
        keys, offsets = self.keys.data, self.offsets.data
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
            doubted: Ints = (~is_added[block]).nonzero()[0] + block.start
            return doubted[~spans[doubted].equal(self.spans(ids[doubted]))]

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
        if len(self) < len(tags):
            # Searching is the slow part, so it is done for the shorter side.
            starts = tags.searchsorted(self.keys & _TAG)
            counts = tags.searchsorted(self.keys & _TAG, "right") - starts
            found[ranges(starts, counts)] = self.keys.astype(np.int32).repeat(counts)
        else:
            keys = self.keys.take(self.keys.searchsorted(tags), mode="clip")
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
        offsets = np.concatenate((self.offsets, spans.lengths[chosen]))
        starts = offsets[len(self) :]
        starts.cumsum(out=starts)
        buffer = self.buffer
        if len(buffer) < offsets[-1] + SLACK or not buffer.flags.writeable:
            # Spare room makes the next few labels cheap, and costs nothing until it is touched.
            buffer = np.zeros(int(offsets[-1] * 1.25) + SLACK, np.uint8)
            buffer[: starts[0]] = self.buffer[: starts[0]]
        for_each(
            lambda part: spans[chosen[part]].copy_to(buffer, starts[part]), blocks(len(chosen))
        )
        keys = np.concatenate((self.keys, keys))
        # The stable sort only has to merge two runs that are nearly in order already.
        keys.sort(kind="stable")
        self.buffer, self.offsets, self.keys = buffer, offsets, keys


def _group_by_hash(spans: Spans) -> tuple[Ints, Bools, Words]:
    """An order in which equal hashes are neighbours, where each run starts, and the runs' tags."""
    place_mask = np.uint64((1 << len(spans).bit_length()) - 1)
    keys = np.empty(len(spans), np.uint64)

    def make_keys(block: slice) -> None:
        places = np.arange(block.start, block.stop, dtype=np.uint64)
        np.bitwise_or(spans[block].hashes() & ~place_mask, places, out=keys[block])

    for_each(make_keys, blocks(len(spans)))
    keys.sort()
    order = keys.astype(np.int32)
    order &= np.int32(place_mask)
    keys &= ~place_mask
    is_first = np.ones(len(keys), np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=is_first[1:])
    tags = keys.compress(is_first)
    tags &= _TAG
    return order, is_first, tags
