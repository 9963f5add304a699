"""Reading one entry: the prompt with its keys, colours and bar, or a dumb terminal's lines."""

import re
import sys
from collections.abc import Callable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.buffer import CompletionState
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from prompt_toolkit.enums import DEFAULT_BUFFER
from prompt_toolkit.filters import has_focus
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import History
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout.processors import HighlightMatchingBracketProcessor
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.output import create_output
from prompt_toolkit.styles import Style

from semantic_db.commands.registry import recognise
from semantic_db.console.completion import ConsoleCompleter, is_in_body, signature
from semantic_db.database import SemanticDB
from semantic_db.errors import Line
from semantic_db.evaluator.registry import Registry
from semantic_db.syntax.lines import is_blank
from semantic_db.text.messages import counted
from semantic_db.text.terminal import harmless

_PROMPT, _CONTINUATION = "sa: ", ": "
_KEYS_HINT = "Tab completes, Ctrl-R searches, Ctrl-D leaves"
_BODY_HINT = "An empty line ends the body, Alt-Enter adds a line"
_LONGEST_NAME = 30
_KEYS = KeyBindings()
_EDITING = has_focus(DEFAULT_BUFFER)
_INDENT = "    "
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
_STYLE = Style.from_dict(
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


class Editor:
    def __init__(self, db: SemanticDB, history: History) -> None:
        self._db = db
        self._status: StyleAndTextTuples = []
        self._prompts: PromptSession[str] = PromptSession(
            _PROMPT,
            multiline=True,
            prompt_continuation=_CONTINUATION,
            key_bindings=_KEYS,
            completer=ConsoleCompleter(db),
            complete_in_thread=True,
            history=history,
            auto_suggest=AutoSuggestFromHistory(),
            lexer=_ConsoleLexer(db.registry),
            style=_STYLE,
            include_default_pygments_style=False,
            input_processors=[HighlightMatchingBracketProcessor("()[]{}")],
            bottom_toolbar=self._bar,
            output=create_output(always_prefer_tty=True),
        )

    def read(self) -> str:
        # Once for each entry, so that drawing never waits for the completer's thread.
        self._status = _status(self._db)
        return self._prompts.prompt()

    def _bar(self) -> StyleAndTextTuples:
        document = self._prompts.default_buffer.document
        hint = _BODY_HINT if is_in_body(document.lines[:-1]) else _KEYS_HINT
        hint = signature(self._db.registry, document.current_line_before_cursor) or hint
        return [*self._status, ("", hint)]


def _status(db: SemanticDB) -> StyleAndTextTuples:
    name, rules = harmless(db.context).replace("\n", " "), counted(db.rule_count(), "rule")
    name = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
    status: StyleAndTextTuples = [("bold", f" {name}"), ("", f" | {rules} | ")]
    if db.has_unsaved():
        where = "" if db.has_unsaved(db.context) else " elsewhere"
        status += [("class:unsaved", f"unsaved{where}"), ("", " | ")]
    return status


def read_plainly(history: History) -> str:
    """The terminal does its own echoing and erasing."""
    lines: list[str] = []
    while not lines or is_in_body(lines):
        print(_CONTINUATION if lines else _PROMPT, end="", file=sys.stderr, flush=True)
        if not (data := sys.stdin.buffer.readline()):
            print(file=sys.stderr)
            if not lines:
                raise EOFError
        lines.append(data.decode(errors="surrogateescape").rstrip("\r\n"))
    text = "\n".join(lines)
    if not is_blank(text):
        history.append_string(text)
    return text


@_KEYS.add("enter", filter=_EDITING)
def _run_or_continue(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    buffer.cursor_position = len(buffer.text)
    if is_in_body(buffer.document.lines):
        buffer.newline(copy_margin=False)
    else:
        buffer.validate_and_handle()


@_KEYS.add("escape", "enter", filter=_EDITING)
def _open_line(event: KeyPressEvent) -> None:
    event.current_buffer.insert_line_below()


@_KEYS.add("c-d", filter=_EDITING)
def _end_input(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    if not buffer.text:
        event.app.exit(exception=EOFError)
    elif buffer.document.is_cursor_at_the_end and buffer.text.endswith("\n"):
        buffer.validate_and_handle()
    else:
        buffer.delete()


@_KEYS.add("tab", filter=_EDITING)
def _complete(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    document = buffer.document
    if buffer.complete_state and buffer.complete_state.current_completion:
        buffer.complete_next()
        return
    if document.cursor_position_row and is_blank(document.current_line_before_cursor):
        buffer.insert_text(_INDENT)
        return
    # The menu may be behind the typing, and the keys after this one must find it done.
    asked = CompleteEvent(completion_requested=True)
    found = list(buffer.completer.get_completions(document, asked))
    if len(found) == 1:
        buffer.apply_completion(found[0])
    elif found:
        buffer.complete_state = CompletionState(document, found)
        buffer.go_to_completion(0)


class _ConsoleLexer(Lexer):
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
