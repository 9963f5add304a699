"""Many texts as one array of code points: `values.spelling` for all of them at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from semantic_db.kernels.arrays import Bools, Floats, Ints, offsets_of, ranges, sums_by
from semantic_db.values.similarity import SCORE_GRID
from semantic_db.values.spelling import GRAM_SIZES, fold_letter

_CODE_BITS = 21
_SPACE = ord(" ")
_ASCII = 128


@dataclass(frozen=True)
class Letters:
    codes: Ints
    lengths: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Letters":
        codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<i4")
        return cls(codes, np.fromiter(map(len, texts), np.int64, len(texts)))

    @classmethod
    def padded(cls, texts: Sequence[str]) -> "Letters":
        """The `padded` form of each text."""
        spaced = cls.of([f" {text} " for text in texts])._folded()
        starts = offsets_of(spaced.lengths)[:-1]
        is_kept = spaced.codes != _SPACE
        is_kept[1:] |= is_kept[:-1].copy()
        is_kept[starts] = True
        return cls(spaced.codes[is_kept], np.add.reduceat(is_kept, starts, dtype=np.int64))

    def __len__(self) -> int:
        return len(self.lengths)

    def owners(self) -> Ints:
        """The text that each code point is in."""
        return np.arange(len(self)).repeat(self.lengths)

    def gram_totals(self) -> Ints:
        totals: Ints = np.sum([np.maximum(self.lengths - n + 1, 0) for n in GRAM_SIZES], axis=0)
        return totals

    def grams(self) -> Iterator[tuple[Ints, Ints]]:
        """For each size, a number for every n-gram, which no other has, and the text it is in."""
        owners = self.owners()
        grams = letters = self.codes.astype(np.int64) + 1
        yield grams, owners
        for size in GRAM_SIZES[1:]:
            grams = grams[:-1] << _CODE_BITS | letters[size - 1 :]
            is_whole = owners[: len(grams)] == owners[size - 1 :]
            yield grams[is_whole], owners[: len(grams)][is_whole]

    def scores(self, query: "Letters") -> Floats:
        """What `gram_scorer` gives each text, for a query of one text that is not empty."""
        shared = np.zeros(len(self))
        size, totals = int(query.gram_totals()[0]), self.gram_totals()
        for (own, _), (grams, owners) in zip(query.grams(), self.grams(), strict=True):
            wanted, wanted_counts = np.unique(own, return_counts=True)
            at = np.isin(grams, wanted, kind="sort" if len(wanted) > 64 else None).nonzero()[0]
            pairs = owners[at] * len(wanted) + wanted.searchsorted(grams[at])
            pairs, counts = np.unique(pairs, return_counts=True)
            texts, which = np.divmod(pairs, len(wanted))
            terms = np.minimum(wanted_counts[which] * totals[texts], counts * size)
            shared += sums_by(texts, terms, len(self))
        shared /= size * np.maximum(totals, 1)
        return np.round(shared * SCORE_GRID) / SCORE_GRID

    def contain(self, part: str) -> Bools:
        """Whether each text has this part, which is not empty."""
        at = (self.codes[: max(len(self.codes) - len(part) + 1, 0)] == ord(part[0])).nonzero()[0]
        for step, letter in enumerate(part):
            if len(at):
                at = at[self.codes[at + step] == ord(letter)]
        ends = self.lengths.cumsum()
        texts = ends.searchsorted(at, "right")
        found = np.zeros(len(self), np.bool_)
        found[texts[at + len(part) <= ends[texts]]] = True
        return found

    def _folded(self) -> "Letters":
        is_other = self.codes >= _ASCII
        others, other_rows = np.unique(self.codes[is_other], return_inverse=True)
        table = Letters.of([*_FOLDED_ASCII, *map(fold_letter, map(chr, others.tolist()))])
        rows = self.codes.astype(np.intp)
        rows[is_other] = other_rows + _ASCII
        if (table.lengths == 1).all():
            return Letters(table.codes.take(rows), self.lengths)
        sizes = table.lengths.take(rows)
        codes = table.codes.take(ranges(offsets_of(table.lengths).take(rows), sizes))
        return Letters(codes, np.add.reduceat(sizes, offsets_of(self.lengths)[:-1]))


_FOLDED_ASCII = [fold_letter(chr(code)) for code in range(_ASCII)]
