"""Grids of cells, frames of points, patches of pictures, and shapes."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import product

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Count, Natural, Number, Op, Text
from semantic_db.evaluator.registry import operator
from semantic_db.limits import check_size
from semantic_db.output import Output
from semantic_db.results.tables import Grid
from semantic_db.values.kets import (
    Kets,
    Value,
    add_up,
    each_ket,
    first_label,
    flatten,
    ket,
    sequence,
)
from semantic_db.values.labels import SEPARATOR, split_value
from semantic_db.values.numbers import read_number, tidy_form

_PREFIX = "grid: "
# How many rows down and columns across each neighbour is.
_DIRECTIONS = {
    "N": (-1, 0),
    "NE": (-1, 1),
    "E": (0, 1),
    "SE": (1, 1),
    "S": (1, 0),
    "SW": (1, -1),
    "W": (0, -1),
    "NW": (-1, -1),
}
# A number of rows and a number of columns, or a row and a column.
Pair = tuple[int, int]


@operator("learn-map", on="none")
def learn_map(machine: Machine, height: Count, width: Count, op: Op = "value") -> Kets:
    """Learn a grid of cells `|grid: row: column>`, both counted from 1.

    Each cell gets `|0>` for `op`, by default `value`, and its neighbours as `N`, `NE`, `E`, `SE`,
    `S`, `SW`, `W` and `NW`.

    sa: learn-map[2,3]
    |learn-map>
    sa: NE |grid: 2: 1>
    |grid: 1: 2>
    """
    learn_cells(machine, height, width, op, first=1)
    return {"learn-map": 1.0}


@operator("learn-grid", on="none")
def learn_grid(machine: Machine, width: Count, height: Count, op: Op = "value") -> Kets:
    """Do as `learn-map` does, with the width first, and rows and columns counted from 0.

    sa: learn-grid[3,2]
    |learn-grid>
    sa: NE |grid: 1: 0>
    |grid: 0: 1>
    """
    learn_cells(machine, height, width, op, first=0)
    return {"learn-grid": 1.0}


def learn_cells(machine: Machine, height: int, width: int, op: str, first: int) -> None:
    """Rows and columns are counted from `first`."""
    check_size(height * width * (1 + len(_DIRECTIONS)), "this grid")
    cells = {at: ket(_cell(at, _PREFIX)) for at in _coordinates((height, width), (first, first))}
    zero = ket("0")
    for (row, column), cell in cells.items():
        label = first_label(cell)
        machine.learn(op, label, zero)
        for direction, (down, across) in _DIRECTIONS.items():
            if neighbour := cells.get((row + down, column + across)):
                machine.learn(direction, label, neighbour)


def _cell(at: Pair, prefix: str = "") -> str:
    return f"{prefix}{at[0]}: {at[1]}"


def _content(machine: Machine, op: str, cell: str) -> str | float:
    label, coefficient = next(each_ket(machine.apply_to(op, cell)), ("", 1.0))
    return coefficient if label == " " else 0.0 if label == "0" else label


@operator("display-map", on="none")
def display_map(
    machine: Machine, height: Count, width: Count, op: Op = "value", zero: Text = " "
) -> Kets:
    """Print what `op`, by default `value`, says of each cell of a `learn-map` grid.

    A 0 is shown as `zero`, by default a space. The cell that `current |cell>` names is `###`.

    sa: learn-map[2,3]
    |learn-map>
    sa: value |grid: 1: 2> => |7>
    sa: current |cell> => |grid: 2: 3>
    sa: display-map[2,3,value,"."]
    h: 2
    w: 3
    1     .  7  .
    2     .  .###
    |display-map>
    """
    check_size(height * width, "this grid")
    current = first_label(machine.apply_to("current", "cell"))
    labels = (_cell(at, _PREFIX) for at in _coordinates((height, width), (1, 1)))
    cells = ["###" if cell == current else _content(machine, op, cell) for cell in labels]
    machine.output.show(Grid(_rows(cells, width), "map", zero))
    return {"display-map": 1.0}


@operator("display-grid", on="none")
def display_grid(
    machine: Machine,
    width: Count,
    height: Count,
    op: Op = "value",
    zero: Text = ".",
    prefix: Text = _PREFIX,
) -> Kets:
    """Print what `op`, by default `value`, says of each cell of a `learn-grid` grid.

    A 0 is shown as `zero`, by default a dot. The cell that `location |ant>` names shows
    `the |ant>`. The cells' labels start with `prefix`, by default `grid: `.

    sa: learn-grid[2,1]
    |learn-grid>
    sa: value |grid: 0: 1> => |7>
    sa: display-grid[2,1]
    width:  2
    height: 1
          0   1
    0     .   7
    |display-grid>
    """
    check_size(height * width, "this grid")
    ant = first_label(machine.apply_to("location", "ant"))

    def content(cell: str) -> str | float:
        if cell == ant:
            return first_label(machine.apply_to("the", "ant"))
        return _content(machine, op, cell)

    cells = [content(_cell(at, prefix)) for at in _coordinates((height, width))]
    machine.output.show(Grid(_rows(cells, width), "grid", zero))
    return {"display-grid": 1.0}


@operator("random-frame", on="none")
def random_frame(machine: Machine, width: Count, height: Count, points: Natural) -> Kets:
    """Pick different points `|x: y>` at random, with both numbers counted from 0.

    sa: ket-sort random-frame[2,1,2]
    |0: 0> + |1: 0>
    """
    check_size(points, "this frame")
    if points > width * height:
        raise EvaluationError(f"a frame of {width} by {height} cannot hold {points} points")
    picked = machine.random.sample(range(width * height), points)
    return {f"{index % width}: {index // width}": 1.0 for index in picked}


@operator("display-frame", on="sp")
def display_frame(machine: Machine, kets: Kets, width: Count, height: Count) -> Kets:
    """Draw the points `|x: y>` of the input, with `|0: 0>` at the top left.

    sa: display-frame[3,2] (|0: 0> + |2: 1>)
    #..
    ..#
    |display-frame>
    """
    check_size(width * height, "this frame")
    points = set(map(read_point, kets))
    cells = ["#" if (x, y) in points else "." for y in range(height) for x in range(width)]
    machine.output.show(Grid(_rows(cells, width), "frame"))
    return {"display-frame": 1.0}


def read_point(label: str) -> Pair:
    first, _, second = label.partition(SEPARATOR)
    x, y = read_number(first), read_number(second)
    if not isinstance(x, int) or not isinstance(y, int):
        raise EvaluationError(f"|{label}> is not a point: two whole numbers, such as |3: 0>")
    return x, y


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
    numbers = [kets.get(_cell(at), 0.0) for at in _coordinates((height, width))]
    return _print_cells(machine.output, numbers, width)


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
    """Do the same, moving the window `stride` cells at a time.

    sa: spatch-map[4,2,2,1,sprint] (|a> . |b> . |c> . |d>)
    |a> . |b>
    |c> . |d>
    2|patches>
    """

    def window(corner: Pair) -> Value:
        indices = (
            row * row_length + column for row, column in _coordinates((height, width), corner)
        )
        return sequence(value[index] if index < len(value) else {} for index in indices)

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
    """Do the same, moving the window `stride` cells at a time.

    sa: patch-map[4,1,2,2,1,sprint] 5|0: 1>
    0|0: 0> + 5|0: 1>
    0|0: 0> + 0|0: 1>
    2|patches>
    """
    image, size = flatten(value), (height, width)

    def window(corner: Pair) -> Value:
        cells = zip(_coordinates(size), _coordinates(size, corner), strict=True)
        return ({_cell(inside): image.get(_cell(at), 0.0) for inside, at in cells},)

    return _visit(machine, op, (rows, columns), size, stride, window)


def _visit(
    machine: Machine, op: str, whole: Pair, size: Pair, stride: int, window: Callable[[Pair], Value]
) -> Kets:
    down, across = ((room - side) // stride + 1 for room, side in zip(whole, size, strict=True))
    if down < 1 or across < 1:
        return {}
    check_size(size[0] * size[1], "this window")
    check_size(down * across, "this list of windows")
    for row, column in _coordinates((down, across)):
        machine.apply(op, window((row * stride, column * stride)))
    return {"patches": float(down * across)}


def _coordinates(size: Pair, corner: Pair = (0, 0)) -> Iterable[Pair]:
    (height, width), (top, left) = size, corner
    return product(range(top, top + height), range(left, left + width))


def _rows(cells: Sequence[str | float], width: int) -> tuple[tuple[str | float, ...], ...]:
    return tuple(tuple(cells[start : start + width]) for start in range(0, len(cells), width))


def _print_cells(output: Output, cells: Sequence[str | float], width: int) -> Kets:
    output.show(Grid(_rows(cells, width), "patch"))
    return {"patch": 1.0}


@operator("digit2sp", on="seq")
def digit2sp(value: Value, least: Natural) -> Kets | Value:
    """Describe a figure of points `|x: y>` by the detours that walking along it takes.

    For each other point that is `least` or more king's moves away, a point gives
    `|x: y: extra moves>`. A figure in several pieces is returned unchanged.

    sa: digit2sp[2] (|0: 0> + |1: 1> + |2: 0>)
    |0: 0: 0> + |2: 0: 0>
    """
    kets = flatten(value)
    points = {label: read_point(label) for label in kets}
    figure = set(points.values())
    if not figure or len(_moves_from(min(figure), figure)) < len(figure):
        return value
    check_size(len(points) ** 2, "this figure's list of pairs")

    def detours() -> Iterator[tuple[str, float]]:
        for label, coefficient in kets.items():
            x, y = points[label]
            moves = _moves_from((x, y), figure)
            for other, (u, v) in points.items():
                if other != label and (distance := max(abs(x - u), abs(y - v))) >= least:
                    yield f"{label}: {moves[u, v] - distance}", coefficient

    return add_up(detours())


def _moves_from(start: Pair, figure: Collection[Pair]) -> dict[Pair, int]:
    moves, reached = {start: 0}, [start]
    for x, y in reached:
        for point in product((x - 1, x, x + 1), (y - 1, y, y + 1)):
            if point in figure and point not in moves:
                moves[point] = moves[x, y] + 1
                reached.append(point)
    return moves


@operator("seq-arc-encoder", on="seq")
def seq_arc_encoder(
    value: Value, t1: Number, t2: Number, t3: Number, t4: Number, blur: Natural
) -> Value:
    """Scale the four numbers of an arc, and spread each over the whole numbers within `blur`.

    The fourth is an angle in degrees, and wraps round. Any other length of input is unchanged.

    sa: seq-arc-encoder[1,1,0.5,1,1] (|1> . |5> . |20> . |180>)
    |0> + |1> + |2> . |4> + |5> + |6> . |9> + |10> + |11> . |179> + |180> + |-179>
    """
    if len(value) != 4:
        return value
    check_size(sum(map(len, value)) * (2 * blur + 1), "this encoding")

    def wrapped(angle: int) -> Number:
        if angle > 180 * t4:
            return angle - 360 * t4
        return angle + 360 * t4 if angle < -179 * t4 else angle

    def spread(kets: Kets, factor: Number, is_angle: bool) -> Iterator[tuple[str, float]]:
        for label, coefficient in kets.items():
            category, text = split_value(label)
            if (number := read_number(text)) is None:
                yield label, coefficient
                continue
            # Rounded first, or 100 times 0.29 would be cut to 28.
            centre = int(round(factor * number, 9))
            for near in range(centre - blur, centre + blur + 1):
                yield category + tidy_form(wrapped(near) if is_angle else near), coefficient

    factors = enumerate((t1, t2, t3, t4))
    return tuple(add_up(spread(value[at], factor, is_angle=at == 3)) for at, factor in factors)
