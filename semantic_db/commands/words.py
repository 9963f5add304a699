"""The command that learns word counts from a text."""

from semantic_db.commands.registry import Argument, command
from semantic_db.commands.session import Session
from semantic_db.commands.tallies import tallying_load
from semantic_db.errors import EvaluationError
from semantic_db.values.words import WINDOW


@command("load-text FILE", "load-text[WINDOW] FILE")
def load_text(session: Session, file: Argument) -> None:
    """Count each word's neighbours in a text or folder. WINDOW is a number (5) or sentence.

    sa: load-text story.txt
    sa: load-text[sentence] story.txt
    """
    from semantic_db.files import texts

    window = WINDOW if file.ops is None else texts.read_window(file.ops)
    with tallying_load(session, file.text):
        texts.load_text(session.files, file.text, window)


@command("load-text", "load-text[WINDOW]")
def missing_text(session: Session) -> None:
    raise EvaluationError("this command needs the name of a text file or folder after it")
