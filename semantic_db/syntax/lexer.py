"""The Pygments lexer. It colours whatever it is given, since a line may be half typed."""

from pygments.lexer import RegexLexer, bygroups, words  # type: ignore[import-untyped]
from pygments.token import (  # type: ignore[import-untyped]
    Comment,
    Keyword,
    Name,
    Number,
    Operator,
    Punctuation,
    String,
    Text,
    Whitespace,
)

from semantic_db.syntax.lines import QUOTED
from semantic_db.syntax.words import NAME

_ARROWS = ("=>", "+=>", "-=>", ".=>", "#=>", "!=>", "_=>", ":=>", ":.=>")
_SYMBOLS = r"\+\+|--|\*\*|//|%%|\^\^|\.\.|&&|\|\||[=!<>]=|:_|__|[-+._<>^=]"
_DECIMAL = r"(?:[0-9]+(?:\.[0-9]+)?|(?<![>)\].])\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_LINE_END = r"(?=[ \t\r]*$|[ \t]+--)"
# What follows a block's keyword: its closing colon tells `if(...):` from the function.
_HEADER = rf"(?=\(.*\)[ \t]*:{_LINE_END})"


class SwLexer(RegexLexer):  # type: ignore[misc]
    """Garry Morrison's ket language."""

    name = "Semantic DB"
    aliases = ("sw", "semantic-db")
    filenames = ("*.sw", "*.swc", "*.sw3", "*.sw4")

    tokens = {  # noqa: RUF012  (Pygments declares it)
        "root": [
            (rf"^([ \t]*)(else:|end:|\$){_LINE_END}", bygroups(Whitespace, Keyword)),
            (rf"^([ \t]*)(if|while){_HEADER}", bygroups(Whitespace, Keyword)),
            (
                rf"^([ \t]*)(s?for){_HEADER}(\()([ \t]*+)({NAME})?([ \t]*)"
                r"(\|[^|>\n]*>)([ \t]*)(in)",
                bygroups(
                    *(Whitespace, Keyword, Punctuation, Whitespace, Name.Function),
                    *(Whitespace, String.Symbol, Whitespace, Keyword),
                ),
            ),
            (r"^([ \t]*)(exit sw)((?s:.*))", bygroups(Whitespace, Keyword, Comment.Multiline)),
            (r"\n|[^\S\n]+", Whitespace),
            (r"^--.*", Comment.Single),
            (r"\|(?:__?self[0-9]*|\*)>", Name.Variable.Magic),
            (words(_ARROWS), Operator.Word),
            (QUOTED.pattern, bygroups(Operator, String.Symbol, String.Double, Comment.Single)),
            (r"\|(?!\|)[^|>\n]*", String.Symbol),
            (r'".*', String.Double),
            (rf"{_DECIMAL}(?:/-?{_DECIMAL})?", Number),
            (NAME, Name.Function),
            (_SYMBOLS, Operator),
            (r"\*", Name.Variable.Magic),
            (r"[][(){},:]", Punctuation),
            (r".", Text),
        ]
    }
