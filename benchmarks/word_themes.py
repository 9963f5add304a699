"""Words by themes: agreement with WordSim-353, on the text of the openings."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from benchmarks import wikispeedia
from benchmarks.report import AtLeast, Row
from benchmarks.wikispeedia import SEED
from semantic_db import SemanticDB
from semantic_db.files.rated_pairs import read_pairs
from semantic_db.kernels.measures import spearman
from semantic_db.values.words import LEFT, OCCURRENCES, RIGHT, tokens

Score = Callable[[str, str], float]

LEAST_OCCURRENCES = 5


def sentences_of(text: str) -> list[list[str]]:
    words = "\n".join(word for stretch in tokens([text]) for word in stretch)
    return [sentence.split() for sentence in words.split("\n\n")]


def plain_svd(db: SemanticDB, words: list[str]) -> Score:
    """The cosine of U√Σ, from the PPMI of these words with each other."""
    numbers = {word: number for number, word in enumerate(words)}
    cells = [
        (count, numbers[word], numbers[other])
        for word in words
        for other, count in (db.recall(LEFT, word) + db.recall(RIGHT, word)).items()
        if other in numbers
    ]
    counts, rows, columns = map(np.array, zip(*cells, strict=True))
    shares, smoothed = (
        counts / np.bincount(rows, counts)[rows],
        np.bincount(columns, counts) ** 0.75,
    )
    ppmi = np.log(shares * smoothed.sum() / smoothed[columns]).clip(0)
    u, sigma, _ = randomized_svd(
        csr_array((ppmi, (rows, columns))), 300, n_iter=3, random_state=SEED
    )
    vectors = normalize(u * np.sqrt(sigma))
    return lambda a, b: float(vectors[numbers[a]] @ vectors[numbers[b]])


def measure(data_folder: Path) -> list[Row]:
    sentences = sentences_of("\n\n".join(wikispeedia.openings(data_folder).values()))
    db = SemanticDB()
    db.load_text(sentences)
    times = db.run(f"{OCCURRENCES} rel-kets[{OCCURRENCES}]")
    common = {word: None for word, count in times.items() if count >= LEAST_OCCURRENCES}
    ratings = read_pairs(str(data_folder / "judgements" / "wordsim353.tsv"), db.output)
    rated = [(a.lower(), b.lower(), rating) for a, b, rating in ratings]
    rated = [row for row in rated if row[0] in common and row[1] in common]

    def agreement(score: Score) -> float:
        return spearman([score(a, b) for a, b, _ in rated], [rating for _, _, rating in rated])

    def ours(themes: bool) -> Score:
        search = db.word_search(themes=themes)
        return lambda a, b: search.compare(a, b).score

    vectors = Word2Vec(sentences, vector_size=100, window=10, sg=1, epochs=10, seed=SEED).wv
    peers = {
        "the exact search": ours(False),
        "gensim's skip-gram": lambda a, b: float(vectors.similarity(a, b)),
        "U√Σ alone, by scikit-learn": plain_svd(db, list(common)),
    }
    what, themes = f"words by themes: Spearman with WordSim-353, {len(rated)} pairs", ours(True)
    return [
        AtLeast(what, agreement(themes), name, theirs, round(theirs, 3), "{:.3f}".format)
        for name, score in peers.items()
        for theirs in [agreement(score)]
    ]
