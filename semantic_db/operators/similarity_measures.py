"""How alike two values, operators or words are: `simm` and the other scores."""

from math import fsum, isfinite

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.registry import function
from semantic_db.search import WordFinder
from semantic_db.search.method import word_method
from semantic_db.values.kets import (
    Kets,
    Value,
    first_label,
    first_operator,
    flatten,
    named_operators,
    scale,
    scale_kets,
)
from semantic_db.values.numbers import TOLERANCE, full_form, short_coefficient
from semantic_db.values.similarity import (
    FrequencyList,
    coefficient,
    distance,
    is_star,
    overlap,
    ranking,
    sequence_similarity,
    template_match,
    tidy_score,
    unscaled_similarity,
    weighted_similarity,
)


@function("simm", reserved=True, aliases=["ket-simm", "silent-simm", "fast-simm"])
def simm(a: Value, b: Value, *, given: Value) -> Kets:
    """Score two values from 0 to 1: the shares of their totals that they have in common.

    An input, if there is one, supplies the label.

    sa: simm(2|a> + 6|b>, 5|a> + 4|b> + |c>)
    0.65|simm>
    """
    return {first_label(given) or "simm": sequence_similarity(a, b)}


@function("unscaled-simm", reserved=True)
def unscaled_simm(a: Value, b: Value, *, given: Value) -> Kets:
    """Like `simm`, but size counts: what two values have in common, over the larger total.

    sa: unscaled-simm(|a> + |b>, 2|a> + 2|b>)
    0.5|unscaled-simm>
    """
    return {first_label(given) or "unscaled-simm": sequence_similarity(a, b, unscaled_similarity)}


def _scored(given: Value, label: str, score: float) -> Kets:
    return scale_kets(flatten(given) or {label: 1.0}, score)


@function("strict-simm")
def strict_simm(a: Value, b: Value, *, given: Value) -> Kets:
    """Like `simm`, but 0 unless the lengths are equal. An input is multiplied by the score.

    sa: strict-simm(|do> . |re>, |do>)
    0|simm>
    """
    return _scored(given, "simm", sequence_similarity(a, b) if len(a) == len(b) else 0.0)


@function("natural-simm")
def natural_simm(a: Value, b: Value, *, given: Value) -> Kets:
    """Like `simm`, but single kets too are compared without scale. It multiplies any input.

    sa: natural-simm(|tea>, 5|tea>)
    |natural simm>
    """
    return _scored(given, "natural simm", sequence_similarity(a, b, overlap))


@function("wsimm", aliases=["ket-wsimm", "weighted-simm"])
def wsimm(weights: Value, a: Value, b: Value, *, given: Value) -> Kets:
    """Like `simm`, with each coefficient first multiplied by its label's weight.

    sa: wsimm(4|a> + |b>, |a> + |b>, |a>)
    0.8|simm>
    """
    measure = weighted_similarity(flatten(weights))
    return {first_label(given) or "simm": sequence_similarity(a, b, measure)}


@function("equal", reserved=True)
def equal(a: Value, b: Value) -> Kets:
    """The score of `simm`, as the coefficient of `|True>`.

    sa: equal(|a> + |b>, |a>)
    0.5|True>
    """
    return {"True": sequence_similarity(a, b)}


def _yes_from(least: float, a: Value, b: Value) -> Kets:
    score = sequence_similarity(a, b)
    return {"yes": score} if score >= least else {"no": 1.0}


@function("is-equal", reserved=True)
def is_equal(a: Value, b: Value) -> Kets:
    """`|yes>` times the score of `simm` if that is 0.5 or more, or else `|no>`.

    sa: is-equal(|a> + |b>, |a>)
    0.5|yes>
    """
    return _yes_from(0.5, a, b)


@function("is-exactly-equal", reserved=True)
def is_exactly_equal(a: Value, b: Value) -> Kets:
    """`|yes>` times the score of `simm` if that is 0.95 or more, or else `|no>`.

    sa: is-exactly-equal(|a> + |b>, |a>)
    |no>
    """
    return _yes_from(0.95, a, b)


@function("seqn-simm", reserved=True)
def seqn_simm(a: Value, b: Value) -> Kets:
    """Match two sequences from each end as far as a `|*>`, multiplying the positions' scores.

    With no star, the two passes count each pair twice.

    sa: seqn-simm(|go> . |*> . |home>, |go> . |right> . |back> . |home> + |now>)
    0.5|seqn-simm>
    """
    return {"seqn-simm": template_match(a, b, either_side=True)}


@function("subseqn-extract", reserved=True)
def subseqn_extract(template: Value, value: Value) -> Value:
    """What the `|*>` of a template stands for in a sequence, times how well the rest matches.

    sa: subseqn-extract(|go> . |*> . |home>, |go> . |right> . |back> . |home>)
    |right> . |back>
    """
    match = template_match(template, value, either_side=False)
    if stars := [index for index, kets in enumerate(template) if is_star(kets)]:
        trailing = len(template) - 1 - stars[-1]
        value = value[stars[0] : max(len(value) - trailing, 0)]
    return scale(value, match) if match else ()


def _operator_in(value: Value, caller: str) -> str:
    if (name := first_operator(value)) is None:
        raise EvaluationError(
            f"{caller} needs an operator, as |op: age>, not |{first_label(value)}>"
        )
    return name


def _score(machine: Machine, p: str, q: str) -> float:
    context = machine.context
    machine.warnings.note_use(p)
    machine.warnings.note_use(q)
    most = max(len(context.holders(p)), len(context.holders(q)), 1)
    total = fsum(
        sequence_similarity(machine.answer(p, holder, 1.0), machine.answer(q, holder, 1.0))
        for holder in context.holders(p, q)
    )
    return tidy_score(total / most)


@function("grid-simm")
def grid_simm(machine: Machine, p: Value, q: Value, *, given: Value) -> Kets:
    """Add up the `simm` of two operators' rules for each ket, over the larger number of holders.

    An input, if there is one, supplies the label.

    sa: before |1: 1> => |on>
    sa: after |1: 1> => |on>
    sa: after |1: 2> => |off>
    sa: grid-simm(|op: before>, |op: after>)
    0.5|grid-simm>
    """
    score = _score(machine, _operator_in(p, "grid-simm"), _operator_in(q, "grid-simm"))
    return {first_label(given) or "grid-simm": score}


@function("similar-grid")
def similar_grid(machine: Machine, op: Value, *, given: Value) -> Kets:
    """Rank the operators of the input by their `grid-simm` with another.

    sa: before |1: 1> => |on>
    sa: after |1: 1> => |on> + |off>
    sa: similar-grid(|op: before>) (|op: after> + |op: before>)
    |before> + 0.5|after>
    """
    p = _operator_in(op, "similar-grid")
    return ranking({q: _score(machine, p, q) for q, _ in named_operators(flatten(given))})


@function("frequency-class", reserved=True)
def frequency_class(item: Value, counts: Value) -> Kets:
    """How many halvings an item's count lies below the largest. An absent item is past the last.

    sa: frequency-class(|owl>, 16|the> + 4|owl> + |hoots>)
    |number: 2>
    """
    known = FrequencyList(flatten(counts))
    return {f"number: {known.class_of(first_label(item))}": 1.0} if known.counts else {}


def _normed(item: Value, counts: Value) -> float:
    return FrequencyList(flatten(counts)).normed(first_label(item))


@function("normed-frequency-class", reserved=True)
def normed_frequency_class(item: Value, counts: Value) -> Kets:
    """An item's frequency class on a scale from 1, the most frequent, to 0, absent.

    sa: normed-frequency-class(|owl>, 16|the> + 4|owl> + |hoots>)
    |number: 0.6>
    """
    return {f"number: {full_form(_normed(item, counts))}": 1.0}


@function("apply-normed-frequency-class", reserved=True)
def apply_normed_frequency_class(item: Value, counts: Value) -> Kets:
    """The item, with its normed frequency class as the coefficient.

    sa: apply-normed-frequency-class(|owl>, 16|the> + 4|owl> + |hoots>)
    0.6|owl>
    """
    return {first_label(item): _normed(item, counts)}


@function("ket-nfc")
def ket_nfc(item: Value, counts: Value) -> Kets:
    """An item's normed frequency class, as the coefficient of `|nfc>`.

    sa: ket-nfc(|owl>, 16|the> + 4|owl> + |hoots>)
    0.6|nfc>
    """
    return {"nfc": _normed(item, counts)}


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
    finder = WordFinder(machine, word_method(machine.context))
    words = (finder.resolve(first_label(each)) for each in (word, other))
    return _as_label(distance(*finder.sides(*words)))


def _as_label(length: float) -> Kets:
    length = 0 if length < TOLERANCE else length
    return {f"distance: {short_coefficient(length, 6) if isfinite(length) else 'infinite'}": 1.0}
