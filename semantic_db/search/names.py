"""Matching a typed name with labels: for guesses, queries, hints and completion."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from semantic_db.kernels.arrays import (
    Bools,
    Floats,
    Ints,
    marks_of,
)
from semantic_db.kernels.kets import ArrayKets, as_arrays
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.spelling import Form, Spellings, shortest, starting_with
from semantic_db.store.context import Context
from semantic_db.text.spelling import fold_letter, most_typos, numbers_in, padded, typos
from semantic_db.values.kets import Kets
from semantic_db.values.labels import SEPARATOR
from semantic_db.values.similarity import ranking

# A guess must share half its n-grams: any one typo in a name of four letters or more leaves that.
TAKEN_FLOOR = 0.5
# The padding alone can give two unrelated names a third.
OFFERED_FLOOR = 0.34

_SHORTEST_WORD = 3
_LONGEST_CORRECTED = 200


def lowered(label: str) -> str:
    """The text that `guess-ket` compares."""
    return _lower(label).removeprefix("text: ")


def _lower(text: str) -> str:
    """With one sigma, no letter depends on its neighbours."""
    return text.lower().replace("ς", "σ")


def name_of(label: str) -> str:
    """The label without its category. That is one word, so `Star Wars: A New Hope` has none."""
    category, _, name = label.partition(SEPARATOR)
    return name if name and " " not in category else label


# The forms that `lowered` gives, `padded` of `name_of`, and `padded` alone.
LOWERED = Form(_lower, is_padded=False)
PADDED = Form(fold_letter, is_padded=True, drops_category=True)
_WHOLE = Form(fold_letter, is_padded=True)


class Names:
    """Some of a context's labels, among which to look for the one that was meant."""

    def __init__(self, context: Context, is_candidate: Bools) -> None:
        self._context, self._labels = context, context.labels
        # By label number. Labels that are numbered later are no candidates.
        self._is_candidate = is_candidate
        self._signed_forms: set[Form] = set()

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
    def objects(cls, context: Context, op: str) -> "Names":
        """The labels in the values of an operator's regular rules."""
        return context.cached(
            ("objects", op),
            context.version_of(op),
            lambda: cls(context, _marks(context, context.rows(op).rows.ids)),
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

    def has_any(self, ids: Ints) -> bool:
        return bool(self._is_candidate[ids[ids < len(self._is_candidate)]].any())

    def guess(self, label: str, count: int | None) -> Kets:
        """The ranking by letter n-grams: its first `count`, or all of it."""
        ids, scores = self._spelt_like(LOWERED, lowered(label), count, 0.0)
        order = np.lexsort((self._context.known_order().ordinals_of(ids), -scores))[:count]
        return ArrayKets(self._labels, ids[order], scores[order])

    def meant(self, typed: str) -> str | None:
        """The label itself, or one with all the typed words, in any case and with any accents."""
        return next(self._sure_matches(typed, 1), None)

    def all_meant(self, typed: str, count: int) -> list[str]:
        """What `meant` gives, and then others with all the words: about `count` of the shortest."""
        return list(dict.fromkeys(self._sure_matches(typed, count)))

    def guessed(self, typed: str) -> str | None:
        """The label that is near enough to be misspelt so. Another number is no typo."""
        best = next(self._spelt_matches(typed, 1, TAKEN_FLOOR), None)
        return best if best is not None and numbers_in(typed) <= numbers_in(best) else None

    def resolve(self, typed: str) -> str | None:
        return self.meant(typed) or self.guessed(typed)

    def nearest(self, typed: str, count: int) -> list[str]:
        """Up to `count` labels to offer instead, best first."""
        found: dict[str, None] = {}
        spelt_alike = self._spelt_matches(typed, count, OFFERED_FLOOR)
        for label in chain(self._sure_matches(typed, count), spelt_alike):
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
        spelt = Spellings.of(self._labels, PADDED)
        close = spelt.may_be_within(ids, padded(name), most_typos(wanted))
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
        ids = starting_with(self._labels, self._is_candidate, prefix)
        holders = [] if op is None else [self._context.holders(op).ids]
        is_preferred = _marks(self._context, *holders)[ids]
        best = [prefix] if prefix and prefix in self else []
        for own in (ids[is_preferred], ids[~is_preferred]):
            if len(best) < limit:
                best += [x for x in shortest(self._labels, own, limit + 2) if x and x != prefix]
        return best[:limit]

    def _sure_matches(self, typed: str, count: int) -> Iterator[str]:
        """The label itself, then those with all its words. Some may repeat."""
        if typed in self:
            yield typed
        for query in _readings(typed):
            yield from self._with_words(query, typed, count)
            if query == padded(typed):
                found = self._with_words(query, typed, count, _WHOLE)
                yield from (x for x in found if not _is_category(query, x))

    def _spelt_matches(self, typed: str, count: int, floor: float) -> Iterator[str]:
        scores: dict[str, float] = {}
        for query in _readings(typed):
            found = ArrayKets(self._labels, *self._spelt_like(PADDED, query, count, floor))
            for label, score in found.items():
                scores[label] = max(score, scores.get(label, 0.0))
        yield from sorted(scores, key=lambda label: (-scores[label], _preference(typed, label)))

    def _with_words(self, query: str, typed: str, count: int, form: Form = PADDED) -> list[str]:
        """The best `count` labels or more that have all the words of a padded query."""
        spelt, is_candidate = Spellings.of(self._labels, form), self._is_candidate
        # Signatures are quicker to read than the labels, but slower to make.
        if form in self._signed_forms:
            ids = spelt.may_have_words(is_candidate, query)
        else:
            ids = is_candidate.nonzero()[0]
        lengths = spelt.lengths_with_words(ids, query)
        ids, lengths = ids[lengths > 0], lengths[lengths > 0]
        longest = np.sort(lengths)[:count].max(initial=len(query))
        found = self._labels.texts(ids[lengths <= longest])
        return sorted(found, key=lambda x: (padded(name_of(x)) != query, _preference(typed, x)))

    def _spelt_like(
        self, form: Form, text: str, count: int | None, floor: float
    ) -> tuple[Ints, Floats]:
        """The best `count` labels from the floor up and any that tie with them, or else all."""
        is_candidate = self._is_candidate
        if not text or count == 0 or not len(is_candidate):
            return np.zeros(0, np.intp), np.zeros(0)
        spelt = Spellings.of(self._labels, form)
        ids: Ints
        if count is None:
            scores = spelt.scores(ids := is_candidate.nonzero()[0], text)
        else:
            if form not in self._signed_forms:
                spelt.sign(is_candidate)
                self._signed_forms.add(form)
            ids, scores = spelt.best(is_candidate, text, count, floor)
        is_kept = (scores > 0) & (scores >= floor)
        return ids[is_kept], scores[is_kept]


def guess_among(texts: list[str], typed: str, count: int | None) -> Kets:
    """`Names.guess` for texts that are no labels, such as the names of operators."""
    if not (texts and lowered(typed)):
        return {}
    ids = (labels := LabelTable()).intern_texts(texts)
    scores = Spellings.of(labels, LOWERED).scores(ids, lowered(typed))
    return ranking(dict(zip(texts, scores.tolist(), strict=True)), count)


def _readings(typed: str) -> list[str]:
    """What looks like a category may be the start of a title, so both are tried."""
    return [x for x in dict.fromkeys(map(padded, (typed, name_of(typed)))) if x.split()]


def _is_category(query: str, label: str) -> bool:
    """Whether only a category was typed, such as `person` or `WP`. `Dune` starts a title."""
    start = label.partition(SEPARATOR)[0]
    return padded(start) == query and (start.islower() or start.isupper())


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
    marks = np.zeros(count := len(context.labels), np.bool_)
    for ids in groups:
        marks |= marks_of(ids, count)
    return marks


def _mentions(context: Context, op: str) -> Bools:
    table, others = context.rows(op), context.irregular(op)
    values = (entry.rule for entry in others if isinstance(entry.rule, tuple))
    texts = [entry.label for entry in others] + [x for v in values for kets in v for x in kets]
    return _marks(context, table.rows.ids, table.subjects, context.labels.intern_texts(texts))
