from dataclasses import replace
from random import Random
from unittest.mock import patch

import pytest

import samples
from semantic_db.errors import Line, ParseError
from semantic_db.syntax import parser, tree
from semantic_db.syntax.grammar import parse_line
from semantic_db.syntax.lines import file_entries, numbered
from semantic_db.syntax.literal import literal_rule
from semantic_db.syntax.printer import unparse
from semantic_db.values.printing import show_exact
from twins import DICTS, Twin


def test_a_repeated_question_parses_as_the_grammar_does():
    rng = Random(5)
    before = parser._operators_before_ket.cache_info().hits
    for _ in range(400):
        text = f"{samples.expression(rng, 1, operands=0)}{rng.choice(['', ' ', ' -', ' + '])}"
        for ket in (samples.ket(rng, 0.3), "|a>"):
            line = Line("test", 1, text + ket)
            assert outcome(parser._parse_line, line) == outcome(parse_line, line)
    assert parser._operators_before_ket.cache_info().hits > before


def outcome(parse, line):
    try:
        return parse(line)
    except ParseError as error:
        return str(error)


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


@pytest.mark.parametrize("seed", range(4))
def test_the_short_cut_reads_a_rule_as_the_grammar_does(seed):
    rng = Random(seed)
    machine = Twin(DICTS).machine
    taken = 0
    for _ in range(1500):
        text = samples.spaced_rule(rng, 0.25)
        line = Line("<test>", 1, samples.mutated(rng, text) if rng.random() < 0.4 else text)
        if quick := literal_rule(line):
            taken += 1
            assert effect(machine, quick) == effect(machine, parse_line(line)), line.text
            assert effect(machine, quick) == effect(machine, parsed(unparse(quick))), line.text
    assert taken > 300


@pytest.mark.parametrize("seed", range(4))
def test_a_printed_tree_parses_to_itself(seed):
    for node in trees(seed, 300):
        assert parsed(printed(node)) == node, node.line.text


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
        assert parsed(printed(changed)) == changed
        renamed += changed != node
    assert renamed > 20
