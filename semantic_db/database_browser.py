"""What `db.browser()` gives: one context as pages, for `sdb serve` and `sdb publish`.

It runs no stored rule, so every question ends and none changes anything.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, wraps
from itertools import islice
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar, Unpack

import numpy as np

from semantic_db.commands.session import rules_in
from semantic_db.database_search import Asking, Recommendations, Search, Transact
from semantic_db.errors import EvaluationError
from semantic_db.kernels.arrays import Floats, Ints, marks_of
from semantic_db.kernels.kets import ArrayKets, as_arrays
from semantic_db.kernels.layout import laid_out
from semantic_db.limits import MAX_MAPPED_NAMES
from semantic_db.results.pages import Contrast, Group, Item, Map, OperatorSize, Overview, Place
from semantic_db.search import Finder, WordFinder
from semantic_db.search.details import Details, Facts, Wanted
from semantic_db.search.method import (
    Method,
    Settings,
    checked_operators,
    choose_method,
    holds_only_word_counts,
    taste_method,
    word_method,
)
from semantic_db.search.names import Names
from semantic_db.search.ranking import PlainRules
from semantic_db.search.resolving import Pool, resolve
from semantic_db.search.sides import FIRST_SIDE, Name, kind_of, side_of, sides_of
from semantic_db.search.themes import kept_themes, key_of
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.store.links import InLinks, links_of
from semantic_db.store.rules import Rule, StoredRule
from semantic_db.syntax.printer import after_arrow
from semantic_db.text.spelling import padded, typos
from semantic_db.values.kets import Kets, flatten, slice_kets
from semantic_db.values.labels import INVERSE_PREFIX, is_pattern
from semantic_db.values.words import DOCUMENT_WORDS

Given = ParamSpec("Given")
Result = TypeVar("Result")
Conditions = Iterable[tuple[str, object]]

EVERYTHING = slice(0, None)
_STARTS, _COLOURS = 12, 9
# Every choice of operators has an index, and only the latest few are kept.
_KEPT_METHODS = 4


class _Relation(NamedTuple):
    """One operator of the context, or of some other facts, with the sides that it joins."""

    context: Context
    op: str
    sides: tuple[str, str]


def _in_turn(
    work: Callable[Concatenate["Browser", Given], Result],
) -> Callable[Concatenate["Browser", Given], Result]:
    @wraps(work)
    def waiting(browser: "Browser", /, *given: Given.args, **named: Given.kwargs) -> Result:
        answer: Result = browser.transact("browse", lambda: work(browser, *given, **named))
        return answer

    return waiting


def _largest(counts: Ints | Floats, most: int) -> Ints:
    """Where the largest that are not 0 stand. Of equal ones, the first."""
    least = np.partition(counts, -most)[-most] if len(counts) > most else 0
    places = ((counts >= least) & (counts > 0)).nonzero()[0]
    return places[(-counts[places]).argsort(kind="stable")[:most]]


def _has_words(name: str, typed: str) -> bool:
    """Whether it has each typed word, but for a typo."""
    own = padded(name).split()
    return all(any(typos(word, x) is not None for x in own) for word in padded(typed).split())


class Browser:
    """The knowledge must stay as it is. Where a method takes a `part`, that is of each list."""

    def __init__(
        self,
        contexts: Mapping[str, Context],
        name: str,
        others: list[Context],
        transact: Transact,
        only: Sequence[str],
        sides: int | None,
        wanted: Wanted,
    ) -> None:
        """With `only`, it has just those operators, and those that are `wanted`."""
        self.transact, self._contexts, self._others = transact, contexts, others
        self._context, self._wanted, self._side_count = contexts[name], wanted, sides
        self._details = Details(self._context, others, wanted, names_kinds=True)
        self.is_titled = self._details.is_titled
        self._only = checked_operators(self._context, only)
        ops = tuple(self._operators(self._context))
        self._method = Method(ops, "", "", None, sides=sides_of(self._context, ops, sides))
        pairs = self._method.sides or [(FIRST_SIDE, FIRST_SIDE)] * len(ops)
        self._relations = [_Relation(self._context, *x) for x in zip(ops, pairs, strict=True)]
        for facts in (Facts(each, op) for each in others for op in self._operators(each)):
            own = self._details.side_of(self._method, facts), facts.op * bool(self._method.sides)
            self._relations.append(_Relation(*facts, own))
        self._by_name = {relation[:2]: relation for relation in self._relations}
        self.has_sides = bool(self._method.sides)
        self._layout = lru_cache(_KEPT_METHODS)(self._laid_out)
        self._used: dict[Method, None] = {}
        self._saved_themes = set(kept_themes(self._context))

    # What there is.

    @_in_turn
    def overview(self) -> Overview:
        contexts = {name: rules_in([each]) for name, each in self._contexts.items()}
        sizes = [
            OperatorSize(op, rules_in([context], [op]), len(links_of(context, op)[1].ids))
            for context, op, _ in self._relations
        ]
        starts: list[Item] = []
        for side in islice(self.sides(), 2):
            degrees = self._degrees[side]
            if DOCUMENT_WORDS in self._method.ops:
                degrees = degrees * marks_of(
                    self._context.holders(DOCUMENT_WORDS).ids, len(degrees)
                )
            best = _largest(degrees, _STARTS)
            items = self._items(ArrayKets(self._context.labels, best, degrees[best]), side)
            starts += (item for item in items if not is_pattern(item.name.label))
        names = sum(int(np.count_nonzero(degrees)) for degrees in self._degrees.values())
        filled = {name: count for name, count in contexts.items() if count}
        return Overview(filled, sizes, names, starts)

    @_in_turn
    def names(self, most: int) -> list[Name] | None:
        """Those that pass the filters, or None if there are more than `most`."""
        found: list[Name] = []
        filtered = self._details.side(self._method, filters_only=True)
        for side, degrees in self._degrees.items():
            if filtered in (None, side):
                ids, allowed = degrees.nonzero()[0], self._details.allowed(self._method, side)
                ids = ids if allowed is None else ids[allowed.take(ids, mode="clip")]
                if len(found) + len(ids) > most:
                    return None
                found += (self._titled(label, side) for label in self._context.labels.texts(ids))
        return found

    @_in_turn
    def operators(self, side: str | None = None, is_searched: bool = False) -> list[str]:
        """Those with something on a side, or on any. Other facts are never searched."""
        own = (x for x in self._relations if x.context is self._context or not is_searched)
        return list(dict.fromkeys(x.op for x in own if side is None or side in x.sides))

    @_in_turn
    def pointing_operators(self) -> list[str]:
        """Those whose rules count as pointing to the names in them."""
        return [op for ops in self._pointing.values() for op in ops]

    @_in_turn
    def holders(self, op: str, part: slice) -> Group:
        if not (own := [relation for relation in self._relations if relation.op == op]):
            raise EvaluationError(f"there are no rules for the operator {op!r}")
        return self._group(own[0], False, own[0].context.holders(op), part, end=0)

    # The name that was meant.

    @_in_turn
    def placed(self, label: str) -> list[Name]:
        """The label on each side where it has a rule, or something points to it."""
        sides = [relation.sides[is_inward] for relation, is_inward, _ in self._links(label, None)]
        return [self._titled(label, side) for side in sorted(set(sides))]

    @_in_turn
    def other_contexts(self, label: str) -> list[str]:
        """Those in which the label has a rule."""
        others = (x for x in self._contexts.values() if x is not self._context)
        return [x.name for x in others if label != CONTEXT_LABEL and x.operators_of(label)]

    @_in_turn
    def find(self, typed: str, side: str | None = None) -> Name:
        """With a `side`, a label is taken as it is. Otherwise it may be a title, or rough."""
        every = self._numbered(typed) if side is None else self.placed(typed)
        if every:
            return next((name for name in every if name.side == side), every[0])

        def placed(label: str) -> Name | None:
            return next((x for x in self.placed(label) if side_of(label) in (None, x.side)), None)

        def size(name: Name) -> int:
            return sum(len(kets) for _, _, kets in self._summed(name))

        own = lambda: self._mentioned, placed, size, lambda _: False
        pool = Pool(self._context, self._method, "name", *own, "is not among the names here")
        return resolve(pool, typed, self._details, may_guess=False)

    @_in_turn
    def suggestions(self, typed: str, count: int) -> list[Name]:
        """Those that start as typed, and then those that are near it."""

        def texts(names: Names) -> list[str]:
            found = names.completions(typed, count)
            near = [] if len(found) == count else names.nearest(typed, 3 * count)
            return found + sorted(near, key=lambda name: not _has_words(name, typed))[:count]

        titles = (title for names in self._details.titles() for title in texts(names))
        labels = [name.bare for name in self._numbered(typed)]
        labels += (x for title in titles for x in self._details.with_title(self._method, title))
        labels += map(Name, texts(self._names) if len(labels) < count else ())
        every = (
            name
            for label in labels
            for name in self.placed(label)
            if name.side == label.side or name == label
        )
        return list({(name.side, name.label): name for name in every}.values())[:count]

    def _numbered(self, typed: str) -> list[Name]:
        """The name that is shown by its kind and its number, such as `user 7`."""
        names = self.placed(typed.strip().rpartition(" ")[2])
        return [x for x in names if x != x.label and padded(x) == padded(typed)]

    # One name, or two.

    @_in_turn
    def links(self, name: Name, part: slice) -> list[Group]:
        """Its rules, and then what points to it."""
        every = self._links(name.label, name.side)
        return [self._listed(*x, part) for x in every if x[0].op != self._details.title_op]

    @_in_turn
    def rules(self, name: Name) -> list[Group]:
        every = self._rules(name.label, name.side)
        return [self._listed(*x, EVERYTHING) for x in every if x[0].op != self._details.title_op]

    @_in_turn
    def neighbours(self, name: Name, count: int) -> list[Group]:
        """A few that it points to, and a few that point to it: the heaviest, and then those with
        the fewest other links, which say most about it. Dead ends come last.
        """
        best: dict[bool, list[tuple[tuple[float, float], _Relation, Item]]] = {False: [], True: []}
        for relation, is_inward, kets in self._summed(name):
            side = relation.sides[not is_inward]
            weights, degrees = np.abs(kets.weights()), np.zeros(len(kets))
            if relation.context is self._context:
                degrees = self._degrees[side][kets.ids]
                degrees[degrees < 2] = np.inf
            order = np.lexsort((degrees, -weights))[: count + 1]
            for at, item in zip(order, self._items(kets.chosen(order), side), strict=True):
                if (item.name.label, side) != (name.label, name.side):
                    best[is_inward].append(((-weights[at], degrees[at]), relation, item))
        return [
            Group(relation.op, is_inward, 1, [item])
            for is_inward, found in best.items()
            for _, relation, item in sorted(found, key=lambda each: each[0])[:count]
        ]

    @_in_turn
    def contrasts(self, a: Name, b: Name, part: slice) -> list[Contrast]:
        ours, theirs = ({own[:2]: own[2] for own in self._summed(name)} for name in (a, b))
        found = []
        for key in {**ours, **theirs}:
            nothing = ArrayKets(key[0].context.labels, np.zeros(0, np.int32))
            one, other = ours.get(key, nothing), theirs.get(key, nothing)
            both = ArrayKets(one.labels, one.ids).within(other)
            lists = both, one.without(other), other.without(one)
            found.append(Contrast(*(self._group(*key, kets, part) for kets in lists)))
        return found

    # Searches.

    @_in_turn
    def search(
        self,
        ops: Sequence[str],
        top: int,
        where: Conditions = (),
        side: str | None = None,
        **settings: Unpack[Settings],
    ) -> Search:
        """Among the names of a `side`, the filters that were given for another do not apply."""
        return Search(self._finder(ops, settings), self._asking(top, where, side))

    @_in_turn
    def score(self, a: Name, b: Name, ops: Sequence[str], **settings: Unpack[Settings]) -> float:
        return self._finder(ops, settings).score(a.bare, b.bare) if a.side == b.side else 0.0

    @_in_turn
    def recommendations(self, ops: Sequence[str], top: int, where: Conditions) -> Recommendations:
        asking, settings = self._asking(top, where), Settings(sides=self._side_count)
        chosen, advice = ops or self._only, "choose the one from users to items under Operators"
        method = taste_method(self._context, chosen, asking.details.ops, settings, advice)
        return Recommendations(PlainRules(self._context), self._in_use(method), asking)

    @_in_turn
    def sides(self) -> dict[str, str]:
        """Each with what its things are called. The one that details describe comes first."""
        described, ops = self._details.side(self._method), self._method.ops
        ordered = sorted(self._method.kinds, key=lambda side: side != described)
        return {side: kind_of(self._context, ops, side) for side in ordered}

    def map(self, ops: Sequence[str], side: str, colour: str | None, themes: int) -> Map:
        """Laying it out takes seconds, in which other questions are answered."""
        return self._coloured(*self._layout(tuple(ops), side, themes), side, colour)

    def _laid_out(self, ops: Sequence[str], side: str, themes: int) -> tuple[Ints, Any, int]:
        ids, vectors, total = self._sample(ops, side, themes)
        return ids, laid_out(vectors).round(4).tolist(), total

    @_in_turn
    def _sample(self, ops: Sequence[str], side: str, themes: int) -> tuple[Ints, Any, int]:
        is_filtered = self._details.side(self._method, filters_only=True) == side
        allowed = self._details.allowed(self._method, side) if is_filtered else None
        return (
            self._finder(ops, {"themes": themes}).themed().sample(side, allowed, MAX_MAPPED_NAMES)
        )

    @_in_turn
    def _coloured(self, ids: Ints, points: Any, total: int, side: str, op: str | None) -> Map:
        """Of the operator's few commonest values, a name takes the rarest that it has."""
        labels = self._context.labels.texts(ids)
        colours, values = np.full(len(ids), -1), list[Name]()
        for context, _, sides in [x for x in self._relations if (x.op, x.sides[0]) == (op, side)][
            :1
        ]:
            rows, _ = context.lookup(op or "", context.labels.intern_texts(labels))
            commonest = _largest(np.bincount(rows.ids), _COLOURS)
            for colour, value in enumerate(commonest):
                colours[rows.row_numbers()[rows.ids == value]] = colour
            values = [self._titled(x, sides[1]) for x in context.labels.texts(commonest)]
        every = zip(labels, points, colours.tolist(), strict=True)
        return Map([Place(self._titled(a, side), x, y, n) for a, (x, y), n in every], total, values)

    def _finder(self, ops: Sequence[str], settings: Settings) -> Finder:
        context, chosen = self._context, ops or self._only
        for op in set(chosen) & set(self.operators()) - set(self._method.ops):
            raise EvaluationError(
                f"{op} came from --with, so it describes names but is not searched"
            )
        if not chosen and holds_only_word_counts(context):
            method = word_method(context, settings.get("themes"))
            return WordFinder(PlainRules(context), self._in_use(method))
        method = choose_method(context, chosen, **settings | {"sides": self._side_count})
        return Finder(PlainRules(context), self._in_use(method))

    def _in_use(self, method: Method) -> Method:
        """As it is without stored rules. The index that has rested longest may go."""
        self._used.pop(method := method._replace(is_plain=True), None)
        self._used[method] = None
        if len(self._used) > _KEPT_METHODS:
            del self._used[oldest := next(iter(self._used))]
            self._context.drop_cached(oldest)
            if key_of(oldest) not in self._saved_themes:
                kept_themes(self._context).pop(key_of(oldest), None)
        return method

    def _asking(self, top: int, where: Conditions, side: str | None = None) -> Asking:
        is_filtered = side in (None, self._details.side(self._method, filters_only=True))
        given = (self._wanted.get("where") if is_filtered else None) or ()
        every = [*(given.items() if isinstance(given, Mapping) else given), *where]
        details = Details(
            self._context, self._others, self._wanted | {"where": every}, names_kinds=True
        )
        return Asking(self.transact, details, top, why=True)

    # Reading the rules.

    def _operators(self, context: Context) -> list[str]:
        ops = (op for op in context.operators() if context.count(op) > context.is_own_record(op))
        own = self._only if context is self._context else ()
        return [op for op in ops if not self._only or op in own or op in self._details.ops]

    def _rules(self, label: str, side: str | None) -> Iterator[tuple[_Relation, bool, Rule]]:
        for context in (self._context, *self._others):
            for op, rule in context.rules_of(label):
                relation = self._by_name.get((context, op))
                is_own = context.ordinal(label) or not context.is_own_record(op)
                if relation and is_own and side in (None, relation.sides[0]):
                    yield relation, False, rule

    def _links(self, label: str, side: str | None) -> Iterator[tuple[_Relation, bool, Rule]]:
        yield from self._rules(label, side)
        for context, ops in self._pointing.items():
            for op, kets in InLinks.of(context, ops).to(label).items():
                if side in (None, (relation := self._by_name[context, op]).sides[1]):
                    yield relation, True, (kets,)

    def _summed(self, name: Name) -> Iterator[tuple[_Relation, bool, ArrayKets]]:
        for relation, is_inward, rule in self._links(name.label, name.side):
            if isinstance(rule, tuple) and relation.op != self._details.title_op:
                yield relation, is_inward, as_arrays(relation.context.labels, flatten(rule), True)

    @cached_property
    def _pointing(self) -> dict[Context, list[str]]:
        """An inverse only repeats a name's own rule, and a title is no name."""
        found: dict[Context, list[str]] = {}
        for context, op, _ in self._relations:
            inverted = op.removeprefix(INVERSE_PREFIX)
            is_inverse = inverted != op and (context, inverted) in self._by_name
            if not is_inverse and op != self._details.title_op:
                found.setdefault(context, []).append(op)
        return found

    @cached_property
    def _degrees(self) -> dict[str, Any]:
        """By side and label number, how many links each of the context's names has."""
        ops = self._pointing.get(self._context, [])
        parts = [(self._by_name[self._context, op], links_of(self._context, op)) for op in ops]
        stored = [(x, self._context.holders(x.op).ids) for x, _ in parts]
        found = {side: np.zeros(len(self._context.labels)) for side in self._method.kinds}
        for relation, (subjects, rows) in parts:
            np.add.at(found[relation.sides[0]], subjects, rows.lengths().astype(np.float64))
            np.add.at(found[relation.sides[1]], rows.ids, 1.0)
        for relation, ids in stored:
            own, ids = (
                found[relation.sides[0]],
                ids[ids != self._context.labels.find(CONTEXT_LABEL)],
            )
            own[ids] = np.maximum(own[ids], 1)
        return found

    @cached_property
    def _mentioned(self) -> Kets:
        """With the values of the other facts."""
        labels, ids = self._context.labels, np.any([*self._degrees.values()], 0).nonzero()[0]
        for context, ops in self._pointing.items():
            for op in () if context is self._context else ops:
                values = np.unique(links_of(context, op)[1].ids)
                ids = np.union1d(ids, labels.translated(context.labels, values))
        return ArrayKets(labels, ids)

    @cached_property
    def _names(self) -> Names:
        return Names.of(self._context, self._mentioned)

    def _titled(self, label: str, side: str) -> Name:
        return self._details.titled(self._method, Name.on(side, label))

    def _items(self, kets: Kets, side: str, position: int = 0) -> list[Item]:
        return [Item(self._titled(label, side), c, position) for label, c in kets.items()]

    def _group(
        self, relation: _Relation, is_inward: bool, kets: Kets, part: slice, end: int | None = None
    ) -> Group:
        """The kets are at that `end` of the relation: by default, the far one."""
        side = relation.sides[not is_inward if end is None else end]
        chosen = slice_kets(kets, part.start, len(kets) if part.stop is None else part.stop)
        return Group(relation.op, is_inward, len(kets), self._items(chosen, side))

    def _listed(self, relation: _Relation, is_inward: bool, rule: Rule, part: slice) -> Group:
        if isinstance(rule, StoredRule):
            return Group(relation.op, False, 0, [], after_arrow(rule.arrow, rule.body.text))
        if len(rule) == 1:
            return self._group(relation, is_inward, rule[0], part)
        places = enumerate(rule, 1)
        every = (x for at, kets in places for x in self._items(kets, relation.sides[1], at))
        items = list(islice(every, part.start, part.stop))
        return Group(relation.op, False, sum(map(len, rule)), items)
