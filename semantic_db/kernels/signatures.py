"""A row of bits for each text, which rules most texts out of a search by letter n-grams.

Each n-gram sets one bit. A bit that only one of two texts has stands for at least one n-gram
that the other lacks, so counting such bits bounds their score from above.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from semantic_db.kernels.arrays import Bools, Bytes, Floats, Ints, blocks
from semantic_db.kernels.labels import Words
from semantic_db.kernels.letters import Letters

_WORDS = 4
# One short of all the bits, so that a count of them fits in a byte.
_USED_BITS = 64 * _WORDS - 1
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_LONGEST = np.iinfo(np.uint16).max
# More than float32 can lose in a division.
_ROUNDING = 1e-6
_FIRST_STEP = 0.04
_OUT_OF_REACH = 2.0


class Signatures(NamedTuple):
    # Word w of every text's bits, for each w in turn.
    words: Words
    # How many bits each text has set, or 0 if it is too long for `totals`, which voids its bound.
    bits: Bytes
    # How many n-grams each text has, and at least 1.
    totals: NDArray[np.uint16]

    @classmethod
    def of(cls, texts: Letters) -> "Signatures":
        is_set = np.zeros(len(texts) * 64 * _WORDS, np.bool_)
        for grams, owners in texts.grams():
            hashes = grams.view(np.uint64) * _MULTIPLIER
            hashes ^= hashes >> np.uint64(32)
            hashes *= _MULTIPLIER
            hashes >>= np.uint64(32)
            is_set[(hashes.view(np.int64) * _USED_BITS >> 32) + owners * (64 * _WORDS)] = True
        words = np.packbits(is_set).view("<u8").reshape(-1, _WORDS).T.copy()
        totals = texts.gram_totals()
        bits = np.bitwise_count(words).sum(axis=0, dtype=np.uint8) * (totals <= _LONGEST)
        return cls(words.reshape(-1), bits, totals.clip(1, _LONGEST).astype(np.uint16))

    @classmethod
    def joined(cls, parts: Sequence["Signatures"]) -> "Signatures":
        return cls(
            np.concatenate([part.planes for part in parts], axis=1).reshape(-1),
            np.concatenate([part.bits for part in parts]),
            np.concatenate([part.totals for part in parts]),
        )

    @property
    def size(self) -> int:
        return len(self.bits)

    @property
    def planes(self) -> Words:
        return self.words.reshape(_WORDS, -1)

    def may_contain(self, parts: Letters) -> Bools:
        """False for the texts that cannot have all these parts."""
        wanted = np.bitwise_or.reduce(Signatures.of(parts).planes, axis=1)
        found = np.empty(self.size, np.bool_)
        for block in blocks(self.size):
            found[block] = self._shared_bits(wanted, block) == np.bitwise_count(wanted).sum()
        return found

    def shortfalls(self, query: Letters) -> NDArray[np.float32]:
        """How far below 1 each text's score must be, at the least."""
        wanted = Signatures.of(query).words
        bits, total = np.uint8(np.bitwise_count(wanted).sum()), np.float32(query.gram_totals()[0])
        result = np.empty(self.size, np.float32)
        for block in blocks(self.size):
            shared = self._shared_bits(wanted, block)
            own = np.subtract(self.bits[block], shared, dtype=np.float32)
            own /= self.totals[block]
            np.maximum(own, (bits - shared) / total, out=result[block])
            result[block][shared == 0] = _OUT_OF_REACH
        return result

    def _shared_bits(self, wanted: Words, block: slice) -> Bytes:
        shared = np.zeros(block.stop - block.start, np.uint8)
        for plane, word in zip(self.planes, wanted, strict=True):
            shared += np.bitwise_count(plane[block] & word)
        return shared


def best_scores(
    shortfalls: NDArray[np.float32], score: Callable[[Ints], Floats], count: int, floor: float
) -> tuple[Ints, Floats]:
    """Score texts, most promising first, until no other can reach the floor or the best `count`."""
    numbers: Ints = np.zeros(0, np.intp)
    scores = np.zeros(0)
    done, step = -1.0, _FIRST_STEP
    limit = float(shortfalls.min())
    while done < (furthest := 1 - floor + _ROUNDING):
        limit = min(limit + step, furthest)
        band = (shortfalls <= limit).nonzero()[0]
        band = band[shortfalls[band] > done]
        numbers, scores = np.append(numbers, band), np.append(scores, score(band))
        if len(scores) >= count:
            floor = max(floor, float(np.partition(scores, -count)[-count]))
        numbers, scores = numbers[scores >= floor], scores[scores >= floor]
        done, step = limit, step * 1.25
    return numbers, scores
