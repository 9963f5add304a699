"""A text's counts, and learning them as rules."""

from typing import NamedTuple

import numpy as np

from semantic_db.errors import EvaluationError
from semantic_db.kernels.arrays import Floats, gather
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.word_pairs import mirrored
from semantic_db.store.context import Context
from semantic_db.store.packed.packing import Batch, is_packable, learn_batch, next_stamps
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
    directory = context.known.packed()
    ids = directory.labels.intern_texts(counts.words)
    places = directory.admit(ids)
    themselves = Rows.of_single_kets(np.arange(len(ids)), counts.occurrences)

    def learn(op: str, rows: Rows) -> None:
        filled = rows.filled()
        holders = places[filled]
        offsets = np.append(rows.offsets[:-1][filled], rows.offsets[-1])
        rows = Rows(offsets, gather(ids, rows.ids), rows.coefficients)
        adds = np.full(len(holders), adding)
        learn_batch(context, op, Batch(holders, next_stamps(context, len(holders)), rows, adds))

    learn(LEFT, mirrored(counts.following))
    learn(RIGHT, counts.following)
    learn(OCCURRENCES, themselves.keeping(counts.occurrences > 0))


def _check_addable(context: Context, words: list[str]) -> None:
    for op in context.operators.keys() & {LEFT, RIGHT, OCCURRENCES}:
        others = {edit[0] for edit in context.operators[op].edits() if not is_packable(*edit)}
        if blocked := others.intersection(words):
            raise EvaluationError(
                f"cannot add counts to {op} |{min(blocked)}>: it is a stored rule or a sequence"
            )
