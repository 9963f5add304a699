"""Comparing words by their neighbours, which `load-text` counts."""

from math import isfinite

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.registry import function, operator
from semantic_db.search.words import WordFinder
from semantic_db.values.bhattacharyya import coefficient, distance
from semantic_db.values.kets import Kets, Value, first_label, scale_kets
from semantic_db.values.numbers import short_form
from semantic_db.values.ordering import merged_ranking
from semantic_db.values.similarity import sequence_similarity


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
    finder = WordFinder(machine)
    words = (finder.resolve(first_label(each)) for each in (word, other))
    return _as_label(distance(*finder.sides(*words)))


@operator("similar-words", on="sp")
def similar_words(machine: Machine, words: Kets) -> Kets:
    """Rank the words most like a word, as `sdb words` does. The word itself comes first.

    The scores for several words are added up, and the best comes first.

    sa: words-right |cat> => |purrs> + |sleeps>
    sa: words-right |dog> => |barks> + |sleeps>
    sa: words-right |sun> => 4|shines>
    sa: similar-words |cat>
    |cat> + 0.238|dog>
    """

    def rank(word: str, weight: float) -> Kets:
        finder = WordFinder(machine)
        return scale_kets(finder.ranking(finder.resolve(word)), weight)

    return merged_ranking(words, rank)


def _as_label(length: float) -> Kets:
    return {f"distance: {short_form(length, 6) if isfinite(length) else 'infinite'}": 1.0}
