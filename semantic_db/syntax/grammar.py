"""The one module that uses Lark: it parses a line by the grammar file and builds its tree.

Import it only when a line needs it, since loading Lark takes a while.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from functools import cache
from itertools import pairwise
from math import isfinite
from typing import Any, Literal, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput

from semantic_db.errors import Line, ParseError, SemanticDBError
from semantic_db.limits import MAX_NESTING, MAX_TOKENS
from semantic_db.syntax import tree
from semantic_db.syntax.lines import BLANKS, first_column, has_too_many_tokens, outline
from semantic_db.syntax.mistakes import explain
from semantic_db.syntax.tokens import GRAMMAR
from semantic_db.values.labels import SELF, unescape
from semantic_db.values.numbers import Number, read_number, write_number

_reading: ContextVar[Line] = ContextVar("reading")

_MAX_POWER_DIGITS = 18
_THOUSANDS = re.compile(r"-?[0-9]{1,3} [0-9]{3}(?:\.[0-9]*)?")
_MIXED_NUMBER = re.compile(r"(-?)([0-9]+) ([0-9]+)/([0-9]+)")


def parse(rule: Literal["statement", "header"], line: Line, start: int = 0) -> Any:
    """The line from column `start`. A rule's body or a block's statements below it are left out."""
    text = " " * start + line.text[start:].rstrip(BLANKS)
    _reading.set(line)
    try:
        if has_too_many_tokens(text):
            raise ParseError(
                f"this line has more than {MAX_TOKENS:,} kets, names and symbols, which only a "
                "rule of plain kets may; spread it over several lines"
            )
        _check_nesting(text)
        return _parser().parse(text, rule)
    except UnexpectedInput as surprise:
        at_end = getattr(getattr(surprise, "token", None), "type", None) == "$END"
        message, column = explain(text, None if at_end else surprise.pos_in_stream)
    except SemanticDBError as error:
        error.locate(line)
        raise
    # Raised out here, it does not hold Lark's error. Once Dask is imported, pickle would take that
    # along, and fail.
    raise ParseError(message, line, column)


@cache
def _parser() -> Lark:
    return Lark(
        GRAMMAR,
        start=["statement", "header"],
        parser="lalr",
        transformer=_TreeBuilder(),
        cache=_cache(),
    )


def _cache() -> str | bool:
    """Where Lark may keep its tables: in the user's own folder, never in a shared one."""
    from platformdirs import user_cache_path

    with suppress(OSError, RuntimeError):
        folder = user_cache_path("semantic-db", appauthor=False)
        if folder.is_absolute():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return str(folder / "grammar.cache")
    return False


def _check_nesting(text: str) -> None:
    if text.count("(") + text.count("=>") <= MAX_NESTING:
        return
    depth = 0
    for mark in re.findall(r"[()]|=>", outline(text)):
        depth += -1 if mark == ")" else 1
        if depth > MAX_NESTING:
            raise ParseError(f"this nests more than {MAX_NESTING} deep")


class _Brackets(NamedTuple):
    """Round brackets that are not yet known to be an operator, an operand or arguments."""

    expressions: tuple[tree.Expression, ...]
    span: tree.Span

    def is_operand(self) -> bool:
        return tree.has_operand(self.expressions[0])


class _Raised(NamedTuple):
    """Brackets under a power."""

    base: _Brackets
    times: int
    span: tree.Span


class _Symbol(NamedTuple):
    text: str
    start: int


class _FunctionHead(NamedTuple):
    op: str
    stars: tree.Stars
    span: tree.Span


def _span(first: Any, last: Any = None) -> tree.Span:
    """From the start of one token or node to the end of another, or of the same."""
    last = first if last is None else last
    start: Any = first.start_pos if isinstance(first, Token) else first.span[0]
    end: Any = last.end_pos if isinstance(last, Token) else last.span[1]
    return start, end


class _TreeBuilder(Transformer[Token, Any]):
    """One method for each rule of the grammar."""

    def query(self, parts: list[Any]) -> tree.Query:
        return tree.Query(parts[0], _reading.get(), span=parts[0].span)

    def learn(self, parts: list[Any]) -> tree.Learn:
        head, arrow, value = parts
        op, subject = _split_head(head, arrow)
        return tree.Learn(op, subject, str(arrow), value, _reading.get(), span=_span(head, value))

    def store(self, parts: list[Any]) -> tree.Store:
        head, arrow, inner = parts
        line = _reading.get()
        body = tree.Body((inner,), (line,), span=inner.span) if inner else tree.Body((), ())
        op, subject = _split_head(head, arrow)
        return tree.Store(op, subject, str(arrow), body, line, span=_span(head, inner or arrow))

    def function_head(self, parts: list[Any]) -> _FunctionHead:
        name, stars = parts
        subject = tree.Stars(stars.count("*"), span=_span(stars))
        return _FunctionHead(str(name or ""), subject, _span(name or stars, stars))

    def bound_head(self, parts: list[Any]) -> _FunctionHead:
        name, *bound, closer = parts
        bindings = tuple([(op, ket.label) for op, ket in bound])
        span = _after_blanks(name.end_pos), closer.end_pos
        subject = tree.Stars(len(bindings), bindings, span=span)
        return _FunctionHead(str(name), subject, _span(name, closer))

    def binding(self, parts: list[Token]) -> tuple[str, tree.Ket]:
        return str(parts[0]), tree.Ket(unescape(parts[1][1:-1]), span=_span(parts[1]))

    def if_block(self, parts: list[Any]) -> tree.If:
        return tree.If(parts[1], _reading.get(), span=_span(parts[0], parts[-1]))

    def while_block(self, parts: list[Any]) -> tree.While:
        return tree.While(parts[1], _reading.get(), span=_span(parts[0], parts[-1]))

    def for_block(self, parts: list[Any]) -> tree.For:
        keyword, (op, ket), items, colon = parts
        return tree.For(keyword[:-1], op, ket, items, _reading.get(), span=_span(keyword, colon))

    def expression(self, parts: list[Any]) -> tree.Relation:
        sides, symbols = tuple(parts[::2]), tuple(map(str, parts[1::2]))
        return tree.Relation(sides, symbols, span=_span(sides[0], sides[-1]))

    comparison = expression

    def chain(self, parts: list[Any]) -> tree.Chain:
        terms: list[tree.Term] = []
        for symbol, items in zip(parts[::2], parts[1::2], strict=True):
            if terms and symbol.text == "." and terms[-1].operand is None:
                _refuse_point_number(symbol, items[0])
            terms += _terms(symbol or _Symbol("+", items[0].span[0]), items)
        return _chain(*terms)

    def symbol(self, parts: list[Any]) -> _Symbol:
        return _Symbol(" ".join(parts).replace("+ -", "-"), parts[0].start_pos)

    sign = symbol

    def term(self, parts: list[Any]) -> list[Any]:
        for left, right in pairwise(parts):
            if isinstance(left, tree.Scalar) and isinstance(right, tree.Scalar):
                _refuse_split_number(left, right)
        return parts

    def ket(self, parts: list[Token]) -> tree.Ket | tree.SelfKet:
        text, span = parts[0][1:-1], _span(parts[0])
        if SELF.fullmatch(text):
            return tree.SelfKet(text, span=span)
        return tree.Ket(unescape(text), span=span)

    def power(self, parts: list[Any]) -> tree.Power | _Raised:
        base, power = parts
        if len(power) > _MAX_POWER_DIGITS:
            raise ParseError("this power is too large", column=power.start_pos)
        kind = _Raised if isinstance(base, _Brackets) else tree.Power
        return kind(base, int(power[1:]), span=_span(base, power))

    def number(self, parts: list[Token]) -> tree.Scalar:
        return tree.Scalar(_read_double(parts[0]), str(parts[0]), span=_span(parts[0]))

    def point_number(self, parts: list[Token]) -> Any:
        number = self.number(parts)
        return self.power([number, parts[1]]) if parts[1:] else number

    def name(self, parts: list[Token]) -> tree.Name:
        return tree.Name(str(parts[0]), span=_span(parts[0]))

    def nameless(self, parts: list[Token]) -> tree.Name:
        return tree.Name("", span=_span(parts[0]))

    def compound(self, parts: list[Any]) -> tree.Compound:
        return tree.Compound(parts[0][:-1], tuple(parts[1:-1]), span=_span(parts[0], parts[-1]))

    def call(self, parts: list[Any]) -> tree.Call:
        return tree.Call(parts[0][:-1], tuple(parts[1:-1]), span=_span(parts[0], parts[-1]))

    def bracket(self, parts: list[Any]) -> _Brackets:
        return _Brackets(tuple(parts[1:-1]), _span(parts[0], parts[-1]))

    def parameter(self, parts: list[Token]) -> tree.Parameter:
        token = parts[0]
        if token.type == "STRING":
            return tree.Parameter(token[1:-1], quoted=True, span=_span(token))
        number = _read_parameter(token) if token.type in ("NUMBER", "POINT_NUMBER") else None
        return tree.Parameter(str(token), number, span=_span(token))


def _chain(*terms: tree.Term) -> tree.Chain:
    return tree.Chain(terms, span=(terms[0].span[0], terms[-1].span[1]))


def _after_blanks(column: int) -> int:
    return column + first_column(_reading.get().text[column:])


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


def _refuse_split_number(whole: tree.Scalar, fraction: tree.Scalar) -> None:
    """Numbers in a row multiply, so `2 1/2` would be 1, and `1 000` would be 0."""
    if _THOUSANDS.fullmatch(text := f"{whole.text} {fraction.text}"):
        message = f"{text} would multiply the two numbers; write thousands with no space"
        raise ParseError(message, column=whole.column)
    if not (match := _MIXED_NUMBER.fullmatch(text)):
        return
    sign, size = match[1], abs(whole.factor) + fraction.factor
    units, above, below = (int(read_number(digits) or 0) for digits in match.groups()[1:])
    improper = f"{write_number(units * below + above)}/{write_number(below)}"
    raise ParseError(
        f"{match[0]} would multiply the two numbers; write {sign}{size:.15g} or {sign}{improper}",
        column=whole.column,
    )


def _refuse_point_number(point: _Symbol, item: Any) -> None:
    """After an operator, the point of `.5` would start a new position."""
    digits = re.match("[0-9]+", _reading.get().text[point.start + 1 : item.span[1]])
    if digits:
        message = f"this point would start a new position; write 0.{digits[0]}, or . {digits[0]}"
        raise ParseError(message, column=point.start)


def _terms(first_symbol: _Symbol, items: list[Any]) -> Iterator[tree.Term]:
    """The term that the items make: more than one if a subtraction was lexed as a sign."""
    symbol, start = first_symbol
    operators: list[tree.Operator] = []
    operand: tree.Ket | tree.SelfKet | tree.Expression | None = None
    previous = items[0]
    for item in items:
        if operand is not None:
            yield tree.Term(symbol, tuple(operators), operand, span=(start, previous.span[1]))
            symbol, start, operators, operand = "-", item.span[0], [], None
            item = _unsigned(item, previous)
        if isinstance(item, tree.Node):
            if isinstance(item, tree.Ket | tree.SelfKet):
                operand = item
            else:
                operators.append(item)  # type: ignore[arg-type]
        elif isinstance(item, _Raised):
            base = _as_operator(item.base, operators)
            operators.append(tree.Power(base, item.times, span=_span(base, item)))
        elif len(item.expressions) == 1 and item.is_operand():
            operand = item.expressions[0]
        else:
            operators.append(_as_operator(item, operators))
        previous = item
    yield tree.Term(symbol, tuple(operators), operand, span=(start, previous.span[1]))


def _unsigned(item: Any, operand: _Brackets) -> tree.Operator:
    """What follows a bracketed operand can only be the `-3` of `(|a>) -3|b>`."""
    span = item.span[0] + 1, item.span[1]
    if isinstance(item, tree.Power):
        return replace(item, base=_unsigned(item.base, operand), span=span)
    if isinstance(item, tree.Scalar) and item.text.startswith("-"):
        return tree.Scalar(-item.factor, item.text[1:], span=span)
    message = "these brackets hold a value, so a symbol such as '+' must follow them"
    raise ParseError(message, column=operand.span[0])


def _as_operator(brackets: _Brackets, before: list[tree.Operator]) -> tree.Operator:
    """Brackets with commas are the arguments of the name before them, which they take over."""
    if len(brackets.expressions) == 1:
        if brackets.is_operand():
            raise ParseError("only an operator can have a power", column=brackets.span[0])
        return tree.Bracket(brackets.expressions[0], span=brackets.span)
    name = before.pop() if before else None
    if not (isinstance(name, tree.Name) and name.name):
        raise ParseError("a list of arguments needs a function's name", column=brackets.span[0])
    return tree.Call(name.name, brackets.expressions, span=_span(name, brackets))


def _split_head(
    head: tree.Expression | _FunctionHead, arrow: Token
) -> tuple[str, tree.Expression | tree.Stars]:
    """The operator and the subject on the left of an arrow."""
    if isinstance(head, _FunctionHead):
        if head.stars.bindings and arrow != "#=>":
            raise ParseError("a bound function takes the arrow #=>", column=arrow.start_pos)
        return head.op, head.stars
    if not isinstance(head, tree.Chain):
        message = "a comparison before an arrow needs brackets; a rule is op |subject> => value"
        raise ParseError(message, column=arrow.start_pos)
    first, *rest = head.terms
    op, terms = "", head.terms
    match first:
        case tree.Term("+", (tree.Name(name) as leader, *operators), operand) if name:
            span = _after_blanks(leader.span[1]), first.span[1]
            remainder = tree.Term("+", tuple(operators), operand, span=span)
            op, terms = name, (*[remainder] * bool(operators or operand), *rest)
        case tree.Term("+", (tree.Call(name, (argument,)) as call,), None):
            span = call.column + len(name), first.span[1]
            op, terms = name, (tree.Term("+", (), argument, span=span), *rest)
    has_ket = terms and (terms[0].operand or any(map(_can_give_kets, tree.walk(_chain(*terms)))))
    if not has_ket:
        message = "this rule has no subject; put a ket before the arrow, as in age |Fred> => |30>"
        raise ParseError(message, column=arrow.start_pos)
    return op, _chain(*terms)


def _can_give_kets(node: tree.Node) -> bool:
    return isinstance(node, tree.Ket | tree.SelfKet | tree.Compound | tree.Call)
