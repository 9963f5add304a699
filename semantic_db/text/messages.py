"""Parts of messages: counts, and "did you mean" for a word or file. Labels: `search.names`."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from semantic_db.text.spelling import typos

_CLOSE = 0.7
_MOST_LISTED = 8
# Nobody types more, and comparing takes a hundred bytes for each character.
_LONGEST_TYPED = 10_000


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def clipped(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def listed(names: Sequence[str]) -> str:
    """The first few in quotes, and how many more there are."""
    more = len(names) - _MOST_LISTED
    return ", ".join(f"'{x}'" for x in names[:_MOST_LISTED]) + f" and {more:,} more" * (more > 0)


def did_you_mean(name: str | None) -> str:
    """The end of a message, which is empty if there is nothing to offer."""
    return f"; did you mean {name}?" if name else ""


def closest(typed: str, names: Iterable[str]) -> str | None:
    """A generous guess, for when the typed name is certainly wrong."""
    from difflib import get_close_matches

    if len(typed) > _LONGEST_TYPED:
        return None
    by_lower = {name.lower(): name for name in names}
    close = get_close_matches(typed.lower(), by_lower, 5, _CLOSE)
    return misspelt(typed, by_lower.values()) or (by_lower[close[0]] if close else None)


def misspelt(typed: str, names: Iterable[str]) -> str | None:
    """A cautious guess, for when the typed name may be right but not yet known."""
    near = [(count, name) for name in names if (count := typos(typed, name)) is not None]
    return min(near, key=lambda each: each[0])[1] if near else None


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
