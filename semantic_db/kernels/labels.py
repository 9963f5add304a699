"""Labels as bytes in one buffer: spans of it, the table that numbers them, and orders of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semantic_db.kernels.arrays import (
    BLOCK,
    LONG_BLOCK,
    Bools,
    Bytes,
    Ints,
    blocks,
    for_each,
    gather,
    offsets_of,
    with_room,
)
from semantic_db.kernels.native import SEED, core, struct

# Reading every label for so many look-ups costs less than hashing them all would.
_FINDS_BY_READING = 16
_FULLEST = 3 / 4
_BYTES_PER_LABEL, MOST_EXPECTED_BYTES = 64, 1 << 27


@dataclass(frozen=True)
class Spans:
    buffer: Bytes
    starts: Ints
    lengths: Ints
    hashes: NDArray[np.uint32] | None = None

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Spans":
        encoded = [text.encode() for text in texts]
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        buffer = np.frombuffer(b"".join(encoded), np.uint8)
        return cls(buffer, offsets_of(lengths)[:-1], lengths)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: slice | Ints | Bools) -> "Spans":
        return Spans(self.buffer, self.starts[chosen], self.lengths[chosen])

    def texts(self) -> list[str]:
        view = self.buffer.data
        bounds = zip(self.starts.tolist(), (self.starts + self.lengths).tolist(), strict=True)
        return [str(view[start:end], "utf-8") for start, end in bounds]

    def hashed(self) -> "Spans":
        """Another thread can do this for the one that will number them."""
        if self.hashes is not None:
            return self
        hashes = np.empty(len(self), np.uint32)

        def fill(block: slice) -> None:
            own = self[block]
            core.hash_texts(own.buffer, own.starts, own.lengths, len(own), SEED, hashes[block])

        for_each(fill, blocks(len(self), LONG_BLOCK))
        return Spans(self.buffer, self.starts, self.lengths, hashes)

    def end_to_end(self) -> tuple[Bytes, Ints]:
        """The texts in a new buffer, and their offsets in it."""
        offsets = offsets_of(self.lengths)
        text = np.empty(offsets[-1], np.uint8)

        def copy(block: slice) -> None:
            own, target = self[block], text[offsets[block.start] :]
            core.join_texts(own.buffer, own.starts, own.lengths, len(own), target)

        for_each(copy, blocks(len(self)))
        return text, offsets

    def heads(self, size: int) -> NDArray[np.bytes_]:
        """The first bytes of each text. None may have fewer."""
        text, _ = Spans(self.buffer, self.starts, np.full(len(self), size)).end_to_end()
        return text.view(f"S{size}")

    def start_with(self, prefix: str) -> Bools:
        wanted = prefix.encode()
        found: Bools = self.lengths >= len(wanted)
        if wanted:
            found[found] = self[found].heads(len(wanted)) == wanted
        return found


class LabelTable:
    """Labels end to end in one buffer. It only grows, so a number never changes its meaning."""

    def __init__(self) -> None:
        text = np.empty(1, np.uint8)
        # Replaced whole, so that Ctrl-C cannot leave it half grown.
        self._table = struct("Labels", text=text, offsets=np.zeros(1, np.int64), seed=SEED)
        self._finds_by_reading = 0
        # What a search for names has built from the labels.
        self.indexes: dict[Any, Any] = {}

    @classmethod
    def of(cls, buffer: Bytes, offsets: Ints) -> "LabelTable":
        """A table that takes over distinct labels which already lie end to end."""
        table = cls()
        if len(offsets) > 1:
            # What lies past the last label may be another's, and so is no spare room.
            text = buffer[: offsets[-1]] if offsets[-1] else table.buffer
            count = len(offsets) - 1
            table._table = struct("Labels", text=text, offsets=offsets, count=count, seed=SEED)
        return table

    def __reduce__(self) -> tuple[Any, tuple[Bytes, Ints]]:
        return LabelTable.of, (self.text_in_use.copy(), self.offsets.copy())

    @property
    def buffer(self) -> Bytes:
        """It may have spare room at its end."""
        buffer: Bytes = self._table.arrays["text"]
        return buffer

    @property
    def offsets(self) -> Ints:
        offsets: Ints = self._table.arrays["offsets"][: self._table.count + 1]
        return offsets

    @property
    def text_in_use(self) -> Bytes:
        return self.buffer[: self.offsets[-1]]

    def __len__(self) -> int:
        return int(self._table.count)

    def take(self, ids: Ints) -> "LabelTable":
        """A new table of these distinct labels, numbered in this order."""
        return LabelTable.of(*self.spans(ids).end_to_end())

    def spans(self, ids: Ints | slice = slice(None)) -> Spans:
        if not isinstance(ids, slice):
            ids = ids.astype(np.intp, copy=False)
        offsets = self.offsets
        starts = offsets[:-1][ids]
        return Spans(self.buffer, starts, offsets[1:][ids] - starts)

    def text(self, number: int) -> str:
        start, end = self.offsets.data[number : number + 2]
        return str(self.buffer.data[start:end], "utf-8")

    def texts(self, ids: Ints) -> list[str]:
        return self.spans(ids).texts()

    def find(self, label: str) -> int:
        """The label's number, or -1."""
        wanted = label.encode()
        if not self._table.slot_bits:
            self._finds_by_reading += 1
            if self._finds_by_reading <= _FINDS_BY_READING:
                return int(core.find_by_reading(self._table, wanted, len(wanted)))
            self._make_room(0, 0)
        return int(core.find(self._table, wanted, len(wanted)))

    def find_all(self, labels: Iterable[str]) -> Ints:
        return np.array([self.find(label) for label in labels], np.int32)

    def intern_texts(self, labels: Iterable[str]) -> Ints:
        return self.intern(Spans.of(labels))

    def intern(self, spans: Spans, into: Ints | None = None) -> Ints:
        """The number of each text. New ones are numbered in order of first mention."""
        ids = np.empty(len(spans), np.int32) if into is None else into[: len(spans)]
        done, hashes = 0, spans.hashed().hashes
        assert hashes is not None
        while done < len(spans):
            own = spans[done : done + BLOCK]
            # The core stops at a text that it has no room for.
            self._make_room(len(own), own.lengths.item(0))
            texts = own.buffer, own.starts, own.lengths, hashes[done:]
            done += core.intern(self._table, *texts, len(own), ids[done:])
        return ids

    def translated(self, other: "LabelTable", ids: Ints) -> Ints:
        """This table's numbers for those of another. It gains the labels that it lacks."""
        if other is self:
            return ids
        if len(ids) <= len(other):
            return self.intern(other.spans(ids))
        return gather(self.intern(other.spans()), ids)

    def expect(self, size: int) -> None:
        """Guess the room for a `.sw` text of this size, which saves growing many times."""
        size = min(size, MOST_EXPECTED_BYTES)
        self._make_room(size // _BYTES_PER_LABEL, size // 2)

    def _make_room(self, count: int, size: int) -> None:
        """For so many more labels, of so many bytes together."""
        old = self._table
        bits = max(int((old.count + count) / _FULLEST + 1).bit_length(), old.slot_bits)
        text = with_room(old.arrays["text"], self.offsets.item(-1), size)
        offsets = with_room(old.arrays["offsets"], old.count + 1, count)
        is_same = text is old.arrays["text"] and offsets is old.arrays["offsets"]
        if bits == old.slot_bits and is_same:
            return
        slots = old.arrays["slots"] if bits == old.slot_bits else np.zeros(1 << bits, np.uint64)
        arrays = {"text": text, "offsets": offsets, "slots": slots}
        sizes = {"count": old.count, "slot_bits": bits, "text_room": len(text)}
        new = struct("Labels", **arrays, **sizes, seed=SEED)
        for block in () if old.slot_bits else blocks(old.count):
            core.hash_labels(new, block.start, block.stop)
        for block in blocks(1 << old.slot_bits, LONG_BLOCK) if 0 < old.slot_bits < bits else ():
            core.move_slots(new, old.arrays["slots"][block], block.stop - block.start)
        self._table = new


class Numbering:
    """Some label numbers in an order, in which the place of each is its *ordinal*."""

    def __init__(self, ids: Ints, ordinals: Ints) -> None:
        self.ids = self._room = ids
        # By label number, with -1 for none. The last is spare, and stands for all later labels.
        self._ordinals = ordinals

    @classmethod
    def of_first(cls, count: int) -> "Numbering":
        """The first labels, each with its own number as its ordinal."""
        ordinals = np.arange(count + 1, dtype=np.int32)
        ordinals[-1] = -1
        return cls(ordinals[:-1], ordinals)

    def __len__(self) -> int:
        return len(self.ids)

    def ordinal(self, number: int) -> int:
        return self._ordinals.item(number) if number < len(self._ordinals) else -1

    def ordinals_of(self, ids: Ints) -> Ints:
        return gather(self.by_label(ids), ids)

    def extend(self, ids: Ints) -> None:
        """Put those of the labels that are new at the end, in order of first mention."""
        ordinals = self.by_label(ids)
        # The core writes one number past the last that it admits.
        self._room = with_room(self._room, len(self), min(len(ids), len(ordinals)) + 1)
        for block in blocks(len(ids), LONG_BLOCK):
            own, count = ids[block], len(self)
            try:
                added = core.admit(own, len(own), ordinals, count, self._room[count:])
                self.ids = self._room[: count + added]
            except BaseException:
                # Ctrl-C may have come between the two.
                ordinals[ordinals >= len(self)] = -1
                raise

    def cut_back(self, count: int) -> "Numbering":
        return Numbering(self.ids[:count], np.where(self._ordinals < count, self._ordinals, -1))

    def replaced(self, old: int, new: int) -> "Numbering":
        ids, ordinals = self.ids.copy(), self.by_label(np.array([new])).copy()
        ids[ordinals[old]] = new
        ordinals[[old, new]] = -1, ordinals[old]
        return Numbering(ids, ordinals)

    def by_label(self, ids: Ints) -> Ints:
        """The ordinal of each label number, as far as the largest of these."""
        missing = int(ids.max(initial=-1)) + 2 - len(self._ordinals)
        if missing > 0:
            spare = np.full(max(missing, len(self._ordinals) // 4), -1, np.int32)
            self._ordinals = np.concatenate((self._ordinals, spare))
        return self._ordinals
