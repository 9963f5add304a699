"""Describing shapes so that similar ones get similar values."""

from collections.abc import Collection, Iterator
from itertools import product

from semantic_db.evaluator.parameters import Natural, Number
from semantic_db.evaluator.registry import operator
from semantic_db.limits import check_size
from semantic_db.operators.grids import read_point
from semantic_db.values.kets import Kets, Value, add_up, flatten
from semantic_db.values.labels import split_value
from semantic_db.values.numbers import read_number, tidy_form

Point = tuple[int, int]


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


def _moves_from(start: Point, figure: Collection[Point]) -> dict[Point, int]:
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
