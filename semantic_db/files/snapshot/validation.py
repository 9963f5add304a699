"""What the code that uses a snapshot's parts takes for granted. A checksum cannot vouch for it.

Each check is a pass or two over an array, with no sort, and raises ValueError if it fails.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from semantic_db.files.snapshot.container import Array
from semantic_db.kernels.postings import Postings
from semantic_db.kernels.rows import Rows
from semantic_db.kernels.sw_text import check_utf8

# Far above any real stamp, and leaves room to add the clock.
STAMP_LIMIT = 1 << 48
_TIERS_IN_LAYOUT = 6


def require(*conditions: object) -> None:
    if not all(conditions):
        raise ValueError


def text(value: Any) -> str:
    """JSON can spell half a character, which does not encode."""
    str.encode(value)
    return str(value)


def whole(value: Any, start: int, stop: int) -> int:
    require(type(value) is int and start <= value < stop)
    return int(value)


def check_labels(buffer: Array, offsets: Array, keys: Array | None) -> None:
    require(buffer.dtype == np.uint8, offsets.dtype == np.int64)
    require(_are_offsets(offsets), offsets[-1] <= len(buffer))
    used = buffer[: offsets[-1]]
    check_utf8(used)
    starts = offsets[: offsets.searchsorted(len(used))]
    require((used.take(starts) & 0xC0 != 0x80).all())
    if keys is not None:
        require(keys.dtype == np.uint64, len(keys) == len(offsets) - 1, _rises(keys))
        require(keys.astype(np.uint32).max() < len(keys))


def check_table(places: Array, stamps: Array, rows: Rows, known: int, labels: int) -> None:
    require(places.dtype == rows.ids.dtype == np.int32)
    require(stamps.dtype == rows.offsets.dtype == np.int64)
    require(len(places) == len(stamps) == len(rows), _rises(places), _rises(rows.offsets))
    require(places[0] > 0, places[-1] < known, _within(stamps, 0, STAMP_LIMIT))
    require(rows.offsets[0] == 0, rows.offsets[-1] == len(rows.ids), _within(rows.ids, 0, labels))
    if (weights := rows.coefficients) is not None:
        require(weights.dtype == np.float64, len(weights) == len(rows.ids))
        require(np.isfinite(weights).all())


def check_index(index: Postings, rows: Rows) -> None:
    count, tiers = len(rows), _TIERS_IN_LAYOUT
    require(len(index.slot_rows) == count, _within(index.slot_rows, 0, count))
    require(len(index.tier_ends) == tiers, _within(index.tier_ends, 0, count + 1))
    require(len(index.lists), _within(index.lists, -1, max(len(index.bounds) - tiers, 0)))
    require(_are_offsets(index.bounds), index.bounds[-1] == len(index.slots) == len(index.values))
    require(_within(index.slots, 0, count), index.values.dtype == np.float64)
    require(index.values.min(initial=0) >= 0, index.values.max(initial=0) < 2)


def check_name_indexes(arrays: Mapping[str, Array], labels: int) -> None:
    from semantic_db.kernels.spelling import Signatures
    from semantic_db.search.names import FORMS

    for form in FORMS:
        own = Signatures(*(arrays[f"{form}_{field}"] for field in Signatures._fields))
        require([array.dtype for array in own] == [np.uint64, np.uint8, np.uint16])
        require(own.planes.shape[1] == own.size == len(own.totals) == labels, own.totals.all())


def _rises(numbers: Array) -> bool:
    return bool((numbers[1:] > numbers[:-1]).all())


def _are_offsets(numbers: Array) -> bool:
    never_fall = bool((numbers[1:] >= numbers[:-1]).all())
    return numbers.dtype == np.int64 and int(numbers[0]) == 0 and never_fall


def _within(numbers: Array, start: int, stop: int) -> bool:
    if numbers.dtype not in (np.int32, np.int64):
        return False
    return not len(numbers) or start <= int(numbers.min()) <= int(numbers.max()) < stop
