"""The colours of the line being typed, the menu and the bar."""

import re
from collections.abc import Callable, Iterator

from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from semantic_db.commands.registry import recognise
from semantic_db.console.cursor import is_in_body
from semantic_db.errors import Line
from semantic_db.evaluator.registry import Registry

# Text on the terminal's own background has a middle tone, which reads on black and on white.
ON_ANY_BACKGROUND = {
    "pygments.literal.string.symbol": "#008700",
    "pygments.literal.string.double": "#af5f00",
    "pygments.literal.number": "#af5f00",
    "pygments.name.function": "#008787",
    "pygments.name.builtin": "#0087d7",
    "pygments.name.variable": "#af5fd7",
    "pygments.keyword": "#af5fd7 bold",
    "pygments.operator": "#d7005f",
    "pygments.operator.word": "#d7005f bold",
    "pygments.comment": "#808080",
    "auto-suggestion": "#808080",
}
STYLE = Style.from_dict(
    {
        **ON_ANY_BACKGROUND,
        "prompt": "bold",
        "matching-bracket.cursor": "fg:default bg:default bold underline",
        "matching-bracket.other": "fg:default bg:default bold underline",
        "completion-menu": "#eeeeee bg:#444444",
        "completion-menu.completion.current": "#005f87 bg:#ffffff reverse",
        "completion-menu.meta.completion": "#bcbcbc bg:#303030",
        "completion-menu.meta.completion.current": "#ffffff bg:#005f87",
        "bottom-toolbar": "#5f5f87 bg:#ffffff reverse",
        # The bar is reversed, so this is the colour of the letters.
        "unsaved": "bg:#ffd75f bold",
    }
)


class ConsoleLexer(Lexer):
    """The language's colours, with commands and built-ins told apart from other names."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        lines = document.lines
        return lambda row: _line(self._registry, lines[row], lines[:row]) if lines[row] else []


def _line(registry: Registry, text: str, above: list[str]) -> StyleAndTextTuples:
    invocation = recognise(Line("", 0, text))
    if invocation is None or is_in_body(above):
        return list(_code(registry, text))
    if not invocation.arguments:
        words, dashes, remark = text.partition(" --")
        return [("class:pygments.keyword", words), *_code(registry, dashes + remark)]
    column = invocation.arguments[0].column
    is_code = any(re.search("EXPR|TEXT", form) for form in invocation.command.forms)
    argument = _code(registry, text[column:]) if is_code or "|" in text else [("", text[column:])]
    return [("class:pygments.keyword", text[:column]), *argument]


def _code(registry: Registry, text: str) -> Iterator[tuple[str, str]]:
    # Pygments is not needed until there is something to colour.
    from semantic_db.syntax.lexer import SwLexer

    for _, token, piece in SwLexer().get_tokens_unprocessed(text):
        is_builtin = token == ("Name", "Function") and registry.named(piece)
        kind = "name.builtin" if is_builtin else ".".join(token).lower()
        yield f"class:pygments.{kind}", piece
