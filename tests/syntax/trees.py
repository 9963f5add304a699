"""Random syntax trees, and ways to compare them."""

from random import Random
from unittest.mock import patch

import samples
from semantic_db.errors import ParseError
from semantic_db.syntax import parser, tree
from semantic_db.syntax.lines import file_entries, numbered
from semantic_db.syntax.printer import unparse
from semantic_db.values.printing import show_exact


def parsed(text):
    """The first statement, by the grammar alone: the short cut gives a rule another shape."""
    with patch.object(parser, "literal_rule", lambda line: None):
        return parser.parse(next(file_entries(numbered("<test>", text))))


def effect(machine, rule):
    value = machine.run(tree.Query(rule.expression, rule.line))
    return rule.op, tree.written_label(rule.subject), rule.arrow, show_exact(value)


def printed(node):
    """`--` subtracts only if a ket follows, and the one that did may have been in a comment."""
    return "\n".join(f"{line}  -- |>" for line in unparse(node).split("\n"))


def trees(seed, count):
    rng = Random(seed)
    found = []
    while len(found) < count:
        try:
            found.append(parsed(samples.statement(rng)))
        except ParseError:
            continue
    return found


def with_short_cuts(text):
    return parser.parse(next(file_entries(numbered("<test>", text))))


def spans(root):
    return [(type(node), node.span, line.text) for node, line in tree.walk_with_lines(root)]


def read_back(statement):
    """What the statement's own lines parse to."""
    has_body = isinstance(statement, tree.Store | tree.Program)
    lines = dict.fromkeys([statement.line, *(statement.body.lines if has_body else ())])
    return parsed("\n".join(line.text for line in lines))
