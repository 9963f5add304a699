"""Facts about the names in a search that are not searched: titles, more columns, and filters."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from semantic_db.errors import EvaluationError
from semantic_db.search.method import Method, unknown_operator
from semantic_db.search.sides import FIRST_SIDE, Name, side_described, side_of
from semantic_db.store.context import Context, is_bookkeeping
from semantic_db.text.messages import did_you_mean
from semantic_db.text.spelling import padded
from semantic_db.values.kets import Kets, flatten
from semantic_db.values.numbers import read_number

if TYPE_CHECKING:
    from semantic_db.kernels.arrays import Bools, Ints
    from semantic_db.search.names import Names

# What parts the items of a list that was left in one cell.
_SEPARATORS = "|;"


class Wanted(TypedDict, total=False):
    """Each names operators. A name must have every value in `where`."""

    title: str | None
    show: str | Iterable[str] | None
    where: Mapping[str, object] | Iterable[tuple[str, object]] | None


class _Facts(NamedTuple):
    """One operator's, in the context that has them."""

    context: Context
    op: str

    def of(self, label: str) -> tuple[str, ...]:
        rule = self.context.get(self.op, label)
        return tuple(flatten(rule)) if isinstance(rule, tuple) else ()


class Details:
    """They come from the first of some contexts that has the operator. The last is searched."""

    def __init__(self, contexts: list[Context], wanted: Wanted) -> None:
        self._contexts, self._searched = contexts, contexts[-1]
        title, show, where = (
            wanted.get("title"),
            wanted.get("show") or (),
            wanted.get("where") or (),
        )
        self._title = None if title is None else self._facts(title)
        self._shown = {x.op: x for x in map(self._facts, [show] if isinstance(show, str) else show)}
        try:
            pairs = list(where.items() if isinstance(where, Mapping) else where)
            self._where = [(self._facts(op), str(value)) for op, value in pairs]
        except (TypeError, ValueError):
            raise EvaluationError(f"where maps operators to values, not {where!r}") from None

    def __bool__(self) -> bool:
        return bool(self._title or self._shown or self._where)

    @property
    def ops(self) -> list[str]:
        return [facts.op for facts in self._every()]

    @property
    def is_titled(self) -> bool:
        return self._title is not None

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self._shown)

    def side(self, method: Method, filters_only: bool = False) -> str | None:
        """The side that they describe, if there are any."""
        every = [facts for facts, _ in self._where] or ([] if filters_only else self._every())
        return self._side(method, every[0]) if every else None

    def titled(self, method: Method, name: str) -> str:
        """A name or a feature, with its label's title in place of the label if there is one."""
        prefix = name.prefix if isinstance(name, Name) else ""
        titles = self._title and self._about(method, self._title, name, name.removeprefix(prefix))
        return prefix + titles[0] if titles else str(name)

    def shown(self, method: Method, name: Name) -> dict[str, tuple[str, ...]]:
        return {op: self._about(method, facts, name, name) for op, facts in self._shown.items()}

    def allowed(self, method: Method, side: str) -> "Bools | None":
        """By label number, whether it passes the filters. The last stands for all later labels."""
        if not self._where:
            return None
        import numpy as np

        passing = []
        for facts, value in self._where:
            if self._side(method, facts) != side:
                raise EvaluationError(f"{facts.op} describes the other side, so it cannot filter")
            key, version = ("having", facts.op, value), self._version(facts)
            passing.append(self._searched.cached(key, version, partial(self._having, facts, value)))
        counts = np.bincount(np.concatenate(passing), minlength=len(self._searched.labels) + 1)
        allowed: Bools = counts == len(passing)
        return allowed

    def titles(self, among: Kets | None = None) -> "Names | None":
        """Those of these labels, or all."""
        if self._title is None:
            return None
        from semantic_db.kernels.kets import ArrayKets, marked
        from semantic_db.search.names import Names

        context, op = self._title
        rows, subjects = context.rows(op).rows, self._subjects(self._title)
        if among is not None:
            rows = rows.where(marked(self._searched.labels, among)[subjects])
        return Names.of(context, ArrayKets(context.labels, rows.ids))

    def with_title(self, method: Method, title: str) -> list[Name]:
        if self._title is None:
            return []
        from semantic_db.kernels.postings import rows_holding

        table, side = self._title.context.rows(self._title.op), self._side(method, self._title)
        rows = rows_holding(table.rows, table.labels.find_all([title]))
        return [Name.on(side, label) for label in table.labels.texts(table.subjects[rows])]

    def _every(self) -> list[_Facts]:
        filters = (facts for facts, _ in self._where)
        return [*filter(None, [self._title]), *self._shown.values(), *filters]

    def _facts(self, op: object) -> _Facts:
        """A heading may be given as it stood in its table."""
        if not isinstance(op, str):
            raise EvaluationError(f"an operator's name must be text, not {op!r}")
        every = [_Facts(each, name) for each in self._contexts for name in each.operators()]
        every = [x for x in every if x.context.count(x.op) > is_bookkeeping(x.op, "context")]
        found = [x for x in every if x.op == op] or [x for x in every if padded(x.op) == padded(op)]
        if not found:
            raise unknown_operator(op, list(dict.fromkeys(x.op for x in every)))
        if not found[0].context.rows(found[0].op):
            raise EvaluationError(f"{op} has no plain rules; use map to learn what it gives")
        return found[0]

    def _about(self, method: Method, facts: _Facts, name: str, label: str) -> tuple[str, ...]:
        is_described = not method.sides or side_of(name) == self._side(method, facts)
        return facts.of(label) if is_described else ()

    def _version(self, facts: _Facts) -> object:
        return facts.context.version_of(facts.op), self._searched.labels

    def _side(self, method: Method, facts: _Facts) -> str:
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
        return self._searched.cached(("side", method, facts.op), version, find)

    def _subjects(self, facts: _Facts) -> "Ints":
        """Of the operator's rows, as numbers of the searched context."""
        table = facts.context.rows(facts.op)
        return self._searched.labels.translated(table.labels, table.subjects)

    def _having(self, facts: _Facts, value: str) -> "Ints":
        import numpy as np

        from semantic_db.kernels.kets import ArrayKets
        from semantic_db.kernels.postings import rows_holding
        from semantic_db.search.names import Names

        table = facts.context.rows(facts.op)
        values = ArrayKets(table.labels, np.unique(table.rows.ids))
        wanted = _comparable(value)
        same = [x for x in values if wanted in _readings(x)]
        if not same:
            offer = next(iter(Names.of(facts.context, values).nearest(value, 1)), None)
            advice = did_you_mean(offer and repr(offer))
            raise EvaluationError(f"no name has the {facts.op} {value!r}{advice}")
        return self._subjects(facts)[rows_holding(table.rows, table.labels.find_all(same))]


def _comparable(text: str) -> object:
    """A number by its value, and other text in any case."""
    number = read_number(text.strip())
    return text.strip().casefold().replace("_", " ") if number is None else number


def _readings(label: str) -> list[object]:
    """It may also be meant without its category, or as one item of a list that was not split."""
    from semantic_db.search.names import name_of

    items = [item for mark in _SEPARATORS if mark in label for item in label.split(mark)]
    return list(map(_comparable, {label, name_of(label), *items}))
