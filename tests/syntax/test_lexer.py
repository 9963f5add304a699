from pathlib import Path

import pytest
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Keyword, Name, Number, Operator, String, Text

from semantic_db.console.editor import ON_ANY_BACKGROUND
from semantic_db.syntax.lexer import SwLexer


def pieces(text, kind):
    return [piece for token, piece in SwLexer().get_tokens(text) if token is kind]


@pytest.mark.parametrize("extension", ["sw", "swc", "sw3", "sw4"])
def test_pygments_finds_the_lexer(extension):
    assert isinstance(get_lexer_for_filename(f"family.{extension}"), SwLexer)


@pytest.mark.parametrize("arrow", ["=>", "+=>", ".=>", "#=>", "!=>", "_=>", ":=>", ":.=>"])
def test_an_arrow_is_no_part_of_a_name(arrow):
    assert pieces(f"f |a> {arrow} g{arrow}", Operator.Word) == [arrow, arrow]


def test_infix_symbols():
    symbols = "+ - . _ __ :_ ++ -- ** // %% ^^ .. == != < <= > >= && ||"
    for symbol in symbols.split():
        assert pieces(f"|a> {symbol} |b>", Operator) == [symbol]
    assert pieces("|a>||f |b>", Operator) == ["||"]


@pytest.mark.parametrize(
    ("text", "kind", "expected"),
    [
        ("|9>   -- |4>\n-- |a>\n|a -- b> -- c", Comment.Single, ["-- |4>", "-- |a>", "-- c"]),
        ("$\n if( f |a> ):\n else:\n end:  -- x", Keyword, ["$", "if", "else:", "end:"]),
        ("sfor( the |k> in |x> ):\nwhile(|a>):", Keyword, ["sfor", "in", "while"]),
        ("if(|a>, |b>, |c>)\nend |mark> => in |9>", Keyword, []),
        ("area {the |w>, is-a?|h>} #=> नाम", Name.Function, ["area", "the", "is-a?", "नाम"]),
        ("2.5|a>.3|b> + 1e-05|c> + 1/3|d>", Number, ["2.5", "3", "1e-05", "1/3"]),
        ('split["|"] |a "b"> + |half', String.Symbol, ['|a "b">', "|half"]),
    ],
)
def test_kinds(text, kind, expected):
    assert pieces(text, kind) == expected


def test_all_of_the_examples_is_recognised():
    paths = list((Path(__file__).parents[2] / "sw-examples").glob("*.sw"))
    assert paths
    for path in paths:
        assert pieces(path.read_text(encoding="utf-8"), Text) == [], path


def test_colours_read_on_black_and_on_white():
    for style in ON_ANY_BACKGROUND.values():
        red, green, blue = (((c / 255 + 0.055) / 1.055) ** 2.4 for c in bytes.fromhex(style[1:7]))
        luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
        assert min(luminance / 0.05, 1.05 / luminance) > 3.5, style
