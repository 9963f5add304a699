"""A bar chart of a superposition, as text, SVG or PNG."""

from collections.abc import Iterator
from heapq import nlargest
from html import escape
from typing import NamedTuple

from semantic_db.errors import EvaluationError
from semantic_db.output import Output
from semantic_db.pictures.graphviz import FONT, render
from semantic_db.pictures.text import quoted, short_number, shortened
from semantic_db.text.columns import columns_of
from semantic_db.values.kets import Kets

MOST_BARS = 40

_LABEL_COLUMNS, _BAR_COLUMNS = 36, 30
# In points. Text is not measured, so a column has the room of a fairly wide letter.
_ROW, _BAR, _SPAN, _COLUMN, _GAP, _FONT_SIZE = 20, 14, 320, 7.5, 6, 12
_POSITIVE, _NEGATIVE, _INK = "#3b6ea5", "#b5542a", "#30343b"


class _Box(NamedTuple):
    """A filled rectangle, or with `text` the room for it. `y` is its middle."""

    x: float
    y: float
    width: float
    height: float
    colour: str = _INK
    text: str | None = None
    ends_right: bool = False


class BarChart:
    """The kets in their own order. Of too many, those farthest from zero."""

    EXTENSIONS = (".svg", ".png")

    def __init__(self, kets: Kets) -> None:
        if not kets:
            raise EvaluationError("there are no kets to plot")
        largest = nlargest(MOST_BARS, enumerate(kets.items()), key=lambda each: abs(each[1][1]))
        terms = [term for _, term in sorted(largest)]
        self._labels = [shortened(label, _LABEL_COLUMNS) for label, _ in terms]
        self._numbers = [short_number(number) for _, number in terms]
        scale = abs(largest[0][1][1]) or 1.0
        sizes = [number / scale for _, number in terms]
        low, high = min(0, *sizes), max(0, *sizes)
        # As shares of the whole span: the bars' signed lengths, and where they start.
        self._lengths = [size / (high - low or 1) for size in sizes]
        self._zero = -low / (high - low or 1)
        is_cut = len(kets) > MOST_BARS
        self.caption = f"showing the {MOST_BARS} largest of {len(kets):,} kets" * is_cut
        self.notes = [self.caption] * is_cut

    def lines(self, output: Output) -> Iterator[str]:
        label_width, number_width = (
            max(map(output.width, self._labels)),
            max(map(len, self._numbers)),
        )
        left = round(self._zero * _BAR_COLUMNS)
        for label, number, length in zip(self._labels, self._numbers, self._lengths, strict=True):
            bar = "█" * round(abs(length) * _BAR_COLUMNS)
            bars = f"{bar:>{left}}│" if length < 0 else f"{'':{left}}│{bar}"
            gap = " " * (label_width - output.width(label))
            yield f"{label}{gap}  {number:>{number_width}} {bars}"

    def svg(self) -> str:
        boxes = self._boxes()
        width = max(box.x + box.width for box in boxes) + _GAP
        height = max(box.y for box in boxes) + _ROW
        size = f'width="{width:.0f}pt" height="{height}pt" viewBox="0 0 {width:.0f} {height}"'
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{FONT}" '
                f'font-size="{_FONT_SIZE}">',
                '<rect width="100%" height="100%" fill="white"/>',
                *map(_as_svg, boxes),
                "</svg>\n",
            ]
        )

    _repr_svg_ = svg

    def image(self, extension: str) -> bytes:
        if extension == ".svg":
            return self.svg().encode()
        # Graphviz only paints: every box has its place already.
        lines = [
            "graph chart { graph [pad=0.15]",
            f'node [shape=box, fixedsize=true, margin=0, penwidth=0, fontname="{FONT}"]',
            *(f"n{number} [{_as_dot(box)}]" for number, box in enumerate(self._boxes())),
            "}",
        ]
        return render("\n".join(lines), extension, "-Kneato", "-n", f"-Nfontsize={_FONT_SIZE}")

    def _boxes(self) -> list[_Box]:
        label_room = (max(map(columns_of, self._labels)) + 2) * _COLUMN
        number_room = (max(map(len, self._numbers)) + 1) * _COLUMN
        axis = label_room + number_room + 2 * _GAP + self._zero * _SPAN
        boxes, y = [], 0
        for label, number, length in zip(self._labels, self._numbers, self._lengths, strict=True):
            y += _ROW
            boxes.append(_Box(0, y, label_room, _ROW, text=label, ends_right=True))
            boxes.append(_Box(label_room, y, number_room + _GAP, _ROW, "#5f6673", number, True))
            if length:
                colour = _POSITIVE if length > 0 else _NEGATIVE
                start = axis + min(length, 0) * _SPAN
                boxes.append(_Box(start, y, abs(length) * _SPAN, _BAR, colour))
        boxes.append(_Box(axis - 0.5, (y + _ROW) / 2, 1, y))
        if self.caption:
            room = len(self.caption) * _COLUMN
            boxes.append(_Box(label_room, y + _ROW + _GAP, room, _ROW, "#5f6673", self.caption))
        return boxes


def _as_svg(box: _Box) -> str:
    x, y, width, height, colour, text, ends_right = box
    if text is None:
        place = f'x="{x:.1f}" y="{y - height / 2}" width="{width:.1f}" height="{height}"'
        return f'<rect {place} fill="{colour}"/>'
    place = f'x="{x + width}" text-anchor="end"' if ends_right else f'x="{x}"'
    return f'<text {place} y="{y + _FONT_SIZE / 3}" fill="{colour}">{escape(text)}</text>'


def _as_dot(box: _Box) -> str:
    x, y, width, height, colour, text, ends_right = box
    place = f'pos="{x + width / 2:.2f},{-y}", width={width / 72:.4f}, height={height / 72:.4f}'
    if text is None:
        return f'{place}, label="", style=filled, fillcolor="{colour}"'
    side = r'"\r"' if ends_right else r'"\l"'
    return f'{place}, shape=plaintext, fontcolor="{colour}", label={quoted(text)} + {side}'
