"""The table that gives each distinct label a number."""

from bisect import bisect_left
from collections.abc import Iterable

import numpy as np

from semantic_db.kernels.arrays import (
    Bytes,
    Ints,
    blocks,
    for_each,
    in_parallel,
    offsets_of,
    positions_in,
    run_starts,
)
from semantic_db.kernels.spans import SLACK, Spans, hash_of


class LabelTable:
    """Labels end to end in one buffer. It only grows, so a number never changes its meaning.

    `tags` holds the high 32 bits of each label's hash in ascending order, and `tagged` the
    label's number. A hash only ever suggests a label: the bytes decide.
    """

    def __init__(self) -> None:
        self.buffer: Bytes = np.zeros(SLACK, np.uint8)
        self.offsets: Ints = np.zeros(1, np.int64)
        self.tags: Ints = np.zeros(0, np.uint32)
        self.tagged: Ints = np.zeros(0, np.int32)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def spans(self, ids: Ints | slice = slice(None)) -> Spans:
        starts = self.offsets[:-1][ids]
        return Spans(self.buffer, starts, self.offsets[1:][ids] - starts)

    def texts(self, ids: Ints) -> list[str]:
        return self.spans(ids).texts()

    def find(self, label: str) -> int:
        """The label's number, or -1."""
        wanted = label.encode()
        tag = hash_of(wanted) >> 32
        tags, offsets = self.tags.data, self.offsets.data
        at = bisect_left(tags, tag)
        while at < len(tags) and tags[at] == tag:
            number = self.tagged.data[at]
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
        order, runs, tags = _group_by_hash(spans)
        firsts = order[runs]
        known = positions_in(self.tags, tags)
        is_new = known < 0
        run_ids = np.empty(len(runs), np.int32)
        run_ids[~is_new] = self.tagged[known[~is_new]]

        is_added = np.zeros(len(spans), np.bool_)
        is_added[firsts[is_new]] = True
        added = is_added.nonzero()[0]
        ids = np.empty(len(spans), np.int32)
        ids[added] = np.arange(len(self), len(self) + len(added), dtype=np.int32)
        run_ids[is_new] = ids[firsts[is_new]]
        ids[order] = run_ids.repeat(np.diff(runs, append=len(spans)))
        self._append(spans[added], tags[is_new], run_ids[is_new])

        def find_impostors(block: slice) -> Ints:
            doubted: Ints = (~is_added[block]).nonzero()[0] + block.start
            return doubted[~spans[doubted].equal(self.spans(ids[doubted]))]

        if len(spans):
            impostors = np.concatenate(list(in_parallel(find_impostors, blocks(len(spans)))))
            ids[impostors] = self._intern_one_by_one(spans[impostors].texts())
        return ids

    def _intern_one_by_one(self, labels: list[str]) -> list[int]:
        """For the few labels whose hash belongs to another."""
        numbers = {label: self.find(label) for label in labels}
        new = [label for label, number in numbers.items() if number < 0]
        numbers.update({label: number for number, label in enumerate(new, len(self))})
        spans = Spans.of(new)
        tags = (spans.hashes() >> np.uint64(32)).astype(np.uint32)
        order = tags.argsort()
        self._append(spans, tags[order], (order + len(self)).astype(np.int32))
        return [numbers[label] for label in labels]

    def _append(self, spans: Spans, tags: Ints, tagged: Ints) -> None:
        if not len(spans):
            return
        used = int(self.offsets[-1])
        offsets = offsets_of(spans.lengths) + used
        buffer = self.buffer
        if len(buffer) < offsets[-1] + SLACK or not buffer.flags.writeable:
            # Spare room makes the next few labels cheap, and costs nothing until it is touched.
            buffer = np.zeros(int(offsets[-1] * 1.25) + SLACK, np.uint8)
            buffer[:used] = self.buffer[:used]
        for_each(lambda block: spans[block].copy_to(buffer, offsets[block]), blocks(len(spans)))
        if len(self):
            at = self.tags.searchsorted(tags)
            tags, tagged = np.insert(self.tags, at, tags), np.insert(self.tagged, at, tagged)
            offsets = np.concatenate((self.offsets[:-1], offsets))
        self.buffer, self.offsets, self.tags, self.tagged = buffer, offsets, tags, tagged


def _group_by_hash(spans: Spans) -> tuple[Ints, Ints, Ints]:
    """An order in which equal hashes are neighbours, where each run starts, and its tag."""
    place_bits = np.uint64(len(spans).bit_length())
    place_mask = (np.uint64(1) << place_bits) - np.uint64(1)
    keys = spans.hashes()
    keys &= ~place_mask
    keys |= np.arange(len(spans), dtype=np.uint32)
    keys.sort()
    order = (keys & place_mask).view(np.int64)
    keys &= ~place_mask
    runs = run_starts(keys)
    return order, runs, (keys[runs] >> np.uint64(32)).astype(np.uint32)
