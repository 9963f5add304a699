from random import Random

import pytest

import samples
from semantic_db import SemanticDB
from semantic_db.errors import Line
from semantic_db.syntax.literal import literal_rule
from semantic_db.syntax.parser import parse_line
from semantic_db.syntax.printer import unparse
from syntax.trees import effect, parsed


@pytest.mark.parametrize("seed", range(4))
def test_the_short_cut_reads_a_rule_as_the_grammar_does(seed):
    rng = Random(seed)
    machine = SemanticDB()._machine
    taken = 0
    for _ in range(1500):
        text = samples.spaced_rule(rng, 0.25)
        line = Line("<test>", 1, samples.mutated(rng, text) if rng.random() < 0.4 else text)
        if quick := literal_rule(line):
            taken += 1
            assert effect(machine, quick) == effect(machine, parse_line(line)), line.text
            assert effect(machine, quick) == effect(machine, parsed(unparse(quick))), line.text
            assert places(quick) == places(parse_line(line)), line.text
    assert taken > 300


def places(rule):
    return rule.span, rule.subject.span, rule.expression.span
