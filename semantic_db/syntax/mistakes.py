"""Putting a syntax error into words: what is wrong, and what to do."""

import re
import unicodedata

from semantic_db.syntax.lines import QUOTED, outline
from semantic_db.syntax.tokens import ARROW, BINARY_SYMBOLS, LABEL, TEXT, any_of
from semantic_db.values.labels import escape
from semantic_db.values.symbols import HOW_TO_COMMENT

_TERM = "a ket or an operator"
_LONG_SYMBOLS = [symbol for symbol in BINARY_SYMBOLS if len(symbol) > 1]

# What stands where parsing stopped, and what that suggests. The first match wins.
_HINTS = [
    (rf"\|{LABEL}$", "this ket is never closed; add '>'"),
    (rf"\|{LABEL}\|", "this ket is never closed; add '>', or write a '|' in a label as <7C;"),
    (f'"{TEXT}$', "this string is never closed; add '\"'"),
    (r"<[^|<>]*\|", "bras such as <x| are not part of the language"),
    (ARROW, "an arrow cannot stand here; a rule is written op |subject> => value"),
    (any_of(*_LONG_SYMBOLS), "this symbol needs a value on each side"),
    (r"=|-+>", "this is not an arrow; a rule is written op |subject> => value"),
    (r">", "this '>' closes no ket; write a '>' in a label as <3E;"),
    (r"\^", "a power is a whole number that touches its operator, as in friends^2"),
    (r"\[", "parameters must touch their operator's name, as in select[1,3]"),
    (r"\r", "a line must end with a line feed, not a bare carriage return"),
]


def explain(text: str, column: int | None) -> tuple[str, int]:
    """A message and a column, given where parsing stopped: None means at the end of the line."""
    if column is None:
        return _explain_early_end(text)
    before = outline(text[:column])
    if text[column] == ">" and before.endswith("-"):
        column = text.rindex("-", 0, column)
    if before.endswith("|>>") or (before.endswith("|> >") and text[column].isalnum()):
        column = text.rindex(">", 0, column)
    for pattern, hint in _HINTS:
        if re.match(pattern, text[column:]):
            return hint, column
    if (string := re.match(f'"({TEXT})"', text[column:])) and _awaits_term(before):
        return f"a label takes no quotes; write |{escape(string[1])}>", column
    return _explain_character(text[column], before), column


def _awaits_term(before: str) -> bool:
    is_in_parameters = before.rfind("[") > before.rfind("]")
    return not (is_in_parameters or before.endswith("|>") or " -- " in before)


def _explain_character(character: str, before: str) -> str:
    if not (character.isalnum() or " " < character <= "~"):
        name = unicodedata.name(character, "a control character").lower()
        return f"U+{ord(character):04X} ({name}) cannot stand outside a ket"
    if before.rfind("[") > before.rfind("]"):
        return "parameters are numbers, names, strings or *, with commas between and ']' after"
    if character == ")" and before.count("(") <= before.count(")"):
        return "this ')' closes no bracket"
    if before.endswith(("|>", ")")) and character in "*/%":
        return f"'{character}' cannot stand here; for arithmetic write {character * 2}"
    if " -- " in before:
        return f"'{character}' cannot stand here, since the -- subtracts; {HOW_TO_COMMENT}"
    if before.endswith("|>") and (character.isalnum() or character in '|(,"'):
        return "expected a symbol such as '+' or '.' after the ket; operators go before it"
    if character in "+-._),":
        return f"expected {_TERM} before this '{character}'"
    return f"'{character}' cannot stand here"


def _explain_early_end(text: str) -> tuple[str, int]:
    code = QUOTED.sub(lambda match: (" " if match["comment"] else "x") * len(match[0]), text)
    unclosed: list[int] = []
    for match in re.finditer(r"[][()]", code):
        if match[0] in "([":
            unclosed.append(match.start())
        elif unclosed:
            unclosed.pop()
    if unclosed:
        closer = ")" if code[unclosed[-1]] == "(" else "]"
        return f"this bracket is never closed; add '{closer}'", unclosed[-1]
    if code.rstrip().endswith("x>"):
        return explain(text, len(code.rstrip()) - 1)
    missing = "an arrow" if code.rstrip().endswith(")") else _TERM
    return f"the line ends too soon; expected {missing}", len(code.rstrip())
