"""Narrowing holders to those that a name may have meant, in one scan and no index."""

from collections.abc import Callable

import numpy as np

from semantic_db.kernels import substrings
from semantic_db.kernels.arrays import Bools, Ints
from semantic_db.kernels.kets import ArrayKets
from semantic_db.values.labels import SEPARATOR


def shortlist(holders: ArrayKets, name: str, head: str, tail: str, limit: int) -> list[str]:
    """Holders with `name` as whole words, or as long as it and with its head or its tail."""
    labels = holders.labels
    is_holder = np.zeros(len(labels), np.bool_)
    is_holder[holders.ids] = True
    size = len(name.encode())

    def starts_name(places: Ints, starts: Ints) -> Bools:
        mark = labels.buffer.take(places - len(SEPARATOR), mode="clip")
        is_start: Bools = (places == starts) | (mark == ord(SEPARATOR[0]))
        return is_start

    def is_letter(places: Ints) -> Bools:
        lower = labels.buffer.take(places, mode="clip") | 0x20
        return np.logical_and(lower >= ord("a"), lower <= ord("z"))

    def is_words(places: Ints, starts: Ints, ends: Ints) -> Bools:
        opens: Bools = (places == starts) | ~is_letter(places - 1)
        closes: Bools = (places + size == ends) | ~is_letter(places + size)
        return opens & closes

    def is_head(places: Ints, starts: Ints, ends: Ints) -> Bools:
        return starts_name(places, starts) & (abs(ends - places - size) <= 1)

    def is_tail(places: Ints, starts: Ints, ends: Ints) -> Bools:
        fits = [starts_name(ends - size + step, starts) for step in (-1, 0, 1)]
        is_last: Bools = places + len(tail.encode()) == ends
        return is_last & (fits[0] | fits[1] | fits[2])

    def found(text: str, test: Callable[[Ints, Ints, Ints], Bools]) -> list[str]:
        parts: list[Ints] = [np.zeros(0, np.int64)]
        for places in substrings.occurrences(labels, text) if text else ():
            ids = substrings.owners(labels, places)
            is_kept = test(places, labels.offsets[ids], labels.offsets[ids + 1])
            parts.append(ids[is_kept & is_holder[ids]])
        ids = np.concatenate(parts)
        return labels.texts(ids[labels.spans(ids).lengths.argsort(kind="stable")[:limit]])

    return [*found(name, is_words), *found(head, is_head), *found(tail, is_tail)]
