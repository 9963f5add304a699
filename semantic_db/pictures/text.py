"""Labels and numbers as they appear in a picture."""

import re

from semantic_db.text.columns import fitting
from semantic_db.text.escapes import harmless
from semantic_db.values.printing import show_coefficient

_NOT_XML = re.compile(r"[\t\ud800-\udfff\ufffe\uffff]")
_UP_TO_A_BREAK = re.compile(r".{8,}[ _/-]")
_QUOTED = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "&": "&amp;"})
# Graphviz reads no more than 16 kB between two quotes.
_PIECE = 2_000


def visible(text: str) -> str:
    """With every control character but the line break spelled out."""
    return _NOT_XML.sub(lambda match: f"<{ord(match[0]):02X};", harmless(text))


def shortened(text: str, columns: int) -> str:
    """One line, of at most so many columns."""
    text = visible(text[: 4 * columns]).replace("\n", "<0A;")
    return text if fitting(text, columns) == text else fitting(text, columns - 1) + "…"


def wrapped(text: str, columns: int = 28, most_lines: int = 4) -> str:
    rest, lines = visible(text[: 4 * columns * most_lines]), list[str]()
    while rest and len(lines) < most_lines:
        paragraph = rest.partition("\n")[0]
        line = fitting(paragraph, columns)
        if line != paragraph and (words := _UP_TO_A_BREAK.match(line)):
            line = words[0]
        lines.append(line)
        rest = rest[len(line) :].removeprefix("\n")
    return "\n".join(lines) + "…" * bool(rest)


def quoted(text: str) -> str:
    """A DOT string that Graphviz shows as this text."""
    text = visible(text)
    if len(text) <= _PIECE:
        return f'"{text.translate(_QUOTED)}"'
    return " + ".join(quoted(text[at : at + _PIECE]) for at in range(0, len(text), _PIECE))


def short_number(number: float) -> str:
    return show_coefficient(number) if 0.001 <= abs(number) < 1e12 else f"{number + 0.0:.3g}"
