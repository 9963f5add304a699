"""Matching a typed name with labels: for guesses, queries, hints and completion."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from semantic_db.kernels import spelling
from semantic_db.kernels.arrays import (
    BLOCK,
    Bools,
    Floats,
    Ints,
    balanced_blocks,
    blocks,
    in_parallel,
    offsets_of,
)
from semantic_db.kernels.kets import ArrayKets, as_arrays
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.spelling import Letters, Signatures
from semantic_db.progress import task
from semantic_db.store.context import Context
from semantic_db.text.spelling import most_typos, padded, spellings, typos
from semantic_db.values.kets import Kets
from semantic_db.values.labels import SEPARATOR
from semantic_db.values.similarity import ranking

Result = TypeVar("Result")

# A guess must share half its n-grams: any one typo in a name of four letters or more leaves that.
TAKEN_FLOOR = 0.5
# The padding alone can give two unrelated names a third.
OFFERED_FLOOR = 0.34
# Goes up whenever the arrays of `exported_indexes` change their meaning.
INDEX_LAYOUT = 1

_SHORTEST_WORD = 3
_LONGEST_CORRECTED = 200


def lowered(label: str) -> str:
    """The text that `guess-ket` compares."""
    return label.lower().removeprefix("text: ")


def name_of(label: str) -> str:
    """The label without its category. That is one word, so `Star Wars: A New Hope` has none."""
    category, _, name = label.partition(SEPARATOR)
    return name if name and " " not in category else label


def prefix_test(prefix: str) -> Callable[[str], bool]:
    """Whether a label, with or without its category, starts as typed."""
    start = re.compile("".join(f"[{re.escape(''.join(spellings(c)))}]" for c in prefix))
    return lambda label: bool(start.match(label) or start.match(name_of(label)))


# The forms in which labels are compared. Each has its own signatures.
FORMS: dict[str, Callable[[list[str]], Letters]] = {
    "lowered": lambda labels: Letters.of(list(map(lowered, labels))),
    "padded": lambda labels: Letters.padded(list(map(name_of, labels))),
}


class Names:
    """Some of a context's labels, among which to look for the one that was meant."""

    def __init__(self, context: Context, is_candidate: Bools) -> None:
        self._context, self._labels = context, context.labels
        # By label number. Labels that are numbered later are no candidates.
        self._is_candidate = is_candidate
        self._indexed_forms: set[str] = set()

    @classmethod
    def of(cls, context: Context, kets: Kets) -> "Names":
        return cls(context, _marks(context, as_arrays(context.labels, kets, intern=True).ids))

    @classmethod
    def holders(cls, context: Context, *ops: str) -> "Names":
        """The labels with a rule of their own for each of `ops`, or for any operator."""
        version = context.version_of(*ops) if ops else context.version
        return context.cached(
            ("names", ops), version, lambda: cls.of(context, context.holders(*ops))
        )

    @classmethod
    def mentioned(cls, context: Context) -> "Names":
        """The labels that have a rule, or stand in the value of one."""

        def build() -> Names:
            parts = [
                context.cached(
                    ("mentions", op), context.version_of(op), partial(_mentions, context, op)
                )
                for op in context.tables(context.operators())
            ]
            marks = np.zeros(len(context.labels), np.bool_)
            for own in parts:
                marks[: len(own)] |= own
            return cls(context, marks)

        return context.cached("mentions", context.version, build)

    @classmethod
    def with_own_rule(cls, context: Context, ops: Iterable[str]) -> "Names":
        """The holders of any of the operators, other than general patterns such as `*`."""
        ops = list(ops)
        marks = _marks(context, *(context.holders(op).ids for op in ops))
        marks[context.labels.find_all(x for op in ops for x in context.patterns(op))] = False
        return cls(context, marks)

    def __contains__(self, label: str) -> bool:
        number = self._labels.find(label)
        return 0 <= number < len(self._is_candidate) and bool(self._is_candidate[number])

    def guess(self, label: str, count: int | None) -> Kets:
        """The ranking by letter n-grams: its first `count`, or all of it."""
        ids, scores = self._spelt_like("lowered", lowered(label), count, 0.0)
        order = np.lexsort((self._context.known_order().ordinals_of(ids), -scores))[:count]
        return ArrayKets(self._labels, ids[order], scores[order])

    def resolve(self, typed: str) -> str | None:
        """The label that is near enough to be taken for what was typed."""
        return next(self._matches(typed, 1, TAKEN_FLOOR), None)

    def nearest(self, typed: str, count: int) -> list[str]:
        """Up to `count` labels to offer instead, best first."""
        found: dict[str, None] = {}
        for label in self._matches(typed, count, OFFERED_FLOOR):
            found[label] = None
            if len(found) >= count:
                break
        return list(found)

    def correction(self, typed: str) -> str | None:
        """A label that differs in case, category or by a typo, or else has the typed words.

        This is for a label that may well be right, so it is cautious. It builds no index.
        """
        name = name_of(typed).strip()
        wanted = padded(name).strip()
        if not wanted or len(wanted) > _LONGEST_CORRECTED:
            return None
        ids = self._is_candidate.nonzero()[0]
        close = spelling.may_be_within(self._labels, ids, wanted, most_typos(wanted))
        ranked = [
            (count, typos(typed, label) is None, len(label), label)
            for label in self._labels.texts(close)
            if (count := typos(wanted, padded(name_of(label)).strip())) is not None
        ]
        if ranked:
            return min(ranked)[-1]
        if len(name) < _SHORTEST_WORD or name.isdigit():
            return None
        return next(iter(self._with_words(padded(name), typed, 1)), None)

    def completions(self, prefix: str, limit: int, op: str | None = None) -> list[str]:
        """Up to `limit` labels that start so, in any case and with or without their category.

        The prefix itself comes first, then the holders of `op`, and the shortest of each.
        """
        labels, starts_so = self._labels, prefix_test(prefix)
        is_preferred = _marks(
            self._context, *([] if op is None else [self._context.holders(op).ids])
        )
        # Each with its tier, which is 0 if it is preferred, and its size.
        best = [(-1, 0, prefix)] if prefix and prefix in self else []
        for block in blocks(len(self._is_candidate)):
            is_open, bounds = self._is_candidate[block], {}
            if len(best) >= limit:
                # Only labels that come before the last of the best need be looked at.
                tier, size, last = best[-1]
                bounds = {tier: last}
                is_short, is_first = labels.spans(block).lengths <= size, is_preferred[block]
                is_open = is_open & (is_first | is_short if tier > 0 else is_first & is_short)
            ids = spelling.may_start_with(labels, is_open.nonzero()[0] + block.start, prefix)
            for tier, own in enumerate((ids[is_preferred[ids]], ids[~is_preferred[ids]])):
                texts = spelling.shortest_first(labels, own, bounds.get(tier))
                found = (x for x in texts if x and x != prefix and starts_so(x))
                best += [(tier, len(label.encode()), label) for label in islice(found, limit)]
            best = sorted(best)[:limit]
        return [label for _, _, label in best]

    def _matches(self, typed: str, count: int, floor: float) -> Iterator[str]:
        """The label itself, those with all its words, then those spelt alike. Some may repeat."""
        if typed in self:
            yield typed
        # What looks like a category may be the start of a title, so both readings are tried.
        queries = [x for x in dict.fromkeys(map(padded, (typed, name_of(typed)))) if x.split()]
        for query in queries:
            yield from self._with_words(query, typed, count)
        scores: dict[str, float] = {}
        for query in queries:
            found = ArrayKets(self._labels, *self._spelt_like("padded", query, count, floor))
            for label, score in found.items():
                scores[label] = max(score, scores.get(label, 0.0))
        yield from sorted(scores, key=lambda label: (-scores[label], _preference(typed, label)))

    def _with_words(self, query: str, typed: str, count: int) -> list[str]:
        """The best `count` labels or more that have all the words of a padded query."""
        words = [f" {word} " for word in set(query.split())]

        def lengths_if_found(names: Letters) -> Ints:
            is_found = np.ones(len(names), np.bool_)
            for word in words:
                if is_found.any():
                    is_found &= names.contain(word)
            return names.lengths * is_found

        # Either filter will do. Signatures are quicker to read than the labels, but slow to make.
        if _unindexed(self._labels, "padded", self._is_candidate).any():
            ids = spelling.may_have_word(self._labels, max(query.split(), key=len))
        else:
            ids = _index(self._labels, "padded", self._is_candidate).may_contain(Letters.of(words))
        ids = ids[ids < len(self._is_candidate)]
        ids = ids[self._is_candidate[ids]]
        lengths = np.concatenate([ids[:0], *_read(self._labels, ids, "padded", lengths_if_found)])
        ids, lengths = ids[lengths > 0], lengths[lengths > 0]
        longest = np.sort(lengths)[:count].max(initial=len(query))
        found = self._labels.texts(ids[lengths <= longest])
        return sorted(found, key=lambda x: (padded(name_of(x)) != query, _preference(typed, x)))

    def _spelt_like(
        self, form: str, text: str, count: int | None, floor: float
    ) -> tuple[Ints, Floats]:
        """The best `count` labels from the floor up and any that tie with them, or else all."""
        labels, is_candidate, query = self._labels, self._is_candidate, Letters.of([text])
        if not text or count == 0 or not len(is_candidate):
            return np.zeros(0, np.intp), np.zeros(0)

        def score(ids: Ints) -> Floats:
            scores, chosen = np.zeros(len(ids)), is_candidate[ids]
            parts = _read(labels, ids[chosen], form, lambda names: names.scores(query))
            scores[chosen] = np.concatenate([scores[:0], *parts])
            return scores

        ids: Ints
        if count is None:
            scores = score(ids := is_candidate.nonzero()[0])
        else:
            if form not in self._indexed_forms:
                _index(labels, form, is_candidate)
                self._indexed_forms.add(form)
            shortfalls = labels.indexes[form].shortfalls(query, len(is_candidate))
            ids, scores = spelling.best_scores(shortfalls, score, count, floor)
        is_kept = (scores > 0) & (scores >= floor)
        return ids[is_kept], scores[is_kept]


def guess_among(texts: list[str], typed: str, count: int | None) -> Kets:
    """`Names.guess` for texts that are no labels, such as the names of operators."""
    if not (texts and lowered(typed)):
        return {}
    scores = FORMS["lowered"](texts).scores(FORMS["lowered"]([typed]))
    return ranking(dict(zip(texts, scores.tolist(), strict=True)), count)


def exported_indexes(labels: LabelTable) -> dict[str, NDArray[Any]]:
    """The signatures of every label as flat arrays, for a snapshot."""
    arrays = {}
    for form in FORMS:
        signatures = _index(labels, form, np.ones(len(labels), np.bool_)).resized(len(labels))
        arrays.update({f"{form}_{field}": x for field, x in signatures._asdict().items()})
    return arrays


def adopt_indexes(labels: LabelTable, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Use what `exported_indexes` gave for the same labels. Nothing is read yet."""
    for form in FORMS:
        labels.indexes[form] = Signatures(*[arrays[f"{form}_{x}"] for x in Signatures._fields])


def _unindexed(labels: LabelTable, form: str, is_wanted: Bools) -> Bools:
    is_missing = is_wanted.copy()
    if form in labels.indexes:
        totals = labels.indexes[form].totals[: len(is_wanted)]
        is_missing[: len(totals)] &= totals == 0
    return is_missing


def _index(labels: LabelTable, form: str, is_wanted: Bools) -> Signatures:
    """Make the signatures that these labels lack. A label's number never changes, so they last."""
    signatures: Signatures = labels.indexes.get(form) or Signatures.blank(0)
    if signatures.size < len(is_wanted):
        signatures = signatures.resized(max(len(labels), signatures.size * 9 // 8))
    labels.indexes[form] = signatures
    missing, end = _unindexed(labels, form, is_wanted).nonzero()[0], 0
    for part in _read(labels, missing, form, Signatures.of):
        signatures.put(missing[end : (end := end + part.size)], part)
    return signatures


def _read(
    labels: LabelTable, ids: Ints, form: str, work: Callable[[Letters], Result]
) -> Iterator[Result]:
    """What `work` makes of these labels in this form, a block at a time."""
    if not len(ids):
        return
    runs = balanced_blocks(offsets_of(labels.spans(ids).lengths), 2 * BLOCK)
    with task("reading names", len(runs)) as progress:
        for result in in_parallel(lambda run: work(FORMS[form](labels.texts(ids[run]))), runs):
            progress.advance()
            yield result


def _preference(typed: str, label: str) -> tuple[int, bool, bool, bool, str]:
    """Among equal matches, the shortest name comes first, and then the one most as typed."""
    name, typed_name = name_of(label), name_of(typed)
    return (
        len(padded(name)),
        label.lower() != typed.lower(),
        name != typed_name,
        name.lower() != typed_name.lower(),
        label,
    )


def _marks(context: Context, *groups: Ints) -> Bools:
    marks = np.zeros(len(context.labels), np.bool_)
    for ids in groups:
        for block in blocks(len(ids)):
            marks[ids[block].astype(np.intp)] = True
    return marks


def _mentions(context: Context, op: str) -> Bools:
    table, others = context.rows(op), context.irregular(op)
    values = (entry.rule for entry in others if isinstance(entry.rule, tuple))
    texts = [entry.label for entry in others] + [x for v in values for kets in v for x in kets]
    return _marks(context, table.rows.ids, table.subjects, context.labels.intern_texts(texts))
