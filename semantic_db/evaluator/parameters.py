"""The kinds of parameter in `name[p, ...]`. A built-in picks one by annotating its parameter."""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple

from semantic_db.syntax.tree import Parameter
from semantic_db.values import numbers


class Kind(NamedTuple):
    """`read` gives what the built-in receives, or None if the parameter is not `description`."""

    description: str
    read: Callable[[Parameter], Any]


def number_kind(description: str, test: Callable[[numbers.Number], bool]) -> Kind:
    return Kind(
        description, lambda p: p.number if p.number is not None and test(p.number) else None
    )


def _is_star(parameter: Parameter) -> bool:
    return parameter.text == "*" and not parameter.quoted


def _count_or_star(parameter: Parameter) -> int | str | None:
    return STAR if _is_star(parameter) else _COUNT.read(parameter)


STAR = "*"

_TEXT = Kind("text", lambda p: None if _is_star(p) else p.text)
_OP = Kind("an operator's name", lambda p: None if p.number is not None or _is_star(p) else p.text)
_OP_OR_STAR = Kind("an operator's name or *", lambda p: p.text if p.number is None else None)
_NUMBER = number_kind("a number", lambda n: True)
_WHOLE = number_kind("a whole number", lambda n: isinstance(n, int))
_COUNT = number_kind("a whole number, 1 or more", lambda n: isinstance(n, int) and n >= 1)

Text = Annotated[str, _TEXT]
TextOrStar = Annotated[str, Kind("text or *", lambda p: p.text)]
Op = Annotated[str, _OP]
OpOrStar = Annotated[str, _OP_OR_STAR]
# An int if its value is whole, so that arithmetic on labels stays exact.
Number = Annotated[numbers.Number, _NUMBER]
Positive = Annotated[numbers.Number, number_kind("a number above 0", lambda n: n > 0)]
NonZero = Annotated[numbers.Number, number_kind("a number other than 0", lambda n: n != 0)]
Whole = Annotated[int, _WHOLE]
Count = Annotated[int, _COUNT]
CountOrStar = Annotated[int | str, Kind("a whole number, 1 or more, or *", _count_or_star)]
Natural = Annotated[
    int, number_kind("a whole number, 0 or more", lambda n: isinstance(n, int) and n >= 0)
]

# What a plain annotation means.
PLAIN_KINDS: dict[object, Kind] = {
    str: _TEXT,
    int: _WHOLE,
    float: Kind("a number", lambda p: None if p.number is None else float(p.number)),
}
