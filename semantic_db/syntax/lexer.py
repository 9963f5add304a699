"""Highlighting: a Pygments lexer that colours any text, since a line may be half typed."""

from pygments.lexer import RegexLexer, bygroups  # type: ignore[import-untyped]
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

from semantic_db.syntax import tokens as sw
from semantic_db.syntax.lines import QUOTED
from semantic_db.values.labels import SELF

_LINE_END = rf"(?=[ \t\r]*$|[ \t]+{sw.COMMENT})"


def _keyword(openers: tuple[str, ...]) -> str:
    """A block's keyword. The line's closing colon tells `if(...):` from the function."""
    words = sw.any_of(*(opener.removesuffix("(") for opener in openers))
    return rf"^([ \t]*)({words})(?=\(.*\)[ \t]*:{_LINE_END})"


class SwLexer(RegexLexer):  # type: ignore[misc]
    """Garry Morrison's ket language."""

    name = "Semantic DB"
    aliases = ("sw", "semantic-db")
    filenames = ("*.sw", "*.swc", "*.sw3", "*.sw4")

    tokens = {  # noqa: RUF012  (Pygments declares it)
        "root": [
            (
                rf"^([ \t]*)({sw.any_of(sw.ELSE, sw.END, sw.PROGRAM_MARK)}){_LINE_END}",
                bygroups(Whitespace, Keyword),
            ),
            (_keyword(sw.CONDITION_OPENERS), bygroups(Whitespace, Keyword)),
            (
                rf"{_keyword(sw.LOOP_OPENERS)}(\()([ \t]*+)({sw.NAME})?([ \t]*)"
                rf"({sw.KET})([ \t]*)(in)",
                bygroups(
                    *(Whitespace, Keyword, Punctuation, Whitespace, Name.Function),
                    *(Whitespace, String.Symbol, Whitespace, Keyword),
                ),
            ),
            (rf"^([ \t]*)({sw.EXIT})((?s:.*))", bygroups(Whitespace, Keyword, Comment.Multiline)),
            (r"\n|[^\S\n]+", Whitespace),
            (sw.COMMENT, Comment.Single),
            (rf"\|(?:{SELF.pattern}|\*)>", Name.Variable.Magic),
            (sw.ARROW, Operator.Word),
            (QUOTED.pattern, bygroups(Operator, String.Symbol, String.Double, Comment.Single)),
            (rf"\|{sw.LABEL}", String.Symbol),
            (f'"{sw.TEXT}', String.Double),
            # A minus is coloured as a symbol, and so is a point that follows a value.
            (rf"(?!-){sw.NUMBER}|(?<![>)\].]){sw.POINT_NUMBER}", Number),
            (sw.NAME, Name.Function),
            (rf"{sw.SYMBOL}|[=^]", Operator),
            (r"\*", Name.Variable.Magic),
            (r"[][(){},:]", Punctuation),
            (r".", Text),
        ]
    }
