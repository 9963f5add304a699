"""Searching a great many labels by their spelling, without turning them into text."""

from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import chain
from operator import or_

import numpy as np

from semantic_db.kernels import substrings
from semantic_db.kernels.arrays import Bools, Floats, Ints, blocks
from semantic_db.kernels.kets import ArrayKets, as_arrays
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.letters import Letters
from semantic_db.kernels.signatures import best_scores
from semantic_db.search.name_index import name_index
from semantic_db.store.context import Context
from semantic_db.values.kets import Kets
from semantic_db.values.labels import SEPARATOR
from semantic_db.values.spelling import fold_letter, lowered, spellings

# Candidates that are a smaller share of the labels are not worth indexing every label for.
_INDEXED_SHARE = 1 / 8
_TEXTS_AT_ONCE = 256
# Few labels agree for longer than this.
_LONGEST_PREFIX = 100
_SCAN_BYTES = 1 << 18


def starting_with(labels: LabelTable, prefix: str) -> Iterator[Ints]:
    """In runs, the labels that start so in any case, or do after a category, and a few others."""
    columns = [
        column
        for letter in prefix[:_LONGEST_PREFIX]
        for column in zip(*(case.encode() for case in spellings(letter)), strict=True)
    ]
    # The last byte goes first, since labels that share a category agree at the start.
    tests = [(step, np.bincount(each, minlength=256) > 0) for step, each in enumerate(columns)][
        ::-1
    ]

    def matching(places: Ints) -> Ints:
        for step, test in tests:
            if len(places):
                places = places[test.take(labels.buffer.take(places + step, mode="clip"))]
        return places.compress(places < labels.offsets[-1])

    def after_category(block: slice) -> Ints:
        first = labels.buffer[len(SEPARATOR) :][block]
        is_found = reduce(or_, (first == byte for byte in columns[0]))
        is_found &= labels.buffer[block] == ord(SEPARATOR[0])
        places: Ints = is_found.nonzero()[0] + (block.start + len(SEPARATOR))
        return places

    starts = (labels.offsets[block] for block in blocks(len(labels)))
    names = map(after_category, blocks(int(labels.offsets[-1]), _SCAN_BYTES))
    is_given = np.zeros(len(labels), np.bool_)
    for places in map(matching, chain(starts, names)):
        ids = substrings.distinct(substrings.owners(labels, places))
        yield ids[~is_given[ids]]
        is_given[ids] = True


class PackedNames:
    """The candidates for a name. Each method may give more than was asked for, but never less."""

    def __init__(self, context: Context, candidates: Kets) -> None:
        self._context = context
        self._labels = context.labels
        self._ids = as_arrays(self._labels, candidates, intern=True).ids

    def guess(self, label: str, count: int | None) -> Kets:
        ids, scores = self._best("lowered", lowered(label), count, 0.0)
        order = np.lexsort((self._context.known_order().ordinals_of(ids), -scores))[:count]
        return ArrayKets(self._labels, ids[order], scores[order])

    def spelt_like(self, query: str, count: int, floor: float) -> Kets:
        """The best `count` padded guesses from the floor up, and any that tie with them."""
        return ArrayKets(self._labels, *self._best("padded", query, count, floor))

    def with_words(self, query: str, count: int) -> list[str]:
        """The `count` shortest labels with all these words, and any as short as the query."""
        index = name_index(self._labels, "padded")
        words = [f" {word} " for word in set(query.split())]

        def lengths_if_found(names: Letters) -> Ints:
            is_found = np.ones(len(names), np.bool_)
            for word in words:
                if is_found.any():
                    is_found &= names.contain(word)
            return names.lengths * is_found

        if index.parts:
            may_match = [part.may_contain(Letters.of(words)) for part in index.current()]
            ids: Ints = np.concatenate(may_match).nonzero()[0]
        else:
            ids = self._may_have_word(max(query.split(), key=len))
        ids = self._among(ids)
        lengths = np.concatenate([ids[:0], *index.read(ids, lengths_if_found)])
        ids, lengths = ids[lengths > 0], lengths[lengths > 0]
        longest = np.sort(lengths)[:count].max(initial=len(query))
        return self._labels.texts(ids[lengths <= longest])

    def may_start_with(self, prefix: str) -> Iterator[str]:
        for ids in map(self._among, starting_with(self._labels, prefix)) if prefix else [self._ids]:
            for block in blocks(len(ids), _TEXTS_AT_ONCE):
                yield from self._labels.texts(ids[block])

    def _may_have_word(self, word: str) -> Ints:
        """The labels that spell the word out, or have a character that folds into part of it."""
        labels = self._labels
        is_found = np.zeros(len(labels), np.bool_)
        if word.isascii():
            for places in substrings.occurrences(labels, word):
                before = labels.buffer.take(places - 1) | 0x20
                ids = substrings.owners(labels, places)
                is_start = (before < ord("a")) | (before > ord("z"))
                is_found[ids[is_start | (labels.offsets.take(ids) == places)]] = True
        places = np.concatenate([self._ids[:0], *substrings.beyond_ascii(labels)])
        characters, which = substrings.characters_at(labels, places)
        folded = map(fold_letter, characters)
        is_part = np.array([not text or not set(word).isdisjoint(text) for text in folded], bool)
        is_found[substrings.owners(labels, places[is_part[which]])] = True
        return is_found.nonzero()[0]

    def _best(self, form: str, text: str, count: int | None, floor: float) -> tuple[Ints, Floats]:
        if not text or count == 0:
            return self._ids[:0], np.zeros(0)
        index, query = name_index(self._labels, form), Letters.of([text])

        def score(ids: Ints) -> Floats:
            scores = np.zeros(len(ids))
            if (is_candidate := self._is_candidate.take(ids, mode="clip")).any():
                parts = index.read(ids[is_candidate], lambda names: names.scores(query))
                scores[is_candidate] = np.concatenate(list(parts))
            return scores

        if count and len(self._ids) > _INDEXED_SHARE * len(self._labels):
            shortfalls = np.concatenate([part.shortfalls(query) for part in index.current()])
            ids, scores = best_scores(shortfalls, score, count, floor)
        else:
            ids, scores = self._ids, score(self._ids)
            floor = np.sort(scores)[-count:].min(initial=1.0).clip(floor) if count else floor
        is_kept = (scores > 0) & (scores >= floor)
        return ids[is_kept], scores[is_kept]

    def _among(self, ids: Ints) -> Ints:
        return ids[self._is_candidate.take(ids, mode="clip")] if len(ids) else ids

    @cached_property
    def _is_candidate(self) -> Bools:
        """By label number. One more, which is False, stands for all labels that come later."""
        is_candidate = np.zeros(len(self._labels) + 1, np.bool_)
        for block in blocks(len(self._ids)):
            is_candidate[self._ids[block].astype(np.intp)] = True
        return is_candidate
