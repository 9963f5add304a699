"""Rewriting a statement or a body as a tree, while its text keeps its comments and layout."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import cast

from semantic_db.errors import Line
from semantic_db.recursion import recursive
from semantic_db.syntax import tree
from semantic_db.syntax.printer import unparse, unparse_at
from semantic_db.values.kets import Value
from semantic_db.values.printing import show_exact


def rewrite(root: tree.AnyNode, change: Callable[[tree.Node], tree.Node]) -> tree.AnyNode:
    """The statement or body with `change` applied to every node, from the leaves up.

    Each node that changed is printed over its span, so the new lines parse to the new tree and its
    spans are true. Stored rules and blocks keep their own words and their number of lines.
    It gives `root` itself if nothing changed.
    """
    editors: dict[Line, _LineEditor] = {}
    spliced = _splice(root, tree.rewrite(root, change), _LineEditor(Line("", 0, "")), editors)
    edited = {line: new for line, editor in editors.items() if (new := editor.edited()) != line}

    def with_new_lines(node: tree.Node) -> tree.Node:
        if isinstance(node, tree.Body):
            return replace(node, lines=tuple([edited.get(line, line) for line in node.lines]))
        if isinstance(node, tree.Statement):
            return replace(node, line=edited.get(node.line, node.line))
        return node

    return cast(tree.AnyNode, tree.rewrite(spliced, with_new_lines)) if edited else root


def fill_in(body: tree.Body, values: Mapping[str, Value]) -> tree.Body:
    """The body with values in place of the selves that have these labels."""
    if not values or values.keys().isdisjoint(tree.selves_in(body)):
        return body

    def filled(node: tree.Node) -> tree.Node:
        if isinstance(node, tree.SelfKet) and node.label in values:
            return tree.Literal(values[node.label])
        return node

    return rewrite(body, filled)


class _LineEditor:
    """Replaces spans of one line, from left to right."""

    def __init__(self, line: Line) -> None:
        self._line = line
        self._pieces: list[str] = []
        self._copied = 0
        # How far the rest of the line has moved, and the old columns that got a space in front.
        self.shift = 0
        self.spaced: set[int] = set()

    def print_over(self, old: tree.Node, new: tree.Node) -> tree.Node:
        """The new node, with the spans that it has in the edited line."""
        written, (start, end) = self._line.text, old.span
        is_operand = isinstance(old, tree.Ket | tree.SelfKet) and isinstance(new, tree.Expression)
        text = show_exact(new.value) if isinstance(new, tree.Literal) else unparse(new)
        whole = f"({text})" if is_operand else text
        # It must not run into what is before it: a bracket would turn a name into a call.
        gap = " " * (start > 0 and written[start - 1] not in " \t([" and whole[0] != written[start])
        if gap:
            self.spaced.add(start)
        column = start + self.shift + len(gap) + is_operand
        self._pieces += [written[self._copied : start], gap, whole]
        self._copied = end
        self.shift += len(gap + whole) - (end - start)
        if isinstance(new, tree.Literal):
            return replace(new, span=(column, column + len(text)))
        return unparse_at(new, column)[1]

    def edited(self) -> Line:
        return self._line._replace(text="".join(self._pieces) + self._line.text[self._copied :])


@recursive
def _splice(
    old: tree.Node, new: tree.Node, editor: _LineEditor, editors: dict[Line, _LineEditor]
) -> tree.Node:
    """Walk the two trees side by side, and print the new one where they differ."""
    if isinstance(old, tree.Statement):
        editor = editors.setdefault(old.line, _LineEditor(old.line))
    elif isinstance(old, tree.Body) and old.column:
        editor = editors.setdefault(old.lines[0], _LineEditor(old.lines[0]))
    if _shape(old) != _shape(new):
        return editor.print_over(old, new)
    (start, end), shift = old.span, editor.shift
    pairs = zip(tree.children(old), tree.children(new), strict=True)
    children = [_splice(*pair, editor, editors) for pair in pairs]
    span = start + shift + (start in editor.spaced), end + editor.shift
    return tree.with_children(old, children, span=span if end else old.span)


def _shape(node: tree.Node) -> object:
    """A term is only ever printed with its chain, which knows whether it needs its plus."""
    return [term.shape() for term in node.terms] if isinstance(node, tree.Chain) else node.shape()
