"""Finding symbols whose left-to-right order differs from the usual precedence."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from semantic_db.errors import Line
from semantic_db.syntax import tree
from semantic_db.syntax.printer import unparse
from semantic_db.syntax.tokens import any_of

_POWER = "^^"
# Higher binds tighter. The first two never share an expression with the others.
_USUAL = {"||": 0, "&&": 1, "..": 0, "++": 1, "--": 1, "**": 2, "//": 2, "%%": 2, _POWER: 3}
_MAY_SURPRISE = re.compile(any_of(*(symbol for symbol, rank in _USUAL.items() if rank)))


def order_surprises(root: tree.Statement | tree.Body) -> list[tuple[str, Line]]:
    """A message for each such run of symbols, with its line."""
    written = [root.body.text] if isinstance(root, tree.Store | tree.Program) else []
    written += [root.text if isinstance(root, tree.Body) else root.line.text]
    # Walking the tree of every line that is typed would cost more than running many of them.
    if not any(map(_MAY_SURPRISE.search, written)):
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
