"""Comparing a typed name with a great many labels, by their letters.

`Letters` scores texts exactly. The rest are filters, which may let through too many labels but
never too few: signatures for n-gram scores, and scans of the labels' bytes, which need no index.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semantic_db.kernels.arrays import (
    BLOCK,
    Bools,
    Bytes,
    Floats,
    Ints,
    balanced_blocks,
    blocks,
    in_parallel,
    offsets_of,
    ranges,
    run_starts,
    sums_by,
)
from semantic_db.kernels.labels import SLACK, LabelTable, Spans, Words, windows
from semantic_db.kernels.measures import tidied
from semantic_db.text.spelling import fold_letter, spellings
from semantic_db.values.labels import SEPARATOR

_GRAM_SIZES = (1, 2, 3)
_CODE_BITS = 21
_SPACE = ord(" ")
_ASCII = 128

_WORDS = 4
# One short of all the bits, so that a count of them fits in a byte.
_USED_BITS = 64 * _WORDS - 1
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_LONGEST = np.iinfo(np.uint16).max
# More than float32 can lose in a division.
_ROUNDING = 1e-6
_FIRST_STEP = 0.04
_OUT_OF_REACH = 2.0

_Test = tuple[int, int]

_SCAN_BYTES = 8 * BLOCK
# A longer text rules out no more labels than its start does.
_LONGEST_WORD = 32
# For characters of two, three and four bytes.
_CHARACTER_MASKS = np.array([0xFFFF, 0xFFFFFF, 0xFFFFFFFF], np.uint32)
# Few labels agree for longer than this.
_LONGEST_PREFIX = 100
# A tally is a word of eight bytes: counts of the letters in seven groups, and a hash of the digits.
_LETTER_GROUPS = 7


@dataclass(frozen=True)
class Letters:
    """Many texts as one array of code points."""

    codes: Ints
    lengths: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Letters":
        codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<i4")
        return cls(codes, np.fromiter(map(len, texts), np.int64, len(texts)))

    @classmethod
    def padded(cls, texts: Sequence[str]) -> "Letters":
        """The `padded` form of each text."""
        spaced = cls.of([f" {text} " for text in texts])._folded()
        starts = offsets_of(spaced.lengths)[:-1]
        is_kept = spaced.codes != _SPACE
        is_kept[1:] |= is_kept[:-1].copy()
        is_kept[starts] = True
        return cls(spaced.codes[is_kept], np.add.reduceat(is_kept, starts, dtype=np.int64))

    def __len__(self) -> int:
        return len(self.lengths)

    def owners(self) -> Ints:
        """The text that each code point is in."""
        return np.arange(len(self)).repeat(self.lengths)

    def gram_totals(self) -> Ints:
        totals: Ints = np.sum([np.maximum(self.lengths - n + 1, 0) for n in _GRAM_SIZES], axis=0)
        return totals

    def grams(self) -> Iterator[tuple[Ints, Ints]]:
        """For each size, a number for every n-gram, which no other has, and the text it is in."""
        owners = self.owners()
        grams = letters = self.codes.astype(np.int64) + 1
        yield grams, owners
        for size in _GRAM_SIZES[1:]:
            grams = grams[:-1] << _CODE_BITS | letters[size - 1 :]
            is_whole = owners[: len(grams)] == owners[size - 1 :]
            yield grams[is_whole], owners[: len(grams)][is_whole]

    def scores(self, query: "Letters") -> Floats:
        """The `simm` of each text's letter n-grams with those of one text that is not empty."""
        shared = np.zeros(len(self))
        size, totals = int(query.gram_totals()[0]), self.gram_totals()
        for (own, _), (grams, owners) in zip(query.grams(), self.grams(), strict=True):
            wanted, wanted_counts = np.unique(own, return_counts=True)
            at = np.isin(grams, wanted, kind="sort" if len(wanted) > 64 else None).nonzero()[0]
            pairs = owners[at] * len(wanted) + wanted.searchsorted(grams[at])
            pairs, counts = np.unique(pairs, return_counts=True)
            texts, which = np.divmod(pairs, len(wanted))
            terms = np.minimum(wanted_counts[which] * totals[texts], counts * size)
            shared += sums_by(texts, terms, len(self))
        shared /= size * np.maximum(totals, 1)
        return tidied(shared)

    def contain(self, part: str) -> Bools:
        """Whether each text has this part, which is not empty."""
        at = (self.codes[: max(len(self.codes) - len(part) + 1, 0)] == ord(part[0])).nonzero()[0]
        for step, letter in enumerate(part):
            if len(at):
                at = at[self.codes[at + step] == ord(letter)]
        ends = self.lengths.cumsum()
        texts = ends.searchsorted(at, "right")
        found = np.zeros(len(self), np.bool_)
        found[texts[at + len(part) <= ends[texts]]] = True
        return found

    def _folded(self) -> "Letters":
        is_other = self.codes >= _ASCII
        others, other_rows = np.unique(self.codes[is_other], return_inverse=True)
        table = Letters.of([*_FOLDED_ASCII, *map(fold_letter, map(chr, others.tolist()))])
        rows = self.codes.astype(np.intp)
        rows[is_other] = other_rows + _ASCII
        if (table.lengths == 1).all():
            return Letters(table.codes.take(rows), self.lengths)
        sizes = table.lengths.take(rows)
        codes = table.codes.take(ranges(offsets_of(table.lengths).take(rows), sizes))
        return Letters(codes, np.add.reduceat(sizes, offsets_of(self.lengths)[:-1]))


_FOLDED_ASCII = [fold_letter(chr(code)) for code in range(_ASCII)]


class Signatures(NamedTuple):
    """A row of bits for each text, in which each of its n-grams sets one.

    A bit that only one of two texts has stands for at least one n-gram that the other lacks, so
    counting such bits bounds their score from above.
    """

    # Word w of every text's bits, for each w in turn.
    words: Words
    # How many bits each text has set, or 0 if it is too long for `totals`, which voids its bound.
    bits: Bytes
    # How many n-grams each text has, and at least 1. A blank row has 0.
    totals: NDArray[np.uint16]

    @classmethod
    def of(cls, texts: Letters) -> "Signatures":
        is_set = np.zeros(len(texts) * 64 * _WORDS, np.bool_)
        for grams, owners in texts.grams():
            hashes = grams.view(np.uint64) * _MULTIPLIER
            hashes ^= hashes >> np.uint64(32)
            hashes *= _MULTIPLIER
            hashes >>= np.uint64(32)
            is_set[(hashes.view(np.int64) * _USED_BITS >> 32) + owners * (64 * _WORDS)] = True
        words = np.packbits(is_set).view("<u8").reshape(-1, _WORDS).T.copy()
        totals = texts.gram_totals()
        bits = np.bitwise_count(words).sum(axis=0, dtype=np.uint8) * (totals <= _LONGEST)
        return cls(words.reshape(-1), bits, totals.clip(1, _LONGEST).astype(np.uint16))

    @classmethod
    def blank(cls, size: int) -> "Signatures":
        words = np.zeros(size * _WORDS, np.uint64)
        return cls(words, np.zeros(size, np.uint8), np.zeros(size, np.uint16))

    def resized(self, size: int) -> "Signatures":
        """A copy that is cut short, or filled up with blank rows."""
        copy, kept = self.blank(size), min(size, self.size)
        copy.planes[:, :kept] = self.planes[:, :kept]
        copy.bits[:kept], copy.totals[:kept] = self.bits[:kept], self.totals[:kept]
        return copy

    def put(self, rows: Ints, other: "Signatures") -> None:
        for plane, words in zip(self.planes, other.planes, strict=True):
            plane[rows] = words
        self.bits[rows], self.totals[rows] = other.bits, other.totals

    @property
    def size(self) -> int:
        return len(self.bits)

    @property
    def planes(self) -> Words:
        return self.words.reshape(_WORDS, -1)

    def may_contain(self, parts: Letters) -> Ints:
        """The texts that have the bits of all these parts."""
        wanted = np.bitwise_or.reduce(Signatures.of(parts).planes, axis=1)
        found = np.empty(self.size, np.bool_)
        for block in blocks(self.size):
            found[block] = self._shared_bits(wanted, block) == np.bitwise_count(wanted).sum()
        return found.nonzero()[0]

    def shortfalls(self, query: Letters, count: int) -> NDArray[np.float32]:
        """How far below 1 the score of each of the first texts must be, at the least."""
        wanted = Signatures.of(query).words
        bits, total = np.uint8(np.bitwise_count(wanted).sum()), np.float32(query.gram_totals()[0])
        result = np.empty(count, np.float32)
        for block in blocks(count):
            shared = self._shared_bits(wanted, block)
            own = np.subtract(self.bits[block], shared, dtype=np.float32)
            with np.errstate(invalid="ignore"):
                own /= self.totals[block]
            np.maximum(own, (bits - shared) / total, out=result[block])
            result[block][shared == 0] = _OUT_OF_REACH
        return result

    def _shared_bits(self, wanted: Words, block: slice) -> Bytes:
        shared = np.zeros(block.stop - block.start, np.uint8)
        for plane, word in zip(self.planes, wanted, strict=True):
            shared += np.bitwise_count(plane[block] & word)
        return shared


def best_scores(
    shortfalls: NDArray[np.float32], score: Callable[[Ints], Floats], count: int, floor: float
) -> tuple[Ints, Floats]:
    """Score texts, most promising first, until no other can reach the floor or the best `count`."""
    numbers: Ints = np.zeros(0, np.intp)
    scores = np.zeros(0)
    done, step = -1.0, _FIRST_STEP
    limit = float(shortfalls.min())
    while done < (furthest := 1 - floor + _ROUNDING):
        limit = min(limit + step, furthest)
        band = (shortfalls <= limit).nonzero()[0]
        band = band[shortfalls[band] > done]
        numbers, scores = np.append(numbers, band), np.append(scores, score(band))
        if len(scores) >= count:
            floor = max(floor, float(np.partition(scores, -count)[-count]))
        numbers, scores = numbers[scores >= floor], scores[scores >= floor]
        done, step = limit, step * 1.25
    return numbers, scores


def may_have_word(labels: LabelTable, word: str) -> Ints:
    """The labels that spell a folded word out, or have a character that folds into part of it."""
    is_found = np.zeros(len(labels), np.bool_)
    for positions in _occurrences(labels, word) if word.isascii() else ():
        before = labels.buffer.take(positions - 1) | 0x20
        ids = _owners(labels, positions)
        is_start = (before < ord("a")) | (before > ord("z"))
        is_found[ids[is_start | (labels.offsets.take(ids) == positions)]] = True
    for block in blocks(int(labels.offsets[-1]), 8 * _SCAN_BYTES):
        positions, characters, which = _beyond_ascii(labels.buffer, block)
        folded = map(fold_letter, characters)
        is_part = np.array([not text or not set(word).isdisjoint(text) for text in folded], bool)
        is_found[_owners(labels, positions[is_part[which]])] = True
    return is_found.nonzero()[0]


def may_start_with(labels: LabelTable, ids: Ints, prefix: str) -> Ints:
    """Those of some ascending labels that start so in any case, or do after a category."""
    if not (prefix and len(ids)):
        return ids
    buffer, columns = labels.buffer, _byte_choices(prefix[:_LONGEST_PREFIX])
    start, end = labels.offsets[ids[0]], labels.offsets[ids[-1] + 1]
    following = buffer[start + len(SEPARATOR) : end + len(SEPARATOR)]
    is_mark = reduce(or_, (following == byte for byte in columns[0]))
    is_mark &= buffer[start:end] == ord(SEPARATOR[0])
    found = []
    for positions in (labels.offsets.take(ids), is_mark.nonzero()[0] + (start + len(SEPARATOR))):
        # The last byte goes first, since labels that share a category agree at the start.
        for step, choices in reversed(list(enumerate(columns))):
            if len(positions):
                held = buffer[min(step, len(buffer) - 1) :].take(positions, mode="clip")
                positions = positions.compress(reduce(or_, (held == byte for byte in choices)))
        found.append(_owners(labels, positions.compress(positions < end)))
    owners = np.concatenate(found)
    return ids[np.isin(ids, owners, kind="table")] if len(owners) else owners


def shortest_first(labels: LabelTable, ids: Ints, before: str | None = None) -> Iterator[str]:
    """The labels by their size in bytes and then alphabetically, as far as one that is left out."""
    spans, bound = labels.spans(ids), None if before is None else before.encode()
    lengths = np.sort(spans.lengths)
    for length in lengths[run_starts(lengths)].tolist():
        if bound is not None and length > len(bound):
            return
        chosen = (spans.lengths == length).nonzero()[0]
        if length:
            texts = windows(labels.buffer, length)[spans.starts[chosen]].view(f"S{length}")
            if bound is not None and length == len(bound):
                chosen, texts = chosen[texts < bound], texts[texts < bound]
            chosen = chosen[texts.argsort()]
        yield from map(labels.text, ids[chosen].data)


def may_be_within(labels: LabelTable, ids: Ints, name: str, typos: int) -> Ints:
    """Those labels whose names have the digits of this one, and its letters but for so many."""
    wanted = np.array([_tally(name)], "<u8").view(np.uint8).astype(np.int16)
    lengths = labels.spans(ids).lengths

    def close(block: slice) -> Ints:
        tallies = _name_tallies(labels.spans(ids[block])).view(np.uint8).reshape(-1, 8)
        same_digits = (tallies[:, -1] == wanted[-1]).nonzero()[0]
        extra = tallies[same_digits] - wanted
        surplus = np.einsum("ij->i", np.maximum(extra, 0))
        lack = surplus - np.einsum("ij->i", extra)
        found: Ints = ids[block][same_digits[np.maximum(surplus, lack) <= typos]]
        return found

    parts = in_parallel(close, balanced_blocks(offsets_of(lengths), _SCAN_BYTES // 2))
    return np.concatenate([ids[:0], *parts])


def _tally(text: str) -> int:
    """The tally of two texts together is the sum of theirs."""
    total = 0
    for letter in "".join(map(fold_letter, text)).replace(" ", ""):
        code = ord(letter)
        if letter.isdigit():
            total += (code**3 % 251 + 1) << 8 * _LETTER_GROUPS
        else:
            total += 1 << 8 * (code % _LETTER_GROUPS)
    return total % (1 << 64)


_BYTE_TALLIES = np.array([_tally(chr(code)) for code in range(_ASCII)] + [0] * _ASCII, "<u8")


def _name_tallies(labels: Spans) -> Words:
    """The tally of each label without its category, which ends at its first space."""
    offsets = offsets_of(labels.lengths)
    starts, ends, size = offsets[:-1], offsets[1:], int(offsets[-1])
    text = np.zeros(size + SLACK, np.uint8)
    labels.copy_to(text, starts)
    running = np.zeros(size + 1, "<u8")
    _BYTE_TALLIES.take(text[:size], out=running[1:], mode="clip")
    positions, characters, which = _beyond_ascii(text, slice(0, size))
    running[positions + 1] = np.array(list(map(_tally, characters)), "<u8")[which]
    running.cumsum(out=running)
    spaces = np.append((text == _SPACE).nonzero()[0], size)
    first = spaces[spaces.searchsorted(starts)]
    has_category = (first > starts) & (first + 1 < ends) & (text[first - 1] == ord(SEPARATOR[0]))
    tallies: Words = running[ends] - running[np.where(has_category, first, starts)]
    return tallies


def _byte_choices(text: str) -> list[tuple[int, ...]]:
    """For each byte of a text, what it may be in any case."""
    return [
        column
        for letter in text
        for column in zip(*(case.encode() for case in spellings(letter)), strict=True)
    ]


def _occurrences(labels: LabelTable, text: str) -> Iterator[Ints]:
    """In runs, every position in the buffer where `text` stands in any case, and a few others."""
    tests = list(map(_byte_test, _byte_choices(text[:_LONGEST_WORD])))
    starts = int(labels.offsets[-1]) - len(tests) + 1
    order = _strictest_first(tests, labels.buffer, min(max(starts, 0), BLOCK // 4))
    for block in blocks(starts, _SCAN_BYTES):
        is_found = np.ones(block.stop - block.start, np.bool_)
        for step, test in order[:2]:
            is_found &= _pass(labels.buffer[block.start + step : block.stop + step], test)
        positions: Ints = is_found.nonzero()[0] + block.start
        for step, test in order[2:]:
            if len(positions):
                positions = positions[_pass(labels.buffer.take(positions + step), test)]
        if len(positions):
            yield positions


def _beyond_ascii(buffer: Bytes, block: slice) -> tuple[Ints, list[str], Ints]:
    """Where each character that is not ASCII starts, the distinct ones, and which each is."""
    positions = (buffer[block] >= 0xC0).nonzero()[0] + block.start
    words = windows(buffer, 4)[positions].view("<u4")
    first = words & 0xFF
    words &= _CHARACTER_MASKS[(first >= 0xE0) * 1 + (first >= 0xF0)]
    kinds, which = np.unique(words, return_inverse=True)
    return positions, [word.to_bytes(4, "little").decode()[0] for word in kinds.tolist()], which


def _owners(labels: LabelTable, positions: Ints) -> Ints:
    """The number of the label that each of these ascending positions is in."""
    if not len(positions):
        return positions
    low, high = labels.offsets.searchsorted(
        positions[[0, -1]].astype(labels.offsets.dtype), "right"
    )
    numbers: Ints = labels.offsets[low:high].searchsorted(positions, "right") + (low - 1)
    return numbers


def _strictest_first(tests: list[_Test], data: Bytes, sample: int) -> list[tuple[int, _Test]]:
    """Each test with its position, by how little of a sample passes it and the strictest of all."""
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
