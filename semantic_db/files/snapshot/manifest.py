"""Between images and format version 1: JSON that refers to arrays by number.

The names, types and meanings here are in users' files, and must be read for ever.
"""

from collections.abc import Mapping
from math import isfinite
from typing import Any

import numpy as np

from semantic_db.errors import FileError, SemanticDBError
from semantic_db.files.snapshot import validation
from semantic_db.files.snapshot.container import Array
from semantic_db.files.snapshot.image import Image
from semantic_db.files.snapshot.validation import STAMP_LIMIT, require, whole
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.postings import Postings
from semantic_db.kernels.rows import Rows
from semantic_db.limits import MAX_GENERATED_KETS
from semantic_db.search import names
from semantic_db.search.index import SIMM_INDEX
from semantic_db.store.context import CONTEXT_LABEL
from semantic_db.store.rule_text import SAVED, function_line, rule_line
from semantic_db.store.rules import Rule, RuleEntry, StoredRule
from semantic_db.store.table import Table
from semantic_db.syntax import tree
from semantic_db.syntax.lines import Entry, numbered
from semantic_db.syntax.parser import is_operator_name, parse
from semantic_db.values.kets import Value

Json = dict[str, Any]


def describe(images: list[Image]) -> tuple[list[Json], list[Array]]:
    describer = _Describer()
    return [describer.context(image) for image in images], describer.arrays


def images_in(name: str, contexts: list[Json], arrays: list[Array]) -> list[Image]:
    return list(map(_Interpreter(name, arrays).context, contexts))


class _Describer:
    def __init__(self) -> None:
        self.arrays: list[Array] = []

    def context(self, image: Image) -> Json:
        labels = image.labels
        return {
            "name": image.name,
            "labels": {
                "text": self._array(labels.buffer, np.uint8),
                "offsets": self._array(labels.offsets, np.int64),
                "known": image.known,
                "keys": self._derived(LabelTable.KEYS_LAYOUT, {"keys": labels.keys}),
            },
            "tables": [self._table(op, table) for op, table in image.tables.items()],
            "rules": list(map(_described_rule, image.rules)),
            "functions": [_described_function(*function) for function in image.functions],
            "names": self._derived(names.INDEX_LAYOUT, image.name_indexes),
        }

    def _table(self, op: str, table: Table) -> Json:
        rows, index = table.rows, table.indexes.get(SIMM_INDEX)
        weights = rows.coefficients
        return {
            "op": op,
            "places": self._array(table.ordinals, np.int32),
            "stamps": self._array(table.times, np.int64),
            "offsets": self._array(rows.offsets, np.int64),
            "labels": self._array(rows.ids, np.int32),
            "coefficients": None if weights is None else self._array(weights, np.float64),
            "search": self._derived(Postings.LAYOUT, {} if index is None else index.to_arrays()),
        }

    def _derived(self, layout: object, arrays: Mapping[str, Array]) -> Json | None:
        numbers = {key: self._array(array, array.dtype) for key, array in arrays.items()}
        return {"layout": str(layout), "arrays": numbers} if numbers else None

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


class _Interpreter:
    """Parts that do not fit together raise a built-in exception, which `opened` explains."""

    def __init__(self, name: str, arrays: list[Array]) -> None:
        self.name = name
        self.arrays = arrays

    def context(self, record: Json) -> Image:
        own = record["labels"]
        keys = self._derived(own["keys"], LabelTable.KEYS_LAYOUT).get("keys")
        buffer, offsets = self.arrays[own["text"]], self.arrays[own["offsets"]]
        validation.check_labels(buffer, offsets, keys)
        labels = LabelTable.of(buffer, offsets, keys)
        require(labels.find(CONTEXT_LABEL) == 0)
        known = whole(own["known"], 1, len(labels) + 1)
        if name_indexes := self._derived(record["names"], names.INDEX_LAYOUT):
            validation.check_name_indexes(name_indexes, len(labels))
        return Image(
            None if record["name"] is None else validation.text(record["name"]),
            labels,
            known,
            {
                validation.text(each["op"]): self._table(each, labels, known)
                for each in record["tables"]
            },
            [self._rule(rule, labels, known) for rule in record["rules"]],
            list(map(self._function, record["functions"])),
            name_indexes,
        )

    def _table(self, record: Json, labels: LabelTable, known: int) -> Table:
        places, stamps, offsets, ids = (
            self.arrays[record[key]] for key in ("places", "stamps", "offsets", "labels")
        )
        weights = None if record["coefficients"] is None else self.arrays[record["coefficients"]]
        rows = Rows(offsets, ids, weights)
        validation.check_table(places, stamps, rows, known, len(labels))
        table = Table(labels, places, places, stamps, rows)
        if index := self._derived(record["search"], Postings.LAYOUT):
            table.indexes[SIMM_INDEX] = Postings.from_arrays(index)
            validation.check_index(table.indexes[SIMM_INDEX], rows)
        return table

    def _derived(self, record: Json | None, layout: object) -> dict[str, Array]:
        """The section's arrays, or none if they are not laid out as this release needs."""
        if record is None or record["layout"] != str(layout):
            return {}
        return {key: self.arrays[number] for key, number in record["arrays"].items()}

    def _rule(self, record: Json, labels: LabelTable, known: int) -> RuleEntry:
        rule = _stored(self._parsed(record["text"])) if "text" in record else _value(record)
        place = whole(record["place"], 0, known)
        stamp = whole(record["stamp"], 0, STAMP_LIMIT)
        op = validation.text(record["op"])
        return RuleEntry(place, stamp, op, labels.text(place), rule)

    def _function(self, record: Json) -> tuple[str, int, Rule]:
        if "text" not in record:
            require(is_operator_name(record["op"]))
            return record["op"], whole(record["stars"], 1, MAX_GENERATED_KETS), _value(record)
        statement = self._parsed(record["text"])
        if not isinstance(statement.subject, tree.Stars):
            raise TypeError
        return statement.op, statement.subject.count, _stored(statement)

    def _parsed(self, text: str) -> tree.Store:
        head, *body = numbered(self.name, validation.text(text))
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


def _stored(statement: tree.Store) -> StoredRule:
    return StoredRule.of(statement, statement.body)


def _value(record: Json) -> Value:
    value = tuple({label: float(weight) for label, weight in kets} for kets in record["value"])
    require(value)
    for kets in value:
        validation.text("".join(kets))
        require(all(map(isfinite, kets.values())))
    return value
