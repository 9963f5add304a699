"""What a link's target means, by MediaWiki's rules and one wiki's header."""

import re
from enum import Enum, auto
from html import unescape
from html.entities import html5
from typing import NamedTuple
from unicodedata import normalize
from urllib.parse import unquote

from semantic_db.files.wiki.prefixes import CANONICAL_NAMESPACES, FOREIGN_PREFIXES

ARTICLES, CATEGORIES = 0, 14

_ENTITY = re.compile(r"&(#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|\w+);")
_SPACES = re.compile("[ _\xa0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_ILLEGAL = re.compile(r"[\0-\x1f\x7f<>\[\]{}|\ufffd]|^:|^//|(?:^|/)\.\.?(?:/|$)|~~~")
# Most targets need no more than their spaces and their first letter changed.
_SIMPLE = re.compile(r"[A-Za-z0-9][A-Za-z0-9(),.'-]*(?: [A-Za-z0-9(),.'-]+)*")
# As in `doi:10.1000/1` and `ВП:СТАТЬЯ`: how prefixes that no header lists are usually written.
_UNLISTED_PREFIX = re.compile(r"([^\W\d_]+(?:-[a-z]+)*):[^_]")
_LONGEST_SHORTCUT = 3
_MEDIA = re.compile(r"(?i):.+\.(?:jpe?g|png|gif|svg|tiff?|webp|ogg|og[av]|webm|wav|mp3|pdf|djvu)$")
_MOST_BYTES = 255
_DOTTED_I_LANGUAGES = ("az", "kaa", "kk", "tr")


class Kind(Enum):
    ARTICLE = auto()
    # It looks like a file or another wiki's page, so it is an article only if the dump has it.
    DOUBTFUL = auto()
    CATEGORY = auto()


class Wiki(NamedTuple):
    """What a dump's header says."""

    # As in `enwiki`.
    name: str
    language: str
    namespaces: dict[int, str]
    case_sensitive: frozenset[int]


class Titles:
    """A title has underscores for spaces, and a category's starts with its namespace."""

    def __init__(self, wiki: Wiki) -> None:
        self._wiki = wiki
        own = {_spaced(name).lower(): key for key, name in wiki.namespaces.items() if name}
        self._namespaces = CANONICAL_NAMESPACES | own
        self._category = _spaced(wiki.namespaces.get(CATEGORIES) or "Category")
        # On Wikipedia in English, `en:` and `w:` lead to Wikipedia in English.
        code = wiki.name.removesuffix("wiki").replace("_", "-")
        self._own_prefixes = {code, "w"} if code in FOREIGN_PREFIXES else set()

    def of_page(self, title: str, namespace: str | None) -> str | None:
        """None unless it is among the articles. The oldest exports do not give the namespace."""
        prefix, colon, _ = (title := _spaced(title)).partition(":")
        if namespace is None:
            namespace = str(self._namespaces.get(prefix.lower(), ARTICLES) if colon else ARTICLES)
        return self._cased(title, ARTICLES) if namespace.strip() == str(ARTICLES) else None

    def of_link(self, target: str) -> tuple[Kind, str] | None:
        """None for anything but an article, or a category that the page is put in."""
        if len(target) <= _MOST_BYTES and _SIMPLE.fullmatch(target):
            return Kind.ARTICLE, self._cased(target.replace(" ", "_"), ARTICLES)
        text = _spaced(_ENTITY.sub(_character, unquote(target)).partition("#")[0])
        is_inline, text = text.startswith(":"), text.removeprefix(":").lstrip("_")
        prefix, rest = _split(text)
        while prefix in self._own_prefixes and prefix not in self._namespaces:
            is_inline, (prefix, rest) = True, _split(text := rest[: _MOST_BYTES + 1])
        if self._namespaces.get(prefix) == CATEGORIES and not is_inline and _is_valid(rest):
            return Kind.CATEGORY, f"{self._category}:{self._cased(rest, CATEGORIES)}"
        if prefix in self._namespaces or not _is_valid(text):
            return None
        is_doubtful = prefix in FOREIGN_PREFIXES or (prefix and _has_unlisted_prefix(text))
        return Kind.DOUBTFUL if is_doubtful else Kind.ARTICLE, self._cased(text, ARTICLES)

    def _cased(self, title: str, namespace: int) -> str:
        if namespace in self._wiki.case_sensitive:
            return title
        # Title case leaves Georgian as it is, and `ß` has no capital of one letter.
        first = title[:1].title()
        if title[:1] == "i" and self._wiki.language in _DOTTED_I_LANGUAGES:
            first = "İ"
        return first + title[1:] if len(first) == 1 else title


def _spaced(text: str) -> str:
    # Normalising a long run of accents takes quadratic time, and no title is nearly so long.
    text = text[: 4 * _MOST_BYTES]
    return _SPACES.sub("_", _DIRECTION_MARKS.sub("", normalize("NFC", text))).strip("_")


def _character(entity: re.Match[str]) -> str:
    """An unknown name stays, though HTML would read the start of it."""
    is_known = entity[1].startswith("#") or f"{entity[1]};" in html5
    return unescape(entity[0]) if is_known else entity[0]


def _split(text: str) -> tuple[str, str]:
    """Any prefix, in lower case, and what follows it."""
    prefix, colon, rest = text.partition(":")
    return (prefix.rstrip("_").lower(), rest.lstrip("_")) if colon else ("", text)


def _is_valid(title: str) -> bool:
    return 0 < len(title.encode()) <= _MOST_BYTES and not _ILLEGAL.search(title)


def _has_unlisted_prefix(text: str) -> bool:
    prefix = found[1] if (found := _UNLISTED_PREFIX.match(text)) else ""
    is_shortcut = prefix.isupper() and len(prefix) <= _LONGEST_SHORTCUT
    return is_shortcut or prefix.islower() or bool(_MEDIA.search(text))
