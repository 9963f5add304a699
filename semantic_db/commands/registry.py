"""The commands. Each is declared once, and recognising a line and `help` both read this."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from semantic_db.errors import EvaluationError, Line
from semantic_db.syntax.lines import BLANKS, outline, without_comment
from semantic_db.syntax.tokens import KET
from semantic_db.syntax.tree import Statement

Work = TypeVar("Work", bound=Callable[..., object])

_FIRST_WORD = re.compile(r"[ \t]*([\w-]+|\.)")
# The rest of the line, unless it holds a whole ket: `load |truck>` is a query.
_REST = rf"(?!.*{KET})(?P<argument>.+)"
_PLACEHOLDERS = {
    **dict.fromkeys(("FILE", "DIR", "NAME", "URL"), _REST),
    **dict.fromkeys(("EXPR", "TEXT"), r"(?P<argument>.+)"),
    "N": r"(?P<argument>[0-9]{1,9})",
    **dict.fromkeys(("[OP]", "[OP, ...]", "[WINDOW]"), r"\[(?P<ops>[^\]]*)\]"),
    " = ": r"[ \t]*=[ \t]*",
    " ": r"[ \t]++",
}
_PLACEHOLDER = re.compile(r"\[[^]]*\]| = | |\b[A-Z]+\b")
_HAS_EXTENSION = re.compile(r".*\.\w+")

# The `gives_way` of a command that gives way whatever follows it.
ALWAYS = ""


class Quit(Exception):
    """The `quit` command was given."""


class Argument(NamedTuple):
    """What followed a command's words: `text` starts at `column`, and `ops` was in brackets."""

    text: str
    line: Line
    column: int
    ops: str | None


@dataclass(frozen=True)
class Command:
    forms: tuple[str, ...]
    work: Callable[..., Any]
    # False for a command that takes other entries back, or returns one to be run in its place.
    is_recorded: bool = True
    # For a word that is also a likely name of an operator: a pattern for what then follows it.
    gives_way: str | None = None

    @property
    def summary(self) -> str:
        return (self.work.__doc__ or "").partition("\n")[0]


class Invocation(NamedTuple):
    command: Command
    line: Line
    arguments: tuple[Argument, ...]

    @property
    def rival_operator(self) -> str | None:
        """The operator that this line means instead, in a file or once that has rules."""
        word, pattern = first_word(self.line.text), self.command.gives_way
        rest = self.line.text.partition(word)[2]
        return word if pattern is not None and re.match(pattern, rest) else None


Instruction = Statement | Invocation


@dataclass(frozen=True)
class _Form:
    text: str
    command: Command

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        words = r"\." if self.text == "." else self.text
        return re.compile(_PLACEHOLDER.sub(lambda match: _PLACEHOLDERS[match[0]], words))

    def without_remark(self, text: str) -> str:
        """A name may hold two dashes, so after one they are a comment only past an extension."""
        bare = without_comment(text)
        if self.text.endswith(("DIR", "NAME")) and self.pattern.fullmatch(bare):
            return text
        is_cut_short = self.text.endswith("FILE") and not _HAS_EXTENSION.fullmatch(bare)
        return text if is_cut_short and self.pattern.fullmatch(bare) else bare


# Those that have help, which the forms that lack their argument do not.
COMMANDS: list[Command] = []
_FORMS: dict[str, list[_Form]] = {}


def command(
    *forms: str, is_recorded: bool = True, gives_way: str | None = None
) -> Callable[[Work], Work]:
    """Declare a command. It takes the session, and an `Argument` if its form has a placeholder.

    A value that it returns is treated as the value of a query.
    """

    def declare(work: Work) -> Work:
        declared = Command(forms, work, is_recorded, gives_way)
        if declared.summary:
            COMMANDS.append(declared)
        for form in forms:
            siblings = _FORMS.setdefault(first_word(form), [])
            siblings.append(_Form(form, declared))
            # More fixed words go first: `save multi FILE` is tried before `save FILE`.
            siblings.sort(key=lambda each: -sum(map(str.islower, each.text)))
        return work

    return declare


def incomplete(*forms: str, needs: str, gives_way: str | None = None) -> None:
    """Declare the forms that lack their argument. They have no help, and say what is missing."""

    def refuse(session: object) -> None:
        raise EvaluationError(f"this command needs {needs}")

    command(*forms, gives_way=gives_way)(refuse)


def unless_naming(*extensions: str) -> str:
    """The `gives_way` of a command that stays one when it names a file of these kinds."""
    return rf"(?!.*(?i:{'|'.join(map(re.escape, extensions))})\b[^>]*$)"


def recognise(line: Line) -> Invocation | None:
    """The command on this line, or None if the line is a rule or a query."""
    forms = _FORMS.get(first_word(line.text))
    if not forms or "=>" in outline(line.text):
        return None
    text = line.text.strip(BLANKS)
    for form in forms:
        if match := form.pattern.fullmatch(form.without_remark(text)):
            found = match.groupdict()
            if "argument" not in found:
                return Invocation(form.command, line, ())
            column = line.text.index(text) + match.start("argument")
            argument = Argument(found["argument"], line, column, found.get("ops"))
            return Invocation(form.command, line, (argument,))
    return None


def is_command(text: str) -> bool:
    return first_word(text) in _FORMS and recognise(Line("", 0, text)) is not None


def is_refused_in_files(text: str) -> bool:
    invocation = recognise(Line("", 0, text)) if first_word(text) in _FORMS else None
    return invocation is not None and invocation.rival_operator is None


def first_word(text: str) -> str:
    match = _FIRST_WORD.match(text)
    return match[1] if match else ""
