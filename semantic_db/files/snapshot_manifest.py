"""Between a context's image and its manifest: JSON that refers to arrays by number.

The names, types and meanings here are in users' files, and must be read for ever. In a file,
an ordinal is a `place` and a time is a `stamp`. `keys`, `names` and `search` may hold indexes,
which are never read: making one takes no longer than checking it would.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np

from semantic_db.errors import FileError, SemanticDBError
from semantic_db.files.snapshot_container import Array
from semantic_db.kernels.coefficients import Coefficients, Sparse, compact
from semantic_db.kernels.columns import is_well_formed
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.word_pairs import pair_keys
from semantic_db.limits import MAX_GENERATED_KETS
from semantic_db.search.sources import label_of, side_or_channel
from semantic_db.search.themes import Themes
from semantic_db.store.context import CONTEXT_LABEL
from semantic_db.store.rule_text import SAVED, function_line, rule_line
from semantic_db.store.rules import Rule, RuleEntry, StoredRule
from semantic_db.store.table import Table
from semantic_db.syntax import tree
from semantic_db.syntax.lines import Entry, numbered
from semantic_db.syntax.parser import is_operator_name, parse
from semantic_db.values.kets import Value
from semantic_db.values.labels import is_pattern

Json = dict[str, Any]

# Far above any real time, and leaves room to add the clock.
_TIME_LIMIT = 1 << 48


@dataclass
class Image:
    """Ordinal 0 is the label `context`, and no table has a row for it."""

    # None if the rules go into whichever context is current.
    name: str | None
    labels: LabelTable
    # So many labels are the known order, and their ordinals are also their numbers.
    known: int
    tables: dict[str, Table]
    # The ket rules that no table holds, in `dump` order.
    rules: list[RuleEntry]
    # The name, number of stars and rule of each.
    functions: list[tuple[str, int, Rule]]
    headings: dict[str, tuple[str, str]] = field(default_factory=dict)
    # By their method.
    themes: dict[str, Themes] = field(default_factory=dict)

    def operators(self) -> list[str]:
        """In the order that `dump` first mentions them."""
        firsts = [(int(t.ordinals[0]), int(t.times[0]), op) for op, t in self.tables.items()]
        firsts += [(entry.ordinal, entry.time, entry.op) for entry in self.rules]
        return list(dict.fromkeys(op for _, _, op in sorted(firsts)))

    def operators_of_plain_labels(self) -> Iterator[str]:
        """Those with a rule for a label that is not a pattern."""
        text = self.labels.text
        found = {entry.op for entry in self.rules if not is_pattern(entry.label)}
        for op, table in self.tables.items():
            if not all(is_pattern(text(number)) for number in table.subjects.data):
                found.add(op)
        return (op for op in self.operators() if op in found)


class ManifestWriter:
    def __init__(self) -> None:
        self.arrays: list[Array] = []

    def context(self, image: Image) -> Json:
        labels = image.labels
        return {
            "name": image.name,
            "labels": {
                "text": self._array(labels.text_in_use, np.uint8),
                "offsets": self._array(labels.offsets, np.int64),
                "known": image.known,
                "keys": None,
            },
            "tables": [self._table(op, table) for op, table in image.tables.items()],
            "rules": list(map(_described_rule, image.rules)),
            "functions": [_described_function(*function) for function in image.functions],
            "names": None,
            "headings": image.headings,
            "themes": [self._themes(method, themes) for method, themes in image.themes.items()],
        }

    def _themes(self, method: str, themes: Themes) -> Json:
        return {
            "method": method,
            "ops": themes.ops,
            "channels": self._array(side_or_channel(themes.features), np.int32),
            "labels": self._array(label_of(themes.features), np.int32),
            "basis": self._array(themes.basis.reshape(-1), np.float32),
            "strengths": self._array(themes.strengths, np.float32),
            "totals": self._array(themes.totals, np.float32),
        }

    def _table(self, op: str, table: Table) -> Json:
        rows, stored = table.rows, compact(table.rows.stored)
        positions, weights = stored if isinstance(stored, Sparse) else (None, stored)
        return {
            "op": op,
            "places": self._array(table.ordinals, np.int32),
            "stamps": self._array(table.times, np.int64),
            "offsets": self._array(rows.offsets, np.int64),
            "labels": self._array(rows.ids, np.int32),
            "coefficients": None if weights is None else self._array(weights, np.float64),
            "positions": None if positions is None else self._array(positions, np.int64),
            "search": None,
        }

    def _array(self, array: Array, kind: Any) -> int:
        self.arrays.append(array.astype(kind, copy=False))
        return len(self.arrays) - 1


def _described_rule(entry: RuleEntry) -> Json:
    head = {"op": entry.op, "place": entry.ordinal, "stamp": entry.time}
    if isinstance(entry.rule, StoredRule):
        return {**head, "text": rule_line(entry.op, entry.label, entry.rule, SAVED)}
    return {**head, "value": _described_value(entry.rule)}


def _described_function(name: str, stars: int, rule: Rule) -> Json:
    if isinstance(rule, StoredRule):
        return {"text": function_line(name, stars, rule, SAVED)}
    return {"op": name, "stars": stars, "value": _described_value(rule)}


def _described_value(value: Value) -> list[list[tuple[str, float]]]:
    return [list(kets.items()) for kets in value]


class ManifestReader:
    """Parts that do not fit together raise a built-in exception, which `opened` explains."""

    def __init__(self, name: str, folder: Path | None, arrays: list[Array]) -> None:
        self.name = name
        self.folder = folder
        self.arrays = arrays

    def context(self, record: Json) -> Image:
        own = record["labels"]
        buffer, offsets = self.arrays[own["text"]], self.arrays[own["offsets"]]
        _check_labels(buffer, offsets)
        labels = LabelTable.of(buffer, offsets)
        _require(labels.find(CONTEXT_LABEL) == 0)
        known = _whole(own["known"], 1, len(labels) + 1)
        return Image(
            None if record["name"] is None else _text(record["name"]),
            labels,
            known,
            {_text(each["op"]): self._table(each, labels, known) for each in record["tables"]},
            [self._rule(rule, labels, known) for rule in record["rules"]],
            list(map(self._function, record["functions"])),
            {_text(op): (_text(a), _text(b)) for op, (a, b) in record.get("headings", {}).items()},
            {_text(x["method"]): self._themes(x, labels) for x in record.get("themes", ())},
        )

    def _themes(self, record: Json, labels: LabelTable) -> Themes:
        channels, ids, *numbers = (
            self.arrays[record[key]]
            for key in ("channels", "labels", "basis", "strengths", "totals")
        )
        basis, strengths, totals = numbers
        _require(_within(channels, 0, 1 << 31), _within(ids, 0, len(labels)))
        _require(len(channels) == len(ids) == len(totals) - 1, (strengths > 0).all())
        _require(*(each.dtype == np.float32 and np.isfinite(each).all() for each in numbers))
        ops, basis = tuple(map(_text, record["ops"])), basis.reshape(len(ids), len(strengths))
        return Themes(ops, labels, pair_keys(channels, ids), basis, strengths, totals)

    def _table(self, record: Json, labels: LabelTable, known: int) -> Table:
        ordinals, times, offsets, ids = (
            self.arrays[record[key]] for key in ("places", "stamps", "offsets", "labels")
        )
        weights = None if record["coefficients"] is None else self.arrays[record["coefficients"]]
        positions = None if record.get("positions") is None else self.arrays[record["positions"]]
        rows = Rows(offsets, ids, _coefficients(weights, positions, len(ids)))
        _check_table(ordinals, times, rows, known, len(labels))
        return Table(labels, ordinals, ordinals, times, rows)

    def _rule(self, record: Json, labels: LabelTable, known: int) -> RuleEntry:
        rule = self._stored(self._parsed(record["text"])) if "text" in record else _value(record)
        ordinal = _whole(record["place"], 0, known)
        time = _whole(record["stamp"], 0, _TIME_LIMIT)
        op = _text(record["op"])
        return RuleEntry(ordinal, time, op, labels.text(ordinal), rule)

    def _function(self, record: Json) -> tuple[str, int, Rule]:
        if "text" not in record:
            _require(is_operator_name(record["op"]))
            return record["op"], _whole(record["stars"], 1, MAX_GENERATED_KETS), _value(record)
        statement = self._parsed(record["text"])
        if not isinstance(statement.subject, tree.Stars):
            raise TypeError
        return statement.op, statement.subject.count, self._stored(statement)

    def _parsed(self, text: str) -> tree.Store:
        head, *body = numbered(self.name, _text(text))
        try:
            statement = parse(Entry(head, tuple(body)))
        except SemanticDBError as fault:
            raise FileError(
                f"{self.name} holds a rule that this sdb cannot read, perhaps from a newer one: "
                f"{fault}"
            ) from None
        if not isinstance(statement, tree.Store):
            raise TypeError
        return statement

    def _stored(self, statement: tree.Store) -> StoredRule:
        return StoredRule.of(statement, statement.body, self.folder)


def _value(record: Json) -> Value:
    value = tuple({label: float(weight) for label, weight in kets} for kets in record["value"])
    _require(value)
    for kets in value:
        _text("".join(kets))
        _require(all(map(isfinite, kets.values())))
    return value


# A checksum cannot vouch for what the users of these parts take for granted. Each check below is
# a pass or two over an array, with no sort, and raises ValueError if it fails.


def _require(*conditions: object) -> None:
    if not all(conditions):
        raise ValueError


def _text(value: Any) -> str:
    """JSON can spell half a character, which does not encode."""
    str.encode(value)
    return str(value)


def _whole(value: Any, start: int, stop: int) -> int:
    _require(type(value) is int and start <= value < stop)
    return int(value)


def _check_labels(buffer: Array, offsets: Array) -> None:
    _require(buffer.dtype == np.uint8, offsets.dtype == np.int64)
    _require(_are_offsets(offsets), offsets[-1] <= len(buffer))
    used = buffer[: offsets[-1]]
    _require(is_well_formed(used))
    starts = offsets[: offsets.searchsorted(len(used))]
    _require((used.take(starts) & 0xC0 != 0x80).all())


def _check_table(ordinals: Array, times: Array, rows: Rows, known: int, labels: int) -> None:
    _require(ordinals.dtype == rows.ids.dtype == np.int32)
    _require(times.dtype == rows.offsets.dtype == np.int64)
    _require(len(ordinals) == len(times) == len(rows), _rises(ordinals), _rises(rows.offsets))
    _require(ordinals[0] > 0, ordinals[-1] < known, _within(times, 0, _TIME_LIMIT))
    _require(rows.offsets[0] == 0, rows.offsets[-1] == len(rows.ids), _within(rows.ids, 0, labels))


def _coefficients(weights: Array | None, positions: Array | None, count: int) -> Coefficients:
    if weights is None:
        return None
    _require(weights.dtype == np.float64, np.isfinite(weights).all())
    _require(len(weights) == (count if positions is None else len(positions)))
    if positions is None:
        return compact(weights)
    _require(positions.dtype == np.int64, _rises(positions), _within(positions, 0, count))
    return Sparse(positions, weights)


def _rises(numbers: Array) -> bool:
    return bool((numbers[1:] > numbers[:-1]).all())


def _are_offsets(numbers: Array) -> bool:
    never_fall = bool((numbers[1:] >= numbers[:-1]).all())
    return numbers.dtype == np.int64 and int(numbers[0]) == 0 and never_fall


def _within(numbers: Array, start: int, stop: int) -> bool:
    if numbers.dtype not in (np.int32, np.int64):
        return False
    return not len(numbers) or start <= int(numbers.min()) <= int(numbers.max()) < stop
