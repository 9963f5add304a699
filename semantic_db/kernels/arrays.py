"""Small array idioms that the other kernels share."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from mmap import PAGESIZE
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from semantic_db.kernels.native import core
from semantic_db.values.numbers import TOLERANCE

Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]

Item = TypeVar("Item")
Result = TypeVar("Result")
Scalar = TypeVar("Scalar", bound=np.generic)

# Work on this many items at a time stays in the processor's cache.
BLOCK = 1 << 16
# The core does so many in a few milliseconds, and then Ctrl-C gets its turn.
LONG_BLOCK = 1 << 19
# Sorting beats a slot for every possible number once there are this many slots to an item.
SPARSE = 64
# A job that is confined to some of the cores gains nothing by more threads.
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
WORKERS = min(_CORES or 1, 4)


class Spread(Protocol):
    """`map` on threads, as `in_parallel` is, or on other machines. So the work must pickle."""

    def __call__(
        self, work: Callable[[slice], Result], parts: list[slice], /
    ) -> Iterator[Result]: ...


def blocks(count: int, size: int = BLOCK) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def balanced_blocks(offsets: Ints, size: int = BLOCK) -> list[slice]:
    """Runs of whole rows with about `size` items each, given where each row starts."""
    cuts = np.searchsorted(offsets, np.arange(offsets[0] + size, offsets[-1], size)).tolist()
    edges = sorted({0, *cuts, len(offsets) - 1})
    return list(map(slice, edges, edges[1:]))


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], caller_is_busy: bool = False
) -> Iterator[Result]:
    """Like `map`, on a few threads: numpy and the core let go of the interpreter as they work.

    A caller that has much to do with each result is left a core of its own.
    """
    items = iter(items)
    if len(firsts := list(islice(items, 2))) < 2:
        yield from map(work, firsts)
        return
    pool, is_dropped = ThreadPoolExecutor(max(WORKERS - caller_is_busy, 1)), False
    # Few jobs are queued at once, so results never pile up and Ctrl-C has little to wait for.
    running: deque[Future[Result]] = deque()
    try:
        for item in chain(firsts, items):
            running.append(_submitted(pool, work, item))
            if len(running) > 2 * WORKERS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except GeneratorExit:
        is_dropped = True
        raise
    finally:
        # The collector may drop it inside a thread that is starting, where a join would deadlock.
        pool.shutdown(wait=not is_dropped, cancel_futures=True)


def made_ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The items, none of which is None. Another thread makes the next while this one is used."""
    pool = ThreadPoolExecutor(1)
    try:
        coming: Future[Item | None] = _submitted(pool, next, items, None)
        while (item := coming.result()) is not None:
            coming = _submitted(pool, next, items, None)
            yield item
    finally:
        pool.shutdown(wait=False)


def _submitted(
    pool: ThreadPoolExecutor, work: Callable[..., Result], *given: Any
) -> Future[Result]:
    try:
        return pool.submit(work, *given)
    except RuntimeError:  # no room for another thread
        raise MemoryError from None


def for_each(work: Callable[[Item], None], items: Iterable[Item]) -> None:
    deque(in_parallel(work, items), maxlen=0)


def gather(values: NDArray[Scalar], indexes: Ints) -> NDArray[Scalar]:
    """`values[indexes]`, on several threads. Indexes must be in range, or -1 for the last."""
    result = np.empty(len(indexes), values.dtype)

    def gather_block(block: slice) -> None:
        values.take(indexes[block], out=result[block], mode="wrap")

    for_each(gather_block, blocks(len(indexes), 4 * BLOCK))
    return result


def touch(text: Bytes) -> None:
    """Spoil fresh memory, which is slow to touch the first time, on several threads."""
    for_each(
        lambda block: np.copyto(text[block][::PAGESIZE], 0), blocks(len(text), 16 * LONG_BLOCK)
    )


def with_room(array: NDArray[Scalar], used: int, more: int) -> NDArray[Scalar]:
    """The array, or if it has no room for more items then a larger one that starts the same."""
    if used + more <= len(array):
        return array
    larger = np.empty(2 * used + more, array.dtype)
    larger[:used] = array[:used]
    return larger


def offsets_of(lengths: Ints) -> Ints:
    """Where each run starts if they are laid end to end, and then where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The numbers from each start onwards, `length` of them, end to end."""
    ends = lengths.cumsum()
    numbers: Ints = (starts - ends + lengths).repeat(lengths)
    numbers += np.arange(len(numbers))
    return numbers


def run_starts(ordered: NDArray[Any]) -> Ints:
    """Where each run of equal neighbours starts."""
    is_start = np.empty(len(ordered), np.bool_)
    is_start[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=is_start[1:])
    return is_start.nonzero()[0]


def sort_pairs(major: Ints, minor: Ints) -> tuple[Ints, Ints]:
    """Both arrays sorted by the first, then the second. All numbers must fit in 31 bits.

    Packing a pair into one integer gives a stable order from numpy's fastest sort.
    """
    pairs = np.empty((len(major), 2), "<i4")
    pairs[:, 1], pairs[:, 0] = major, minor
    pairs.view("<i8").reshape(-1).sort()
    return pairs[:, 1], pairs[:, 0]


def stable_sort(keys: Ints) -> tuple[Ints, Ints]:
    """The keys in order, and where each came from."""
    return sort_pairs(keys, np.arange(len(keys), dtype=np.int32))


def sums_by(groups: Ints, terms: Floats, count: int = 0) -> Floats:
    """The sum of each group's terms, added in order."""
    return np.bincount(groups, terms, count).astype(np.float64, copy=False)


def net_sums(groups: Ints, terms: Floats | None, count: int) -> Floats:
    """The sum of each group's coefficients, added in order by `net`. With None they are all 1."""
    # Only a negative zero leaves every first term as it is.
    sums = np.full(count, -0.0)
    for block in blocks(len(groups), LONG_BLOCK):
        own = None if terms is None else terms[block]
        core.label_sums(groups[block], own, block.stop - block.start, TOLERANCE, sums)
    return sums


def marks_of(numbers: Ints, limit: int) -> Bools:
    """For each number from 0 up to the limit, whether it is one of these. None may be outside."""
    marks = np.zeros(limit, np.bool_)
    for block in blocks(len(numbers), LONG_BLOCK):
        core.mark(numbers[block], block.stop - block.start, marks)
    return marks


def first_mentions(numbers: Ints, limit: int) -> Ints:
    """Where each distinct number, all below `limit`, first occurs; in ascending order."""
    if len(numbers) * SPARSE < limit:
        return np.sort(np.unique(numbers, return_index=True)[1])
    first = np.full(limit, len(numbers), np.int32)
    for block in blocks(len(numbers)):
        np.minimum.at(first, numbers[block], np.arange(block.start, block.stop, dtype=np.int32))
    is_first = np.zeros(len(numbers) + 1, np.bool_)
    is_first[first] = True
    return is_first[:-1].nonzero()[0]


def distinct(numbers: Ints) -> tuple[Ints, Ints]:
    """Where to find each distinct number, and which of them each number is."""
    ordered, order = stable_sort(numbers)
    starts = run_starts(ordered)
    which = np.empty(len(numbers), np.int32)
    which[order] = np.arange(len(starts), dtype=np.int32).repeat(np.diff(starts, append=len(order)))
    return order[starts], which


def distinct_floats(numbers: Floats) -> tuple[Floats, Ints]:
    """The distinct ones, and which of them each is. The two zeros are told apart."""
    bits = np.sort(numbers.view(np.int64))
    bits = bits[run_starts(bits)]
    return bits.view(np.float64), bits.searchsorted(numbers.view(np.int64))


def positions_in(ordered: Ints, wanted: Ints) -> Ints:
    """Where each wanted number stands in an ascending array, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    at = ordered.searchsorted(wanted.astype(ordered.dtype, copy=False))
    return np.where(ordered.take(at, mode="clip") == wanted, at, -1)
