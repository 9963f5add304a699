"""The syntax tree. Nodes compare by meaning: positions and spellings are left out."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import repeat
from typing import Any, TypeVar, cast, dataclass_transform

from semantic_db.errors import Line
from semantic_db.recursion import recursive
from semantic_db.syntax.lines import BLANKS
from semantic_db.values.kets import Value

AnyNode = TypeVar("AnyNode", bound="Node")
# An operator's name and a label.
Binding = tuple[str, str]
# The column of a node's first character, from 0, and the column after its last.
Span = tuple[int, int]


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def _node(kind: type[AnyNode]) -> type[AnyNode]:
    # Only the type checker holds nodes frozen: guarding them at run time would slow every load,
    # and generating a comparison and a repr for every kind would be felt at each start.
    return dataclass(eq=False, repr=False)(kind)


@_node
class Node:
    """`span` is on the `line` of the nearest statement. A statement's own leaves out any comment,
    and any lines below. It is empty for a node that was never written.
    """

    span: Span = field(default=(0, 0), compare=False, kw_only=True)

    @property
    def column(self) -> int:
        return self.span[0]

    def _compared(self) -> list[Any]:
        return [getattr(self, each.name) for each in fields(self) if each.compare]

    def shape(self) -> tuple[Any, ...]:
        """What the node itself says: its kind and fields, with a mark in place of each child."""
        marks = repeat(Node)
        return type(self), *[_swapped(member, marks) for member in self._compared()]

    def _meaning(self) -> tuple[Any, ...]:
        # Flat, because comparing nested tuples would recurse as deep as the tree.
        return tuple([node.shape() for node in walk(self)])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._meaning() == other._meaning()

    def __hash__(self) -> int:
        return hash(self._meaning())

    @recursive
    def __repr__(self) -> str:
        return f"{type(self).__name__}{tuple(self._compared())!r}"


def _swapped(member: Any, others: Iterator[object]) -> Any:
    """A field, with the next of the others in place of each node in it."""
    if type(member) is tuple:
        return tuple([next(others) if isinstance(each, Node) else each for each in member])
    return next(others) if isinstance(member, Node) else member


@_node
class Ket(Node):
    label: str


@_node
class SelfKet(Node):
    """`|_self>` or one of its relatives. Where it stands for nothing it is an ordinary ket."""

    label: str


@_node
class Scalar(Node):
    factor: float
    text: str = field(compare=False)


@_node
class Name(Node):
    """A plain operator. The nameless one has the empty name."""

    name: str


@_node
class Parameter(Node):
    """`text` is what was written, less a string's quotes. `number` is set for numbers only."""

    text: str
    number: int | float | None = None
    quoted: bool = False


@_node
class Compound(Node):
    name: str
    parameters: tuple[Parameter, ...]


@_node
class Call(Node):
    name: str
    arguments: tuple["Expression", ...]


@_node
class Bracket(Node):
    """A bracketed operator, such as `(f + 2 g)`."""

    expression: "Expression"


@_node
class Power(Node):
    base: "Operator"
    count: int


@_node
class Term(Node):
    """Operators, as written from left to right, and the symbol that folds their result in.

    Its span takes in the symbol, and the brackets around an operand.
    """

    symbol: str
    operators: tuple["Operator", ...]
    operand: "Ket | SelfKet | Expression | None"


@_node
class Chain(Node):
    terms: tuple[Term, ...]


@_node
class Relation(Node):
    """Comparisons, or else `&&` and `||`. There is one symbol between each two sides."""

    sides: tuple["Expression", ...]
    symbols: tuple[str, ...]


@_node
class Literal(Node):
    """A chain of plain kets, already added up."""

    value: Value


@_node
class Stars(Node):
    """The subject of a function rule. A bound function names a rule for each argument."""

    count: int
    bindings: tuple[Binding, ...] = ()


@_node
class Query(Node):
    expression: "Expression"
    line: Line = field(compare=False)


@_node
class Learn(Node):
    op: str
    subject: "Expression | Stars"
    arrow: str
    expression: "Expression"
    line: Line = field(compare=False)


@_node
class Body(Node):
    """`lines` are as written, with comments but no blank lines. Only a body that stands beside its
    arrow has a span.
    """

    statements: tuple["Statement", ...]
    lines: tuple[Line, ...] = field(compare=False)

    @cached_property
    def text(self) -> str:
        """As `dump` shows it: the lines, less their common indent."""
        text = "\n".join(line.text[self.column :].rstrip(BLANKS) for line in self.lines)
        if len(self.lines) == 1:
            return text.lstrip(" \t")
        return textwrap.dedent(re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(4), text))


@_node
class Store(Node):
    op: str
    subject: "Expression | Stars"
    arrow: str
    body: Body
    line: Line = field(compare=False)


@_node
class Program(Node):
    """A `$` with a body below it, which runs at once."""

    body: Body
    line: Line = field(compare=False)


@_node
class If(Node):
    condition: "Expression"
    line: Line = field(compare=False)
    statements: tuple["Statement", ...] = ()
    otherwise: tuple["Statement", ...] | None = None


@_node
class While(Node):
    condition: "Expression"
    line: Line = field(compare=False)
    statements: tuple["Statement", ...] = ()


@_node
class For(Node):
    """`keyword` is `for`, over kets, or `sfor`, over positions."""

    keyword: str
    op: str
    ket: Ket
    items: "Expression"
    line: Line = field(compare=False)
    statements: tuple["Statement", ...] = ()


Operator = Scalar | Name | Compound | Call | Bracket | Power
Expression = Chain | Relation | Literal
Block = If | While | For
# The statements whose value is printed.
Question = Query | Program
Statement = Question | Learn | Store | Block


def walk(node: Node) -> Iterator[Node]:
    """The node and everything below it, in no particular order."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += children(node)


def walk_with_lines(root: Node) -> Iterator[tuple[Node, Line]]:
    """The same for a statement or a body, giving each node with the line that it stands on."""
    pending = [(root, Line("", 0, ""))]
    while pending:
        node, line = pending.pop()
        line = getattr(node, "line", line)
        yield node, line
        pending += [(child, line) for child in children(node)]


def children(node: Node) -> list[Node]:
    """The nodes just below, in the order in which they are written."""
    return [
        item
        for member in vars(node).values()
        for item in (member if type(member) is tuple else (member,))
        if isinstance(item, Node)
    ]


def with_children(node: AnyNode, nodes: Iterable[Node], **changes: Any) -> AnyNode:
    """A copy with these nodes in place of its `children`, and with other fields changed."""
    remaining = iter(nodes)
    members = {each.name: _swapped(getattr(node, each.name), remaining) for each in fields(node)}
    return type(node)(**members | changes)


@recursive
def rewrite(node: AnyNode, change: Callable[[Node], Node]) -> AnyNode:
    """A copy of the tree with `change` applied to every node, from the leaves up.

    Its lines and spans are the old ones. `rewriter.rewrite` keeps them true.
    """
    below = [rewrite(child, change) for child in children(node)]
    return cast(AnyNode, change(with_children(node, below)))


def selves_in(node: Node) -> set[str]:
    """The labels of the selves that it mentions, such as `_self`."""
    if isinstance(node, Literal):
        return set()
    return {each.label for each in walk(node) if isinstance(each, SelfKet)}


def is_constant(expression: "Expression") -> bool:
    """Whether it is made of written kets and numbers alone."""
    return all(isinstance(x, Chain | Term | Ket | Scalar | Literal) for x in walk(expression))


def map_chains(expression: "Expression", change: Callable[[Chain], Chain]) -> "Expression":
    """The expression with each of its outermost chains changed."""
    if isinstance(expression, Relation):
        sides = tuple([map_chains(side, change) for side in expression.sides])
        return replace(expression, sides=sides)
    return change(expression) if isinstance(expression, Chain) else expression


def has_operand(expression: "Expression") -> bool:
    """Whether brackets around it would be a value, and not an operator."""
    if isinstance(expression, Relation):
        return any(map(has_operand, expression.sides))
    return isinstance(expression, Literal) or any(term.operand for term in expression.terms)


def only_term(expression: "Expression | Stars") -> Term | None:
    """The expression's one term, if it has just one and that is not subtracted."""
    if isinstance(expression, Chain) and len(expression.terms) == 1:
        term = expression.terms[0]
        return term if term.symbol == "+" else None
    return None


def written_subject(subject: "Expression | Stars") -> str | int | None:
    """`written_label`, or a function's number of stars."""
    return subject.count if isinstance(subject, Stars) else written_label(subject)


def written_label(subject: "Expression | Stars") -> str | None:
    """The label of a subject that is one plain ket with no operator. It may be empty."""
    if isinstance(subject, Literal):
        return next(iter(subject.value[0])) if subject.value else ""
    term = only_term(subject)
    if term and not term.operators and isinstance(term.operand, Ket):
        return term.operand.label
    return None
