"""What a word and a sentence are, and the operators that hold a text's counts."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from unicodedata import normalize

LEFT = "words-left"
RIGHT = "words-right"
# `word-count |cat> => 2|cat>`: how often the word itself occurs.
OCCURRENCES = "word-count"
# `document-words |a.txt> => 2|cat> + |dog>`, and `document-length |a.txt> => |3>`.
DOCUMENT_WORDS, DOCUMENT_LENGTH = "document-words", "document-length"
WINDOW = 5

# Gives the words of a sentence.
Tokenizer = Callable[[str], Iterable[str]]

_LOCALE = "und"
# No text holds it, so it can stand between sentences.
_END = "\0"
# At either end of a plain word, these are never part of it.
_PUNCTUATION = ".,;:!?()[]\"'"
_LONE_BREAK = re.compile(r"\n(?![ \t]*+\n)")
# So much is kept of a sentence that goes on and on, to tell where it ends.
_CONTEXT = 2_000
# Soft hyphens, word joiners and marks of direction.
_INVISIBLE = re.compile("[\u00ad\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")

# The scripts that are written without spaces: Han and kana; and Thai, Lao, Myanmar and Khmer.
_IDEOGRAPHS = "\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_ALPHABETS = "\u0e01-\u0eff\u1000-\u1049\u1050-\u109f\u1780-\u17d3"
_RUN = re.compile(f"[{_IDEOGRAPHS}]+|[{_ALPHABETS}]+")
# Runs that are longer on average are clauses, and so is a single one of three times this.
_WORD_IDEOGRAPHS, _WORD_LETTERS = 8, 7


def folded(text: str) -> str:
    """Without the differences of case, apostrophe and accent encoding that would split a word."""
    return normalize("NFC", text.lower()).replace("’", "'")


def words_in(text: str) -> list[str]:
    """Those of a name or a cell, where a short run of a script without spaces is one word."""
    return [word for chunk in text.split() for word in _parted_words(chunk) if word]


def word_counts(text: str) -> Counter[str]:
    """How often a document has each word. A run is always cut alike, so that a query finds it."""
    counts = Counter(chain.from_iterable(map(_words, text.replace("\u200b", " ").split())))
    del counts[""]
    return counts


def tokens(pieces: Iterable[str], tokenizer: Tokenizer | None = None) -> Iterator[list[str]]:
    """The words of a text that was cut anywhere, with an empty string where a sentence ends."""
    for sentences in _sentences(pieces):
        if tokenizer:
            yield [
                word
                for each in sentences
                for word in ([""] if each == _END else filter(None, tokenizer(each.strip())))
            ]
        else:
            yield list(chain.from_iterable(map(_sentence_words, sentences)))


def _sentence_words(sentence: str) -> Iterable[str]:
    text = sentence.replace("\u200b", " ")
    read = _words if text.isascii() or not _is_parted(text) else _parted_words
    return chain.from_iterable(map(read, text.split()))


def _sentences(pieces: Iterable[str]) -> Iterator[list[str]]:
    """Each is followed by `_END`, unless the rest of it is yet to come."""
    from icu4py.breakers import SentenceBreaker

    held = ""
    for piece in chain(filter(None, pieces), [""]):
        text = held + piece
        found = list(SentenceBreaker(_LONE_BREAK.sub(" ", text), _LOCALE))
        # Whether a full stop ends a sentence depends on the next letter.
        waiting = found[-2:] if piece else []
        done = [part for each in found[: len(found) - len(waiting)] for part in (each, _END)]
        held = text[len(text) - sum(map(len, waiting)) :]
        if len(held) > 2 * _CONTEXT:
            *earlier, last = waiting
            cut = max(map(last[:-_CONTEXT].rfind, " \t"), default=-1) + 1 or len(last) - _CONTEXT
            if len(last) > _CONTEXT:
                done += [*earlier, *[_END] * len(earlier), last[:cut]]
                held = text[len(text) - len(last) + cut :]
        yield done


def _is_parted(text: str) -> bool:
    """Whether somebody has put spaces between the words of a script that has none."""
    gaps = [gap for gap in _RUN.split(text)[1:-1] if not any(map(str.isalnum, gap))]
    if 2 * sum(" " in gap or "\t" in gap for gap in gaps) <= len(gaps):
        return False
    runs = _RUN.findall(text)
    return sum(map(_length_in_words, runs)) <= len(runs)


def _length_in_words(run: str) -> float:
    return len(run) / (_WORD_IDEOGRAPHS if run >= "\u3000" else _WORD_LETTERS)


def _segments(chunk: str) -> list[str]:
    """By Unicode's rules, and by ICU's dictionaries in the scripts without spaces."""
    from icu4py.breakers import WordBreaker

    # The dot of a Turkish capital I would stay on the small one.
    return list(WordBreaker(folded(_INVISIBLE.sub("", chunk).replace("İ", "I")), _LOCALE))


def _only_words(segments: Iterable[str]) -> tuple[str, ...]:
    # Plain text marks italics with underscores.
    return tuple(each.strip("_\u200c\u200d") for each in segments if any(map(str.isalnum, each)))


@lru_cache(1 << 18)
def _words(chunk: str) -> tuple[str, ...]:
    """Those of some text between two spaces."""
    if chunk.isascii() and all(map(str.isalnum, parts := chunk.strip(_PUNCTUATION).split("-"))):
        return tuple(map(str.lower, parts))
    return ("",) if chunk == _END else _only_words(_segments(chunk))


@lru_cache(1 << 16)
def _parted_words(chunk: str) -> tuple[str, ...]:
    if not (runs := _RUN.findall(chunk)) or max(map(_length_in_words, runs)) > 3:
        return _words(chunk)
    joined = [""]
    for segment in _segments(chunk):
        if any(map(str.isalnum, segment)):
            joined[-1] += segment
        else:
            joined.append("")
    return _only_words(joined)
