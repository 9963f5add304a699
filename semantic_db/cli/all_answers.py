"""`sdb similar --all`: every name's answer, formatted a block at a time."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from json import dumps
from json.encoder import encode_basestring_ascii as quoted
from operator import add
from typing import Any

import numpy as np

from semantic_db import progress
from semantic_db.files.results import Row, why_cells
from semantic_db.kernels.all_pairs import BestMatches
from semantic_db.kernels.arrays import Floats
from semantic_db.output import Output
from semantic_db.search import Finder
from semantic_db.text.escapes import without_breaks
from semantic_db.values.numbers import fixed_form


def print_all(finder: Finder, options: Namespace, output: Output) -> None:
    """A line of JSON for each name, or else a line of tab-separated columns for each match."""
    if not options.json:
        output.note(f"comparing {finder.method.source}, by {finder.method.scoring}")
        output.print("name\trank\tmatch\tscore" + "\twhy" * options.why)
    with progress.task("comparing every name") as task:
        names, answers = finder.all_rankings(options.top)
        task.total = len(names)
        spelt = np.array(list(map(quoted if options.json else without_breaks, names)), object)
        for block in answers:
            reasons = list(_reasons(finder, names, block)) if options.why else None
            lines = (_json_lines if options.json else _table_lines)(spelt, block, reasons)
            if text := "\n".join(lines):
                output.print(text)
            task.advance(len(block.queries))


def all_rows(finder: Finder, options: Namespace) -> Iterator[Row]:
    """A row for each match, worked out a block at a time as the rows are taken."""
    names, answers = finder.all_rankings(options.top)
    spelt = np.array(names, object)
    with progress.task("comparing every name", len(names)) as task:
        for block in answers:
            matches, lengths = block.matches, block.matches.lengths()
            ranks = np.arange(1, len(matches.ids) + 1) - matches.offsets[:-1].repeat(lengths)
            asked = spelt[block.queries.repeat(lengths)]
            columns = asked, ranks, spelt[matches.ids], matches.weights()
            rows: Iterator[tuple[Any, ...]] = zip(*(c.tolist() for c in columns), strict=True)
            if options.why:
                rows = map(add, rows, map(why_cells, _reasons(finder, names, block)))
            yield from rows
            task.advance(len(block.queries))


def _reasons(finder: Finder, names: list[str], block: BestMatches) -> Iterator[tuple[str, ...]]:
    queries = block.queries.repeat(block.matches.lengths())
    for query, match in zip(queries.tolist(), block.matches.ids.tolist(), strict=True):
        yield finder.why(names[query], names[match])


def _json_lines(
    spelt: np.ndarray, block: BestMatches, reasons: list[tuple[str, ...]] | None
) -> Iterator[str]:
    matches = spelt[block.matches.ids] + _texts(block.matches.weights(), ', "score": {!r}'.format)
    if reasons is not None:
        matches += np.array([f', "why": {dumps(why)}' for why in reasons], object)
    for name, own in _by_query(spelt, block, matches.tolist()):
        listed = '{"name": ' + '}, {"name": '.join(own) + "}" if own else ""
        yield f'{{"query": {name}, "name": {name}, "matches": [{listed}]}}'


def _table_lines(
    spelt: np.ndarray, block: BestMatches, reasons: list[tuple[str, ...]] | None
) -> Iterator[str]:
    scores = _texts(100 * block.matches.weights(), lambda score: f"\t{fixed_form(score, 2)}")
    matches = spelt[block.matches.ids] + scores
    if reasons is not None:
        matches += np.array([f"\t{without_breaks(', '.join(why))}" for why in reasons], object)
    for name, own in _by_query(spelt, block, matches.tolist()):
        yield from [f"{name}\t{rank}\t{match}" for rank, match in enumerate(own, 1)]


def _by_query(
    spelt: np.ndarray, block: BestMatches, matches: list[str]
) -> Iterator[tuple[str, list[str]]]:
    offsets = block.matches.offsets.tolist()
    for name, start, end in zip(spelt[block.queries], offsets, offsets[1:], strict=False):
        yield name, matches[start:end]


def _texts(scores: Floats, spell: Callable[[float], str]) -> np.ndarray:
    """Each distinct score is formatted once."""
    distinct, places = np.unique(scores, return_inverse=True)
    return np.array(list(map(spell, distinct.tolist())), object)[places]
