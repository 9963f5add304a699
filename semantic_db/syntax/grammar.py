"""The Lark parser. Import this only when a line needs it: loading Lark takes a while."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

from lark import Lark, UnexpectedInput

from semantic_db.errors import Line, ParseError, SemanticDBError
from semantic_db.limits import MAX_NESTING
from semantic_db.recursion import allow_deep_calls
from semantic_db.shipped import shipped_folder
from semantic_db.syntax.lines import BLANKS, outline
from semantic_db.syntax.mistakes import explain
from semantic_db.syntax.shapes import TreeBuilder, reading
from semantic_db.syntax.tree import Block, Statement


def parse_line(line: Line, start: int = 0) -> Statement:
    """Parse the line from column `start`. A rule whose body is below gets an empty one."""
    statement: Statement = _parse(line, start, "statement")
    return statement


def parse_header(line: Line) -> Block:
    """The block that the line opens, with no statements yet."""
    block: Block = _parse(line, 0, "header")
    return block


def _parse(line: Line, start: int, rule: str) -> Any:
    text = " " * start + line.text[start:].rstrip(BLANKS)
    reading.set(line)
    try:
        _check_nesting(text)
        return _parser().parse(text, rule)
    except UnexpectedInput as surprise:
        at_end = getattr(getattr(surprise, "token", None), "type", None) == "$END"
        message, column = explain(text, None if at_end else surprise.pos_in_stream)
        raise ParseError(message, line, column) from None
    except SemanticDBError as error:
        error.locate(line)
        raise


def is_name(text: str) -> bool:
    return re.fullmatch(_parser().get_terminal("NAME").pattern.to_regexp(), text) is not None


@cache
def _parser() -> Lark:
    allow_deep_calls()
    text = (shipped_folder("grammar") / "statement.lark").read_text(encoding="utf-8")
    return Lark(
        text,
        start=["statement", "header"],
        parser="lalr",
        transformer=TreeBuilder(),
        cache=_cache(),
    )


def _cache() -> str | bool:
    """Where Lark may keep its tables: in the user's own folder, never in a shared one."""
    from platformdirs import user_cache_path

    with suppress(OSError, RuntimeError):
        folder = user_cache_path("semantic-db", appauthor=False)
        if folder.is_absolute():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return str(folder / "grammar.cache")
    return False


def _check_nesting(text: str) -> None:
    if text.count("(") + text.count("=>") <= MAX_NESTING:
        return
    depth = 0
    for mark in re.findall(r"[()]|=>", outline(text)):
        depth += -1 if mark == ")" else 1
        if depth > MAX_NESTING:
            raise ParseError(f"this nests more than {MAX_NESTING} deep")
