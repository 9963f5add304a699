"""Comparing a typed name with a great many labels, by their letters and letter n-grams."""

from collections.abc import Callable
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from semantic_db import progress
from semantic_db.kernels.arrays import (
    LONG_BLOCK,
    Bools,
    Floats,
    Ints,
    balanced_blocks,
    blocks,
    in_parallel,
    offsets_of,
)
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.measures import tidied
from semantic_db.kernels.native import SEED, core, struct
from semantic_db.text.spelling import spellings

_ASCII, _CODE_POINTS = 128, 0x110000
_FINE_WORDS = 4
_WAYS_TO_SPELL = 4
_ROUNDING = 1e-6
# A typo spoils up to 7 of a name's n-grams, of which it has 3 for each letter.
_LETTERS_IN_A_TYPO = 2.6


class Form(NamedTuple):
    """How labels are read before they are compared. core.h says what padding does."""

    fold: Callable[[str], str]
    is_padded: bool
    drops_category: bool = False


class Spellings:
    """A table's labels in one form. A query must be in that form already, and not be empty."""

    def __init__(self, labels: LabelTable, form: Form) -> None:
        self._labels, self._form = labels, form
        self._is_met = np.zeros(_CODE_POINTS, np.bool_)
        self._is_met[:_ASCII] = True
        # So many labels have been looked at for their letters and their length.
        self._count = self._longest = 0
        self._folds: dict[str, Any] = {}
        self._growth = 1
        self._signatures = _blank_signatures(0)

    @classmethod
    def of(cls, labels: LabelTable, form: Form) -> "Spellings":
        """They are kept with the table. A label's number never changes, so they last."""
        if form not in labels.indexes:
            labels.indexes[form] = cls(labels, form)
        found: Spellings = labels.indexes[form]
        found._catch_up()
        return found

    def scores(self, ids: Ints, query: str) -> Floats:
        """The `simm` of each label's letter n-grams with the query's."""
        scores, letters = np.empty(len(ids)), _letters(query)

        def score(names: Any, own: Ints, block: slice) -> None:
            grams = np.empty(48 * len(letters), np.uint64)
            core.score_names(
                names, own, len(own), letters, len(letters), grams, SEED, scores[block]
            )

        self._read(ids, score)
        return tidied(scores)

    def lengths_with_words(self, ids: Ints, query: str) -> Ints:
        """Each label's padded length if it has every word of the query, or else 0."""
        lengths, letters = np.empty(len(ids), np.int64), _letters(query)

        def look(names: Any, own: Ints, block: slice) -> None:
            core.names_with_words(names, own, len(own), letters, len(letters), lengths[block])

        self._read(ids, look)
        return lengths

    def may_be_within(self, ids: Ints, query: str, typos: int) -> Ints:
        """Those labels that have the query's digits, and its letters but for so many."""
        is_close, letters = np.empty(len(ids), np.bool_), _letters(query)

        def look(names: Any, own: Ints, block: slice) -> None:
            core.names_within(names, own, len(own), letters, len(letters), typos, is_close[block])

        self._read(ids, look)
        return ids[is_close]

    # Signatures rule out most labels unread. What follows needs one for each candidate.

    def sign(self, is_candidate: Bools) -> None:
        old = self._signatures.arrays
        if len(old["totals"]) < len(is_candidate):
            new = _blank_signatures(max(len(self._labels), len(old["totals"]) * 9 // 8))
            for name, array in old.items():
                new.arrays[name][: len(array)] = array
            self._signatures = new
        is_blank = self._signatures.arrays["totals"][: len(is_candidate)] == 0
        self._read(
            (is_candidate & is_blank).nonzero()[0],
            lambda names, own, _: core.sign_names(names, own, len(own), self._signatures),
        )

    def may_have_words(self, is_candidate: Bools, query: str) -> Ints:
        return self._shortlist(is_candidate, query, True, -1.0, 0.0)

    def best(
        self, is_candidate: Bools, query: str, count: int, floor: float
    ) -> tuple[Ints, Floats]:
        """Score the likeliest first, until no other can reach the floor or the best `count`."""
        ids: Ints = np.zeros(0, np.int32)
        scores, done, limit = np.zeros(0), -1.0, min(_LETTERS_IN_A_TYPO / len(query), 0.25)
        while done < (furthest := 1 - floor + _ROUNDING):
            band = self._shortlist(is_candidate, query, False, done, limit := min(limit, furthest))
            ids, scores = np.append(ids, band), np.append(scores, self.scores(band, query))
            if len(scores) >= count:
                floor = max(floor, float(np.partition(scores, -count)[-count]))
            ids, scores = ids[scores >= floor], scores[scores >= floor]
            done, limit = limit, limit + min(limit, 0.15)
        return ids, scores

    def _shortlist(
        self, is_candidate: Bools, query: str, is_part: bool, above: float, up_to: float
    ) -> Ints:
        wanted = _letters(query), len(query), is_part, above, up_to
        found, count = np.empty(len(is_candidate), np.int32), 0
        for block in blocks(len(is_candidate), 4 * LONG_BLOCK):
            among = self._signatures, is_candidate, block.start, block.stop
            count += core.shortlist(*among, *wanted, found[count:])
        return found[:count].copy()

    def _read(self, ids: Ints, work: Callable[[Any, Ints, slice], None]) -> None:
        """Give `work` a reader of names, a block of the labels, and where that is among them."""

        def read(block: slice) -> None:
            names = struct(
                "Names",
                text=self._labels.buffer,
                offsets=self._labels.offsets,
                is_padded=self._form.is_padded,
                drops_category=self._form.drops_category,
                letters=np.empty(self._longest * self._growth + 3, np.uint32),
                **self._folds,
            )
            work(names, ids[block], block)

        parts = balanced_blocks(offsets_of(self._labels.spans(ids).lengths), 2 * LONG_BLOCK)
        with progress.task("reading names", len(parts)) as task:
            for _ in in_parallel(read, parts):
                task.advance()

    def _catch_up(self) -> None:
        """Learn how to fold the letters of the labels that are new."""
        offsets = self._labels.offsets[self._count :]
        if len(offsets) == 1 and self._folds:
            return
        for block in balanced_blocks(offsets, 16 * LONG_BLOCK):
            text = self._labels.buffer[offsets[block.start] : offsets[block.stop]]
            core.mark_code_points(text, len(text), self._is_met)
        self._longest = max(self._longest, int(np.diff(offsets).max(initial=0)))
        letters = list(map(chr, (codes := self._is_met.nonzero()[0]).tolist()))
        folded = list(map(self._form.fold, letters))
        sizes = np.zeros(codes[-1] + 1, np.int32)
        sizes[codes] = list(map(len, folded))
        # The most letters that a byte can fold to.
        self._growth = max(
            ceil(len(y) / len(x.encode())) for x, y in zip(letters, folded, strict=True)
        )
        starts = offsets_of(sizes).astype(np.int32)
        self._folds = {"fold_starts": starts, "folded": _letters("".join(folded))}
        self._count += len(offsets) - 1


def _letters(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _blank_signatures(count: int) -> Any:
    coarse, fine = np.zeros(count, np.uint64), np.zeros(count * _FINE_WORDS, np.uint64)
    return struct("Signatures", coarse=coarse, fine=fine, totals=np.zeros(count, np.uint32))


def starting_with(labels: LabelTable, is_candidate: Bools, prefix: str) -> Ints:
    """The candidates that start so in any case, or do after their category."""
    choices = list(map(spellings, prefix))
    ways = ("".join(own[way % len(own)] for own in choices) for way in range(_WAYS_TO_SPELL))
    wanted = np.frombuffer("".join(ways).encode(), np.uint8), len(prefix.encode())

    def look(block: slice) -> Ints:
        found = np.empty(block.stop - block.start, np.int32)
        among = labels.buffer, labels.offsets, is_candidate, block.start, block.stop
        return found[: core.names_starting(*among, *wanted, found)]

    parts = in_parallel(look, blocks(len(is_candidate), LONG_BLOCK // 2))
    return np.concatenate([np.zeros(0, np.int32), *parts])


def shortest(labels: LabelTable, ids: Ints, count: int) -> list[str]:
    """The first `count` labels by their size in bytes, and then alphabetically."""
    lengths = labels.spans(ids).lengths
    if len(ids) > count > 0:
        size = int(np.partition(lengths, count - 1)[count - 1])
        ids, tied = ids[lengths < size], ids[lengths == size]
        if len(tied) > (room := count - len(ids)):
            tied = tied[labels.spans(tied).heads(size).argpartition(room)[:room]]
        ids = np.append(ids, tied)
    return sorted(labels.texts(ids[:count]), key=lambda label: (len(label.encode()), label))
