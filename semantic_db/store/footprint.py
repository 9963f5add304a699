"""Roughly how much memory some objects keep alive, for the cap on what `undo` holds.

It follows references, so a cache, an index or a record is counted without having to report itself.
What is also part of today's knowledge may be counted too, which errs on the safe side.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from gc import get_referents
from sys import getsizeof
from types import ModuleType
from typing import Any

from semantic_db.store.rules import GrowingRule, StoredRule
from semantic_db.values.kets import LazyKets

# A ket's float and its label's header, and its share of a dict.
_KET_BYTES, _SLOT_BYTES = 75, 35
# The tree and the code of a stored rule, for each character of its text.
_BODY_BYTES = 100
# For each unit of what `values.sizes` calls weight.
_BYTES_PER_WEIGHT = 2
# Anything this large is remembered by its id, so that several steps count it once.
_LARGE_BYTES = 1 << 16
# So is each item of a list this long, since the next step may keep the same with one more.
_MANY_ITEMS = 16
_SAMPLED_LABELS = 16

# These classes go by name, because they are built on this module or need numpy.
_OWNERS = frozenset({"Context", "Journal"})
# A context's own parts count only when it has gone.
_SHARED = _OWNERS | {"KnownOrder", "LabelTable"}


class Footprint:
    __slots__ = ("by_id", "rest", "total")

    def __init__(self) -> None:
        self.by_id: dict[int, int] = {}
        self.rest = self.total = 0

    def add(self, owner: object, size: int, least_remembered: int = _LARGE_BYTES) -> None:
        if size < least_remembered:
            self.rest += size
            self.total += size
        elif size > (counted := self.by_id.get(id(owner), 0)):
            self.by_id[id(owner)] = size
            self.total += size - counted


def combined_bytes(footprints: Iterable[Footprint]) -> int:
    """Give them oldest first. Their objects must still be alive."""
    by_id: dict[int, int] = {}
    rest = 0
    for each in footprints:
        by_id |= each.by_id
        rest += each.rest
    return rest + sum(by_id.values())


class Survey:
    """Finds what is reached from some objects, but not through those `in_use`.

    The latest of the `earlier` footprints, which come newest first, spares measuring again.
    """

    def __init__(self, in_use: Iterable[object], earlier: Iterable[Footprint]) -> None:
        self._seen = set(map(id, in_use))
        self._earlier = earlier

    def footprint(self, roots: list[object]) -> Footprint:
        found = Footprint()
        pending = roots.copy()
        for root in roots:
            if (name := type(root).__name__) == "Context":
                self._follow(get_referents(root), _OWNERS, found)
            elif name == "KnownOrder":
                pending += get_referents(root)
        return self._follow(pending, _SHARED, found)

    @cached_property
    def _known(self) -> dict[int, int]:
        return next((each.by_id for each in self._earlier if each.by_id), {})

    def _follow(self, pending: list[Any], borders: frozenset[str], found: Footprint) -> Footprint:
        add, seen = found.add, self._seen
        while pending:
            item = pending.pop()
            kind = type(item)
            if kind is tuple and len(item) == 1:
                # Most rules are such, and are too many to remember.
                pending += item
            elif kind is dict and len(item) <= _MANY_ITEMS and _is_superposition(item):
                add(item, _bytes_of(item))
            elif kind is str or kind is int or kind is float:
                add(item, getsizeof(item))
            elif item is None or id(item) in seen:
                continue
            elif not (kind.__name__ in borders or callable(item) or kind is ModuleType):
                seen.add(id(item))
                pending += self._enter(item, borders, found)
        return found

    def _enter(self, item: Any, borders: frozenset[str], found: Footprint) -> Iterable[object]:
        """Count the object, and give those that it leads to."""
        kind = type(item)
        if kind is dict and _is_superposition(item):
            found.add(item, self._known.get(id(item)) or _bytes_of(item))
        elif kind is tuple and len(item) > _MANY_ITEMS and isinstance(item[0], Mapping):
            found.add(item, self._known.get(id(item)) or sum(map(_bytes_of, item)))
        elif kind is tuple and len(item) > _MANY_ITEMS:
            for each in item:
                size = self._known.get(id(each)) or self._follow([each], borders, Footprint()).total
                found.add(each, size, least_remembered=0)
        elif kind is GrowingRule:
            found.add(item.origin, item.added * _BYTES_PER_WEIGHT, least_remembered=0)
            return list(item.origin)
        elif kind is StoredRule:
            found.add(item, _BODY_BYTES * sum(len(line.text) for line in item.body.lines))
            return [item.memoized]
        elif isinstance(item, LazyKets):
            found.add(item, _bytes_of(item))
            return [part for part in get_referents(item) if type(part) is not dict]
        else:
            found.add(item, getsizeof(item))
            # An array that is a view keeps the whole of its base.
            return [item.base] if kind.__name__ == "ndarray" else get_referents(item)
        return ()


def _is_superposition(mapping: dict[Any, Any]) -> bool:
    return type(next(iter(mapping.values()), None)) is float and type(next(iter(mapping))) is str


def _bytes_of(kets: Mapping[str, float]) -> int:
    if not isinstance(kets, LazyKets):
        return getsizeof(kets) + _KET_BYTES * len(kets) + sum(map(len, kets))
    # They count as if unpacked, since any reader may yet do that.
    starts = range(0, len(kets), len(kets) // _SAMPLED_LABELS + 1)
    characters = sum(len(label) for at in starts for label in kets.sliced(at, at + 1))
    return len(kets) * (_KET_BYTES + _SLOT_BYTES + characters // max(len(starts), 1))
