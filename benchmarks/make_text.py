"""Write a text of made-up words: make_text.py WORDS FILE.

Frequencies follow Zipf's law. Words are drawn independently, so there are more distinct pairs
than in real prose of the same length.
"""

import sys

import numpy as np

VOCABULARY = 200_000
SENTENCE_LENGTH = 20
CHUNK = 500_000
SEED = 2016


def main(length: int, path: str) -> None:
    random = np.random.default_rng(SEED)
    weights = 1 / np.arange(1, VOCABULARY + 1)
    words = np.array([f"w{rank}" for rank in range(VOCABULARY)], object)
    with open(path, "w", encoding="utf-8") as file:
        for start in range(0, length, CHUNK):
            drawn = random.choice(words, min(CHUNK, length - start), p=weights / weights.sum())
            drawn[random.random(len(drawn)) < 1 / SENTENCE_LENGTH] += "!\n"
            file.write(" ".join(drawn) + " ")


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
