"""Many superpositions as compressed sparse rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from semantic_db.kernels.arrays import (
    LONG_BLOCK,
    SPARSE,
    Bools,
    Floats,
    Ints,
    balanced_blocks,
    blocks,
    for_each,
    in_parallel,
    offsets_of,
)
from semantic_db.kernels.native import SEED, core
from semantic_db.values.numbers import TOLERANCE

_MOST_REPEATED_KETS = 50_000_000


@dataclass(frozen=True)
class Rows:
    """Row i holds the label numbers `ids[offsets[i]:offsets[i + 1]]`, in their written order.

    `coefficients` runs beside `ids`, and is None when they are all 1.
    """

    offsets: Ints
    ids: Ints
    coefficients: Floats | None = None

    @classmethod
    def of_single_kets(cls, ids: Ints, coefficients: Floats | None = None) -> "Rows":
        return cls(np.arange(len(ids) + 1), ids, coefficients)

    @classmethod
    def concatenate(cls, parts: Sequence["Rows"]) -> "Rows":
        if len(parts) == 1:
            return parts[0]
        weighted = any(part.coefficients is not None for part in parts)
        return cls(
            offsets_of(np.concatenate([part.lengths() for part in parts])),
            np.concatenate([part.ids for part in parts]),
            np.concatenate([part.weights() for part in parts]) if weighted else None,
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def arrays(self) -> tuple[Ints, Ints, Floats | None]:
        """As the core takes them, so that they are converted only once."""
        weights = self.coefficients
        assert self.offsets[-1] <= len(self.ids)
        return (
            np.ascontiguousarray(self.offsets, np.int64),
            np.ascontiguousarray(self.ids, np.int32),
            None if weights is None else np.ascontiguousarray(weights, np.float64),
        )

    def lengths(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    def weights(self) -> Floats:
        return np.ones(len(self.ids)) if self.coefficients is None else self.coefficients

    def row_numbers(self) -> Ints:
        """For each ket, the row that holds it."""
        return np.arange(len(self), dtype=np.int32).repeat(self.lengths())

    def __getitem__(self, block: slice) -> "Rows":
        offsets = self.offsets[block.start : block.stop + 1]
        return self._with_kets(offsets - offsets[0], slice(offsets[0], offsets[-1]))

    def take(self, chosen: Ints) -> "Rows":
        """The chosen rows, in that order. Row -1 is empty."""
        if (
            len(chosen) == len(self)
            and (chosen[:1] == 0).all()
            and (chosen[1:] > chosen[:-1]).all()
        ):
            return self
        starts = self.offsets[chosen]
        lengths = np.maximum(self.offsets[chosen + 1] - starts, 0)
        offsets = offsets_of(lengths)
        ids = np.empty(offsets[-1], np.int32)
        weights = None if self.coefficients is None else np.empty(len(ids))

        def copy(block: slice) -> None:
            at, own = offsets[block.start], chosen[block]
            targets = ids[at:], None if weights is None else weights[at:]
            core.take_rows(*self.arrays, own, len(own), *targets)

        for_each(copy, balanced_blocks(offsets, LONG_BLOCK))
        return Rows(offsets, ids, weights)

    def take_within_reason(self, chosen: Ints) -> "Rows":
        """As `take`, but an OverflowError if repeated rows would fill the memory."""
        # Distinct rows cannot hold more than all of them do.
        if not (chosen[1:] > chosen[:-1]).all():
            held = chosen[chosen >= 0]
            size = (self.offsets[held + 1] - self.offsets[held]).sum()
            if size > max(_MOST_REPEATED_KETS, len(self.ids)):
                raise OverflowError
        return self.take(chosen)

    def where(self, chosen: Bools) -> "Rows":
        return self if chosen.all() else self.take(chosen.nonzero()[0])

    def filled(self) -> Bools:
        """Which rows have a ket."""
        return self.offsets[1:] > self.offsets[:-1]

    def keeping(self, kept: Bools) -> "Rows":
        """The same rows with only some of their kets."""
        dropped = (~kept).nonzero()[0]
        if not len(dropped):
            return self
        offsets = np.bincount(self.offsets.searchsorted(dropped, "right"), None, len(self.offsets))
        offsets.cumsum(out=offsets)
        return self._with_kets(np.subtract(self.offsets, offsets, out=offsets), kept)

    def joined(self, groups: Ints) -> "Rows":
        """Rows run together: new row i is the old rows from `groups[i]` up to `groups[i + 1]`."""
        return Rows(self.offsets[groups], self.ids, self.coefficients)

    def scaled(self, factors: Floats | float | None) -> "Rows":
        """Multiplied by one factor, or by one for each row."""
        if factors is None:
            return self
        if isinstance(factors, np.ndarray):
            factors = factors.repeat(self.lengths())
        with np.errstate(over="ignore", invalid="ignore"):
            return Rows(self.offsets, self.ids, self.weights() * factors)

    def merged(self, renumbering: Ints | None = None) -> "Rows":
        """With each row's repeats of a label added into its first mention.

        If there is a `renumbering`, each label number goes through it first, and -1 drops the ket.
        """
        parts = balanced_blocks(self.offsets, LONG_BLOCK)
        if renumbering is None and not any(in_parallel(self._has_repeats, parts)):
            return self
        old_offsets, *kets = self.arrays
        offsets = np.zeros(len(old_offsets), np.int64)
        ids, weights = np.empty(len(self.ids), np.int32), np.empty(len(self.ids))

        def merge(part: slice) -> bool:
            old = old_offsets[part.start :], *kets, part.stop - part.start
            seen, new = self._room_for_a_row(part), (offsets[part.start + 1 :], ids, weights)
            return bool(core.merge_rows(*old, renumbering, TOLERANCE, seen, SEED, *new))

        is_weighted = False
        for part, has_weights in zip(parts, in_parallel(merge, parts), strict=True):
            is_weighted |= has_weights
            # Each part starts where it did, and now moves up to the one before.
            if gap := old_offsets[part.start] - offsets[part.start]:
                own = slice(old_offsets[part.start], offsets[part.stop])
                offsets[part.start + 1 : part.stop + 1] -= gap
                for array in (ids, weights):
                    array[own.start - gap : own.stop - gap] = array[own]
        return Rows(offsets, ids[: offsets[-1]], weights[: offsets[-1]] if is_weighted else None)

    def by_key(
        self, names: Ints, keys: Ints | None, count: int, order: Ints | None = None
    ) -> "Rows":
        """New row k, of `count`, names each row that has a label whose key is k, with its value.

        With no `keys` a label is its own. Rows are taken in `order`, and `names` runs beside that.
        """
        offsets, ids, values = self.arrays
        # Counting fills it from 2, and placing then moves each end back to where a start belongs.
        bounds = np.zeros(count + 2, np.int64)
        for block in blocks(len(ids), LONG_BLOCK):
            core.count_keys(ids[block], block.stop - block.start, keys, bounds[2:])
        bounds.cumsum(out=bounds)
        new = np.empty(len(ids), np.int32), None if values is None else np.empty(len(ids))
        work = offsets if order is None else offsets_of(self.lengths()[order])
        for part in balanced_blocks(work, LONG_BLOCK):
            own = (offsets[part.start :], None) if order is None else (offsets, order[part])
            size = part.stop - part.start
            core.invert_rows(own[0], ids, values, own[1], names[part], size, keys, bounds[1:], *new)
        return Rows(bounds[:-1], *new)

    def inverted(self, names: Ints, keys: Ints, count: int) -> tuple[Ints, "Rows"]:
        """The keys that some label has, ascending; and for each, those rows' names and values."""
        if len(self.ids) * SPARSE < count:
            held, ids = np.unique(keys[self.ids], return_inverse=True)
            return held, Rows(self.offsets, ids, self.coefficients).by_key(names, None, len(held))
        every = self.by_key(names, keys, count)
        held = np.empty(count, np.int32)
        kept = core.drop_empty_rows(every.offsets, count, held)
        return held[:kept], Rows(every.offsets[: kept + 1], every.ids, every.coefficients)

    def groups(self, count: int) -> Ints:
        """For each of `count` labels, the first that a chain of rows joins it to."""
        (offsets, ids, _), firsts = self.arrays, np.arange(count, dtype=np.int32)
        for part in balanced_blocks(offsets, LONG_BLOCK):
            core.join_labels(offsets[part.start :], ids, part.stop - part.start, firsts)
        core.settle_groups(firsts, count)
        return firsts

    def _has_repeats(self, part: slice) -> bool:
        offsets, ids, _ = self.arrays
        count, seen = part.stop - part.start, self._room_for_a_row(part)
        return bool(core.has_repeats(offsets[part.start :], ids, count, seen, SEED))

    def _room_for_a_row(self, part: slice) -> Ints:
        return np.empty(4 * (self.offsets[part.stop] - self.offsets[part.start]), np.int32)

    def _with_kets(self, offsets: Ints, chosen: slice | Ints | Bools) -> "Rows":
        coefficients = None if self.coefficients is None else self.coefficients[chosen]
        return Rows(offsets, self.ids[chosen], coefficients)
