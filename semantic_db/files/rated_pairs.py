"""Reading a table of word pairs, each perhaps with a rating."""

import csv
import io
import re
from itertools import takewhile
from typing import NamedTuple
from unicodedata import normalize

from semantic_db.errors import FileError, Line
from semantic_db.files.manager import expanded, explained
from semantic_db.files.text import decode
from semantic_db.output import Output
from semantic_db.values.numbers import read_number

_SEPARATORS = "\t;,| "
_WORD_HEADING = re.compile(r"(word|term|w)[ _-]?[12ab]|word|other", re.IGNORECASE)
# What stands where a rating was meant to be, and so is no heading.
_FAILED_RATING = re.compile(r"nan|[+-]?inf(inity)?|n/?a|null|none|#.+[!?a]|[-?]|.*\d\.\d+", re.I)


class RatedPair(NamedTuple):
    word: str
    other: str
    rating: float | None


class _Row(NamedTuple):
    line: Line
    cells: list[str]

    @property
    def rating(self) -> float | None:
        text = normalize("NFKC", "".join(self.cells[2:3])).replace(",", ".").replace("−", "-")
        # The point makes a long run of digits a double, which is refused if it is too large.
        return read_number(f"{text}." if text.isdigit() else text)

    @property
    def is_header(self) -> bool:
        return (
            sum(bool(_WORD_HEADING.fullmatch(cell)) for cell in self.cells) > 1 and not self.rating
        )

    @property
    def is_pair(self) -> bool:
        words = self.cells[:2]
        if len(words) < 2 or not all(words) or self.is_header:
            return False
        third = "".join(self.cells[2:3])
        return not third or self.rating is not None or bool(_FAILED_RATING.fullmatch(third))


def read_pairs(name: str, output: Output, encoding: str = "utf-8") -> list[RatedPair]:
    """Comments, a title and a header may come before the first pair."""
    with explained(f"cannot read {name}"):
        text = decode(name, expanded(name).read_bytes(), encoding)
    if "\0" in text:
        raise FileError(f"{name} is binary or UTF-16; save it as UTF-8 text, or use --encoding")
    lines = [
        Line(name, number, line.rstrip("\n"))
        for number, line in enumerate(io.StringIO(text, newline=None), 1)
        if not line.lstrip(' \t"').startswith("#")
    ]
    rows = max((_split(lines, separator) for separator in _SEPARATORS), key=_fit)
    start = _first_pair(rows)
    if start == len(rows):
        raise FileError(f"{name} is empty: it has no pairs of words")
    # The first row could be a heading that looks like a pair.
    body = rows[start + 1 :] or rows[start:]
    for column in (0, 1) if all(row.rating is None for row in body) else ():
        if all(read_number("".join(row.cells[column:][:1])) is not None for row in body):
            raise FileError(
                f"column {column + 1} of {name} holds numbers; the two words must come first"
            )
    if start and not rows[start - 1].is_header:
        output.note(f"took {name} up to line {rows[start - 1].line.number} as its heading")
    return [_pair(row) for row in rows[start:]]


def _split(lines: list[Line], separator: str) -> list[_Row]:
    rows = []
    for line in lines:
        text = " ".join(line.text.split()) if separator == " " else line.text
        try:
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
        except csv.Error as failure:
            raise FileError(str(failure), line) from None
        if line.text.strip(_SEPARATORS + '"'):
            rows.append(_Row(line, [cell.strip() for cell in cells]))
    return _words_first(rows)


def _words_first(rows: list[_Row]) -> list[_Row]:
    """Without empty columns, and with those that a header names as words at the front."""
    header = next((row for row in rows if row.is_header), None)
    headings = enumerate(header.cells if header else ())
    named = [at for at, cell in headings if _WORD_HEADING.fullmatch(cell)][:2]
    used = {at for row in rows if row is not header for at, cell in enumerate(row.cells) if cell}
    order = named + sorted(used - set(named))
    return [_Row(line, [cells[at] for at in order if at < len(cells)]) for line, cells in rows]


def _fit(rows: list[_Row]) -> tuple[int, int]:
    rated = sum(row.rating is not None for row in rows)
    return rated, sum(row.is_pair or row.is_header for row in rows)


def _first_pair(rows: list[_Row]) -> int:
    """The row after the header, or else after whatever is no pair before the pairs begin."""
    for at, row in enumerate(takewhile(lambda row: row.rating is None, rows)):
        if row.is_header:
            # A row of units may follow it.
            return at + 1 + any(not any(each.cells[:2]) for each in rows[at + 1 : at + 2])
    rated = (at for at, row in enumerate(rows) if row.is_pair and row.rating is not None)
    unrated = (at for at, row in enumerate(rows) if row.is_pair)
    first = next(rated, next(unrated, 0))
    return max((at + 1 for at in range(first) if not rows[at].is_pair), default=0)


def _pair(row: _Row) -> RatedPair:
    cells = row.cells
    if len(cells) < 2 or not all(cells[:2]):
        raise FileError("a row needs two words, and may have a rating after them", row.line)
    if any(cells[2:3]) and row.rating is None:
        raise FileError(f"the rating '{cells[2]}' is not a number", row.line)
    if len(cells) == 4 and re.search(r",\s*-?[0-9]+,[0-9]+\s*$", row.line.text):
        raise FileError("write the rating with a decimal point, or in quotes", row.line)
    return RatedPair(cells[0], cells[1], row.rating)
