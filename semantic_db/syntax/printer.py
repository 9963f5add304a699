"""From a syntax tree back to text that parses to the same tree."""

from collections.abc import Iterable

from semantic_db.recursion import recursive
from semantic_db.syntax import tree
from semantic_db.syntax.tokens import ELSE, END, PROGRAM_MARK
from semantic_db.values.labels import escape
from semantic_db.values.printing import show_saved

BODY_INDENT = "    "

# A node's own text, with its children where theirs goes.
_Pieces = list[str | tree.Node]


@recursive
def unparse(node: tree.Node) -> str:
    match node:
        case tree.Body(statements):
            return "\n".join([unparse(statement) for statement in statements])
        case tree.Store(op, subject, arrow, body):
            head = _before_subject(op, subject) + unparse(subject)
            return f"{head} {after_arrow(arrow, unparse(body))}"
        case tree.Program(body):
            return f"{PROGRAM_MARK}\n{_indented(body.statements)}"
        case tree.If(condition, _, statements, otherwise):
            branch = [] if otherwise is None else [ELSE, _indented(otherwise)]
            return _block(f"if( {unparse(condition)} ):", statements, *branch)
        case tree.While(condition, _, statements):
            return _block(f"while( {unparse(condition)} ):", statements)
        case tree.For(keyword, op, ket, items, _, statements):
            return _block(f"{keyword}( {op} {unparse(ket)} in {unparse(items)} ):", statements)
        case tree.Query(expression):
            text = unparse(expression)
            # These are also the names of operators.
            return f"+ {text}" if text in (ELSE, END) else text
    return _text(node)


@recursive
def unparse_at(node: tree.AnyNode, start: int, is_first: bool = False) -> tuple[str, tree.AnyNode]:
    """The text of a learn rule or anything smaller, and the node with the spans that it has when
    that text stands at this column.
    """
    texts: list[str] = []
    children, end = [], start
    for piece in _pieces(node, is_first):
        if isinstance(piece, tree.Node):
            piece, child = unparse_at(piece, end, is_first=not texts)
            children.append(child)
        texts.append(piece)
        end += len(piece)
    return "".join(texts), tree.with_children(node, children, span=(start, end))


def after_arrow(arrow: str, body_text: str) -> str:
    """The arrow with its body: beside it if that is one line, otherwise indented below."""
    if "\n" not in body_text:
        return f"{arrow} {body_text}"
    return arrow + "".join(f"\n{BODY_INDENT}{line}" for line in body_text.split("\n"))


@recursive
def _text(node: tree.Node, is_first: bool = False) -> str:
    pieces = enumerate(_pieces(node, is_first))
    return "".join([each if isinstance(each, str) else _text(each, at == 0) for at, each in pieces])


def _pieces(node: tree.Node, is_first: bool) -> _Pieces:
    """A term that `is_first` in its chain needs no plus."""
    match node:
        case tree.Ket(label):
            return [f"|{escape(label)}>"]
        case tree.SelfKet(label):
            return [f"|{label}>"]
        case tree.Literal(value):
            return [show_saved(value)]
        case tree.Scalar(_, text):
            return [f"0{text}" if text.startswith(".") else text]
        case tree.Name(name):
            return [name or '""']
        case tree.Parameter(text, _, quoted):
            return [f'"{text}"' if quoted else text]
        case tree.Compound(name, parameters):
            return [f"{name}[", *_joined(", ", parameters), "]"]
        case tree.Call(name, arguments):
            return [f"{name}(", *_joined(", ", arguments), ")"]
        case tree.Bracket(expression):
            return ["(", expression, ")"]
        case tree.Power(base, count):
            return [base, f"^{count}"]
        case tree.Term(symbol, operators, operand):
            words: _Pieces = [*[symbol] * (symbol != "+" or not is_first), *operators]
            if isinstance(operand, tree.Expression):
                return [*_joined(" ", [*words, "("]), operand, ")"]
            return _joined(" ", [*words, operand] if operand else words)
        case tree.Chain(terms):
            return _joined(" ", terms)
        case tree.Relation((first, *rest), symbols):
            later = [each for pair in zip(symbols, rest, strict=True) for each in pair]
            return _joined(" ", [first, *later])
        case tree.Stars(count, ()):
            return [f"({','.join('*' * count)})"]
        case tree.Stars(_, bindings):
            return ["{", ", ".join(f"{op} |{escape(label)}>" for op, label in bindings), "}"]
        case tree.Learn(op, subject, arrow, expression):
            return [_before_subject(op, subject), subject, f" {arrow} ", expression]
    raise TypeError(f"cannot print on one line: {node!r}")


def _joined(separator: str, items: Iterable[str | tree.Node]) -> _Pieces:
    return [piece for item in items for piece in (separator, item)][1:]


def _block(header: str, statements: tuple[tree.Statement, ...], *more: str) -> str:
    return "\n".join(filter(None, [header, _indented(statements), *more, END]))


def _indented(statements: tuple[tree.Statement, ...]) -> str:
    lines = [line for statement in statements for line in unparse(statement).split("\n")]
    return "\n".join(BODY_INDENT + line for line in lines)


def _before_subject(op: str, subject: tree.Expression | tree.Stars) -> str:
    match subject:
        case tree.Chain((tree.Term("+", (), tree.Chain() | tree.Relation() as inside), *_)):
            # A space before these brackets would turn them into an operator.
            if not tree.has_operand(inside):
                return op
    return op and f"{op} "
