"""How often a Wikispeedia title is found when it is typed carelessly."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random
from string import ascii_lowercase
from urllib.parse import unquote

from benchmarks.report import AtLeast, Row
from semantic_db import SemanticDB
from semantic_db.search.names import Names
from semantic_db.text.spelling import numbers_in, padded

SAMPLE = 500
SHORTEST_TITLE = 5
SHORTEST_SURNAME = 4
SEED = 2016
TYPO_TARGET = 0.99
WITH_TYPO = "with one typo too"

# What is typed, and the title that is meant.
Questions = list[tuple[str, str]]


def with_typo(text: str, rng: Random) -> str:
    """The text with one letter dropped, added, changed, or swapped with the next."""
    while True:
        at, letter = rng.randrange(len(text)), rng.choice(ascii_lowercase)
        before, here, after = text[:at], text[at], text[at + 1 :]
        endings = [after, letter + here + after, letter + after, after[:1] + here + after[1:]]
        if (typed := before + rng.choice(endings)) != text:
            return typed


def surnames(titles: list[str], categories: Path) -> Questions:
    """People by their last word, where no other title has that word."""
    lines = categories.read_text(encoding="utf-8").splitlines()
    people = {unquote(line.split("\t")[0]) for line in lines if "\tsubject.People" in line}
    words = {title: padded(title).split() for title in titles}
    uses = Counter(word for own in words.values() for word in set(own))
    return [
        (own[-1], title)
        for title, own in words.items()
        if title in people and len(own) > 1 and len(own[-1]) >= SHORTEST_SURNAME
        if uses[own[-1]] == 1
    ]


def questions(titles: list[str], categories: Path) -> dict[str, Questions]:
    rng = Random(SEED)
    sample = rng.sample([title for title in titles if len(title) >= SHORTEST_TITLE], SAMPLE)
    spaced = [(title.lower().replace("_", " "), title) for title in sample]
    mistyped = [(with_typo(typed, rng), title) for typed, title in spaced]
    return {
        "in lower case": [(title.lower(), title) for title in sample],
        "with spaces too": spaced,
        # Another number is never taken for a typo.
        WITH_TYPO: [pair for pair in mistyped if numbers_in(pair[0]) <= numbers_in(pair[1])],
        "as a surname": surnames(titles, categories),
    }


def shares_right(data_folder: Path) -> dict[str, dict[str, float]]:
    """For each method, and each way of typing, the share of right first answers."""
    db = SemanticDB()
    db.load(data_folder / "wikispeedia" / "links.sw")
    db.run("find-inverse[links-to]")
    context = db._machine.context
    titles = sorted({*context.holders("links-to"), *context.holders("inverse-links-to")})
    names = Names.holders(context)
    methods: dict[str, Callable[[str], str | None]] = {
        "whole words first": names.resolve,
        "guess-ket": lambda typed: next(iter(names.guess(typed, 1)), None),
    }
    asked = questions(titles, data_folder / "wikispeedia" / "categories.tsv")
    return {
        method: {
            way: sum(find(typed) == title for typed, title in pairs) / len(pairs)
            for way, pairs in asked.items()
        }
        for method, find in methods.items()
    }


def measure(data_folder: Path) -> list[Row]:
    shares = shares_right(data_folder)
    return [
        AtLeast(
            f"titles found by whole words first, typed {way}",
            share,
            "`guess-ket`",
            shares["guess-ket"][way],
            TYPO_TARGET if way == WITH_TYPO else None,
            "{:.1%}".format,
        )
        for way, share in shares["whole words first"].items()
    ]
