"""From a syntax tree back to text that parses to the same tree."""

from semantic_db.syntax import tree
from semantic_db.syntax.blocks import ELSE, END
from semantic_db.values.labels import escape
from semantic_db.values.printing import show_saved

BODY_INDENT = "    "


def unparse(node: tree.Node) -> str:
    match node:
        case tree.Ket(label):
            return f"|{escape(label)}>"
        case tree.SelfKet(label):
            return f"|{label}>"
        case tree.Literal(value):
            return show_saved(value)
        case tree.Scalar(_, text):
            return text.replace(".", "0.", 1) if text.startswith(".") else text
        case tree.Name(name):
            return name or '""'
        case tree.Parameter(text, _, quoted):
            return f'"{text}"' if quoted else text
        case tree.Compound(name, parameters):
            return f"{name}[{', '.join([unparse(each) for each in parameters])}]"
        case tree.Call(name, arguments):
            return f"{name}({', '.join([unparse(each) for each in arguments])})"
        case tree.Bracket(expression):
            return f"({unparse(expression)})"
        case tree.Power(base, count):
            return f"{unparse(base)}^{count}"
        case tree.Term(symbol, operators, operand):
            return " ".join([symbol, *[unparse(each) for each in operators], *_operand(operand)])
        case tree.Chain(terms):
            return " ".join([unparse(term) for term in terms]).removeprefix("+ ")
        case tree.Relation((first, *rest), symbols):
            later = [
                f"{symbol} {unparse(side)}" for symbol, side in zip(symbols, rest, strict=True)
            ]
            return " ".join([unparse(first), *later])
        case tree.Stars(count, ()):
            return f"({','.join('*' * count)})"
        case tree.Stars(_, bindings):
            return f"{{{', '.join(map(_binding, bindings))}}}"
        case tree.Program(body):
            return f"$\n{_indented(body.statements)}"
        case tree.If(condition, _, statements, otherwise):
            branch = [] if otherwise is None else ["else:", _indented(otherwise)]
            return _block(f"if( {unparse(condition)} ):", statements, *branch)
        case tree.While(condition, _, statements):
            return _block(f"while( {unparse(condition)} ):", statements)
        case tree.For(keyword, binding, items, _, statements):
            return _block(f"{keyword}( {_binding(binding)} in {unparse(items)} ):", statements)
        case tree.Query(expression):
            text = unparse(expression)
            # These are also the names of operators.
            return f"+ {text}" if text in (ELSE, END) else text
        case tree.Learn(op, subject, arrow, expression):
            return f"{_head(op, subject)} {arrow} {unparse(expression)}"
        case tree.Store(op, subject, arrow, body):
            return f"{_head(op, subject)} {after_arrow(arrow, unparse(body))}"
        case tree.Body(statements):
            return "\n".join([unparse(statement) for statement in statements])
    raise TypeError(f"not a syntax node: {node!r}")


def after_arrow(arrow: str, body_text: str) -> str:
    """The arrow with its body: beside it if that is one line, otherwise indented below."""
    if "\n" not in body_text:
        return f"{arrow} {body_text}"
    return arrow + "".join(f"\n{BODY_INDENT}{line}" for line in body_text.split("\n"))


def _binding(binding: tree.Binding) -> str:
    return f"{binding[0]} |{escape(binding[1])}>"


def _block(header: str, statements: tuple[tree.Statement, ...], *more: str) -> str:
    return "\n".join(filter(None, [header, _indented(statements), *more, "end:"]))


def _indented(statements: tuple[tree.Statement, ...]) -> str:
    lines = [line for statement in statements for line in unparse(statement).split("\n")]
    return "\n".join(BODY_INDENT + line for line in lines)


def _operand(operand: tree.Node | None) -> list[str]:
    if operand is None:
        return []
    is_ket = isinstance(operand, tree.Ket | tree.SelfKet)
    return [unparse(operand) if is_ket else f"({unparse(operand)})"]


def _head(op: str, subject: tree.Expression | tree.Stars) -> str:
    return f"{op}{' ' * bool(op and not _opens_with_argument(subject))}{unparse(subject)}"


def _opens_with_argument(subject: tree.Expression | tree.Stars) -> bool:
    """Whether it starts with brackets that a space before them would turn into an operator."""
    match subject:
        case tree.Chain((tree.Term("+", (), tree.Chain() | tree.Relation() as inside), *_)):
            return not tree.has_operand(inside)
    return False
