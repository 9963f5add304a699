"""Facts about the names in a search that are not searched: titles, more columns, and filters."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from semantic_db.errors import EvaluationError
from semantic_db.search.method import Method, unknown_operator
from semantic_db.search.sides import FIRST_SIDE, Name, kind_of, side_described, side_of
from semantic_db.store.context import CONTEXT_LABEL, Context, is_bookkeeping
from semantic_db.text.messages import did_you_mean, listed
from semantic_db.text.spelling import padded
from semantic_db.values.kets import flatten
from semantic_db.values.numbers import read_number

if TYPE_CHECKING:
    from semantic_db.kernels.arrays import Bools, Ints
    from semantic_db.search.names import Names

# What parts the items of a list that was left in one cell.
_SEPARATORS = "|;"


class Wanted(TypedDict, total=False):
    """Each names operators. A name must have every value in `where`, or any of a list."""

    title: str | None
    show: str | Iterable[str] | None
    where: Mapping[str, object] | Iterable[tuple[str, object]] | None


class Facts(NamedTuple):
    """One operator's, in the context that has them."""

    context: Context
    op: str

    def of(self, label: str) -> tuple[str, ...]:
        rule = self.context.get(self.op, label)
        return tuple(flatten(rule)) if isinstance(rule, tuple) else ()


class Details:
    """They come from some other contexts, or if none has the operator from the one searched."""

    def __init__(
        self, searched: Context, others: list[Context], wanted: Wanted, names_kinds: bool = False
    ) -> None:
        """With `names_kinds`, a number on one of two sides has a title such as `user 7`."""
        self._searched, self._others, self._names_kinds = searched, others, names_kinds
        title, show, where = wanted.get("title"), wanted.get("show"), wanted.get("where") or ()
        self._titles = [] if title is None else self._facts(title)
        self._shown = {own[0].op: own for own in map(self._facts, _several(show))}
        try:
            pairs = list(where.items() if isinstance(where, Mapping) else where)
            self._where = [(self._facts(op), tuple(map(str, _several(x)))) for op, x in pairs]
        except (TypeError, ValueError):
            raise EvaluationError(f"where maps operators to values, not {where!r}") from None

    def __bool__(self) -> bool:
        return bool(self._titles or self._shown or self._where or self._names_kinds)

    @property
    def ops(self) -> list[str]:
        return [facts.op for facts in self._every()]

    @property
    def is_titled(self) -> bool:
        return bool(self._titles)

    def gives_titles(self, method: Method) -> bool:
        return self.is_titled or (self._names_kinds and bool(method.sides))

    @property
    def title_op(self) -> str | None:
        return self._titles[0].op if self._titles else None

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._shown)

    def side(self, method: Method, filters_only: bool = False) -> str | None:
        """The side that they describe, if there are any; and if both, the second."""
        every = self._filters() or ([] if filters_only else self._every())
        return max((self.side_of(method, facts) for facts in every), default=None)

    def titled(self, method: Method, text: str) -> Name:
        """A name or a feature, with its label's title in place of the label if there is one."""
        name = text if isinstance(text, Name) else Name(text)
        titles = self._about(method, self._titles, name, name.label) if self._titles else ()
        if self._names_kinds and method.sides and not titles and name.label.isdigit():
            titles = (f"{kind_of(self._searched, method.ops, name.side)} {name.label}".lstrip(),)
        return Name.on(name.side, name.label, name.prefix, titles[0]) if titles else name

    def shown(self, method: Method, name: Name) -> dict[str, tuple[str, ...]]:
        return {op: self._about(method, own, name, name) for op, own in self._shown.items()}

    def allowed(self, method: Method, side: str) -> "Bools | None":
        """By label number, whether it passes the filters. The last stands for all later labels."""
        if not self._where:
            return None
        import numpy as np

        passing = []
        for every, values in self._where:
            if not (own := [facts for facts in every if self.side_of(method, facts) == side]):
                raise EvaluationError(
                    f"{every[0].op} describes the other side, so it cannot filter"
                )
            key, version = ("having", own[0].op, values), list(map(self._version, own))
            having = partial(self._having, own, values)
            passing.append(self._searched.cached(key, tuple(version), having))
        counts = np.bincount(np.concatenate(passing), minlength=len(self._searched.labels) + 1)
        allowed: Bools = counts == len(passing)
        return allowed

    def titles(self) -> "list[Names]":
        from semantic_db.search.names import Names

        return [Names.objects(*facts) for facts in self._titles]

    def with_title(self, method: Method, title: str) -> Iterator[Name]:
        from semantic_db.kernels.postings import rows_holding

        for facts in self._titles:
            table, side = facts.context.rows(facts.op), self.side_of(method, facts)
            rows = rows_holding(table.rows, table.labels.find_all([title]))
            yield from (Name.on(side, x) for x in table.labels.texts(table.subjects[rows]))

    def _filters(self) -> list[Facts]:
        return [facts for own, _ in self._where for facts in own]

    def _every(self) -> list[Facts]:
        return [*self._titles, *chain.from_iterable(self._shown.values()), *self._filters()]

    def _facts(self, op: object) -> list[Facts]:
        """A heading may be given as it stood in its table."""
        from semantic_db.search.names import Names

        if not isinstance(op, str):
            raise EvaluationError(f"an operator's name must be text, not {op!r}")
        contexts = [*self._others, self._searched]
        every = [Facts(each, name) for each in contexts for name in each.operators()]
        every = [x for x in every if x.context.count(x.op) > is_bookkeeping(x.op, CONTEXT_LABEL)]
        found = [x for x in every if x.op == op] or [x for x in every if padded(x.op) == padded(op)]
        if not found:
            raise unknown_operator(op, list(dict.fromkeys(x.op for x in every)))
        found = [x for x in found if x.context is not self._searched] or found
        if not any(x.context.rows(x.op) for x in found):
            raise EvaluationError(f"{op} has no plain rules; use map to learn what it gives")
        if found[0].context is not self._searched:
            known = Names.mentioned(self._searched)
            if not any(known.has_any(self._subjects(facts)) for facts in found):
                example = next(iter(found[0].context.holders(found[0].op)))
                raise EvaluationError(
                    f"{op} describes none of its names, but others such as {example!r}; "
                    "choose the column that has the names with --with-key"
                )
        return found

    def _about(self, method: Method, every: list[Facts], name: str, label: str) -> tuple[str, ...]:
        own = (x for x in every if not method.sides or side_of(name) == self.side_of(method, x))
        return tuple(dict.fromkeys(value for facts in own for value in facts.of(label)))

    def _version(self, facts: Facts) -> object:
        return facts.context.version_of(facts.op), self._searched.labels

    def side_of(self, method: Method, facts: Facts) -> str:
        if not method.sides:
            return FIRST_SIDE
        if facts.context is self._searched and facts.op in method.ops:
            return method.sides[method.ops.index(facts.op)][0]

        def find() -> str:
            heading, subjects = (
                facts.context.headings.get(facts.op, ("",))[0],
                self._subjects(facts),
            )
            return side_described(self._searched, method.ops, method.sides, heading, subjects)

        version = self._version(facts), self._searched.version
        return self._searched.cached(("side", method, facts), version, find)

    def _subjects(self, facts: Facts) -> "Ints":
        """Of the operator's rows, as numbers of the searched context."""
        table = facts.context.rows(facts.op)
        return self._searched.labels.translated(table.labels, table.subjects)

    def _having(self, every: list[Facts], values: tuple[str, ...]) -> "Ints":
        """The distinct subjects that have any of the values."""
        import numpy as np

        from semantic_db.kernels.postings import rows_holding
        from semantic_db.search.names import Names

        wanted, found = set(map(_comparable, values)), []
        for facts in every:
            table = facts.context.rows(facts.op)
            texts = table.labels.texts(ids := np.unique(table.rows.ids))
            same = ids[np.array([not wanted.isdisjoint(_readings(x)) for x in texts], np.bool_)]
            found.append(self._subjects(facts)[rows_holding(table.rows, same)])
        if not len(subjects := np.unique(np.concatenate(found))):
            offers = Names.objects(*every[0]).nearest(" ".join(values), 1)
            advice = did_you_mean(next(map(repr, offers), None))
            raise EvaluationError(f"no name has the {every[0].op} {listed(values)}{advice}")
        return subjects


def _several(given: object) -> list[object]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(given)
    return [] if given is None else [given]


def _comparable(text: str) -> object:
    """A number by its value, and other text in any case."""
    number = read_number(text.strip())
    return text.strip().casefold().replace("_", " ") if number is None else number


def _readings(label: str) -> list[object]:
    """It may also be meant without its category, or as one item of a list that was not split."""
    from semantic_db.search.names import name_of

    items = [item for mark in _SEPARATORS if mark in label for item in label.split(mark)]
    return list(map(_comparable, {label, name_of(label), *items}))
