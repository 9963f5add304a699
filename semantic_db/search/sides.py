"""Telling user 1 from film 1: the sides of a table whose header names two kinds of thing."""

import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from semantic_db.store.context import Context

if TYPE_CHECKING:
    from semantic_db.kernels.arrays import Ints

# For each operator, the side of its subjects and that of its objects. A side is named after its
# kind of thing, except that of the first column.
Sides = tuple[tuple[str, str], ...]
FIRST_SIDE = ""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*")
_IDENTIFIER = re.compile(r"(?<=\w{3})id$|^(id|name|key|no|nr|number|code|idx|index|label|title)s?$")
# These give a place in an edge, and so say nothing of what stands there.
_ROLE = re.compile(
    r"from|to|source|src|target|tgt|dst|dest|destination|origin|start|end|head|tail|subject|object"
    r"|node|vertex|left|right|first|second|home|away|in|out|by|of|with|[abijuvxy]"
)
# These name another of the subject's own kind.
_RELATIVE = re.compile(
    r"parent|child|children|mother|father|sibling|spouse|partner|friend|neighbou?r|contact|know"
    r"|manager|bos|supervisor|mentor|advis[eo]r|colleague|coauthor|opponent|loser|other|peer"
    r"|recipient|receiver|payee|callee|next|prev|previou|successor|predecessor|related|similar"
    r"|(follow|link|cit|refer|depend|redirect|repl|mention|connect|border)(e|y|ie|e[der]|ing)?"
    r"|citation|reference|dependenc(y|ie)|connection|outlink|inlink|backlink"
)
_ROLE_OR_THING = re.compile(r"subject|object|destination|origin|home")
# These name whoever has such a relative.
_ANYBODY = re.compile(r"|user|person|employee|member|account|page|paper|article|package|category")
# As in `caller,called`.
_DOER_OR_DONE = re.compile(r"(.+?)(er|or|ing|ee|ed)")
_SAMPLE = 1_000


class Name(str):
    """A label that knows its side. As a feature its text may start with an operator, and for a
    reader it may have a title in place of the label.
    """

    side = FIRST_SIDE
    prefix = ""
    # Whether it was taken for a misspelling.
    is_guess = False
    _label: str | None = None

    @classmethod
    def on(cls, side: str, label: str, prefix: str = "", title: str | None = None) -> "Name":
        name = cls(prefix + (label if title is None else title))
        name.side, name.prefix, name._label = side, prefix, label
        return name

    @property
    def label(self) -> str:
        return str(self if self._label is None else self._label)

    @property
    def bare(self) -> "Name":
        """As a search takes it."""
        return Name.on(self.side, self.label)


def side_of(label: str) -> str | None:
    return label.side if isinstance(label, Name) else None


def sides_of(context: Context, ops: Sequence[str], count: int | None = None) -> Sides:
    """Empty unless a label means two things. A `count` of 1 or 2 overrules the headers."""
    if count == 1 or not (count or context.headings):
        return ()
    kinds = {op: tuple(map(_kind, context.headings.get(op, ("", op)))) for op in ops}
    apart = {op for op in ops if count or _has_two_kinds(context, op)}
    if not (count or any(_shared(context, op)[0] for op in apart)):
        return ()
    objects = {kinds[op][1] or op for op in apart}
    subjects = {op: kinds[op][0] if kinds[op][0] in objects else FIRST_SIDE for op in ops}
    return tuple((subjects[op], kinds[op][1] or op if op in apart else subjects[op]) for op in ops)


def kind_of(context: Context, ops: Sequence[str], side: str) -> str:
    """What a side's things are called, if a header has said."""
    firsts = (_kind(context.headings[op][0]) for op in ops if op in context.headings)
    return side or next(firsts, "")


def may_have_sides(context: Context, op: str) -> bool:
    """Whether numbers stand in both columns, with no header to say what they are."""
    return op not in context.headings and _shared(context, op) == (True, False)


def side_described(
    context: Context, ops: Sequence[str], sides: Sides, heading: str, subjects: "Ints"
) -> str:
    """The side that some other facts are about: by their heading, or by whom they cover best."""
    from semantic_db.kernels.arrays import marks_of

    pairs, kind = list(zip(ops, sides, strict=True)), _kind(heading)
    for op, own in pairs:
        for side, other in zip(own, context.headings.get(op, ()), strict=False):
            if kind and kind == _kind(other):
                return side
    # Making the tables may number more labels.
    tables, count = context.tables(ops), len(context.labels)
    described = marks_of(subjects, count)

    def coverage(ids: "Ints") -> float:
        marks = marks_of(ids, count)
        return float((marks & described).sum() / max((marks | described).sum(), 1))

    ends = [(coverage(tables[op].rows.ids), own[1]) for op, own in pairs]
    ends += [(coverage(tables[op].subjects), own[0]) for op, own in pairs]
    return max(ends, key=lambda end: end[0])[1]


def _has_two_kinds(context: Context, op: str) -> bool:
    subject, other = context.headings.get(op, ("", ""))
    if not (subject and other) or _name_one_kind(subject, other):
        return False
    are_ids = all(each.lower().endswith("id") for each in (subject, other))
    return are_ids or not _shared(context, op)[1]


def _name_one_kind(subject: str, other: str) -> bool:
    ours, theirs = ("".join(_nouns(heading)[-1:]) for heading in (subject, other))
    if ours == theirs or _RELATIVE.fullmatch(theirs):
        return True
    # As in `page,target` and `reports to`.
    if (last := "".join(_words(other)[-1:])) in ("to", "with") or (last and not theirs):
        return not (ours and _ROLE_OR_THING.fullmatch(last))
    # As in `parent,id` and `from,user`.
    if _words(subject) and (not ours or _RELATIVE.fullmatch(ours)):
        return bool(_ANYBODY.fullmatch(theirs))
    pair = [_DOER_OR_DONE.fullmatch(noun) for noun in (ours, theirs)]
    return bool(pair[0] and pair[1] and pair[0][1] == pair[1][1])


def _shared(context: Context, op: str) -> tuple[bool, bool]:
    """Whether any label is on both sides; and whether most are, as words, which is no accident."""
    return context.cached(("shared", op), context.version_of(op), partial(_overlap, context, op))


def _overlap(context: Context, op: str) -> tuple[bool, bool]:
    from semantic_db.kernels.arrays import marks_of

    table = context.rows(op)
    is_object = marks_of(table.rows.ids, len(table.labels))
    shared = table.subjects[is_object[table.subjects]]
    texts = table.labels.texts(shared[:_SAMPLE])
    are_words = 2 * sum(not any(map(str.isdigit, text)) for text in texts) > len(texts)
    return bool(texts), are_words and 2 * len(shared) > min(len(table), int(is_object.sum()))


def _words(heading: str) -> list[str]:
    """In lower case and the singular, without those that only mean an identifier."""
    words = (_IDENTIFIER.sub("", word.lower()) for word in _WORD.findall(heading))
    return [word.removesuffix("s") or word for word in words if word]


def _nouns(heading: str) -> list[str]:
    return [word for word in _words(heading) if not _ROLE.fullmatch(word)]


def _kind(heading: str) -> str:
    return " ".join(_words(heading))
