"""Builds the syntax tree as Lark parses, and settles what the grammar leaves open."""

import re
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import replace
from itertools import pairwise
from math import isfinite
from typing import Any, NamedTuple

from lark import Token, Transformer

from semantic_db.errors import Line, ParseError
from semantic_db.syntax import tree
from semantic_db.syntax.lines import BLANKS
from semantic_db.values.labels import SELF, unescape
from semantic_db.values.numbers import Number, read_number, write_number

reading: ContextVar[Line] = ContextVar("reading")

_MAX_POWER_DIGITS = 18
_MIXED_NUMBER = re.compile(r"(-?)([0-9]+) ([0-9]+)/([0-9]+)")


class _Brackets(NamedTuple):
    """Round brackets that are not yet known to be an operator, an operand or arguments."""

    expressions: tuple[tree.Expression, ...]
    column: int

    def is_operand(self) -> bool:
        return tree.has_operand(self.expressions[0])


class _Raised(NamedTuple):
    """Brackets under a power."""

    base: _Brackets
    times: int


class TreeBuilder(Transformer[Token, Any]):
    """One method for each rule of the grammar."""

    def query(self, parts: list[Any]) -> tree.Query:
        return tree.Query(parts[0], reading.get())

    def learn(self, parts: list[Any]) -> tree.Learn:
        head, arrow, expression = parts
        return tree.Learn(*_split_head(head, arrow), str(arrow), expression, reading.get())

    def store(self, parts: list[Any]) -> tree.Store:
        head, arrow, statement = parts
        line = reading.get()
        text = line.text[arrow.end_pos :].strip(BLANKS)
        body = tree.Body((statement,) if statement else (), text)
        return tree.Store(*_split_head(head, arrow), str(arrow), body, line)

    def function_head(self, parts: list[Any]) -> tuple[str, tree.Stars]:
        name, stars = parts
        return str(name or ""), tree.Stars(stars.count("*"))

    def bound_head(self, parts: list[Any]) -> tuple[str, tree.Stars]:
        name, *bindings = parts
        return str(name), tree.Stars(len(bindings), tuple(bindings))

    def binding(self, parts: list[Token]) -> tree.Binding:
        return str(parts[0]), unescape(parts[1][1:-1])

    def if_block(self, parts: list[Any]) -> tree.If:
        return tree.If(parts[0], reading.get())

    def while_block(self, parts: list[Any]) -> tree.While:
        return tree.While(parts[0], reading.get())

    def for_block(self, parts: list[Any]) -> tree.For:
        keyword, binding, items = parts
        return tree.For(keyword[:-1], binding, items, reading.get())

    def expression(self, parts: list[Any]) -> tree.Relation:
        return tree.Relation(tuple(parts[::2]), tuple(map(str, parts[1::2])))

    comparison = expression

    def chain(self, parts: list[Any]) -> tree.Chain:
        terms: list[tree.Term] = []
        for symbol, items in zip(parts[::2], parts[1::2], strict=True):
            terms += _terms(symbol or "+", items)
        return tree.Chain(tuple(terms))

    def symbol(self, parts: list[Token]) -> str:
        return " ".join(parts).replace("+ -", "-")

    sign = symbol

    def term(self, parts: list[Any]) -> list[Any]:
        for left, right in pairwise(parts):
            if isinstance(left, tree.Scalar) and isinstance(right, tree.Scalar):
                _refuse_mixed_number(left, right)
        return parts

    def ket(self, parts: list[Token]) -> tree.Ket | tree.SelfKet:
        text = parts[0][1:-1]
        return tree.SelfKet(text) if SELF.fullmatch(text) else tree.Ket(unescape(text))

    def power(self, parts: list[Any]) -> tree.Power | _Raised:
        base, power = parts
        if len(power) > _MAX_POWER_DIGITS:
            raise ParseError("this power is too large", column=power.start_pos)
        return (_Raised if isinstance(base, _Brackets) else tree.Power)(base, int(power[1:]))

    def number(self, parts: list[Token]) -> tree.Scalar:
        return tree.Scalar(_read_double(parts[0]), str(parts[0]))

    def point_number(self, parts: list[Token]) -> Any:
        number = self.number(parts)
        return self.power([number, parts[1]]) if parts[1:] else number

    def name(self, parts: list[Token]) -> tree.Name:
        return tree.Name(str(parts[0]), parts[0].start_pos or 0)

    def nameless(self, parts: list[Token]) -> tree.Name:
        return tree.Name("", parts[0].start_pos or 0)

    def compound(self, parts: list[Any]) -> tree.Compound:
        return tree.Compound(parts[0][:-1], tuple(parts[1:]), parts[0].start_pos)

    def call(self, parts: list[Any]) -> tree.Call:
        return tree.Call(parts[0][:-1], tuple(parts[1:]), parts[0].start_pos)

    def bracket(self, parts: list[Any]) -> _Brackets:
        return _Brackets(tuple(parts[1:]), parts[0].start_pos)

    def parameter(self, parts: list[Token]) -> tree.Parameter:
        token = parts[0]
        if token.type == "STRING":
            return tree.Parameter(token[1:-1], quoted=True)
        is_number = token.type in ("NUMBER", "POINT_NUMBER")
        return tree.Parameter(str(token), _read_parameter(token) if is_number else None)


def _read_double(token: Token) -> float:
    dividend, _, divisor = token.partition("/")
    if divisor and float(divisor) == 0:
        raise ParseError("this fraction divides by zero", column=token.start_pos)
    number = float(dividend) / float(divisor or 1)
    if not isfinite(number):
        raise ParseError("this number is too large", column=token.start_pos)
    return number


def _read_parameter(token: Token) -> Number:
    if isinstance(exact := read_number(token), int):
        return exact
    number = _read_double(token)
    if not number.is_integer():
        return number
    from semantic_db.values.decimals import as_exact

    return int(as_exact(number))


def _refuse_mixed_number(whole: tree.Scalar, fraction: tree.Scalar) -> None:
    """Numbers in a row multiply, so `2 1/2` would be 1."""
    if not (match := _MIXED_NUMBER.fullmatch(f"{whole.text} {fraction.text}")):
        return
    sign, size = match[1], abs(whole.factor) + fraction.factor
    units, above, below = (int(read_number(digits) or 0) for digits in match.groups()[1:])
    improper = f"{write_number(units * below + above)}/{write_number(below)}"
    place = re.search(rf"{whole.text}[ \t]+{fraction.text}", reading.get().text)
    raise ParseError(
        f"{match[0]} would multiply the two numbers; write {sign}{size:.15g} or {sign}{improper}",
        column=place.start() if place else None,
    )


def _terms(symbol: str, items: list[Any]) -> Iterator[tree.Term]:
    """The term that the items make: more than one if a subtraction was lexed as a sign."""
    operators: list[tree.Operator] = []
    operand: tree.Ket | tree.SelfKet | tree.Expression | None = None
    bracket_column = 0
    for item in items:
        if operand is not None:
            yield tree.Term(symbol, tuple(operators), operand)
            symbol, operators, operand = "-", [], None
            item = _unsigned(item, bracket_column)
        if isinstance(item, tree.Node):
            if isinstance(item, tree.Ket | tree.SelfKet):
                operand = item
            else:
                operators.append(item)  # type: ignore[arg-type]
        elif isinstance(item, _Raised):
            operators.append(tree.Power(_as_operator(item.base, operators), item.times))
        elif len(item.expressions) == 1 and item.is_operand():
            operand, bracket_column = item.expressions[0], item.column
        else:
            operators.append(_as_operator(item, operators))
    yield tree.Term(symbol, tuple(operators), operand)


def _unsigned(item: Any, bracket_column: int) -> tree.Operator:
    """What follows a bracketed operand can only be the `-3` of `(|a>) -3|b>`."""
    if isinstance(item, tree.Power):
        return replace(item, base=_unsigned(item.base, bracket_column))
    if isinstance(item, tree.Scalar) and item.text.startswith("-"):
        return tree.Scalar(-item.factor, item.text[1:])
    message = "these brackets hold a value, so a symbol such as '+' must follow them"
    raise ParseError(message, column=bracket_column)


def _as_operator(brackets: _Brackets, before: list[tree.Operator]) -> tree.Operator:
    """Brackets with commas are the arguments of the name before them, which they take over."""
    if len(brackets.expressions) == 1:
        if brackets.is_operand():
            raise ParseError("only an operator can have a power", column=brackets.column)
        return tree.Bracket(brackets.expressions[0])
    name = before.pop() if before else None
    if not (isinstance(name, tree.Name) and name.name):
        raise ParseError("a list of arguments needs a function's name", column=brackets.column)
    return tree.Call(name.name, brackets.expressions, name.column)


def _split_head(
    head: tree.Expression | tuple[str, tree.Stars], arrow: Token
) -> tuple[str, tree.Expression | tree.Stars]:
    """The operator and the subject on the left of an arrow."""
    if isinstance(head, tuple):
        if head[1].bindings and arrow != "#=>":
            raise ParseError("a bound function takes the arrow #=>", column=arrow.start_pos)
        return head
    if not isinstance(head, tree.Chain):
        message = "a comparison before an arrow needs brackets; a rule is op |subject> => value"
        raise ParseError(message, column=arrow.start_pos)
    first, *rest = head.terms
    op, terms = "", head.terms
    match first:
        case tree.Term("+", (tree.Name(name), *operators), operand) if name:
            remainder = [tree.Term("+", tuple(operators), operand)] * bool(operators or operand)
            op, terms = name, (*remainder, *rest)
        case tree.Term("+", (tree.Call(name, (argument,)),), None):
            op, terms = name, (tree.Term("+", (), argument), *rest)
    subject = tree.Chain(terms)
    if not (terms and terms[0].operand) and not any(map(_can_give_kets, tree.walk(subject))):
        message = "this rule has no subject; put a ket before the arrow, as in age |Fred> => |30>"
        raise ParseError(message, column=arrow.start_pos)
    return op, subject


def _can_give_kets(node: tree.Node) -> bool:
    return isinstance(node, tree.Ket | tree.SelfKet | tree.Compound | tree.Call)
