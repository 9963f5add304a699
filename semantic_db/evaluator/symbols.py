"""How each symbol folds the term after it into the result so far."""

from collections.abc import Callable

from semantic_db.values.builder import Builder
from semantic_db.values.infix import INFIX, Infix, are_equal
from semantic_db.values.kets import EMPTY, Value

Fold = Callable[[Builder, Value], None]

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
