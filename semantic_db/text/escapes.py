"""Keeping a user's text from acting on the terminal or the table that shows it."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing."""
    return _CONTROL.sub(lambda match: f"<{ord(match[0]):02X};", text)


def on_one_line(text: str) -> str:
    """As `harmless`, for text that must not start a new line or jump to a tab stop either."""
    return without_breaks(harmless(text))


def without_breaks(text: str) -> str:
    """Spell out only line breaks and tabs, for a row that another program may read."""
    return text.replace("\n", "<0A;").replace("\r", "<0D;").replace("\t", "<09;")
