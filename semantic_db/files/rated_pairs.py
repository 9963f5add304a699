"""Lists of word pairs, each perhaps with a rating of how alike its words are."""

import re
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from semantic_db.errors import FileError
from semantic_db.files.delimited_text import DelimitedText, TextRow, long_cells
from semantic_db.files.options import ReadOptions
from semantic_db.files.streams import opened
from semantic_db.files.table_headers import title_count
from semantic_db.files.table_layout import LayoutError, Row, column_named, used_columns
from semantic_db.files.table_numbers import quoted
from semantic_db.output import Output
from semantic_db.values.numbers import read_number

_WORD_HEADING = re.compile(r"(word|term|w)[ _-]?[12ab]|word|other", re.IGNORECASE)
# What stands where a rating was meant to be, and so is no heading.
_FAILED_RATING = re.compile(r"nan|[+-]?inf(inity)?|n/?a|null|none|#.+[!?a]|[-?]|.*\d\.\d+", re.I)
_PLAIN = ReadOptions()


class RatedPair(NamedTuple):
    word: str
    other: str
    rating: float | None


def read_pairs(name: str, output: Output, options: ReadOptions = _PLAIN) -> list[RatedPair]:
    """Comments, a title and a header may come before the first pair."""
    options = options._replace(edges="pairs")
    with opened(name) as file, long_cells():
        text = DelimitedText(name, file, options.format or Path(name).suffix.lower(), options)
        rows = list(text.rows())
    start = title_count(rows, options) if rows else 0
    body = [row.cells for row in rows[start:]]
    is_header = bool(body) and _has_header(body, options)
    if len(body) <= is_header:
        raise FileError(f"{name} is empty: it has no pairs of words")
    try:
        columns = _columns(body[0] if is_header else None, body[is_header:], options)
    except LayoutError as failure:
        raise text.fault(rows[start].line, str(failure)) from None
    chosen = [
        row._replace(cells=["".join(row.cells[at : at + 1]).strip() for at in columns])
        for row in rows[start + is_header :]
    ]
    # A row of units may follow the header.
    chosen = chosen[is_header and len(chosen) > 1 and not any(chosen[0].cells[:2]) :]
    pairs = [_pair(text, row) for row in chosen]
    for at in (0, 1) if all(pair.rating is None for pair in pairs) else ():
        if all(_rating(row.cells[at]) is not None for row in chosen):
            cause = "holds numbers; the two words must come first, or be named with --columns"
            raise FileError(f"column {columns[at] + 1} of {name} {cause}")
    if start or (is_header and len(_word_columns(body[0])) < 2):
        output.note(f"took {name} up to line {rows[start + is_header - 1].line} as its heading")
    return pairs


def _has_header(rows: list[list[str]], options: ReadOptions) -> bool:
    if options.header is not None:
        return options.header
    filled = [cell for cell in rows[0] if cell]
    if any(_rating(cell) is not None for cell in filled):
        return options.names_columns
    heads_ratings = len(filled) > 2 and not _FAILED_RATING.fullmatch(filled[2])
    return options.names_columns or len(_word_columns(filled)) > 1 or heads_ratings


def _word_columns(header: Row) -> list[int]:
    return [at for at, cell in enumerate(header) if _WORD_HEADING.fullmatch(cell)][:2]


def _columns(header: Row | None, rows: list[list[str]], options: ReadOptions) -> list[int]:
    """Those of the two words, and then any others that are not empty."""
    if options.columns:
        return [column_named(x, header or [""] * max(map(len, rows))) for x in options.columns]
    named = words if len(words := _word_columns(header or ())) == 2 else []
    return named + [at for at in used_columns(rows) if at not in named]


def _rating(cell: str) -> float | None:
    text = normalize("NFKC", cell).replace(",", ".").replace("−", "-")
    # The point makes a long run of digits a double, which is refused if it is too large.
    return read_number(f"{text}." if text.isdigit() else text)


def _pair(text: DelimitedText, row: TextRow) -> RatedPair:
    word, other, rating, *rest = [*row.cells, "", ""]
    if not (word and other):
        raise text.fault(row.line, "a row needs two words, and may have a rating after them")
    if rating and _rating(rating) is None:
        raise text.fault(row.line, f"the rating {quoted(rating)} is not a number")
    is_cut = re.fullmatch(r"-?[0-9]+,[0-9]+,*", ",".join([rating, *rest]))
    if is_cut and text.delimiter == "," and "," not in rating and not text.options.header:
        raise text.fault(row.line, "write the rating with a decimal point, or in quotes")
    return RatedPair(word, other, _rating(rating))
