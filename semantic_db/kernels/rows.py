"""Many superpositions as compressed sparse rows."""

from collections.abc import Callable, Sequence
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
    for_each,
    in_parallel,
    offsets_of,
)
from semantic_db.kernels.coefficients import (
    Coefficients,
    Sparse,
    between,
    compact,
    dense,
    end_to_end,
    in_runs,
    listed,
    remaining,
)
from semantic_db.kernels.native import SEED, core
from semantic_db.values.numbers import TOLERANCE

_MOST_REPEATED_KETS = 50_000_000


@dataclass(frozen=True)
class Rows:
    """Row i holds the label numbers `ids[offsets[i]:offsets[i + 1]]`, in their written order."""

    offsets: Ints
    ids: Ints
    stored: Coefficients = None

    @classmethod
    def of_single_kets(cls, ids: Ints, coefficients: Floats | None = None) -> "Rows":
        return cls(np.arange(len(ids) + 1), ids, coefficients)

    @classmethod
    def concatenate(cls, parts: Sequence["Rows"]) -> "Rows":
        if len(parts) == 1:
            return parts[0]
        return cls(
            offsets_of(np.concatenate([part.lengths() for part in parts])),
            np.concatenate([part.ids for part in parts]),
            end_to_end([part.stored for part in parts], [len(part.ids) for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def arrays(self) -> tuple[Ints, Ints]:
        """The offsets and the label numbers as the core takes them, converted only once."""
        assert self.offsets[-1] <= len(self.ids)
        return np.ascontiguousarray(self.offsets, np.int64), np.ascontiguousarray(
            self.ids, np.int32
        )

    def lengths(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    def weights(self) -> Floats:
        """Each ket's coefficient. It may take far more memory than the rows do."""
        return dense(self.stored, len(self.ids))

    @property
    def coefficients(self) -> Floats | None:
        """As `weights`, but None may stand for all 1."""
        return None if self.stored is None else self.weights()

    def are_finite(self) -> bool:
        return self.stored is None or bool(np.isfinite(listed(self.stored)).all())

    def are_positive(self) -> bool:
        return self.stored is None or bool((listed(self.stored) > 0).all())

    def with_ids(self, ids: Ints) -> "Rows":
        return Rows(self.offsets, ids, self.stored)

    def row_numbers(self) -> Ints:
        """For each ket, the row that holds it."""
        return np.arange(len(self), dtype=np.int32).repeat(self.lengths())

    def __getitem__(self, block: slice) -> "Rows":
        offsets = self.offsets[block.start : block.stop + 1]
        start, end = offsets.item(0), offsets.item(-1)
        offsets = offsets - start if start else offsets
        return Rows(offsets, self.ids[start:end], between(self.stored, start, end))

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
        old = np.ascontiguousarray(self.stored) if isinstance(self.stored, np.ndarray) else None
        weights = None if old is None else np.empty(len(ids))

        def copy(block: slice) -> None:
            at, own = offsets[block.start], chosen[block]
            targets = ids[at:], None if weights is None else weights[at:]
            core.take_rows(*self.arrays, old, own, len(own), *targets)

        for_each(copy, balanced_blocks(offsets, LONG_BLOCK))
        if isinstance(self.stored, Sparse):
            return Rows(offsets, ids, in_runs(self.stored, starts, offsets))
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
        np.subtract(self.offsets, offsets, out=offsets)
        return Rows(offsets, self.ids[kept], remaining(self.stored, kept, dropped))

    def joined(self, groups: Ints) -> "Rows":
        """Rows run together: new row i is the old rows from `groups[i]` up to `groups[i + 1]`."""
        return Rows(self.offsets[groups], self.ids, self.stored)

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
        offsets, ids = np.zeros(len(self.offsets), np.int64), np.empty(len(self.ids), np.int32)

        # Each part is written where it was, so that the threads share the cost of fresh memory.
        def merge(part: slice) -> Coefficients:
            ends, room = offsets[1:][part], ids[self.offsets[part.start] :]
            return self[part]._merge_into(ends, room, renumbering)

        stored, counts = list(in_parallel(merge, parts)), []
        for part in parts:
            old, new, count = self.offsets[part.start], offsets[part.start], offsets[part.stop]
            offsets[1:][part] += new
            ids[new : new + count] = ids[old : old + count]
            counts.append(count)
        return Rows(offsets, ids[: offsets[-1]], end_to_end(stored, counts))

    def by_key(self, names: Ints, keys: Ints | None, count: int) -> "Rows":
        """New row k, of `count`, names each row that has a label whose key is k, with its value.

        With no `keys` a label is its own.
        """
        parts = balanced_blocks(self.offsets, LONG_BLOCK)
        return by_key(self.__getitem__, parts, names, keys, count)

    def inverted(self, names: Ints, keys: Ints, count: int) -> tuple[Ints, "Rows"]:
        """The keys that some label has, ascending; and for each, those rows' names and values."""
        if len(self.ids) * SPARSE < count:
            held, ids = np.unique(keys[self.ids], return_inverse=True)
            return held, self.with_ids(ids).by_key(names, None, len(held))
        every = self.by_key(names, keys, count)
        held = np.empty(count, np.int32)
        kept = core.drop_empty_rows(every.offsets, count, held)
        return held[:kept], Rows(every.offsets[: kept + 1], every.ids, every.stored)

    def groups(self, count: int) -> Ints:
        """For each of `count` labels, the first that a chain of rows joins it to."""
        (offsets, ids), firsts = self.arrays, np.arange(count, dtype=np.int32)
        for part in balanced_blocks(offsets, LONG_BLOCK):
            core.join_labels(offsets[part.start :], ids, part.stop - part.start, firsts)
        core.settle_groups(firsts, count)
        return firsts

    def _has_repeats(self, part: slice) -> bool:
        offsets, ids = self.arrays
        seen = np.empty(4 * (offsets[part.stop] - offsets[part.start]), np.int32)
        return bool(
            core.has_repeats(offsets[part.start :], ids, part.stop - part.start, seen, SEED)
        )

    def _merge_into(self, ends: Ints, ids: Ints, renumbering: Ints | None) -> Coefficients:
        seen, weights = np.empty(4 * len(self.ids), np.int32), np.empty(len(self.ids))
        old, new = (*self.arrays, self.coefficients, len(self)), (ends, ids, weights)
        is_weighted = core.merge_rows(*old, renumbering, TOLERANCE, seen, SEED, *new)
        return compact(weights[: ends[-1]]) if is_weighted else None


def by_key(
    make: Callable[[slice], Rows], parts: list[slice], names: Ints, keys: Ints | None, count: int
) -> Rows:
    """`Rows.by_key` for rows that need never be held all at once. Each part is made twice."""
    # Counting fills it from 2, and placing then moves each end back to where a start belongs.
    bounds, is_weighted = np.zeros(count + 2, np.int64), False
    for rows in map(make, parts):
        core.count_keys(rows.ids, len(rows.ids), keys, bounds[2:])
        is_weighted |= rows.stored is not None
    total = bounds.cumsum(out=bounds)[-1]
    new = np.empty(total, np.int32), np.empty(total) if is_weighted else None
    for part in parts:
        old = *(rows := make(part)).arrays, rows.coefficients, names[part], len(rows)
        core.invert_rows(*old, keys, bounds[1:], *new)
    return Rows(bounds[:-1], *new)
