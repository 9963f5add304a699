"""Many superpositions as compressed sparse rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from semantic_db.kernels.arrays import (
    Bools,
    Floats,
    Ints,
    balanced_blocks,
    in_parallel,
    net_sums,
    offsets_of,
    ranges,
    run_starts,
    stable_sort,
)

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
        return self._with_kets(offsets_of(lengths), ranges(starts, lengths))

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

    def merged(self, suspects: Ints | None = None) -> "Rows":
        """With each row's repeats of a label added into its first mention.

        `suspects`, if given, lists in ascending order the only kets that can be repeats.
        """
        if suspects is None:
            found = in_parallel(self._in_rows_with_repeats, balanced_blocks(self.offsets))
            suspects = np.concatenate([np.zeros(0, np.int64), *found])
        if not len(suspects):
            return self
        rows = self.offsets.searchsorted(suspects, "right")
        ids, order = stable_sort(self.ids[suspects])
        runs = run_starts(ids.astype(np.int64) << 32 | rows[order])
        if len(runs) == len(suspects):
            return self
        order = suspects[order]
        run_of = np.arange(len(runs)).repeat(np.diff(runs, append=len(order)))
        terms = None if self.coefficients is None else self.coefficients[order]
        sums = net_sums(run_of, terms, len(runs))
        repeats = np.sort(np.delete(order, runs))
        kept = np.ones(len(self.ids), np.bool_)
        kept[repeats] = False
        merged = self.keeping(kept)
        weights = merged.weights()
        weights[order[runs] - repeats.searchsorted(order[runs])] = sums
        return Rows(merged.offsets, merged.ids, weights)

    def _in_rows_with_repeats(self, block: slice) -> Ints:
        part = self[block]
        keys = (np.arange(len(part)) << 32).repeat(part.lengths())
        keys |= part.ids
        keys.sort()
        rows = keys[1:][keys[1:] == keys[:-1]] >> 32
        rows = rows[run_starts(rows)] + block.start
        return ranges(self.offsets[rows], self.offsets[rows + 1] - self.offsets[rows])

    def _with_kets(self, offsets: Ints, chosen: slice | Ints | Bools) -> "Rows":
        coefficients = None if self.coefficients is None else self.coefficients[chosen]
        return Rows(offsets, self.ids[chosen], coefficients)
