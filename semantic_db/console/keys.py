"""The keys that differ from prompt_toolkit's own: Enter, Tab and those for a body."""

from prompt_toolkit.buffer import CompletionState
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.enums import DEFAULT_BUFFER
from prompt_toolkit.filters import has_focus
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from semantic_db.console.cursor import is_in_body
from semantic_db.syntax.lines import is_blank

KEYS = KeyBindings()
_EDITING = has_focus(DEFAULT_BUFFER)
_INDENT = "    "


@KEYS.add("enter", filter=_EDITING)
def _run_or_continue(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    buffer.cursor_position = len(buffer.text)
    if is_in_body(buffer.document.lines):
        buffer.newline(copy_margin=False)
    else:
        buffer.validate_and_handle()


@KEYS.add("escape", "enter", filter=_EDITING)
def _open_line(event: KeyPressEvent) -> None:
    event.current_buffer.insert_line_below()


@KEYS.add("c-d", filter=_EDITING)
def _end_input(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    if not buffer.text:
        event.app.exit(exception=EOFError)
    elif buffer.document.is_cursor_at_the_end and buffer.text.endswith("\n"):
        buffer.validate_and_handle()
    else:
        buffer.delete()


@KEYS.add("tab", filter=_EDITING)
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
