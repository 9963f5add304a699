"""Counting which numbered words follow which, in memory that follows the distinct pairs."""

import numpy as np

from semantic_db.kernels.arrays import (
    Floats,
    Ints,
    balanced_blocks,
    offsets_of,
    ranges,
    run_starts,
    stable_sort,
)
from semantic_db.kernels.rows import Rows

# Stands among word numbers for the end of a sentence.
END = -1
# Pairs are sorted this many at a time, or more once the totals are far longer than that.
BATCH = 1 << 21


class SentenceTooLong(Exception):
    pass


def pair_keys(first: Ints, second: Ints) -> Ints:
    """One number for each pair, which sorts by the first word and then the second."""
    keys = first.astype(np.int64)
    keys <<= 32
    keys |= second
    return keys


def rows_of_keys(keys: Ints, counts: Floats, words: int) -> Rows:
    """A row for each word, from distinct ascending keys."""
    offsets = keys.searchsorted(np.arange(words + 1, dtype=np.int64) << 32)
    return Rows(offsets, keys.astype(np.int32), counts)


def mirrored(rows: Rows) -> Rows:
    """The same square table, read by its columns."""
    offsets = offsets_of(np.bincount(rows.ids, minlength=len(rows)))
    order = stable_sort(rows.ids)[1]
    return Rows(offsets, rows.row_numbers()[order], rows.weights()[order])


class PairCounter:
    """Counts each word with the `window` words before it in its sentence.

    A word that would be paired with `limit` others or more raises `SentenceTooLong`.
    """

    def __init__(self, window: int, limit: int) -> None:
        self._window = min(window, limit)
        self._limit = limit
        # As much of the unfinished sentence as the next word can reach.
        self._recent: Ints = np.zeros(0, np.int32)
        self._waiting: list[Ints] = []
        self._waiting_count = 0
        self._keys: Ints = np.zeros(0, np.int64)
        self._counts: Floats = np.zeros(0)

    def add(self, numbers: Ints) -> None:
        """Count the next stretch of a text, which may stop in the middle of a sentence."""
        counted = len(self._recent)
        numbers = np.concatenate((self._recent, numbers))
        if len(numbers) == counted:
            return
        positions = np.arange(len(numbers))
        starts = np.maximum.accumulate(np.where(numbers == END, positions + 1, 0))
        reaches = (positions - starts).clip(0, self._window)
        if reaches.max() >= self._limit:
            raise SentenceTooLong
        reaches[:counted] = 0
        for block in balanced_blocks(offsets_of(reaches), BATCH):
            reach = reaches[block]
            earlier = numbers[ranges(positions[block] - reach, reach)]
            self._waiting.append(pair_keys(earlier, numbers[block].repeat(reach)))
            self._waiting_count += len(earlier)
            if self._waiting_count >= max(BATCH, len(self._keys) // 4):
                self._merge()
        self._recent = numbers[max(int(starts[-1]), len(numbers) - self._window) :]

    def following(self, words: int) -> Rows:
        """For each word, the words that came after it, in the order of their numbers."""
        self._merge()
        return rows_of_keys(self._keys, self._counts, words)

    def _merge(self) -> None:
        keys = np.concatenate([self._keys[:0], *self._waiting])
        self._waiting, self._waiting_count = [], 0
        keys.sort()
        starts = run_starts(keys)
        keys, counts = keys[starts], np.diff(starts, append=len(keys)).astype(np.float64)
        if not len(self._keys):
            self._keys, self._counts = keys, counts
            return
        at = self._keys.searchsorted(keys)
        is_old = self._keys.take(at, mode="clip") == keys
        self._counts[at[is_old]] += counts[is_old]
        is_new = ~is_old
        self._keys = np.insert(self._keys, at[is_new], keys[is_new])
        self._counts = np.insert(self._counts, at[is_new], counts[is_new])
