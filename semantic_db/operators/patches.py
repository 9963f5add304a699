"""Patches: small pictures, held as a sequence of cells or as a sum of `|row: column>` kets."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Count, Op
from semantic_db.evaluator.registry import operator
from semantic_db.layout import left_aligned
from semantic_db.limits import check_size
from semantic_db.output import Output
from semantic_db.values.kets import Kets, Value, flatten, sequence
from semantic_db.values.numbers import tidy_coefficient

_NARROWEST_CELL = 3

# A number of rows and a number of columns, or a row and a column.
Pair = tuple[int, int]


@operator("sdisplay-patch", on="seq", aliases=["display-patch"])
def sdisplay_patch(machine: Machine, value: Value, width: Count) -> Kets:
    """Print the first label of each position, `width` to a line.

    sa: sdisplay-patch[2] (|a> . |b> . |c>)
    a  b
    c
    |patch>
    """
    return _print_cells(machine.output, [next(iter(kets), "") for kets in value], width)


@operator("display-patch", on="seq")
def display_patch(machine: Machine, value: Value, width: Count, height: Count) -> Kets:
    """Print the coefficient of each `|row: column>`, counted from 0. A 0 is left blank.

    sa: display-patch[2,2] (3|0: 0> + 0.5|1: 1>)
    3
        0.5
    |patch>
    """
    if not (kets := flatten(value)):
        return {}
    check_size(width * height, "this patch")
    numbers = (tidy_coefficient(kets.get(_label(place), 0)) for place in _places((height, width)))
    return _print_cells(machine.output, ["" if text == "0" else text for text in numbers], width)


@operator("spatch-map", on="seq", aliases=["patch-map"])
def spatch_map(
    machine: Machine, value: Value, row_length: Count, width: Count, height: Count, op: Op
) -> Kets:
    """Cut a sequence into rows, and apply `op`, for its effects, to each window of this size.

    A window is a sequence, row by row. The result counts the windows.

    sa: spatch-map[2,1,2,sprint] (|a> . |b> . |c> . |d>)
    |a> . |c>
    |b> . |d>
    2|patches>
    """
    return spatch_map_by(machine, value, row_length, 1, width, height, op)


@operator("spatch-map", on="seq")
def spatch_map_by(
    machine: Machine,
    value: Value,
    row_length: Count,
    stride: Count,
    width: Count,
    height: Count,
    op: Op,
) -> Kets:
    """Do the same, moving the window `stride` places at a time.

    sa: spatch-map[4,2,2,1,sprint] (|a> . |b> . |c> . |d>)
    |a> . |b>
    |c> . |d>
    2|patches>
    """

    def window(corner: Pair) -> Value:
        places = (row * row_length + column for row, column in _places((height, width), corner))
        return sequence(value[place] if place < len(value) else {} for place in places)

    rows = -(-len(value) // row_length)
    return _visit(machine, op, (rows, row_length), (height, width), stride, window)


@operator("patch-map", on="seq")
def patch_map(
    machine: Machine, value: Value, columns: Count, rows: Count, width: Count, height: Count, op: Op
) -> Kets:
    """Apply `op`, for its effects, to each window of an image made of `|row: column>` kets.

    A window holds all its cells, counted from `|0: 0>`. The result counts the windows.

    sa: patch-map[3,1,2,1,sprint] 5|0: 1>
    0|0: 0> + 5|0: 1>
    5|0: 0> + 0|0: 1>
    2|patches>
    """
    return patch_map_by(machine, value, columns, rows, 1, width, height, op)


@operator("patch-map", on="seq")
def patch_map_by(
    machine: Machine,
    value: Value,
    columns: Count,
    rows: Count,
    stride: Count,
    width: Count,
    height: Count,
    op: Op,
) -> Kets:
    """Do the same, moving the window `stride` places at a time.

    sa: patch-map[4,1,2,2,1,sprint] 5|0: 1>
    0|0: 0> + 5|0: 1>
    0|0: 0> + 0|0: 1>
    2|patches>
    """
    image, size = flatten(value), (height, width)

    def window(corner: Pair) -> Value:
        cells = zip(_places(size), _places(size, corner), strict=True)
        return ({_label(inside): image.get(_label(place), 0.0) for inside, place in cells},)

    return _visit(machine, op, (rows, columns), size, stride, window)


def _visit(
    machine: Machine, op: str, whole: Pair, size: Pair, stride: int, window: Callable[[Pair], Value]
) -> Kets:
    down, across = ((room - side) // stride + 1 for room, side in zip(whole, size, strict=True))
    if down < 1 or across < 1:
        return {}
    check_size(size[0] * size[1], "this window")
    check_size(down * across, "this list of windows")
    for row, column in _places((down, across)):
        machine.apply(op, window((row * stride, column * stride)))
    return {"patches": float(down * across)}


def _places(size: Pair, corner: Pair = (0, 0)) -> Iterable[Pair]:
    (height, width), (top, left) = size, corner
    return product(range(top, top + height), range(left, left + width))


def _label(place: Pair) -> str:
    return f"{place[0]}: {place[1]}"


def _print_cells(output: Output, cells: Sequence[str], per_line: int) -> Kets:
    room = max(max(map(output.width, cells), default=0) + 1, _NARROWEST_CELL)
    output.print_lines(
        "".join([left_aligned(output, cell, room) for cell in cells[start : start + per_line]])
        for start in range(0, len(cells), per_line)
    )
    return {"patch": 1.0}
