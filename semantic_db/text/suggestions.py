"""Choosing the name that a mistyped one was meant to be."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

_CLOSE = 0.7
# In a shorter name, one other letter makes another word: Tim is no slip for Tom.
_ONE_SLIP_FROM = 4
_TWO_SLIPS_FROM = 9


def did_you_mean(name: str | None) -> str:
    """The end of a message, which is empty if there is nothing to offer."""
    return f"; did you mean {name}?" if name else ""


def closest(typed: str, names: Iterable[str]) -> str | None:
    """A generous guess, for when the typed name is certainly wrong."""
    from difflib import get_close_matches

    by_lower = {name.lower(): name for name in names}
    close = get_close_matches(typed.lower(), by_lower, 5, _CLOSE)
    return misspelt(typed, by_lower.values()) or (by_lower[close[0]] if close else None)


def misspelt(typed: str, names: Iterable[str]) -> str | None:
    """A cautious guess, for when the typed name may be right but not yet known."""
    near = [(count, name) for name in names if (count := slips(typed, name)) is not None]
    return min(near, key=lambda each: each[0])[1] if near else None


def slips(typed: str, name: str) -> int | None:
    """How many slips of the finger turn the name into what was typed, or None if too many."""
    typed, name = typed.lower(), name.lower()
    if typed == name:
        return 0
    if abs(len(typed) - len(name)) > 2 or len(set(typed) ^ set(name)) > 4:
        return None
    # Names that differ in a digit are neighbours in a series.
    if [*filter(str.isdigit, typed)] != [*filter(str.isdigit, name)]:
        return None
    start = _common_start(typed, name)
    end = _common_start(typed[start:][::-1], name[start:][::-1])
    wrong, right = typed[start : len(typed) - end], name[start : len(name) - end]
    length = max(len(typed), len(name))
    if len(wrong) == 2 and wrong == right[::-1] and length > 2:
        return 1
    if max(len(wrong), len(right)) == 1:
        return 1 if length >= _ONE_SLIP_FROM else None
    # Two letters changed side by side, as from mother to father, are seldom slips.
    if length < _TWO_SLIPS_FROM or min(len(wrong), len(right)) == 2:
        return None
    from difflib import SequenceMatcher

    edits = SequenceMatcher(None, wrong, right).get_opcodes()
    count = sum(max(b - a, d - c) for kind, a, b, c, d in edits if kind != "equal")
    return count if count <= 2 else None


def _common_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def closest_file(missing: Path) -> str | None:
    """The name of a file or folder that is like the first part of the path that is not there."""
    with suppress(OSError):
        while not missing.parent.exists() and missing.parent != missing:
            missing = missing.parent
        names = sorted(set(os.listdir(missing.parent)) - {missing.name})
        # Stems are compared, since a shared extension alone must not make two names look close.
        stem = closest(missing.stem, (Path(name).stem for name in names))
        alike = [name for name in names if stem and Path(name).stem.lower() == stem.lower()]
        wanted = missing.suffix.lower() or ".sw"
        best = min(alike, key=lambda name: Path(name).suffix.lower() != wanted, default=None)
        return best or misspelt(missing.name, (name for name in names if not missing.suffix))
    return None
