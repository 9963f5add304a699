"""The explorer's prompt, with completion of names."""

from collections.abc import Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from semantic_db.search import Finder
from semantic_db.search.names import Names
from semantic_db.text.escapes import harmless

_PROMPT = "Enter table row number, or name: "
_MOST_COMPLETIONS = 50


class _Names(Completer):
    def __init__(self, finder: Finder) -> None:
        self._finder = finder

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        typed, finder = document.text_before_cursor, self._finder
        names = Names.of(finder.machine.context, finder.names())
        for name in names.completions(typed, _MOST_COMPLETIONS):
            yield Completion(name, -len(typed), harmless(name))


def typed_names(finder: Finder) -> Iterator[str]:
    """Each line that the user enters, until `q` or the end of input."""
    prompts: PromptSession[str] = PromptSession(
        completer=_Names(finder), complete_while_typing=False
    )
    while True:
        try:
            typed = prompts.prompt(_PROMPT).strip()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
        if typed == "q":
            return
        if typed:
            yield typed
