"""Making a context's image, with its indexes, and with no label that the chosen rules lack."""

from collections.abc import Collection

import numpy as np

from semantic_db.files.snapshot.image import Image
from semantic_db.files.snapshot.learning import learn
from semantic_db.kernels.arrays import Ints, gather, run_starts
from semantic_db.kernels.index import Index
from semantic_db.kernels.rows import Rows
from semantic_db.store import thresholds
from semantic_db.store.context import CONTEXT_LABEL, Context, RuleEntry
from semantic_db.store.names import export_indexes
from semantic_db.store.packed.directory import Directory
from semantic_db.store.packed.packing import pack
from semantic_db.store.packed.table import Table


def capture(context: Context, ops: Collection[str] | None) -> Image:
    chosen = [op for op in context.operators if ops is None or op in ops]
    tables, entries = _split(context, chosen)
    rules = [entry for entry in entries if (entry.op, entry.label) != ("", CONTEXT_LABEL)]
    directory, numbers = _compacted(context.known.packed(), tables.values(), rules)
    places = gather(numbers, context.known.packed().ids)
    stamps = _distinct_stamps(tables.values(), rules)
    image = Image(
        context.name if len(rules) < len(entries) else None,
        directory,
        {op: _renumbered(table, directory, numbers, stamps) for op, table in tables.items()},
        [
            RuleEntry(int(places[place]), int(stamps.searchsorted(stamp)), op, label, rule)
            for place, stamp, op, label, rule in sorted(rules)
        ],
        [
            (name, stars, rule)
            for stars, functions in context.functions.items()
            for name, rule in functions.items()
            if ops is None or name in ops
        ],
    )
    if image.tables:
        # The names are indexed as the reader will have them.
        as_loaded = Context(context.name)
        learn(as_loaded, image)
        image.name_indexes = dict(export_indexes(as_loaded))
    return image


def _split(context: Context, ops: list[str]) -> tuple[dict[str, Table], list[RuleEntry]]:
    """The tables of the large operators, and every other rule."""
    tables: dict[str, Table] = {}
    entries: list[RuleEntry] = []
    for op in ops:
        rules = pack(context, op) if context.is_large(op) else context.operators[op]
        entries += context.edit_entries(op, rules)
        table = rules.table
        if table and table.holders[0] == 0:
            entries.append(RuleEntry(0, int(table.stamps[0]), op, CONTEXT_LABEL, (table.kets(0),)))
            rest = slice(1, len(table))
            table = Table(
                table.directory, table.holders[rest], table.stamps[rest], table.rows[rest]
            )
        if table:
            tables[op] = table
    return tables, entries


def _compacted(
    old: Directory, tables: Collection[Table], rules: list[RuleEntry]
) -> tuple[Directory, Ints]:
    """The labels in use, holders first and in known order; and each old label's new number."""
    has_rule = np.zeros(len(old), np.bool_)
    has_rule[[0, *(entry.place for entry in rules)]] = True
    is_only_value = np.zeros(len(old.labels), np.bool_)
    for table in tables:
        has_rule[table.holders] = True
        is_only_value[table.rows.ids] = True
    holders = old.ids[has_rule]
    is_only_value[holders] = False
    kept = np.concatenate((holders, is_only_value.nonzero()[0]))
    numbers = np.full(len(old.labels), -1, np.int32)
    numbers[kept] = np.arange(len(kept), dtype=np.int32)
    return Directory.of(old.labels.take(kept), len(holders)), numbers


def _distinct_stamps(tables: Collection[Table], rules: list[RuleEntry]) -> Ints:
    """0 and the stamps in use. Stamps are saved as ranks, or each save and load would add up."""
    loose = np.array([0, *(entry.stamp for entry in rules)])
    stamps = np.sort(np.concatenate([loose, *(table.stamps for table in tables)]))
    return stamps[run_starts(stamps)]


def _renumbered(old: Table, directory: Directory, numbers: Ints, stamps: Ints) -> Table:
    rows = Rows(old.rows.offsets, gather(numbers, old.rows.ids), old.rows.coefficients)
    table = Table(directory, gather(numbers, old.subjects()), stamps.searchsorted(old.stamps), rows)
    if len(rows.ids) >= thresholds.PACKED_KETS:
        still_fits = old.searcher.index is not None and np.array_equal(rows.ids, old.rows.ids)
        table.searcher.index = old.searcher.index if still_fits else Index(rows)
    return table
