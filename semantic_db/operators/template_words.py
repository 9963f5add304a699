"""What template machines do with words: hashing them, picking some out, and grouping them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.parameters import STAR, Count, Op, Text
from semantic_db.evaluator.registry import function, operator
from semantic_db.limits import check_size
from semantic_db.values.kets import Kets, Value, add_up, flatten
from semantic_db.values.numbers import read_number


def words_of(value: Value) -> list[str]:
    return [next(iter(kets), "") for kets in value]


def places_in(numbers: Value, length: int) -> list[int]:
    """The places, from 0 and in order, that these numbers from 1 name among so many words."""
    read = set(map(read_number, flatten(numbers)))
    return [place for place in range(length) if place + 1 in read]


def text_at(words: Sequence[str], places: Iterable[int]) -> str:
    """Neighbours are joined by a space, and a gap is marked."""
    runs = groupby(enumerate(places), lambda pair: pair[1] - pair[0])
    return " _ ".join(" ".join(words[place] for _, place in run) for _, run in runs)


@operator("TM-ket-hash", on="label")
def ap_hash(label: str) -> str:
    """Replace each label by its 32-bit AP hash.

    sa: TM-ket-hash |a>
    |3937053343>
    """
    h = 0xAAAAAAAA
    for place, byte in enumerate(memoryview(label.encode(errors="surrogatepass")).cast("b")):
        h ^= ~((h << 11) + (byte ^ (h >> 5))) if place % 2 else (h << 7) ^ (byte * (h >> 3))
        h &= 0xFFFFFFFF
    return str(h)


@operator("TM-sequence-hash", on="seq")
def sequence_hash(value: Value) -> Kets:
    """Give the `TM-ket-hash` of the first labels of the positions, run together.

    sa: TM-sequence-hash (|sea> . |side>) == TM-ket-hash |seaside>
    |yes>
    """
    return {ap_hash("".join(words_of(value))): 1.0}


@operator("TM-compress-stars", on="ket")
def compress_stars(label: str, coefficient: float) -> Kets:
    """Write each run of `*` words as `..`. The coefficient counts the other words.

    sa: TM-compress-stars |the * * sang>
    2|the .. sang>
    """
    words = [word for word in label.split(" ") if word]
    runs = (".." if word == STAR else " ".join(run) for word, run in groupby(words))
    return {" ".join(runs): float(len(words) - words.count(STAR))}


@function("TM-extract-text")
def extract_text(numbers: Value, *, given: Value) -> Kets:
    """Join the words of a sequence that have these numbers, from 1, with `_` at each gap.

    sa: TM-extract-text(|1> + |3> + |4>) (|the> . |old> . |dog> . |slept>)
    |the _ dog slept>
    """
    return {text_at(words_of(given), places_in(numbers, len(given))): 1.0}


@operator("TM-ngram-partition", on="seq")
def ngram_partition(
    machine: Machine, value: Value, op: Op, longest: Count, glue: Text = " ", cut: Text = " . "
) -> Kets | Value:
    """List the ways to cut a sequence of words into single words and known phrases.

    A phrase is up to `longest` words that, joined by `glue`, have a plain `op` rule of their own.

    sa: means |hot dog> => |snack>
    sa: TM-ngram-partition[means, 2] (|a> . |hot> . |dog>)
    |a . hot . dog> + |a . hot dog>
    """
    if len(value) < 2:
        return value
    words = words_of(value)

    def pieces_from(start: int) -> Iterator[tuple[str, int]]:
        yield (piece := words[start]), start + 1
        for end, word in enumerate(words[start + 1 : start + longest], start + 2):
            piece += glue + word
            if isinstance(machine.context.get(op, piece), tuple):
                yield piece, end

    pieces = [list(pieces_from(start)) for start in range(len(words))]
    ways = {len(words): 1}
    for start in reversed(range(len(words))):
        ways[start] = sum(ways[end] for _, end in pieces[start])
        check_size(ways[start] * len(words), "these partitions")

    def partitions() -> Iterator[tuple[str, float]]:
        chosen: list[str] = []
        waiting = [(0, *each) for each in reversed(pieces[0])]
        while waiting:
            depth, piece, end = waiting.pop()
            chosen[depth:] = [piece]
            if end == len(words):
                yield cut.join(chosen), 1.0
            else:
                waiting += [(depth + 1, *each) for each in reversed(pieces[end])]

    return add_up(partitions())
