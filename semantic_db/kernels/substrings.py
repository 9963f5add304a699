"""Looking for a short text in the bytes of all labels, with no index."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_

import numpy as np

from semantic_db.kernels.arrays import (
    BLOCK,
    Bools,
    Bytes,
    Ints,
    blocks,
    run_starts,
)
from semantic_db.kernels.labels import SLACK, LabelTable
from semantic_db.values.spelling import spellings

_Test = tuple[int, int]

_SCAN_BYTES = 8 * BLOCK
# A longer text rules out no more labels than its start does.
_LONGEST = 32
# For characters of two, three and four bytes.
_CHARACTER_MASKS = np.array([0xFFFF, 0xFFFFFF, 0xFFFFFFFF], np.uint32)


def occurrences(labels: LabelTable, text: str) -> Iterator[Ints]:
    """In runs, every place in the buffer where `text` stands in any case, and a few others."""
    tests = [
        _byte_test(column)
        for letter in text[:_LONGEST]
        for column in zip(*(case.encode() for case in spellings(letter)), strict=True)
    ]
    starts = int(labels.offsets[-1]) - len(tests) + 1
    order = _strictest_first(tests, labels.buffer, min(max(starts, 0), BLOCK // 4))
    for block in blocks(starts, _SCAN_BYTES):
        is_found = np.ones(block.stop - block.start, np.bool_)
        for step, test in order[:2]:
            is_found &= _pass(labels.buffer[block.start + step : block.stop + step], test)
        places: Ints = is_found.nonzero()[0] + block.start
        for step, test in order[2:]:
            if len(places):
                places = places[_pass(labels.buffer.take(places + step), test)]
        if len(places):
            yield places


def beyond_ascii(labels: LabelTable) -> Iterator[Ints]:
    """In runs, where each character that is not ASCII starts."""
    for block in blocks(int(labels.offsets[-1]), _SCAN_BYTES):
        yield (labels.buffer[block] >= 0xC0).nonzero()[0] + block.start


def characters_at(labels: LabelTable, places: Ints) -> tuple[list[str], Ints]:
    """The distinct characters that start at these places, and which of them each place has."""
    words = np.ndarray(len(labels.buffer) - SLACK + 1, "<u4", labels.buffer, strides=(1,))[places]
    first = words & 0xFF
    words &= _CHARACTER_MASKS[(first >= 0xE0) * 1 + (first >= 0xF0)]
    kinds, which = np.unique(words, return_inverse=True)
    return [word.to_bytes(4, "little").decode()[0] for word in kinds.tolist()], which


def owners(labels: LabelTable, places: Ints) -> Ints:
    """The number of the label that each of these ascending places is in."""
    if not len(places):
        return places
    low, high = labels.offsets.searchsorted(places[[0, -1]].astype(labels.offsets.dtype), "right")
    numbers: Ints = labels.offsets[low:high].searchsorted(places, "right") + (low - 1)
    return numbers


def distinct(ascending: Ints) -> Ints:
    return ascending[run_starts(ascending)]


def _strictest_first(tests: list[_Test], data: Bytes, sample: int) -> list[tuple[int, _Test]]:
    """Each test with its place, by how little of a sample passes it and the strictest of all."""
    passed = [_pass(data[step : step + sample], test) for step, test in enumerate(tests)]
    first, *others = sorted(range(len(tests)), key=lambda step: np.count_nonzero(passed[step]))
    others.sort(key=lambda step: np.count_nonzero(passed[step] & passed[first]))
    return [(step, tests[step]) for step in (first, *others)]


def _byte_test(choices: Sequence[int]) -> _Test:
    """The bits in which the choices differ, and what each choice is with those bits set."""
    free = reduce(or_, (choice ^ choices[0] for choice in choices))
    return free, choices[0] | free


def _pass(data: Bytes, test: _Test) -> Bools:
    passes: Bools = data | test[0] == test[1]
    return passes
