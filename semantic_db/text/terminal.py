"""A user's text at a terminal: how wide it is, and keeping it from acting as a control code."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Every printable character before the combining accents is one column wide.
_FIRST_ACCENT = "\u0300"


def harmless(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing."""
    return _CONTROL.sub(lambda match: f"<{ord(match[0]):02X};", text)


def on_one_line(text: str) -> str:
    """As `harmless`, for text that must not start a new line or jump to a tab stop either."""
    return without_breaks(harmless(text))


def without_breaks(text: str) -> str:
    """Spell out only line breaks and tabs, for a row that another program may read."""
    return text.replace("\n", "<0A;").replace("\r", "<0D;").replace("\t", "<09;")


def columns_of(text: str) -> int:
    """The text must hold no control characters."""
    if text.isascii() or (max(text) < _FIRST_ACCENT and text.isprintable()):
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 0)


def padded(text: str, columns: int, side: str = "<") -> str:
    """Filled out with spaces to so many columns, as wide as a terminal will show it."""
    return f"{text:{side}{max(columns + len(text) - columns_of(harmless(text)), 1)}}"


def fitting(text: str, columns: int, start: int = 0) -> str:
    """As much of the text from `start` on as fits in so many columns, but at least a character."""
    # One more, which may be an accent on the last.
    if text[start : start + columns + 1].isascii():
        return text[start : start + max(columns, 1)]
    from wcwidth import wcwidth

    used = 0
    for index in range(start, len(text)):
        used += max(wcwidth(text[index]), 0)
        if used > columns and index > start:
            return text[start:index]
    return text[start:]
