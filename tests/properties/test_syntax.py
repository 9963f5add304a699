from dataclasses import replace
from random import Random
from unittest.mock import patch

import pytest

from semantic_db.errors import Line, ParseError
from semantic_db.syntax import parser, tree
from semantic_db.syntax.grammar import parse_line
from semantic_db.syntax.lines import file_entries, numbered
from semantic_db.syntax.literal import literal_rule
from semantic_db.syntax.printer import unparse
from semantic_db.values.printing import show_exact

from . import samples
from .twins import DICTS, Twin

OPERATORS = [
    *["f", "g", "n-1", "a.b", "!", "é", '""', "2", "-3", ".5", "-.5", "3.", "3/4", "1e3", "-0"],
    *["select[1,-2]", 'smerge[", "]', 'p[""]', "rel-kets[*]", "p[f, .5, 2/3]", 'p[" -- "]'],
]
SYMBOLS = [" + ", " - ", " . ", " _ ", " __ ", " + - ", " . - ", " -", "+", "."]


def test_a_repeated_question_parses_as_the_grammar_does():
    rng = Random(5)
    before = parser._operators_before_ket.cache_info().hits
    for _ in range(400):
        text = f"{expression(rng, 1, operands=0)}{rng.choice(['', ' ', ' -', ' + '])}"
        for ket in (samples.ket(rng, 0.3), "|a>"):
            line = Line("test", 1, text + ket)
            assert outcome(parser._parse_line, line) == outcome(parse_line, line)
    assert parser._operators_before_ket.cache_info().hits > before


def outcome(parse, line):
    try:
        return parse(line)
    except ParseError as error:
        return str(error)


def operator(rng, depth):
    text = rng.choice(OPERATORS)
    if depth and rng.random() < 0.3:
        arguments = ", ".join(expression(rng, depth - 1) for _ in range(rng.randint(1, 2)))
        bracket = expression(rng, depth - 1, operands=0)
        text = rng.choice([f"h({arguments})", f"h ({arguments}, |a>)", f"({bracket})"])
    return text + "^2" * (rng.random() < 0.1)


def term(rng, depth, operands):
    parts = [operator(rng, depth) for _ in range(rng.randrange(3))]
    if rng.random() < operands:
        nested = depth and rng.random() < 0.3
        parts.append(f"({expression(rng, depth - 1)})" if nested else samples.ket(rng, 0.3))
    return " ".join(parts) or "f"


def expression(rng, depth=2, operands=0.8):
    text = rng.choice(["", "", "", "- ", "+ "]) + term(rng, depth, operands)
    for _ in range(rng.choice([0, 0, 1, 2])):
        text += rng.choice(SYMBOLS) + term(rng, depth, operands)
    return text


def statement(rng, may_open_body=True):
    kind = rng.random()
    if kind < 0.4:
        return expression(rng)
    subject = rng.choice(["|a>", "(*)", "(*, *)", expression(rng, 1), expression(rng, 1)])
    head = rng.choice(["", "f ", "g"]) + subject
    if kind < 0.75:
        return f"{head} {rng.choice(['=>', '+=>', '.=>'])} {expression(rng)}"
    lines = [statement(rng, False) for _ in range(2 if may_open_body and kind > 0.9 else 1)]
    return f"{head} {rng.choice(['#=>', '!=>'])} " + "\n  ".join([""] * (len(lines) - 1) + lines)


def parsed(text):
    """The first statement, by the grammar alone: the short cut gives a rule another shape."""
    with patch.object(parser, "literal_rule", lambda line: None):
        return parser.parse(next(file_entries(numbered("<test>", text))))


def trees(seed, count):
    rng = Random(seed)
    found = []
    while len(found) < count:
        try:
            found.append(parsed(statement(rng)))
        except ParseError:
            continue
    return found


@pytest.mark.parametrize("seed", range(4))
def test_the_short_cut_reads_a_rule_as_the_grammar_does(seed):
    rng = Random(seed)
    machine = Twin(DICTS).machine

    def effect(rule):
        value = machine.run(tree.Query(rule.expression, rule.line))
        return rule.op, tree.written_label(rule.subject), rule.arrow, show_exact(value)

    taken = 0
    for _ in range(1500):
        text = samples.spaced_rule(rng, 0.25)
        line = Line("<test>", 1, samples.mutated(rng, text) if rng.random() < 0.4 else text)
        if quick := literal_rule(line):
            taken += 1
            assert effect(quick) == effect(parse_line(line)), line.text
            assert effect(quick) == effect(parsed(unparse(quick))), line.text
    assert taken > 300


@pytest.mark.parametrize("seed", range(4))
def test_a_printed_tree_parses_to_itself(seed):
    for node in trees(seed, 300):
        assert parsed(unparse(node)) == node, node.line.text


@pytest.mark.parametrize("text", ["f(range(|1>, |3>)) => |a>", "f(p[1] + g) . |a> #=> |b>"])
def test_a_subject_written_as_an_argument_prints_as_one(text):
    assert unparse(parsed(text)) == text


def test_rewriting_reaches_every_node_and_leaves_the_original():
    def names(node):
        return sorted(each.name for each in tree.walk(node) if isinstance(each, tree.Name))

    def rename(node):
        return replace(node, name="z") if node == tree.Name("n-1") else node

    renamed = 0
    for node in trees(9, 200):
        before = names(node)
        assert tree.rewrite(node, lambda each: each) == node
        changed = tree.rewrite(node, rename)
        assert names(changed) == sorted("z" if name == "n-1" else name for name in before)
        assert names(node) == before
        assert parsed(unparse(changed)) == changed
        renamed += changed != node
    assert renamed > 20
