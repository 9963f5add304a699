"""The syntax tree. Nodes compare by meaning: positions and spellings are left out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar, cast, dataclass_transform

from semantic_db.errors import Line
from semantic_db.values.kets import Value

AnyNode = TypeVar("AnyNode", bound="Node")
# An operator's name and a label.
Binding = tuple[str, str]


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def _node(kind: type[AnyNode]) -> type[AnyNode]:
    # Generating a comparison and a repr for every kind would be felt at each start.
    return dataclass(frozen=True, eq=False, repr=False)(kind)


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    def _meaning(self) -> tuple[Any, ...]:
        return type(self), *[getattr(self, each.name) for each in fields(self) if each.compare]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self._meaning() == other._meaning()

    def __hash__(self) -> int:
        return hash(self._meaning())

    def __repr__(self) -> str:
        return f"{type(self).__name__}{self._meaning()[1:]!r}"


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
    column: int = field(default=0, compare=False)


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
    column: int = field(default=0, compare=False)


@_node
class Call(Node):
    name: str
    arguments: tuple["Expression", ...]
    column: int = field(default=0, compare=False)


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
    """Operators, as written from left to right, and the symbol that folds their result in."""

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
    """`text` is kept for `dump`: its lines are joined by line feeds, less their common indent."""

    statements: tuple["Statement", ...]
    text: str = field(compare=False)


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
    binding: Binding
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
        pending += _children(node)


def walk_with_lines(root: Node) -> Iterator[tuple[Node, Line]]:
    """The same for a statement or a body, giving each node with the line that it stands on."""
    pending = [(root, Line("", 0, ""))]
    while pending:
        node, line = pending.pop()
        line = getattr(node, "line", line)
        yield node, line
        pending += [(child, line) for child in _children(node)]


def _children(node: Node) -> list[Node]:
    return [
        item
        for member in vars(node).values()
        for item in (member if type(member) is tuple else (member,))
        if isinstance(item, Node)
    ]


def rewrite(node: AnyNode, change: Callable[[Node], Node]) -> AnyNode:
    """A copy of the tree with `change` applied to every node, from the leaves up."""

    def visit(member: Any) -> Any:
        if type(member) is tuple:
            return tuple([visit(item) for item in member])
        return rewrite(member, change) if isinstance(member, Node) else member

    members = {each.name: visit(getattr(node, each.name)) for each in fields(node)}
    return cast(AnyNode, change(replace(node, **members)))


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


def written_label(subject: "Expression | Stars") -> str | None:
    """The label of a subject that is one plain ket with no operator. It may be empty."""
    if isinstance(subject, Literal):
        return next(iter(subject.value[0])) if subject.value else ""
    term = only_term(subject)
    if term and not term.operators and isinstance(term.operand, Ket):
        return term.operand.label
    return None
