"""Grids: maps of cells that know their neighbours, and frames of points."""

from collections.abc import Callable, Iterable
from itertools import product

from semantic_db.errors import EvaluationError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import Count, Natural, Op, Text
from semantic_db.evaluator.registry import operator
from semantic_db.layout import right_aligned
from semantic_db.limits import check_size
from semantic_db.values.kets import Kets, each_ket, first_label, ket
from semantic_db.values.labels import SEPARATOR
from semantic_db.values.numbers import read_number, short_coefficient, tidy_coefficient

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
    places = product(range(first, first + height), range(first, first + width))
    cells = {place: ket(_cell(*place)) for place in places}
    zero = ket("0")
    for (row, column), cell in cells.items():
        label = first_label(cell)
        machine.learn(op, label, zero)
        for direction, (down, across) in _DIRECTIONS.items():
            if neighbour := cells.get((row + down, column + across)):
                machine.learn(direction, label, neighbour)


def _cell(row: int, column: int, prefix: str = _PREFIX) -> str:
    return f"{prefix}{row}: {column}"


def _cell_text(
    machine: Machine, op: str, cell: str, zero: str, form: Callable[[float], str]
) -> str:
    label, coefficient = next(each_ket(machine.apply_to(op, cell)), ("", 1.0))
    text = form(coefficient) if label == " " else label
    return zero if text == "0" else text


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
    output = machine.output
    current = first_label(machine.apply_to("current", "cell"))

    def shown(cell: str) -> str:
        if cell == current:
            return "###"
        return right_aligned(output, _cell_text(machine, op, cell, zero, short_coefficient), 3)

    lines = [
        f"{row:<4}" + "".join([shown(_cell(row, column)) for column in range(1, width + 1)])
        for row in range(1, height + 1)
    ]
    output.print_lines([f"h: {height}", f"w: {width}", *lines])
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

    def shown(cell: str) -> str:
        if cell == ant:
            return first_label(machine.apply_to("the", "ant"))
        return _cell_text(machine, op, cell, zero, tidy_coefficient)

    def line(heading: str, cells: Iterable[str]) -> str:
        return f"{heading:<3}" + "".join([right_aligned(machine.output, x, 4) for x in cells])

    rows = [
        line(str(row), [shown(_cell(row, column, prefix)) for column in range(width)])
        for row in range(height)
    ]
    numbers = line("", map(str, range(width)))
    machine.output.print_lines([f"width:  {width}", f"height: {height}", "", numbers, "", *rows])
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
    return {f"{place % width}: {place // width}": 1.0 for place in picked}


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
    machine.output.print_lines(
        "".join(["#" if (x, y) in points else "." for x in range(width)]) for y in range(height)
    )
    return {"display-frame": 1.0}


def read_point(label: str) -> tuple[int, int]:
    first, _, second = label.partition(SEPARATOR)
    x, y = read_number(first), read_number(second)
    if not isinstance(x, int) or not isinstance(y, int):
        raise EvaluationError(f"|{label}> is not a point: two whole numbers, such as |3: 0>")
    return x, y
