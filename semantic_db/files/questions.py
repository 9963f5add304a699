"""Lists of analogies: rows of A, B, C and perhaps the right answer."""

import re
from pathlib import Path

from semantic_db.errors import FileError
from semantic_db.files.delimited_text import DelimitedText, long_cells
from semantic_db.files.options import ReadOptions
from semantic_db.files.streams import opened

_HEADING = re.compile(r"((word|name|term|w)[ _-]?)?[a-d1-4]", re.I)
_ANSWER = re.compile(r"(right |correct )?answer|expected|target|solution", re.I)


def read_questions(name: str, encoding: str) -> list[list[str]]:
    """Titles above them are left out, and so are lines such as `: capitals` that start a part."""
    options = ReadOptions(encoding, edges="questions")
    questions: list[list[str]] = []
    with opened(name) as file, long_cells():
        text = DelimitedText(name, file, Path(name).suffix.lower(), options)
        for row in text.rows():
            cells = [cell.strip() for cell in row.cells]
            filled = list(filter(None, cells))
            if (
                not filled
                or filled[0].startswith((":", "#"))
                or (len(filled) < 3 and not questions)
            ):
                continue
            if len(filled) not in (3, 4) or "" in cells[cells.index(filled[0]) :][: len(filled)]:
                raise text.fault(
                    row.line, "a row needs A, B and C, and may have the answer after them"
                )
            questions.append(filled)
    if not questions:
        raise FileError(
            f"{name} has no questions, which are rows of A, B, C and perhaps the answer"
        )
    return questions


def is_heading(row: list[str]) -> bool:
    return all(map(_HEADING.fullmatch, row)) or any(map(_ANSWER.fullmatch, row[3:]))
