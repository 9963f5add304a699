"""Keeping computed values within the limits, so that one which doubles soon meets an error."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from semantic_db.errors import EvaluationError
from semantic_db.limits import MAX_CHARACTERS, MAX_GENERATED_KETS, MAX_LABEL_LENGTH, MAX_POSITIONS

# A value's *weight* is in characters. No value that is lighter than MAX_CHARACTERS has too many
# kets or positions, so while one grows a single running total says when to look at it.
KET_WEIGHT = MAX_CHARACTERS // MAX_GENERATED_KETS
POSITION_WEIGHT = MAX_CHARACTERS // MAX_POSITIONS
# Near a limit, kets that merge would otherwise make for a look after each one.
_LEAST_ROOM = MAX_CHARACTERS // 32
_LABELS_PER_LOOK = 32

Positions = Sequence[Mapping[str, float]]


def check_label(length: int) -> None:
    if length > MAX_LABEL_LENGTH:
        raise EvaluationError(f"a label would have more than {MAX_LABEL_LENGTH:,} characters")


def check_extent(positions: int = 0, kets: int = 0, characters: int = 0) -> None:
    """Refuse a value of this size. Call it first where one step can multiply a size."""
    if positions > MAX_POSITIONS:
        raise EvaluationError(f"a sequence would have more than {MAX_POSITIONS:,} positions")
    if kets > MAX_GENERATED_KETS:
        raise EvaluationError(f"a value would hold more than {MAX_GENERATED_KETS:,} kets")
    if characters > MAX_CHARACTERS:
        raise EvaluationError(
            f"the labels of a value would have more than {MAX_CHARACTERS:,} characters in all"
        )


def weight_of(value: Positions) -> int:
    """Lazy kets count for nothing: they are the numbers of labels that are there already."""
    weight = POSITION_WEIGHT * len(value)
    for kets in value:
        if type(kets) is dict:
            weight += sum(map(len, kets), KET_WEIGHT * len(kets))
    return weight


def room_after(value: Positions) -> int:
    """Refuse a value that is past a limit, or say what weight it may gain before another look."""
    check_extent(len(value))
    plain = [kets for kets in value if type(kets) is dict]
    check_extent(kets=(count := sum(map(len, plain))))
    check_extent(characters=(characters := sum([sum(map(len, kets)) for kets in plain])))
    used = max(POSITION_WEIGHT * len(value), KET_WEIGHT * count, characters)
    return max(MAX_CHARACTERS - used, _LEAST_ROOM)


def check_value(value: Positions) -> None:
    """Its labels too, one by one."""
    if weight_of(value) > MAX_LABEL_LENGTH:
        room_after(value)
        check_label(max([max(map(len, x)) for x in value if type(x) is dict and x], default=0))


def checked_labels(labels: Iterable[str]) -> list[str]:
    """The labels for one value. It stops taking them as soon as they pass a limit."""
    labels, characters = iter(labels), 0
    found: list[str] = []
    while some := list(islice(labels, _LABELS_PER_LOOK)):
        characters += (more := sum(map(len, some)))
        if more > MAX_LABEL_LENGTH or characters > MAX_CHARACTERS:
            check_label(max(map(len, some)))
            check_extent(characters=characters)
        found += some
    return found


def checked_positions(positions: Iterable[Mapping[str, float]]) -> list[Mapping[str, float]]:
    """The same for the positions of a sequence."""
    found, room = [], MAX_CHARACTERS
    for kets in positions:
        found.append(kets)
        if (room := room - weight_of((kets,))) < 0:
            room = room_after(found)
    return found
