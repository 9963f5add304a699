"""The likely mistakes that a statement shows by its form alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from semantic_db.errors import Line
from semantic_db.syntax import tree
from semantic_db.syntax.lines import outline
from semantic_db.syntax.printer import unparse
from semantic_db.syntax.tokens import BINARY_SYMBOLS, any_of
from semantic_db.values.labels import is_pattern

_POWER = "^^"
# Higher binds tighter. The first two never share an expression with the others.
_USUAL = {"||": 0, "&&": 1, "..": 0, "++": 1, "--": 1, "**": 2, "//": 2, "%%": 2, _POWER: 3}
_MAY_SURPRISE = re.compile(any_of(*(symbol for symbol, rank in _USUAL.items() if rank)))
_TERM_END = re.compile(r'(?<=\S)(?=\s*$|[),]|\s+[^\s\w|("])')


def order_surprises(root: tree.Statement | tree.Body) -> list[tuple[str, Line]]:
    """Each run of symbols whose order differs from the usual precedence, with its line."""
    if not _MAY_SURPRISE.search(_text_of(root)):
        return []
    found = []
    for node, line in tree.walk_with_lines(root):
        for operands, symbols in _runs(node):
            if any(map(_overtakes, symbols, symbols[1:])):
                texts = [unparse(each).strip() for each in operands]
                message = (
                    f"symbols run from left to right, so this is {_as_run(texts, symbols)}; "
                    f"for the usual order write {_as_usual(texts, symbols)}"
                )
                found.append((message, line))
    return sorted(found, key=lambda each: each[1].number)


def likely_mistakes(
    root: tree.Statement | tree.Body, has_own_where: bool
) -> list[tuple[str, Line]]:
    """The other warnings, each with its line."""
    found = (
        [] if isinstance(root, tree.Body) else [(x, root.line) for x in _top_level_mistakes(root)]
    )
    if "where" in _text_of(root) and not has_own_where:
        message = "this where(...) keeps all kets or none, as its condition has no |_self>"
        found += [(message, at) for node, at in tree.walk_with_lines(root) if _is_fixed_where(node)]
    return found


def _text_of(root: tree.Statement | tree.Body) -> str:
    """To search before a walk of the tree, which costs more than running many a statement."""
    if isinstance(root, tree.Store | tree.Program):
        return root.line.text + _text_of(root.body)
    return "".join([x.text for x in root.lines]) if isinstance(root, tree.Body) else root.line.text


def bare_number(term: tree.Term) -> tuple[str, int] | None:
    """The error and its column, if a term of a value ends in numbers that multiply nothing."""
    pending: list[tree.Node] = [term]
    while pending:
        match node := pending.pop():
            case tree.Term(_, (*_, last), None):
                pending.append(last)
            case tree.Power() | tree.Bracket() | tree.Chain() | tree.Relation():
                pending += tree.children(node)
            case tree.Scalar():
                pass
            case _:
                return None
    text = unparse(node)
    return f"{text} is a multiplier with no ket; for the number, write |{text}>", node.column


def bare_numbers(root: tree.Node, may_have_default: bool) -> Iterator[tuple[str, Line, int]]:
    """Each such error and where it is. In a bracketed operator, a number multiplies the input."""
    multipliers: set[int] = set()
    for node, line in tree.walk_with_lines(root):
        is_part = id(node) in multipliers
        if isinstance(node, tree.Term):
            if not is_part and (fault := bare_number(node)):
                yield fault[0], line, fault[1]
        elif (
            is_part
            or isinstance(node, tree.Bracket)
            or (node is root and may_have_default and _may_take_default_ket(node))
        ):
            multipliers.update(map(id, tree.children(node)))


def ends_a_term(word: str, text: str) -> bool:
    """Whether the word stands where a ket could: no operator or operand follows it."""
    bare = outline(text)
    return any(bare.endswith(word, 0, end.start()) for end in _TERM_END.finditer(bare))


def _may_take_default_ket(node: tree.Node) -> bool:
    if not isinstance(node, tree.Query) or not isinstance(node.expression, tree.Chain):
        return False
    return not any(x.operand or x.symbol in BINARY_SYMBOLS for x in node.expression.terms)


def _top_level_mistakes(statement: tree.Statement) -> Iterator[str]:
    text = statement.line.text
    if isinstance(statement, tree.Query):
        if text.startswith((" ", "\t")) and text.lstrip().startswith("+"):
            yield "this line does not continue the one above; to add to a rule, write +=>"
    elif isinstance(statement, tree.Learn) and "|_self" in text:
        subject = statement.subject
        is_general = isinstance(subject, tree.Stars) or is_pattern(
            tree.written_label(subject) or ""
        )
        if is_general and _has_free_self(statement.expression):
            yield "this value is worked out once, now; for |_self> to be each ket, write #=>"


def _is_fixed_where(node: tree.Node) -> bool:
    is_where = isinstance(node, tree.Call) and (node.name, len(node.arguments)) == ("where", 1)
    return is_where and "_self" not in tree.selves_in(node)


def _has_free_self(root: tree.Node) -> bool:
    """Whether it has a self that no `where` binds."""
    pending = [root]
    while pending:
        if isinstance(node := pending.pop(), tree.SelfKet):
            return True
        if not (isinstance(node, tree.Call) and node.name == "where"):
            pending += tree.children(node)
    return False


def _overtakes(earlier: str, later: str) -> bool:
    """Whether the later symbol would usually be done first."""
    return _USUAL[later] > _USUAL[earlier] or earlier == later == _POWER


def _runs(node: tree.Node) -> Iterator[tuple[Sequence[tree.Node], Sequence[str]]]:
    """Operands, and the symbols between them. Any other symbol, such as `+`, ends a run."""
    if isinstance(node, tree.Relation) and node.symbols[0] in _USUAL:
        yield node.sides, node.symbols
    elif isinstance(node, tree.Chain) and len(terms := node.terms) > 2:
        starts = [at for at, term in enumerate(terms) if term.symbol not in _USUAL]
        for start, end in pairwise([*starts, len(terms)]):
            if end - start > 2:
                run = terms[start:end]
                yield [replace(each, symbol="") for each in run], [each.symbol for each in run[1:]]


def _as_run(texts: list[str], symbols: Sequence[str]) -> str:
    closes = [False, *map(_overtakes, symbols, symbols[1:])]
    steps = zip(closes, symbols, texts[1:], strict=True)
    rest = "".join(f"{')' * closed} {symbol} {text}" for closed, symbol, text in steps)
    return "(" * sum(closes) + texts[0] + rest


def _as_usual(texts: list[str], symbols: Sequence[str]) -> str:
    if not symbols:
        return texts[0]
    loosest = min(map(_USUAL.__getitem__, symbols))
    if loosest == _USUAL[_POWER]:
        return f" {_POWER} (".join(texts[:-1]) + f" {_POWER} {texts[-1]}" + ")" * (len(texts) - 2)
    cuts = [at + 1 for at, symbol in enumerate(symbols) if _USUAL[symbol] == loosest]
    pieces = []
    for start, end in pairwise([0, *cuts, len(texts)]):
        part = _as_usual(texts[start:end], symbols[start : end - 1])
        pieces += [symbols[start - 1]] * (start > 0) + [f"({part})" if end - start > 1 else part]
    return " ".join(pieces)
