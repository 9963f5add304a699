"""The `.swb` snapshot, which docs/snapshot.md describes: contexts as images, and back."""

import io
from collections.abc import Collection

import numpy as np

from semantic_db import progress
from semantic_db.files.formats import Reading, Writing
from semantic_db.files.snapshot_container import opened, write_container
from semantic_db.files.snapshot_manifest import Image, ManifestReader, ManifestWriter
from semantic_db.kernels.arrays import Ints, gather, marks_of, run_starts
from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.rows import Rows
from semantic_db.search.themes import kept_themes
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.store.rules import RuleEntry
from semantic_db.store.table import Table, same_time


def read(reading: Reading) -> None:
    # Whatever can fail comes before the first rule is learned.
    machine = reading.machine
    with opened(reading.name, reading.file) as (contexts, arrays):
        images = list(map(ManifestReader(reading.name, machine.folder, arrays).context, contexts))
    for image in images:
        if image.name is not None:
            machine.knowledge.switch(image.name)
        _learn(machine.context, image)
        for op, headings in image.headings.items():
            machine.knowledge.set_item(machine.context.headings, op, headings)
        for op in image.operators_of_plain_labels():
            machine.warn_if_reserved(op)


def write(writing: Writing) -> None:
    manifest, contexts = ManifestWriter(), []
    for context in writing.contexts:
        with progress.task(f"saving {context.name}"):
            contexts.append(manifest.context(_capture(context, writing.ops)))
    write_container(writing.file, contexts, manifest.arrays)


def packed(table: Table) -> bytes:
    """The snapshot of one table, which must have no row for `context`."""
    holders = np.append(table.labels.intern_texts([CONTEXT_LABEL]), table.subjects)
    is_only_value = marks_of(table.rows.ids, len(table.labels))
    is_only_value[holders] = False
    labels, numbers = _chosen(table.labels, np.append(holders, is_only_value.nonzero()[0]))
    subjects, rows = gather(numbers, table.subjects), _translated(table.rows, numbers)
    own = Table(labels, subjects, subjects, same_time(1, len(table)), rows)
    manifest, file = ManifestWriter(), io.BytesIO()
    described = manifest.context(Image(None, labels, len(holders), {"": own}, [], []))
    write_container(file, [described], manifest.arrays)
    return file.getvalue()


def unpacked(name: str, data: bytes, labels: LabelTable) -> Table:
    """What `packed` was given, in the numbers of these labels. Its ordinals mean nothing."""
    with opened(name, io.BytesIO(data)) as ((described,), arrays):
        return ManifestReader(name, None, arrays).context(described).tables[""].numbered_by(labels)


def _learn(context: Context, image: Image) -> None:
    """It has the effect that loading the image's text would have."""
    adopts = context.known_count() == 1
    numbers = np.zeros(0, np.int32) if adopts else context.labels.intern(image.labels.spans())
    times = [int(table.times.max()) for table in image.tables.values()]
    latest = max([0, *times, *(entry.time for entry in image.rules)])
    with context.batch(numbers[: image.known], image.operators(), latest + 1) as start:
        if adopts:
            context.adopt(image.labels, image.known, image.tables)
        for op, table in () if adopts else image.tables.items():
            rows = _translated(table.rows, numbers)
            context.put_rows(op, gather(numbers, table.subjects), rows, times=start + table.times)
        for ordinal, time, op, label, rule in image.rules:
            # Times only order one label's rules, so they must agree with that label's rows.
            with context.backdated(time if adopts and ordinal else start + time):
                context.put(op, label, rule)
    for name, stars, rule in image.functions:
        context.put_function(name, stars, rule)
    for method, themes in image.themes.items():
        kept_themes(context)[method] = (
            themes if adopts else themes.renumbered(context.labels, numbers)
        )


def _capture(context: Context, ops: Collection[str] | None) -> Image:
    """The image has no label that the chosen rules lack."""
    tables, entries = _split(context, [x for x in context.operators() if ops is None or x in ops])
    rules = [entry for entry in entries if (entry.op, entry.label) != ("", CONTEXT_LABEL)]
    kept, known = _labels_in_use(context, tables.values(), rules)
    labels, numbers = _chosen(context.labels, kept)
    ordinals = gather(numbers, context.known_order().ids)
    times = _distinct_times(tables.values(), rules)
    return Image(
        context.name if len(rules) < len(entries) else None,
        labels,
        known,
        {op: _renumbered(table, labels, numbers, times) for op, table in tables.items()},
        [
            RuleEntry(int(ordinals[ordinal]), int(times.searchsorted(time)), op, label, rule)
            for ordinal, time, op, label, rule in sorted(rules)
        ],
        [(*key, rule) for key, rule in context.functions.items() if ops is None or key[0] in ops],
        {op: headings for op, headings in context.headings.items() if op in tables},
        {
            method: themes.renumbered(labels, numbers)
            for method, themes in kept_themes(context).items()
            if themes.labels is context.labels and tables.keys() >= set(themes.ops)
        },
    )


def _split(context: Context, ops: list[str]) -> tuple[dict[str, Table], list[RuleEntry]]:
    """The tables, and the rules that the format keeps out of them."""
    tables: dict[str, Table] = {}
    entries: list[RuleEntry] = []
    for op, table in context.tables(ops).items():
        entries += context.irregular(op)
        entries += table.where(table.ordinals == 0).entries(op)
        if rest := table.where(table.ordinals > 0):
            tables[op] = rest
    return tables, entries


def _labels_in_use(
    context: Context, tables: Collection[Table], rules: list[RuleEntry]
) -> tuple[Ints, int]:
    """Their numbers, with the holders first and in known order; and how many are holders."""
    known = context.known_order()
    has_rule = np.zeros(len(known), np.bool_)
    has_rule[[0, *(entry.ordinal for entry in rules)]] = True
    is_only_value = np.zeros(len(context.labels), np.bool_)
    for table in tables:
        has_rule[table.ordinals] = True
        is_only_value[table.rows.ids] = True
    holders = known.ids[has_rule]
    is_only_value[holders] = False
    return np.concatenate((holders, is_only_value.nonzero()[0])), len(holders)


def _distinct_times(tables: Collection[Table], rules: list[RuleEntry]) -> Ints:
    """0 and the times in use. Times are saved as ranks, or each save and load would add up."""
    loose = np.array([0, *(entry.time for entry in rules)])
    times = np.sort(np.concatenate([loose, *(table.times for table in tables)]))
    return times[run_starts(times)]


def _renumbered(old: Table, labels: LabelTable, numbers: Ints, times: Ints) -> Table:
    subjects, rows = gather(numbers, old.subjects), _translated(old.rows, numbers)
    return Table(labels, subjects, subjects, times.searchsorted(old.times), rows)


def _chosen(labels: LabelTable, kept: Ints) -> tuple[LabelTable, Ints]:
    """A table of these labels, and each old number's new one."""
    numbers = np.full(len(labels), -1, np.int32)
    numbers[kept] = np.arange(len(kept), dtype=np.int32)
    return labels.take(kept), numbers


def _translated(rows: Rows, numbers: Ints) -> Rows:
    return rows.with_ids(gather(numbers, rows.ids))
