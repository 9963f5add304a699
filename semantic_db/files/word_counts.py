"""A text's counts, and learning them as rules."""

from typing import NamedTuple

import numpy as np

from semantic_db.errors import EvaluationError
from semantic_db.kernels.arrays import Floats, gather
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.word_pairs import mirrored
from semantic_db.store.context import Context
from semantic_db.values.words import LEFT, OCCURRENCES, RIGHT


class WordCounts(NamedTuple):
    """A word's number is its place in `words`. An occurrence count of 0 means "not known"."""

    words: list[str]
    occurrences: Floats
    following: Rows


def learn_counts(context: Context, counts: WordCounts, adding: bool) -> None:
    """Learn the counts as `+=>` would if `adding`, or else as `=>` would."""
    if adding:
        _check_addable(context, counts.words)
    ids = context.labels.intern_texts(counts.words)
    themselves = Rows.of_single_kets(np.arange(len(ids)), counts.occurrences)

    def learn(op: str, rows: Rows) -> None:
        # Leaving out the empty rows here spares a copy of the others.
        filled = rows.filled()
        offsets = np.append(rows.offsets[:-1][filled], rows.offsets[-1])
        rows = Rows(offsets, gather(ids, rows.ids), rows.coefficients)
        context.put_rows(op, ids[filled], rows, np.full(len(rows), adding))

    with context.batch(ids, [], 0):
        learn(LEFT, mirrored(counts.following))
        learn(RIGHT, counts.following)
        learn(OCCURRENCES, themselves.keeping(counts.occurrences > 0))


def _check_addable(context: Context, words: list[str]) -> None:
    for op in (LEFT, RIGHT, OCCURRENCES):
        others = {entry.label for entry in context.irregular(op)}
        if blocked := others.intersection(words):
            raise EvaluationError(
                f"cannot add counts to {op} |{min(blocked)}>: it is a stored rule or a sequence"
            )
