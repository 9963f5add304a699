import re
from re import _parser as regex_parser

import pytest
from lark import Lark

from semantic_db.syntax import tokens

PARSER = Lark(tokens.GRAMMAR, start=["statement", "header"], parser="lalr")
NAMED = re.findall(r"^([A-Z]\w*)", tokens.GRAMMAR, re.MULTILINE)


@pytest.mark.parametrize("name", NAMED)
def test_a_token_is_the_same_expression_as_larks_terminal(name):
    ours, larks = tokens.pattern(name), PARSER.get_terminal(name).pattern.to_regexp()
    assert repr(regex_parser.parse(ours)) == repr(regex_parser.parse(larks))
    assert re.compile(ours).groups == 0


def test_the_lists_of_arrows_and_symbols_are_whole():
    arrows = "=> +=> -=> .=> _=> :=> :.=> #=> !=>"
    symbols = "+ - . _ __ :_ ++ -- ** // %% ^^ .. == != < <= > >= && ||"
    assert sorted(tokens.ARROWS) == sorted(arrows.split())
    for symbol in symbols.split():
        assert re.compile(tokens.SYMBOL).match(f"|a> {symbol} |b>", 4)[0] == symbol
