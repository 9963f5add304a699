"""How many columns text takes at a terminal."""

# Every printable character before the combining accents is one column wide.
_FIRST_ACCENT = "\u0300"


def columns_of(text: str) -> int:
    """The text must hold no control characters."""
    if text.isascii() or (max(text) < _FIRST_ACCENT and text.isprintable()):
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 0)


def fitting(text: str, columns: int, start: int = 0) -> str:
    """As much of the text from `start` on as fits in so many columns, but at least a character."""
    # One more, which may be an accent on the last.
    if text[start : start + columns + 1].isascii():
        return text[start : start + max(columns, 1)]
    from wcwidth import wcwidth

    used = 0
    for place in range(start, len(text)):
        used += max(wcwidth(text[place]), 0)
        if used > columns and place > start:
            return text[start:place]
    return text[start:]
