"""How alike two values are."""

from semantic_db.evaluator.registry import function
from semantic_db.values.kets import Kets, Value, first_label, flatten, scale, scale_kets
from semantic_db.values.matching import (
    is_star,
    template_match,
    unscaled_similarity,
    weighted_similarity,
)
from semantic_db.values.similarity import overlap, sequence_similarity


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
    if stars := [place for place, kets in enumerate(template) if is_star(kets)]:
        trailing = len(template) - 1 - stars[-1]
        value = value[stars[0] : max(len(value) - trailing, 0)]
    return scale(value, match) if match else ()
