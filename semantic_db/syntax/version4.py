"""Rewrites a line of a `.sw3` or `.sw4` file so that it keeps its meaning in our one language."""

from dataclasses import replace

from semantic_db.errors import Line, ParseError
from semantic_db.syntax import tree
from semantic_db.syntax.blocks import ELSE, END, block_line
from semantic_db.syntax.grammar import parse_header, parse_line
from semantic_db.syntax.lines import BLANKS, PROGRAM_MARK, QUOTED, Entry, does_nothing, outline
from semantic_db.syntax.literal import literal_rule
from semantic_db.syntax.printer import unparse

_ARROWS = {"=>": ":=>", ".=>": ":.=>"}
_UNTIDY = {"plus", "minus", "times-by", "divide-by", "int-divide-by", "mod", "round"}
# In front of a sequence it is the empty term that gets dropped, so no real one is.
_SPARE_TERM = tree.Term("+", (), tree.Ket(""))


def translate(entry: Entry) -> Entry:
    return Entry(_translate_line(entry.line), tuple(map(_translate_line, entry.body)))


def _translate_line(line: Line) -> Line:
    """Text to text, so that `dump` shows the rewritten rule with its comment lines and indents."""
    kind = block_line(line.text)
    if does_nothing(line.text) or kind in (ELSE, END) or outline(line.text) == PROGRAM_MARK:
        return line
    # A literal value that is not empty is learned the same way by either arrow.
    if (rule := literal_rule(line)) and rule.expression != tree.Literal(()):
        return line
    parse = parse_header if kind else parse_line
    written = parse(line)
    meant = tree.rewrite(written, _change)
    if meant == written:
        return line
    indent = line.text[: len(line.text) - len(line.text.lstrip(BLANKS))]
    # A ket in the comment may be what makes a `--` before it a subtraction.
    comment = "".join(f"  {each[0]}" for each in QUOTED.finditer(line.text) if each["comment"])
    translated = line._replace(text=indent + unparse(meant).partition("\n")[0].rstrip() + comment)
    if parse(translated) != meant:
        raise ParseError("this line cannot be rewritten safely; add brackets to it", line, 0)
    return translated


def _change(node: tree.Node) -> tree.Node:
    if isinstance(node, tree.Learn | tree.Store) and not node.op:
        node = replace(node, subject=_bracket_leading_name(node.subject))
    match node:
        case tree.Learn(op, subject, arrow) if (op, tree.written_label(subject)) != ("", "context"):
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
