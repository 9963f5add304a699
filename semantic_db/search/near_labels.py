"""Finding the label that an unknown one is a slip for. Unlike `names`, this builds no index."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from semantic_db.store.context import Context
from semantic_db.text.suggestions import slips
from semantic_db.values.labels import is_pattern
from semantic_db.values.spelling import name_of, padded

if TYPE_CHECKING:
    from semantic_db.kernels.kets import ArrayKets

# How many labels of one kind are compared closely.
SHORTLIST = 3_000
_SHORTEST_WORD = 3
_LONGEST_NAME = 200
# Part of a name is a worse match than the whole name with a slip in it.
_AS_WORDS = 3


def near_label(context: Context, ops: Iterable[str], typed: str) -> str | None:
    """A holder of one of the operators that differs in case, category or a slip, or is longer."""
    name = name_of(typed).strip()
    wanted = padded(name)
    if not any(map(str.isalnum, name)) or len(name) > _LONGEST_NAME:
        return None
    may_be_part = len(name) >= _SHORTEST_WORD and not name.isdigit()
    ranked = []
    for op in ops:
        for label in _shortlist(context.holders(op), name):
            words = padded(name_of(label))
            distance = slips(wanted.strip(), words.strip())
            if distance is None and may_be_part and wanted in words:
                distance = _AS_WORDS
            if distance is not None and not is_pattern(label):
                ranked.append((distance, slips(typed, label) is None, len(label), label))
    return min(ranked)[-1] if ranked else None


def _shortlist(holders: "ArrayKets", name: str) -> Iterable[str]:
    from semantic_db.kernels.shortlist import shortlist

    if len(holders) <= SHORTLIST:
        return holders
    # One slip, even a swap of two letters, leaves one of these whole.
    head, tail = name[: len(name) // 2], name[len(name) // 2 + 1 :]
    return shortlist(holders, name, head, tail, SHORTLIST)
