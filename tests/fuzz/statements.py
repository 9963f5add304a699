"""The statement reader, with its printer, its short cuts and the rewrite of `.sw4` files."""

from unittest.mock import patch

import samples
from semantic_db.errors import SemanticDBError
from semantic_db.store.rule_text import SAVED, function_line, rule_line
from semantic_db.store.rules import StoredRule
from semantic_db.syntax import parser, tree
from semantic_db.syntax.lines import file_entries, numbered
from semantic_db.syntax.literal import literal_rule
from semantic_db.syntax.parser import parse_line
from semantic_db.syntax.version4 import translate
from syntax.trees import effect, parsed, printed, read_back, spans
from twins import DICTS, Twin

from .choices import Choices

MACHINE = Twin(DICTS).machine


def check(data):
    rng = Choices(data)
    if rng.random() < 0.2:
        return check_text(data[1:].decode(errors="ignore"))
    mutations = rng.choice([0, 0, 1, 3])
    text = rng.choice([samples.statement, samples.statement, samples.spaced_rule])(rng)
    for _ in range(mutations):
        text = samples.mutated(rng, text)
    return check_text(text)


def check_text(text):
    for entry in file_entries(numbered("<fuzz>", text)):
        for line in (entry.line, *entry.body):
            check_short_cuts(line)
        try:
            statement = by_grammar(entry)
        except SemanticDBError as error:
            assert error.line in (entry.line, *entry.body), text
            assert 0 <= error.column <= len(error.line.text) and str(error), text
            continue
        assert parsed(printed(statement)) == statement, text
        meant = translate(statement)
        assert read_back(meant) == meant and spans(read_back(meant)) == spans(meant), text
        if isinstance(statement, tree.Store):
            assert parsed(saved(statement)).body == statement.body, text


def by_grammar(entry):
    with patch.object(parser, "literal_rule", lambda line: None):
        return parser.parse(entry)


def check_short_cuts(line):
    if question := parser._cached_question(line):
        assert question == parse_line(line), line.text
    if quick := literal_rule(line):
        assert effect(MACHINE, quick) == effect(MACHINE, parse_line(line)), line.text


def saved(statement):
    rule = StoredRule.of(statement, statement.body, None)
    if isinstance(statement.subject, tree.Stars):
        return function_line(statement.op, statement.subject.count, rule, SAVED)
    return rule_line(statement.op, "a", rule, SAVED)
