from random import Random

import pytest

import samples
from semantic_db.errors import Line
from semantic_db.syntax import parser, tree
from semantic_db.syntax.parser import parse_line
from syntax.trees import parsed, spans, trees


def test_a_repeated_question_parses_as_the_grammar_does():
    rng, taken = Random(5), 0
    for _ in range(600):
        text = f"{samples.expression(rng, 1, operands=0)}{rng.choice(['', ' ', ' -', ' + '])}"
        for ket in (samples.ket(rng, 0.3), "|a> "):
            line = Line("test", 1, rng.choice(["", " "]) + text + ket)
            if quick := parser._cached_question(line):
                taken += 1
                assert quick == parse_line(line)
                assert spans(quick) == spans(parse_line(line))
    assert taken > 100


def test_each_node_spans_its_own_text():
    rule = parsed(' f |x> #=> g(|a>) +=> - p[1, "s"]^2 (u + v) (|b>) -3|c> == k (|d>, e)  -- why')
    found = {(kind.__name__, text[slice(*span)]) for kind, span, text in spans(rule)}
    assert found >= {
        ("Store", rule.line.text[1:].removesuffix("  -- why")),
        *[("Chain", "|x>"), ("Chain", "(|a>)"), ("Chain", "|a>"), ("Ket", "|c>")],
        *[("Term", '- p[1, "s"]^2 (u + v) (|b>)'), ("Term", "-3|c>"), ("Scalar", "3")],
        *[("Power", 'p[1, "s"]^2'), ("Compound", 'p[1, "s"]'), ("Parameter", '"s"')],
        *[("Bracket", "(u + v)"), ("Term", "+ v"), ("Name", "e"), ("Call", "k (|d>, e)")],
    }


@pytest.mark.parametrize("seed", range(2))
def test_children_lie_in_order_within_their_parent(seed):
    for root in trees(seed, 300):
        for node, line in tree.walk_with_lines(root):
            if isinstance(node, tree.Body) and not node.column:
                continue
            text = line.text[slice(*node.span)]
            assert text and text == text.strip(" \t"), line.text
            beside = [
                child.span
                for child in tree.children(node)
                if getattr(child, "line", line) is line and child.span[1]
            ]
            edges = [node.span[0], *(edge for span in beside for edge in span), node.span[1]]
            assert edges == sorted(edges), line.text
