"""What a label's text can mean: categories, escapes, hashes, selves and natural order."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

SEPARATOR = ": "
INVERSE_PREFIX = "inverse-"
# The operators that a MediaWiki dump is read as.
WIKI_LINKS, WIKI_CATEGORY, WIKI_REDIRECT = "links-to", "wiki-category", "wiki-redirect"
OP_PREFIX = "op: "
OP_PREFIXES = (OP_PREFIX, "ops: ")
# What the counting built-ins put before a number. In a comparison it is no category.
COUNT_CATEGORY = "number: "

SELF = re.compile(r"__?self[0-9]*")
ESCAPE = re.compile(r"<([0-9A-F]{2});")
_NEEDS_ESCAPE = re.compile(rf"[|>\n\r]|<(?=[0-9A-F]{{2}};)|\A(?={SELF.pattern}\Z)_")
_DIGITS = re.compile(r"([0-9]+)")


def escape(label: str) -> str:
    """The label as it must be written in a ket to read back the same."""
    return _NEEDS_ESCAPE.sub(lambda match: f"<{ord(match[0]):02X};", label)


def unescape(text: str) -> str:
    return ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "<" in text else text


def hashed(label: str, digits: int) -> str:
    digest: str = _md5()(label.encode(), usedforsecurity=False).hexdigest()
    return digest[-digits:]


@cache
def _md5() -> Callable[..., Any]:
    """Importing it is slow, and so is an import statement that runs for every label."""
    from hashlib import md5

    return md5


def split_value(label: str) -> tuple[str, str]:
    """The category with its separator, which may be nothing, and the value after it."""
    category, separator, value = label.rpartition(SEPARATOR)
    return category + separator, value


def category_patterns(label: str) -> Iterator[str]:
    """The patterns that cover a label, narrowest first, short of the bare star."""
    end = label.rfind(SEPARATOR)
    while end >= 0:
        yield label[:end] + ": *"
        end = label.rfind(SEPARATOR, 0, end)


def is_pattern(label: str) -> bool:
    return label == "*" or label.endswith(": *")


def natural_key(label: str) -> list[str | tuple[int, str]]:
    """A sort key that ignores case and compares runs of digits as whole numbers."""
    pieces = _DIGITS.split(label.lower())
    return [_by_size(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _by_size(digits: str) -> tuple[int, str]:
    digits = digits.lstrip("0")
    return len(digits), digits


def pieces_of(text: str, separator: str) -> Sequence[str]:
    """The characters, if the separator is empty."""
    return text.split(separator) if separator else text
