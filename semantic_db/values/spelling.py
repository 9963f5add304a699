"""The plain definitions of how alike two names are, which the indexed searches must agree with."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

from semantic_db.values.labels import SEPARATOR
from semantic_db.values.similarity import tidy_score

GRAM_SIZES = (1, 2, 3)


def lowered(label: str) -> str:
    """The text that `guess-ket` compares."""
    return label.lower().removeprefix("text: ")


def name_of(label: str) -> str:
    """The label without its category. That is one word, so `Star Wars: A New Hope` has none."""
    category, _, name = label.partition(SEPARATOR)
    return name if name and " " not in category else label


def fold_letter(letter: str) -> str:
    """Lower case without accents, and a space for anything that is no letter or digit."""
    parts = unicodedata.normalize("NFKD", letter).lower().replace("ς", "σ")
    return "".join(c if c.isalnum() else " " for c in parts if not unicodedata.combining(c))


class _FoldedLetters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        return self.setdefault(code, fold_letter(chr(code)))


_FOLDED_LETTERS = _FoldedLetters()


def padded(text: str) -> str:
    """The folded words, with one space before each and one after the last."""
    return " ".join(["", *text.translate(_FOLDED_LETTERS).split(), ""])


def letter_grams(text: str) -> Counter[str]:
    return Counter([text[at : at + n] for n in GRAM_SIZES for at in range(len(text) - n + 1)])


def gram_scorer(query: str) -> Callable[[str], float]:
    """The `simm` of a text's letter n-grams with the query's, in whole numbers so ties are true."""
    wanted = letter_grams(query)
    size = wanted.total()

    def score(text: str) -> float:
        grams = letter_grams(text)
        total = grams.total()
        shared = sum([min(wanted[g] * total, grams[g] * size) for g in grams if g in wanted])
        return tidy_score(shared / (size * total)) if shared else 0.0

    return score


def spellings(letter: str) -> list[str]:
    """What a typed letter may stand for: itself in either case, or `_` for a space."""
    if letter in " _":
        return [" ", "_"]
    cases = {letter, letter.lower(), letter.upper(), letter.upper().lower()}
    return [case for case in cases if len(case) == 1 and len(case.encode()) == len(letter.encode())]


def prefix_test(prefix: str) -> Callable[[str], bool]:
    """Whether a label, with or without its category, starts as typed."""
    start = re.compile("".join(f"[{re.escape(''.join(spellings(c)))}]" for c in prefix))
    return lambda label: bool(start.match(label) or start.match(name_of(label)))
