"""Write a synthetic Wikipedia link file for the wikivec workload.

    python -m benchmarks.make_links PAGES OUT.sw [--seed N]

Each page gives one rule, largest coefficients first, and a blank line:

    links-to |WP: Title> => 2|WP: B> + |WP: A> + ...

The number of distinct targets, the file size and three in-degrees follow the figures
published for the real files. The link count, the share of redirects and the topics are
assumptions. The same arguments and the same numpy version give the same bytes.
"""

# Word lists read best as text.
# ruff: noqa: SIM905

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]

BASE_PAGES = 30_000
DRAWS_PER_PAGE = 124.0  # mean, up to BASE_PAGES
THINNING = 0.29  # later pages are shorter: the mean falls as pages ** -THINNING
REDIRECT_SHARE = 0.3  # pages with a single link
PAGES_PER_TOPIC = 100
IN_TOPIC_SHARE = 0.5
REPEAT_CHANCE = 0.07  # a page links to the same target once more

# The popularity of rank r is r ** -HEAD * (1 + r / KNEE) ** -TAIL.
HEAD, KNEE, TAIL, MAX_RANK = 0.6, 55_000.0, 0.76, 1e9

# In-degrees at BASE_PAGES. The targets nearest to them take these names.
LANDMARKS = {"California": 793, "DNA": 377, "Richard_Feynman": 79}

VOCABULARY = 400_000
COMMON_WORDS = (
    "of the and in John University List United States National New County River "
    "War South North William Party History International American Church School "
    "film David Saint King Island Battle theory language State City James Royal "
    "World George de West system Robert College Museum Institute album Park law"
).split()
ONSETS = ["", *"s t r l n m c d b p h g k f v w j ch st br tr sh th gr z y qu x".split()]
VOWELS = "a e i o u er an on in ar en al or y es ia el is ou ea et ic ing ton".split()
ACCENTED = "é ö ü á í ñ ø ł ō ç š ß".split()


def skewed(rng: np.random.Generator, limit: int, size: int, power: float) -> Ints:
    """Draw integers below `limit`, favouring small ones."""
    return (rng.random(size) ** power * limit).astype(np.int64)


def make_words(rng: np.random.Generator) -> list[str]:
    """Make a pronounceable vocabulary, commonest words first."""
    onsets = skewed(rng, len(ONSETS), 3 * VOCABULARY, 1.7).tolist()
    vowels = skewed(rng, len(VOWELS), 3 * VOCABULARY, 1.7).tolist()
    syllables = [ONSETS[o] + VOWELS[v] for o, v in zip(onsets, vowels, strict=True)]
    lengths = rng.choice([1, 2, 3], VOCABULARY, p=[0.03, 0.4, 0.57]).tolist()
    words = []
    for i, (length, chance) in enumerate(zip(lengths, rng.random(VOCABULARY), strict=True)):
        word = "".join(syllables[3 * i : 3 * i + length])
        if chance < 0.025:
            word = word[:2] + ACCENTED[i % len(ACCENTED)] + word[3:]
        words.append(word.capitalize() if chance < 0.75 else word)
    return words


def make_titles(rng: np.random.Generator, count: int) -> list[str]:
    """Make distinct titles. Early (popular) ones are shorter, as real ones are."""
    words = make_words(rng)
    lengths = 1 + rng.poisson(0.5 + 1.45 * (np.arange(count) / count) ** 0.5)
    ends = np.cumsum(lengths)
    total = int(ends[-1])
    picks = np.where(
        rng.random(total) < 0.22,
        skewed(rng, len(COMMON_WORDS), total, 2.2),
        len(COMMON_WORDS) + skewed(rng, len(words), total, 3.5),
    )
    stream = np.array(COMMON_WORDS + words, dtype=object)[picks].tolist()
    extras = skewed(rng, 3000, count, 4.0).tolist()
    styles = rng.random(count).tolist()

    taken = set(LANDMARKS)
    titles = []
    start = 0
    for end, extra, style in zip(ends.tolist(), extras, styles, strict=True):
        title = "_".join(stream[start:end])
        start = end
        if style < 0.09:
            title += f"_({words[extra].lower()})"
        elif style < 0.13:
            title += f",_{words[extra].capitalize()}"
        elif style < 0.16:
            title = f"Category&colon;{title}"
        elif style < 0.18:
            title = f"{2015 - extra // 15}_{title}"
        elif style < 0.19:
            title += f"'s_{words[extra]}"
        elif style < 0.21:
            title += f"-{words[extra]}"
        while title in taken:
            title += "_" + words[rng.integers(VOCABULARY)]
        taken.add(title)
        titles.append(title)
    return titles


def draw_ranks(rng: np.random.Generator, size: int) -> Ints:
    """Draw link targets, as ranks of popularity from 0."""
    grid = np.geomspace(1.0, MAX_RANK, 2048)
    mass = grid[:-1] ** -HEAD * (1 + grid[:-1] / KNEE) ** -TAIL * np.diff(grid)
    cumulative = np.concatenate(([0.0], np.cumsum(mass))) / mass.sum()
    return np.interp(rng.random(size), cumulative, grid).astype(np.int64) - 1


def make_links(rng: np.random.Generator, pages: int) -> tuple[Ints, Ints, Ints]:
    """Return the page, target and coefficient of every link, in file order.

    Targets are numbered from 0 without gaps, roughly by popularity.
    """
    draws = DRAWS_PER_PAGE * pages * min(1.0, (pages / BASE_PAGES) ** -THINNING)
    weight = np.minimum(rng.lognormal(0.0, 1.0, pages), 40.0)
    weight[1:][rng.random(pages - 1) < REDIRECT_SHARE] = 0.0
    degree = np.maximum(1, np.rint(weight * draws / weight.sum())).astype(np.int64)
    page = np.repeat(np.arange(pages), degree)

    # A rank belongs to topic rank % topics. The first ranks are hubs, open to all.
    topics = max(2, pages // PAGES_PER_TOPIC)
    rank = draw_ranks(rng, len(page))
    in_topic = (rng.random(len(page)) < IN_TOPIC_SHARE) & (rank >= topics)
    rank += in_topic * (rng.integers(topics, size=pages)[page] - rank % topics)

    pairs, coefficient = np.unique(rank * pages + page, return_counts=True)
    rank, page = np.divmod(pairs, pages)
    target = np.cumsum(np.diff(rank, prepend=rank[0]) > 0, dtype=np.int64)
    coefficient += rng.geometric(1 - REPEAT_CHANCE, len(pairs)) - 1
    shuffle = rng.integers(1 << 20, size=len(pairs))
    order = np.argsort((page << 36) - (coefficient << 20) + shuffle, kind="stable")
    return page[order], target[order], coefficient[order]


def write_file(path: Path, pages: int, seed: int) -> str:
    """Write the file and return a line of figures about it."""
    rng = np.random.default_rng(seed)
    page, target, coefficient = make_links(rng, pages)
    in_degree = np.bincount(target)
    targets = len(in_degree)
    titles = make_titles(rng, max(targets, pages))

    # Pages take the names of targets, well-linked ones more often.
    appeal = np.ones(len(titles))
    appeal[:targets] = in_degree**1.5
    names = np.argsort(rng.exponential(size=len(titles)) / appeal)[:pages]
    rng.shuffle(names)

    scale = min(1.0, pages / BASE_PAGES)
    unnamed = in_degree.astype(np.float64)
    for title, wanted in LANDMARKS.items():
        nearest = int(np.abs(unnamed - wanted * scale).argmin())
        titles[nearest], unnamed[nearest] = title, np.inf

    kets = np.array([f"|WP: {title}>" for title in titles], dtype=object)
    terms = kets[target]
    for i in np.flatnonzero(coefficient > 1).tolist():
        terms[i] = f"{coefficient[i]}{terms[i]}"
    bounds = np.searchsorted(page, np.arange(pages + 1)).tolist()
    with path.open("w", encoding="utf-8", newline="\n") as out:
        for ket, start, end in zip(kets[names], bounds[:-1], bounds[1:], strict=True):
            out.write(f"links-to {ket} => {' + '.join(terms[start:end].tolist())}\n\n")
    return (
        f"{pages:,} pages, {len(page):,} links, {targets:,} distinct targets, "
        f"{path.stat().st_size:,} bytes; most linked: {kets[in_degree.argmax()]} "
        f"({in_degree.max():,})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Write a synthetic Wikipedia link file.")
    parser.add_argument("pages", metavar="PAGES", type=int, help="number of links-to rules")
    parser.add_argument("out", metavar="OUT.sw", type=Path, help="file to write")
    parser.add_argument("--seed", type=int, default=2016, help="default: %(default)s")
    args = parser.parse_args()
    if args.pages < 1:
        parser.error("PAGES must be at least 1")
    try:
        print(write_file(args.out, args.pages, args.seed))
    except OSError as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
