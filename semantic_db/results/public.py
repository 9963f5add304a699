"""Values and results as Python programs see them, with the hooks that notebooks call."""

from collections.abc import ItemsView, Iterable, Iterator, Mapping, Sequence
from math import isfinite
from numbers import Real
from typing import Any, cast, overload

from semantic_db.errors import EvaluationError
from semantic_db.results.pictures import Graph
from semantic_db.results.rankings import Columns, Match, Ranking
from semantic_db.results.records import Records, answer_records, table_records, value_records
from semantic_db.results.tables import Table
from semantic_db.results.text import text_lines
from semantic_db.values.kets import Kets, Value, add_up, flatten, is_false, scale_kets, sequence
from semantic_db.values.printing import show, start_of
from semantic_db.values.similarity import sequence_similarity
from semantic_db.values.symbols import Builder

KetsLike = str | Mapping[str, float] | Iterable[str | tuple[str, float]]


def _as_html(value: "Superposition | KetSequence") -> str:
    from semantic_db.results.html import value_html

    return value_html(to_value(value))


def _as_short_text(value: "Superposition | KetSequence", printer: Any, is_cycle: bool) -> None:
    """IPython asks for text beside the HTML, and `repr` would read every ket."""
    printer.text(start_of(to_value(value)))


class Superposition(Mapping[str, float]):
    """A read-only mapping from label to coefficient, with `+`, `-` and scaling.

    Make one from a label, a mapping, or any mix of labels and (label, coefficient) pairs.
    It is false if it is empty, or is one ket that a condition takes as `|no>`.
    """

    __slots__ = ("_kets",)

    def __init__(self, kets: KetsLike = ()) -> None:
        terms = kets.items() if isinstance(kets, Mapping) else kets
        if isinstance(terms, str) or not isinstance(terms, Iterable):
            terms = [terms]
        self._kets: Kets = add_up(map(_checked_term, terms))

    @staticmethod
    def _of(kets: Kets) -> "Superposition":
        wrapper = Superposition.__new__(Superposition)
        wrapper._kets = kets
        return wrapper

    def __getitem__(self, label: str) -> float:
        return self._kets[label]

    def __iter__(self) -> Iterator[str]:
        return iter(self._kets)

    def __len__(self) -> int:
        return len(self._kets)

    def __bool__(self) -> bool:
        return not is_false(*next(iter(self.items()))) if len(self) == 1 else len(self) > 1

    def items(self) -> ItemsView[str, float]:
        return self._kets.items()

    def __repr__(self) -> str:
        return show((self._kets,))

    _repr_html_ = _as_html
    _repr_pretty_ = _as_short_text

    def __add__(self, other: KetsLike) -> "Superposition":
        return self._plus(other, 1.0)

    def __radd__(self, other: KetsLike | int) -> "Superposition":
        # The built-in sum() starts from 0.
        if isinstance(other, int):
            return self if other == 0 else NotImplemented
        return Superposition(other) + self

    def __sub__(self, other: KetsLike) -> "Superposition":
        return self._plus(other, -1.0)

    def __mul__(self, factor: float) -> "Superposition":
        return self._of(scale_kets(self._kets, _checked_coefficient(factor)))

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> "Superposition":
        if _checked_coefficient(divisor) == 0:
            raise EvaluationError("cannot divide a superposition by zero")
        return self._of(add_up((label, c / divisor) for label, c in self.items()))

    def __neg__(self) -> "Superposition":
        return self * -1

    def _plus(self, other: KetsLike, sign: float) -> "Superposition":
        total = Builder()
        total.add((self._kets,))
        total.add(to_value(other), sign)
        return self._of(flatten(total.finish()))


class KetSequence(Sequence[Superposition]):
    """A read-only list of superpositions, such as `|a> . |b> + |c>`."""

    __slots__ = ("_elements",)

    def __init__(self, elements: Iterable[KetsLike] = ()) -> None:
        self._elements = tuple(map(_as_superposition, elements))

    @overload
    def __getitem__(self, index: int) -> Superposition: ...
    @overload
    def __getitem__(self, index: slice) -> "KetSequence": ...
    def __getitem__(self, index: int | slice) -> "Superposition | KetSequence":
        if isinstance(index, slice):
            return KetSequence(self._elements[index])
        return self._elements[index]

    def __len__(self) -> int:
        return len(self._elements)

    def __bool__(self) -> bool:
        return bool(self[0]) if len(self) == 1 else any(map(len, self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._elements == tuple(other)

    def __repr__(self) -> str:
        return show(to_value(self))

    _repr_html_ = _as_html
    _repr_pretty_ = _as_short_text


class TableResult(Superposition):
    """The ket that a table's operator gives, with the table's `headings` and `rows`."""

    __slots__ = ("_table",)

    def __init__(self, kets: KetsLike, table: Table) -> None:
        super().__init__(kets)
        self._table = table

    @property
    def headings(self) -> tuple[str, ...]:
        return self._table.headings

    @property
    def rows(self) -> list[tuple[str | int | float | Superposition | KetSequence, ...]]:
        """Whole labels, ranks, exact coefficients, and the answers of operators."""
        return [
            tuple(from_value(cell) if isinstance(cell, tuple) else cell for cell in row)
            for row in self._table.rows
        ]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, TableResult):
            return (self.headings, self.rows) == (other.headings, other.rows)
        return super().__eq__(other)

    def _repr_html_(self) -> str:
        from semantic_db.results.html import table_html

        return table_html(self._table)

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        from semantic_db.results.html import ROWS_SHOWN

        rows = self._table.rows
        lines = text_lines(self._table._replace(rows=rows[:ROWS_SHOWN]))
        rest = f"\nthe first {ROWS_SHOWN} of {len(rows):,} rows" if len(rows) > ROWS_SHOWN else ""
        printer.text("\n".join(lines) + rest)


class Matches(list[Match]):
    """A list of matches, best first, which a notebook shows as a table."""

    # What they are the answer to.
    _ranking: Ranking

    @classmethod
    def of(cls, ranking: Ranking) -> "Matches":
        matches = cls(ranking.matches)
        matches._ranking = ranking
        return matches

    def _repr_html_(self) -> str:
        from semantic_db.results.html import matches_html

        return matches_html(self, self._ranking.columns.shown)


class Drawing(Graph):
    """A graph, which a notebook shows as a picture."""

    def svg(self) -> str:
        from semantic_db.results.svg_png import svg

        return svg(self)

    _repr_svg_ = svg


def records_of(given: KetsLike | KetSequence | list[Match]) -> Records:
    if isinstance(given, TableResult):
        return table_records(given._table)
    if isinstance(given, Matches):
        return answer_records(given._ranking._replace(matches=tuple(given)))
    if isinstance(given, list) and given and all(isinstance(each, Match) for each in given):
        # All that such a list tells of its question is its first match.
        matches = tuple(cast(list[Match], given))
        columns = Columns(any(match.why for match in matches))
        return answer_records(Ranking(matches[0].name, matches[0].name, matches, columns))
    return value_records(to_value(cast(KetsLike, given)))


def simm(a: KetsLike | KetSequence, b: KetsLike | KetSequence) -> float:
    """The similarity of two values, from 0 to 1, as the language's `simm` scores it."""
    return sequence_similarity(to_value(a), to_value(b))


def to_value(given: KetsLike | KetSequence) -> Value:
    elements = given if isinstance(given, KetSequence) else [_as_superposition(given)]
    return sequence(element._kets for element in elements)


def from_value(value: Value, table: Table | None = None) -> Superposition | KetSequence:
    if table:
        return TableResult(value[0], table)
    if len(value) > 1:
        return KetSequence(map(Superposition._of, value))
    return Superposition._of(flatten(value))


def checked_label(label: object, role: str = "a label") -> str:
    if not isinstance(label, str):
        raise EvaluationError(f"{role} must be text, not {label!r}")
    try:
        label.encode()
    except UnicodeEncodeError:
        raise EvaluationError(f"{role} must be valid Unicode, not {label!r}") from None
    return str(label)


def _as_superposition(kets: KetsLike) -> Superposition:
    return kets if isinstance(kets, Superposition) else Superposition(kets)


def _checked_term(term: object) -> tuple[str, float]:
    if isinstance(term, tuple) and len(term) == 2:
        return checked_label(term[0]), _checked_coefficient(term[1])
    return checked_label(term), 1.0


def _checked_coefficient(number: object) -> float:
    try:
        if isinstance(number, Real) and isfinite(number):
            return float(number)
    except OverflowError:
        raise EvaluationError("a coefficient is too large to hold") from None
    raise EvaluationError(f"a coefficient must be a finite number, not {number!r}")
