"""What a browser shows of the knowledge. Each name has its side, and any title as its text."""

from collections.abc import Sequence
from typing import NamedTuple

from semantic_db.search.sides import Name


class Item(NamedTuple):
    name: Name
    coefficient: float = 1.0
    # Its place in a sequence, from 1. It is 0 in a superposition.
    position: int = 0


class Group(NamedTuple):
    """One operator's part of a list: some of its `total` items, or the text of a stored rule."""

    op: str
    is_inward: bool
    total: int
    items: Sequence[Item]
    text: str = ""


class Contrast(NamedTuple):
    """What two names both have by one operator and direction, and what only one of them has."""

    both: Group
    first: Group
    second: Group


class OperatorSize(NamedTuple):
    op: str
    rules: int
    kets: int


class Overview(NamedTuple):
    # Each with its number of rules.
    contexts: dict[str, int]
    operators: list[OperatorSize]
    names: int
    # The best-connected names of each side, with their numbers of links.
    starts: list[Item]


class Place(NamedTuple):
    name: Name
    x: float
    y: float
    # Its place among the map's values, or -1.
    colour: int


class Map(NamedTuple):
    """Some of `total` names, the best-connected first."""

    places: list[Place]
    total: int
    values: list[Name]
