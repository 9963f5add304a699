"""Output and questions at a terminal."""

from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.output import create_output

from semantic_db import progress
from semantic_db.output import Output, harmless


class TerminalOutput(Output):
    interactive = True

    def ask(self, question: str) -> str:
        asking: PromptSession[str] = PromptSession(output=create_output(always_prefer_tty=True))
        with suppress(EOFError), progress.hidden():
            return asking.prompt(harmless(question))
        return ""
