"""A short cut past the grammar for the commonest line: a rule made of plain kets."""

import re
from functools import lru_cache
from math import isfinite, nan

from semantic_db.errors import Line
from semantic_db.syntax.lines import first_column, has_too_many_tokens, without_comment
from semantic_db.syntax.tokens import ARROW, COMMENT, LABEL, NAME, NUMBER
from semantic_db.syntax.tree import Learn, Literal
from semantic_db.values.kets import Value, ket
from semantic_db.values.labels import unescape
from semantic_db.values.numbers import net

# Past this size a sum might overflow, and the grammar's path knows how to say so.
LARGEST_COEFFICIENT = 1e280

_ARROWS = ("=>", "+=>", ".=>")
_KET = re.compile(rf"\|({LABEL})>")
_COEFFICIENT = rf"[ \t]*+({NUMBER})?[ \t]*"
_HEAD = re.compile(rf"[ \t]*+({NAME})?[ \t]*")
_ARROW = re.compile(rf"[ \t]*({ARROW}){_COEFFICIENT}")
# A minus that touches another would be a comment.
_JOINT = re.compile(rf"[ \t]*([+.]|-(?!-)){_COEFFICIENT}")
_END = re.compile(rf"(?:[ \t]++{COMMENT})?[ \t\r]*")


@lru_cache(maxsize=1024)
def read_head(text: str) -> str | None:
    """The operator named by the text before a rule's subject."""
    # Matching a name takes memory for each of its hyphens.
    match = None if has_too_many_tokens(text) else _HEAD.fullmatch(text)
    return match and (match[1] or "")


@lru_cache(maxsize=1024)
def read_arrow(text: str) -> tuple[str, float] | None:
    """The arrow and coefficient in the text between a subject and the first ket."""
    arrow = _with_coefficient(_ARROW.fullmatch(text))
    return arrow if arrow and arrow[0] in _ARROWS else None


@lru_cache(maxsize=4096)
def read_joint(text: str) -> tuple[str, float] | None:
    """The symbol, `+` or `.`, and the coefficient in the text between two kets."""
    joint = _with_coefficient(_JOINT.fullmatch(text))
    return ("+", -joint[1]) if joint and joint[0] == "-" else joint


def is_line_end(text: str) -> bool:
    # With a bar in it, what looks like a comment may be a subtraction.
    return not text or ("|" not in text and _END.fullmatch(text) is not None)


def _with_coefficient(match: re.Match[str] | None) -> tuple[str, float] | None:
    if match is None:
        return None
    dividend, _, divisor = (match[2] or "1").partition("/")
    coefficient = float(dividend) / (float(divisor or 1) or nan)
    usable = isfinite(coefficient) and abs(coefficient) < LARGEST_COEFFICIENT
    return (match[1], coefficient) if usable else None


def literal_rule(line: Line) -> Learn | None:
    """The rule on this line, or None if it takes the grammar to read it."""
    text = line.text
    if "=>" not in text or "|_self" in text or "|__self" in text:
        return None
    start = first_column(text)
    if "--" in text and "\r" not in text:
        text = text[:start] + without_comment(text)
    # The text around the kets lands at the even indexes, and their labels at the odd ones.
    pieces = _KET.split(text)
    if len(pieces) < 5 or not is_line_end(pieces[-1]):
        return None
    op, arrow = read_head(pieces[0]), read_arrow(pieces[2])
    if op is None or arrow is None:
        return None
    subject_start = len(pieces[0])
    subject_end = subject_start + len(pieces[1]) + 2
    value_start = subject_end + _past_arrow(pieces[2])
    end = len(text) - len(pieces[-1])
    if "<" in text:
        pieces[1::2] = map(unescape, pieces[1::2])
    value = _add_up(arrow[1], pieces[3::2], pieces[4:-1:2])
    if value is None:
        return None
    subject = Literal(ket(pieces[1]), span=(subject_start, subject_end))
    expression = Literal(value, span=(value_start, end))
    return Learn(op, subject, arrow[0], expression, line, span=(start, end))


@lru_cache(maxsize=1024)
def _past_arrow(text: str) -> int:
    return len(text) - len(text.partition(">")[2].lstrip())


def _add_up(first_coefficient: float, labels: list[str], joints: list[str]) -> Value | None:
    kets = {labels[0]: first_coefficient}
    elements = [kets]
    for label, joint in zip(labels[1:], map(read_joint, joints), strict=True):
        if joint is None:
            return None
        symbol, coefficient = joint
        if symbol == ".":
            kets = {}
            elements.append(kets)
        kets[label] = net(kets[label], coefficient) if label in kets else coefficient
    if len(elements) > 1:
        return None if "" in labels else tuple(elements)
    kets.pop("", None)
    return (kets,) if kets else ()
