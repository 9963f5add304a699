"""Rewrites a statement of a `.sw3` or `.sw4` file so that it keeps its meaning in our language."""

from dataclasses import replace

from semantic_db.syntax import tree
from semantic_db.syntax.rewriter import rewrite

_ARROWS = {"=>": ":=>", ".=>": ":.=>"}
_UNTIDY = {"plus", "minus", "times-by", "divide-by", "int-divide-by", "mod", "round"}
# In front of a sequence it is the empty term that gets dropped, so no real one is.
_SPARE_TERM = tree.Term("+", (), tree.Ket(""))


def translate(statement: tree.Statement) -> tree.Statement:
    return statement if _is_same_by_either_arrow(statement) else rewrite(statement, _change)


def _is_same_by_either_arrow(node: tree.Node) -> bool:
    """True of a rule whose value is literal and not empty."""
    value = node.expression if isinstance(node, tree.Learn) else None
    return isinstance(value, tree.Literal) and bool(value.value)


def _change(node: tree.Node) -> tree.Node:
    if _is_same_by_either_arrow(node):
        return node
    if isinstance(node, tree.Learn | tree.Store) and not node.op:
        node = replace(node, subject=_bracket_leading_name(node.subject))
    match node:
        case tree.Learn(op, subject, arrow) if (op, tree.written_label(subject)) != ("", "context"):
            if isinstance(subject, tree.Literal) and arrow in _ARROWS:
                # The short cut never reads the new arrow, so the rule takes the grammar's shape.
                label = tree.written_label(subject) or ""
                node = replace(node, subject=_ket(label), expression=_ket(""))
            return replace(node, arrow=_ARROWS.get(arrow, arrow))
        case tree.Chain((first, *rest)) if any(term.symbol in (".", ". -") for term in rest):
            first = replace(first, symbol="." if first.symbol == "+" else ". -")
            return tree.Chain((_SPARE_TERM, _as_read(first), *rest))
        case tree.Bracket(expression):
            return tree.Bracket(tree.map_chains(expression, _without_spare_term))
        case tree.Term(_, operators):
            return replace(node, operators=tuple(new for old in operators for new in _expand(old)))
        case tree.Power(base) if len(expanded := _expand(base)) > 1:
            return replace(node, base=tree.Bracket(tree.Chain((tree.Term("+", expanded, None),))))
        case tree.Name("split"):
            return tree.Compound("split", (tree.Parameter("", quoted=True),))
        case tree.Compound("sleep", (tree.Parameter(_, int() | float() as milliseconds),)):
            return tree.Compound("sleep", (_number(milliseconds / 1000),))
        case tree.Call("apply", (_, _)):
            return replace(node, name="sapply")
        case tree.Call("is-equal", (a, b)):
            same = tree.Relation((_as_side(a), _as_side(b)), ("==",))
            return tree.Call("value-if", (same, _ket("yes"), _ket("no")))
    return node


def _expand(node: tree.Operator) -> tuple[tree.Operator, ...]:
    if isinstance(node, tree.Compound) and len(node.parameters) == 1:
        if node.name == "smerge":
            return node, tree.Name("sdrop")
        if node.name in _UNTIDY:
            return tree.Name("tidy-number"), node
    return (node,)


def _without_spare_term(chain: tree.Chain) -> tree.Chain:
    """A bracketed operator has no operands, so a leading empty ket can only be ours."""
    spare, *terms = chain.terms
    if spare != _SPARE_TERM:
        return chain
    first = replace(terms[0], symbol="+" if terms[0].symbol == "." else "-")
    return tree.Chain((first, *terms[1:]))


def _as_side(expression: tree.Expression) -> tree.Expression:
    if isinstance(expression, tree.Relation):
        return tree.Chain((_as_read(tree.Term("+", (), expression)),))
    return expression


def _as_read(term: tree.Term) -> tree.Term:
    """Brackets with no operand in them read back as an operator, so the tree must say so too."""
    inside = term.operand
    if isinstance(inside, tree.Chain | tree.Relation) and not tree.has_operand(inside):
        return tree.Term(term.symbol, (*term.operators, tree.Bracket(inside)), None)
    return term


def _bracket_leading_name(subject: tree.Expression | tree.Stars) -> tree.Expression | tree.Stars:
    """A name that was put in front of a nameless rule's subject must not become its operator."""
    match subject:
        case tree.Chain((tree.Term("+", (tree.Name("tidy-number") as name, *others)) as first, *_)):
            bracket = tree.Bracket(tree.Chain((tree.Term("+", (name,), None),)))
            return tree.Chain((replace(first, operators=(bracket, *others)), *subject.terms[1:]))
    return subject


def _ket(label: str) -> tree.Chain:
    return tree.Chain((tree.Term("+", (), tree.Ket(label)),))


def _number(value: float) -> tree.Parameter:
    number = int(value) if value.is_integer() else value
    return tree.Parameter(repr(number), number)
