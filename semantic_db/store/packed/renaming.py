"""Renaming a label in arrays, by its number."""

import numpy as np

from semantic_db.kernels.labels import LabelTable
from semantic_db.kernels.rows import Rows
from semantic_db.store.packed.directory import Directory
from semantic_db.store.packed.kets import PackedKets
from semantic_db.store.packed.table import Table
from semantic_db.values.kets import Kets, overflow


def with_place_handed_over(directory: Directory, old: str, new: str) -> Directory:
    """A copy in which `new`, which has no place, has that of `old`."""
    copy = Directory()
    copy.labels = directory.labels
    numbers = copy.labels.intern_texts([old, new])
    place = directory.places_of(numbers)[0]
    copy.ids, copy.places = directory.ids.copy(), directory.places.copy()
    copy.ids[place] = numbers[1]
    copy.places[numbers] = -1, place
    return copy


def renamed_table(
    table: Table, hidden: bytearray, directory: Directory, old: str, new: str
) -> Table:
    """The table over this directory. It shares its rows if none that counts mentions `old`."""
    rows = _renamed_rows(directory.labels, table.rows, hidden, old, new)
    renamed = Table(directory, table.holders, table.stamps, rows)
    if rows is table.rows:
        renamed.searcher = table.searcher
    return renamed


def renamed_kets(kets: Kets, old: str, new: str) -> Kets:
    """The same object, unless it mentions `old`."""
    assert isinstance(kets, PackedKets)
    row = Rows(np.array([0, len(kets)]), kets.ids, kets.coefficients)
    renamed = _renamed_rows(kets.labels, row, bytearray(1), old, new)
    return kets if renamed is row else PackedKets(kets.labels, renamed.ids, renamed.coefficients)


def _renamed_rows(labels: LabelTable, rows: Rows, hidden: bytearray, old: str, new: str) -> Rows:
    mentions = (rows.ids == labels.find(old)).nonzero()[0]
    is_hidden = np.frombuffer(hidden, np.bool_)[rows.offsets.searchsorted(mentions, "right") - 1]
    if is_hidden.all():
        return rows
    number = labels.intern_texts([new])[0]
    ids = rows.ids.copy()
    ids[mentions[~is_hidden]] = number
    renamed = Rows(rows.offsets, ids, rows.coefficients).merged((ids == number).nonzero()[0])
    if renamed.coefficients is not None and not np.isfinite(renamed.coefficients).all():
        raise overflow()
    return renamed
