"""Comparing words by their neighbours, which `load-text` counts."""

from math import isfinite

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.registry import function
from semantic_db.values.bhattacharyya import coefficient, distance
from semantic_db.values.kets import Kets, Value, first_label, flatten
from semantic_db.values.numbers import short_form
from semantic_db.values.similarity import sequence_similarity
from semantic_db.values.words import LEFT, OCCURRENCES, RIGHT


@function("bhattacharyya")
def bhattacharyya(a: Value, b: Value, *, given: Value) -> Kets:
    """Score two values from 0 to 1 by the Bhattacharyya coefficient of their shares.

    An input, if there is one, supplies the label.

    sa: bhattacharyya(2|a> + |b>, |a> + 3|b> + |c>)
    0.812|bhattacharyya>
    """
    return {first_label(given) or "bhattacharyya": sequence_similarity(a, b, coefficient)}


@function("bhattacharyya-distance")
def bhattacharyya_distance(a: Value, b: Value) -> Kets:
    """Give minus the logarithm of that coefficient, as a label. With no overlap it is infinite.

    sa: bhattacharyya-distance(2|a> + |b>, |a> + 3|b> + |c>)
    |distance: 0.207809>
    sa: bhattacharyya-distance(|a>, |b>)
    |distance: infinite>
    """
    return _as_label(distance(sequence_similarity(a, b, coefficient)))


@function("word-distance")
def word_distance(machine: Machine, word: Value, other: Value) -> Kets:
    """Add the Bhattacharyya distances of two words' `words-left` and of their `words-right`.

    sa: words-left |cat> => |the> + |a>
    sa: words-left |dog> => |the>
    sa: words-right |cat> => |drinks>
    sa: words-right |dog> => |drinks>
    sa: word-distance(|cat>, |dog>)
    |distance: 0.346574>
    """
    for label in (*(flatten(word) or [""]), *(flatten(other) or [""])):
        if not any(machine.context.rule(op, label) for op in (LEFT, RIGHT, OCCURRENCES)):
            raise EvaluationError(f"'{label}' is not a known word; load-text learns in lower case")
    sides = (
        coefficient(flatten(machine.apply(op, word)), flatten(machine.apply(op, other)))
        for op in (LEFT, RIGHT)
    )
    return _as_label(distance(*sides))


def _as_label(length: float) -> Kets:
    return {f"distance: {short_form(length, 6) if isfinite(length) else 'infinite'}": 1.0}
