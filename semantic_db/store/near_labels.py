"""Finding the label that an unknown one is a slip for. Unlike `names`, this builds no index."""

from collections.abc import Iterable
from itertools import islice

from semantic_db.store.context import Context
from semantic_db.store.rules import Rules, StoredRule
from semantic_db.text.suggestions import slips
from semantic_db.values.labels import is_pattern
from semantic_db.values.spelling import name_of, padded

# How many labels of one kind are compared closely.
SHORTLIST = 3_000
_SHORTEST_WORD = 3
_LONGEST_NAME = 200
# Part of a name is a worse match than the whole name with a slip in it.
_AS_WORDS = 3


def is_mentioned(context: Context, label: str) -> bool:
    """Whether the label has a rule or stands in the value of one."""
    directory = context.known.directory
    if context.operators_of(label):
        return True
    if directory is not None and directory.labels.find(label) >= 0:
        return True
    return any(
        label in kets
        for rules in context.operators.values()
        for _, rule in rules.edits()
        if not isinstance(rule, StoredRule)
        for kets in rule
    )


def near_label(operators: Iterable[Rules], typed: str) -> str | None:
    """A holder of one of the operators that differs in case, category or a slip, or is longer."""
    name = name_of(typed).strip()
    wanted = padded(name)
    if not any(map(str.isalnum, name)) or len(name) > _LONGEST_NAME:
        return None
    may_be_part = len(name) >= _SHORTEST_WORD and not name.isdigit()
    ranked = []
    for rules in operators:
        for label in _shortlist(rules, name):
            words = padded(name_of(label))
            distance = slips(wanted.strip(), words.strip())
            if distance is None and may_be_part and wanted in words:
                distance = _AS_WORDS
            if distance is not None and label in rules and not is_pattern(label):
                ranked.append((distance, slips(typed, label) is None, len(label), label))
    return min(ranked)[-1] if ranked else None


def _shortlist(rules: Rules, name: str) -> list[str]:
    # One slip, even a swap of two letters, leaves one of these whole.
    head, tail = name[: len(name) // 2], name[len(name) // 2 + 1 :]
    labels = list(rules.stamps)
    if len(labels) > SHORTLIST:
        texts = [label.lower().replace("_", " ") for label in labels]
        labels = [
            label
            for piece in (each.lower().replace("_", " ") for each in (name, head, tail))
            for label in islice(
                (label for label, text in zip(labels, texts, strict=True) if piece in text),
                SHORTLIST,
            )
        ]
    if rules.table is not None:
        from semantic_db.store.packed.near_labels import shortlist

        labels += shortlist(rules.table, name, head, tail, SHORTLIST)
    return labels
