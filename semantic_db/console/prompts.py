"""Reading one entry: with an editor, or line by line at a dumb terminal."""

import sys

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.completion import Completer
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import History
from prompt_toolkit.layout.processors import HighlightMatchingBracketProcessor
from prompt_toolkit.output import create_output

from semantic_db.commands.tallies import rules_in
from semantic_db.console.colours import STYLE, ConsoleLexer
from semantic_db.console.completion import signature
from semantic_db.console.cursor import is_in_body
from semantic_db.console.keys import KEYS
from semantic_db.evaluator.machine import Machine
from semantic_db.syntax.lines import is_blank
from semantic_db.text.escapes import harmless

_PROMPT, _CONTINUATION = "sa: ", ": "
_KEYS_HINT = "Tab completes, Ctrl-R searches, Ctrl-D leaves"
_BODY_HINT = "An empty line ends the body, Alt-Enter adds a line"
_LONGEST_NAME = 30


class Editor:
    def __init__(self, machine: Machine, completer: Completer, history: History) -> None:
        self._knowledge, self._registry = machine.knowledge, machine.registry
        self._prompts: PromptSession[str] = PromptSession(
            _PROMPT,
            multiline=True,
            prompt_continuation=_CONTINUATION,
            key_bindings=KEYS,
            completer=completer,
            complete_in_thread=True,
            history=history,
            auto_suggest=AutoSuggestFromHistory(),
            lexer=ConsoleLexer(machine.registry),
            style=STYLE,
            include_default_pygments_style=False,
            input_processors=[HighlightMatchingBracketProcessor("()[]{}")],
            bottom_toolbar=self._bar,
            output=create_output(always_prefer_tty=True),
        )

    def read(self) -> str:
        return self._prompts.prompt()

    def _bar(self) -> StyleAndTextTuples:
        context, document = self._knowledge.current, self._prompts.default_buffer.document
        name = harmless(context.name).replace("\n", " ")
        name = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
        count = rules_in([context])
        bar: StyleAndTextTuples = [("bold", f" {name}"), ("", f" | {count:,} rule")]
        bar.append(("", "s | " if count != 1 else " | "))
        if self._knowledge.unsaved():
            where = "" if context.unsaved_changes else " elsewhere"
            bar += [("class:unsaved", f"unsaved{where}"), ("", " | ")]
        hint = _BODY_HINT if is_in_body(document.lines[:-1]) else _KEYS_HINT
        return [*bar, ("", signature(self._registry, document.current_line_before_cursor) or hint)]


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
