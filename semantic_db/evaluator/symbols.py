"""How each symbol folds the term after it into the result so far."""

from collections.abc import Callable, Sequence
from typing import ParamSpec

from semantic_db.values.kets import EMPTY, Kets, Value, first_label, is_yes
from semantic_db.values.symbols import INFIX, Builder, Infix, are_equal

Fold = Callable[[Builder, Value], None]
Given = ParamSpec("Given")

# For `&&` and `||`, the truth of a side that decides the answer alone.
CONNECTIVES = {"&&": False, "||": True}
_GLUES = {"_": "", "__": " ", ":_": ": "}


def _at_seam(combine: Infix) -> Fold:
    return lambda result, value: result.combine_at_seam(value, combine)


def _equality(if_equal: str, otherwise: str) -> Fold:
    def compare(result: Builder, value: Value) -> None:
        result.elements = [{if_equal if are_equal(result.finish(), value) else otherwise: 1.0}]

    return compare


def _merges(merge: Callable[[Builder, Value, str], None]) -> dict[str, Fold]:
    def with_glue(glue: str) -> Fold:
        return lambda result, value: merge(result, value, glue)

    return {symbol: with_glue(glue) for symbol, glue in _GLUES.items()}


FOLDS: dict[str, Fold] = {
    "+": Builder.add,
    "-": lambda result, value: result.add(value, -1.0),
    ".": Builder.append,
    ". -": Builder.append_negated,
    "==": _equality("yes", "no"),
    "!=": _equality("no", "yes"),
    **_merges(Builder.merge),
    **{symbol: _at_seam(combine) for symbol, combine in INFIX.items()},
}
# In a bracketed operator, sums go by position and merges do not distribute.
BRACKET_FOLDS: dict[str, Fold] = {
    **FOLDS,
    "+": Builder.add_by_position,
    "-": lambda result, value: result.add_by_position(value, -1.0),
    **_merges(Builder.merge_touching),
}


def between(symbol: str) -> Callable[[Value, Value], Value]:
    """One symbol of INFIX between two values. Loops are mostly this, on two plain kets."""
    combine, fold = INFIX[symbol], FOLDS[symbol]

    def apply(a: Value, b: Value) -> Value:
        if len(a) == 1 == len(b) and len(a[0]) == 1 == len(b[0]):
            ((x, c),), ((y, d),) = a[0].items(), b[0].items()
            if c == 1 == d and symbol != "..":
                labels = combine(x, y)
                return ({labels[0]: 1.0},) if labels else EMPTY
        result = Builder()
        result.add(a)
        fold(result, b)
        return result.finish()

    return apply


def connected(
    symbols: Sequence[str], sides: Sequence[Callable[Given, Value]]
) -> Callable[Given, Value]:
    """Sides with one of CONNECTIVES between each two. A side is evaluated only if it matters."""
    first, *others = sides
    links = [(CONNECTIVES[symbol], side) for symbol, side in zip(symbols, others, strict=True)]

    def connect(*given: Given.args, **keywords: Given.kwargs) -> Value:
        result = first(*given, **keywords)
        for deciding, side in links:
            result = _decided(result, deciding) or _join(result, side(*given, **keywords), deciding)
        return result

    return connect


def _decided(left: Value, deciding: bool) -> Value | None:
    if len(left) == 1 and len(left[0]) == 1:
        ((label, coefficient),) = left[0].items()
        if is_yes(label, coefficient) == deciding:
            return ({"yes" if deciding else "no": coefficient if coefficient > 0 else 1.0},)
    return None


def _join(left: Value, right: Value, deciding: bool) -> Value:
    """The two kets that touch give way to the answer, as with any infix symbol."""
    truths = []

    def weighed(kets: Kets, label: str) -> Kets:
        truths.append(is_yes(label, kets[label]))
        # A ket of 0 or less counts as a plain |no>, and so does not weigh the answer.
        return kets if kets[label] > 0 else {**kets, label: 1.0}

    if left and left[-1] and right and right[0]:
        left = (*left[:-1], weighed(left[-1], list(left[-1])[-1]))
        right = (weighed(right[0], first_label(right)), *right[1:])
    answer = "yes" if (any(truths) if deciding else all(truths)) else "no"
    result = Builder()
    result.add(left)
    result.combine_at_seam(right, lambda x, y: [answer])
    return result.finish()
