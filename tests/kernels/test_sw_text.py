from random import Random

import numpy as np
import pytest

from semantic_db.errors import Line
from semantic_db.kernels.kets import rows_of
from semantic_db.kernels.labels import LabelTable, Spans
from semantic_db.kernels.sw_text import RuleWriter, scan
from semantic_db.store.rule_text import SAVED, rule_line
from semantic_db.syntax import tree
from semantic_db.syntax.lines import Entry, does_nothing
from semantic_db.syntax.parser import parse
from semantic_db.values.kets import first_label

LINES = [
    *["f |a> => |b>", "g-h |a: é> +=> 2|b> + 0.5|c c> - 1e3|d> + |b>  -- note\r", "-- note", ""],
    *["\t|a>=>3/4 |b>+-2|a long label, of some words>", "supported-ops |a> => |op: f>"],
]
MARKS = [*"|<>~ \t\r+-=./e0_é\0", "--", "<7C;", "_self", "|>", "context", "e300", "/0", "  "]


def changed_line(rng):
    line = rng.choice(LINES)
    for _ in range(rng.choice([0, 1, 1, 2, 4])):
        at = rng.randint(0, len(line))
        line = line[:at] + rng.choice([*MARKS, ""]) + line[at + rng.randrange(2) :]
    return line


def check_scan(lines):
    """Gives how many lines were taken for rules, each of which the grammar reads the same."""
    text = "".join(f"{line}\n" for line in lines).encode()
    # A copy ends where its memory does, so that a sanitizer sees any read past the end.
    found = scan([np.frombuffer(text, np.uint8).copy()], 0)
    rows, rules = (
        found.rows.merged(),
        dict(zip(found.rule_lines.tolist(), range(len(text)), strict=False)),
    )
    for number, line in enumerate(lines):
        if number in found.other_lines or does_nothing(line := line.rstrip("\r")):
            assert number not in rules, line
            continue
        statement = parse(Entry(Line("", 1, line)))
        assert isinstance(statement, tree.Learn), line
        if statement.op != "supported-ops":
            own = rows[(rule := rules[number]) : rule + 1]
            kets = list(zip(found.labels.texts(own.ids), own.weights().tolist(), strict=True))
            assert found.operators[found.operator_numbers[rule]] == statement.op, line
            assert found.labels.text(found.subjects[rule]) == first_label(statement.subject.value)
            assert statement.arrow == ("+=>" if found.adds[rule] else "=>"), line
            assert [list(each.items()) for each in statement.expression.value] == [kets], line
    return len(rules)


@pytest.mark.parametrize("seed", range(4))
def test_a_scanned_rule_is_what_the_grammar_reads(seed):
    rng = Random(seed)
    assert sum(check_scan([changed_line(rng) for _ in range(n % 9)]) for n in range(300)) > 150


def test_usual_lines_need_no_grammar():
    assert check_scan(LINES) == 3
    assert not len(scan([np.frombuffer("\n".join([*LINES, ""]).encode(), np.uint8)], 0).other_lines)


@pytest.mark.parametrize("seed", range(6))
def test_written_rules_are_as_one_rule_is_written(seed):
    rng, labels = Random(seed), LabelTable()
    pieces = ["a", "b" * 15, "é"] * 5 + [*MARKS, "\n"] * (seed % 2)
    names = ["".join(rng.choices(pieces, k=rng.randint(1, 4))) for _ in range(600)]
    weights = rng.choice([[1.0], [1.0, -1.0, 0.0, 0.1, 1e-30, 2.0]])
    rules = [
        {x: rng.choice(weights) for x in rng.sample(names, rng.randint(1, 30))} for _ in range(40)
    ]
    rows, subjects = rows_of(labels, rules), labels.intern_texts(names[:40])
    text = RuleWriter(labels).lines(Spans.of(["op |"] * 40), subjects, rows).tobytes().decode()
    expected = (rule_line("op", x, (kets,), SAVED) for x, kets in zip(names, rules, strict=False))
    assert text == "".join(f"{line}\n" for line in expected)
