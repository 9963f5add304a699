"""The language's tokens as regular expressions, taken from the grammar file without Lark.

None of them has a capturing group, and each can stand inside a longer expression.
"""

import re

from semantic_db.shipped import shipped_folder

GRAMMAR = (shipped_folder("grammar") / "statement.lark").read_text(encoding="utf-8")

_DEFINITIONS = dict(re.findall(r"^!?(\w+)[.\d]*: +(.*)", GRAMMAR, re.MULTILINE))
# A definition is made of strings, regular expressions, other tokens' names, and ( | ) ? *.
_PIECE = re.compile(r'"((?:\\.|[^"])+)"|/((?:\\.|[^/])+)/|(\w+)|(\S)')


def pattern(token: str) -> str:
    pieces = []
    for string, expression, name, mark in _PIECE.findall(_DEFINITIONS[token]):
        if string:
            pieces.append(re.escape(string.replace('\\"', '"')))
        else:
            pieces.append(pattern(name) if name else expression or mark.replace("(", "(?:"))
    return f"(?:{''.join(pieces)})"


def spellings(*names: str) -> tuple[str, ...]:
    """The strings that these tokens or one-line rules list, longest first."""
    found = [piece[0] for name in names for piece in _PIECE.findall(_DEFINITIONS[name])]
    return tuple(sorted(dict.fromkeys(filter(None, found)), key=len, reverse=True))


def any_of(*strings: str) -> str:
    return f"(?:{'|'.join(map(re.escape, strings))})"


KET = pattern("KET")
STRING = pattern("STRING")
COMMENT = pattern("COMMENT")
NAME = f"(?>{pattern('NAME')})"
NUMBER = pattern("NUMBER")
POINT_NUMBER = pattern("POINT_NUMBER")
# What may stand inside a ket, and inside a string.
LABEL = pattern("_LABEL")
TEXT = pattern("_TEXT")

STORE_ARROWS = spellings("STORE_ARROW")
ARROWS = spellings("LEARN_ARROW", "STORE_ARROW")
ARROW = any_of(*ARROWS)
BINARY_SYMBOLS = spellings("INFIX", "COMPARE", "LOGIC")
SYMBOL = f"(?:{pattern('INFIX')}|{any_of(*BINARY_SYMBOLS, *spellings('symbol'))})"

# Each of these is a keyword with its bracket.
CONDITION_OPENERS = spellings("IF", "WHILE")
LOOP_OPENERS = spellings("LOOP")

# These fill a line each, so the grammar never sees them.
ELSE, END, PROGRAM_MARK, EXIT = "else:", "end:", "$", "exit sw"
