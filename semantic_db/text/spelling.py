"""What counts as the same spelling, and what as a typo. Every match of a name rests on these."""

import re
import unicodedata
from functools import cache
from itertools import takewhile

# In a shorter name, one other letter makes another word: Tim is no typo for Tom.
_ONE_TYPO_FROM = 4
_TWO_TYPOS_FROM = 9

# Unicode does not take a stroke or a hook for an accent, but people who lack the key do.
_MARKED_LETTER = re.compile(r"LATIN SMALL LETTER (?:DOTLESS )?([A-Z])(?: WITH .*)?")
_SPELT_OUT = {"ς": "σ", "ß": "ss", "æ": "ae", "œ": "oe", "ð": "d", "þ": "th"}
_NUMBER = re.compile(r"\d+|(?<= )[ivx]+(?= )")


@cache
def fold_letter(letter: str) -> str:
    """Lower case without accents, and a space for anything that is no letter or digit."""
    parts = map(_plain, unicodedata.normalize("NFKD", letter).lower())
    return "".join(
        c if c.isalnum() else " " for c in "".join(parts) if not unicodedata.combining(c)
    )


def _plain(letter: str) -> str:
    marked = _MARKED_LETTER.fullmatch(unicodedata.name(letter, ""))
    return marked[1].lower() if marked else _SPELT_OUT.get(letter, letter)


def padded(text: str) -> str:
    """The folded words, with one space before each and one after the last."""
    return " ".join(["", *"".join(map(fold_letter, text)).split(), ""])


def numbers_in(text: str) -> set[str]:
    """Its runs of digits, and its words that are Roman numerals."""
    return set(_NUMBER.findall(padded(text)))


def spellings(letter: str) -> list[str]:
    """What a typed letter may stand for: itself in either case, or `_` for a space."""
    if letter in " _":
        return [" ", "_"]
    cases = {letter, letter.lower(), letter.upper(), letter.upper().lower()}
    return [case for case in cases if len(case) == 1 and len(case.encode()) == len(letter.encode())]


def most_typos(typed: str) -> int:
    """`typos` gives no more than this for any name."""
    return 2 if len(typed) + 2 >= _TWO_TYPOS_FROM else 1


def typos(typed: str, name: str) -> int | None:
    """How many typos turn the name into what was typed, or None if too many."""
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
        return 1 if length >= _ONE_TYPO_FROM else None
    # Two letters changed side by side, as from mother to father, are seldom typos.
    if length < _TWO_TYPOS_FROM or min(len(wrong), len(right)) == 2:
        return None
    from difflib import SequenceMatcher

    edits = SequenceMatcher(None, wrong, right).get_opcodes()
    count = sum(max(b - a, d - c) for kind, a, b, c, d in edits if kind != "equal")
    return count if count <= 2 else None


def _common_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))
