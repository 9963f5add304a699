"""What a word and a sentence are, and the operators that hold a text's counts."""

import re
from collections.abc import Iterable, Iterator
from unicodedata import normalize

LEFT = "words-left"
RIGHT = "words-right"
# `word-count |cat> => 2|cat>`: how often the word itself occurs.
OCCURRENCES = "word-count"
WINDOW = 5

_WORD = r"[^\W_]++(?:'[^\W_]++)*+"
_SENTENCE_END = r"""[.!?]["'”)\]]*+(?:\s|$)|\n[ \t]*+\n"""


def folded(text: str) -> str:
    """Without the differences of case, apostrophe and accent encoding that would split a word."""
    return normalize("NFC", text.lower()).replace("’", "'")


def words_in(text: str) -> list[str]:
    return re.findall(_WORD, folded(text))


def tokens(pieces: Iterable[str]) -> Iterator[list[str]]:
    """The words of a text that was cut anywhere, with an empty string where a sentence ends."""
    scan = re.compile(f"({_WORD})|{_SENTENCE_END}").findall
    held: list[str] = []
    for piece in pieces:
        cut = max(map(piece.rfind, " \t\n")) + 1
        if cut:
            text = "".join([*held, piece[:cut]])
            yield scan(folded(text))
            # The rest of a blank line may be in the next piece.
            held = ["\n"] if text.rstrip(" \t").endswith("\n") else []
        held.append(piece[cut:])
    yield [*scan(folded("".join(held))), ""]
