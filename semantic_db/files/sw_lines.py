"""The bytes of a `.sw` file as lines: finding statements in them, and putting edits in."""

import re
from bisect import bisect_left, bisect_right
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from semantic_db.errors import Line
from semantic_db.files.sw_outline import Outline, Passage
from semantic_db.kernels.arrays import Ints, blocks, in_parallel
from semantic_db.syntax.lines import BLANKS, Entry, continues_body, ends_file, is_blank
from semantic_db.syntax.parser import parse
from semantic_db.syntax.tokens import EXIT
from semantic_db.syntax.tree import Statement
from semantic_db.values.labels import ESCAPE

# Searching the text for each of so many labels is quicker than reading every line.
MOST_SEARCHED_LABELS = 8
_ESCAPE = re.compile(ESCAPE.pattern.encode())
_BLOCK_BYTES = 1 << 20
# A comment that is not indented ends a body, and does nothing else.
_END_OF_BODY = b"--"


class Splice(NamedTuple):
    """New text in place of the lines from `start` up to `end`. Each of its lines ends in `\\n`."""

    start: int
    end: int
    text: bytes = b""
    # Its outline, counted from its own first line.
    passage: Passage | None = None


class SourceText:
    """Lines are numbered from 0."""

    def __init__(self, name: str, data: bytes, outline: Outline) -> None:
        self.name, self.outline, self._data = name, outline, data
        self._mark = BOM_UTF8 if data.startswith(BOM_UTF8) else b""
        array = np.frombuffer(data, np.uint8)
        breaks = in_parallel(
            lambda part: np.flatnonzero(array[part] == ord("\n")) + (part.start + 1),
            blocks(len(data), _BLOCK_BYTES),
        )
        self._lacks_last_break = len(data) > len(self._mark) and not data.endswith(b"\n")
        last = np.full(int(self._lacks_last_break), len(data))
        self._starts = np.concatenate([[len(self._mark)], *breaks, last])
        self._passage_starts = [each.start for each in outline.passages]
        self._count = len(self._starts) - 1
        may_exit = np.isin(array[self._starts[:-1]], list(f"{BLANKS}{EXIT[0]}".encode()))
        exits = (x for x in self._among(may_exit.nonzero()[0], EXIT) if not self.passage_at(x))
        # Nothing is read from this line on.
        self.end = next((x for x in exits if ends_file(self.line(x))), self._count)

    def line(self, number: int) -> str:
        return str(self._lines(number, number + 1), "utf-8").removesuffix("\n").rstrip("\r")

    def statement(self, start: int, end: int) -> Statement:
        head, *body = (Line(self.name, x + 1, self.line(x)) for x in range(start, end))
        return parse(Entry(head, tuple(body)))

    def passage_at(self, number: int) -> Passage | None:
        at = bisect_right(self._passage_starts, number) - 1
        passages = self.outline.passages
        return passages[at] if at >= 0 and number < passages[at].end else None

    def lines_to_search(self, labels: Collection[str]) -> Iterator[int]:
        """Those outside every passage that may mention one of the labels, in order."""
        numbers: Iterable[int] = range(self.end)
        if len(labels) <= MOST_SEARCHED_LABELS:
            found = {x for label in labels for x in self._lines_with(f"|{label}>".encode())}
            # Any character of a label may be written as an escape.
            found.update(x for x in self._lines_with(b"<") if _ESCAPE.search(self._lines(x, x + 1)))
            numbers = sorted(x for x in found if x < self.end)
        return (number for number in numbers if not self.passage_at(number))

    def spliced(self, splices: list[Splice]) -> tuple[list[bytes | memoryview], Outline]:
        """The new text in pieces, and its outline. The splices are in order."""
        pieces: list[bytes | memoryview] = [self._mark]
        passages: list[Passage] = []
        # How many old lines have been passed, and how many new ones there are.
        done = count = 0
        is_body_open = False
        for start, end, text, own in [*splices, Splice(self._count, self._count)]:
            line_break = self._line_break(start)
            if filled := self._filled(done, start):
                if is_body_open and continues_body(self.line(filled[0])):
                    pieces.append(_END_OF_BODY + line_break)
                    count += 1
                is_body_open = bool((last := self.passage_at(filled[1])) and last.has_body)
            kept = slice(*(bisect_left(self._passage_starts, x) for x in (done, start)))
            passages += [_moved(each, count - done) for each in self.outline.passages[kept]]
            pieces.append(self._lines(done, start))
            count += start - done
            if text:
                pieces += [line_break] * (self._lacks_last_break and done < start == self._count)
                if is_body_open and text.startswith((b"  ", b"\t")):
                    pieces.append(_END_OF_BODY + line_break)
                    count += 1
                passages += [_moved(own, count)] if own else []
                is_body_open = bool(own and own.has_body)
                pieces.append(text if line_break == b"\n" else text.replace(b"\n", line_break))
                count += text.count(b"\n")
            done = end
        start, end, text, _ = splices[-1]
        if self._lacks_last_break and text and start < end == self._count:
            pieces[-2] = bytes(pieces[-2]).rstrip(b"\r\n")
        return pieces, Outline(self.outline.first_context, passages)

    def above(self, number: int, floor: int, is_skipped: Callable[[str], bool]) -> int:
        """Where the run of such lines starts that ends just above this one."""
        while number > floor and not self.passage_at(number - 1):
            if not is_skipped(self.line(number - 1)):
                break
            number -= 1
        return number

    def _lines(self, start: int, end: int) -> memoryview:
        return memoryview(self._data)[self._starts[start] : self._starts[end]]

    def _lines_with(self, text: bytes) -> Iterator[int]:
        at = 0
        while (at := self._data.find(text, at)) >= 0:
            number = int(self._starts.searchsorted(at, "right")) - 1
            yield number
            at = int(self._starts[number + 1])

    def _among(self, numbers: Ints, text: str) -> Iterator[int]:
        """Those of these lines that have the text."""
        find, wanted = self._data.find, text.encode()
        bounds = self._starts[numbers].tolist(), self._starts[numbers + 1].tolist()
        for number, start, end in zip(numbers.tolist(), *bounds, strict=True):
            if find(wanted, start, end) >= 0:
                yield number

    def _filled(self, start: int, end: int) -> tuple[int, int] | None:
        """The first and the last of these lines that are not blank."""
        first = next((x for x in range(start, end) if not is_blank(self.line(x))), None)
        return None if first is None else (first, self.above(end, first, is_blank) - 1)

    def _line_break(self, number: int) -> bytes:
        """That of this line, or of the last one that has any."""
        number = min(number, self._count - 1 - self._lacks_last_break)
        has_return = number >= 0 and self._data.endswith(b"\r\n", 0, self._starts[number + 1])
        return b"\r\n" if has_return else b"\n"


def _moved(passage: Passage, shift: int) -> Passage:
    return passage._replace(start=passage.start + shift, end=passage.end + shift)
