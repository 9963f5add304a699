"""Category precision of similar documents, beside scikit-learn's TF-IDF and TruncatedSVD, tuned."""

from collections import Counter
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from benchmarks import wikispeedia
from benchmarks.report import AtLeast, Row
from benchmarks.wikispeedia import SEED, TOP
from semantic_db import SemanticDB

RARE_WORDS = 300


def tf_idf(texts: dict[str, str], least: int):
    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=least)
    return vectorizer.fit_transform(texts.values())


def nearest(titles: list[str], vectors) -> dict[str, list[str]]:
    scores = cosine_similarity(vectors)
    np.fill_diagonal(scores, -1)
    best = np.argpartition(-scores, TOP)[:, :TOP]
    return {title: [titles[at] for at in own] for title, own in zip(titles, best, strict=True)}


def rare_word_row(db: SemanticDB, titles: list[str]) -> Row:
    words = {title: list(db.recall("document-words", title)) for title in titles}
    holders = Counter(word for own in words.values() for word in own)
    lone = [(x, title) for title, own in words.items() for x in own if holders[x] == 1]
    asked = Random(SEED).sample([pair for pair in lone if pair[0].isalpha()], RARE_WORDS)
    themes, exact = (
        mean(db.similar(query=word, top=1, themes=x)[0].name == title for word, title in asked)
        for x in (True, False)
    )
    what = "a word that one document has finds it first, by themes"
    return AtLeast(what, themes, "the exact search", exact, 1, "{:.1%}".format)


def measure(data_folder: Path) -> list[Row]:
    texts, categories = wikispeedia.openings(data_folder), wikispeedia.categories(data_folder)
    titles, db = list(texts), SemanticDB()
    db.load(wikispeedia.openings_file(data_folder), text="text")
    pages = [page for page in wikispeedia.scored_pages(data_folder) if page in texts]
    precision = partial(wikispeedia.precision, pages, categories)

    def ours(title: str, themes: bool) -> list[str]:
        return [match.name for match in db.similar(title, top=TOP + 1, themes=themes)[1:]]

    exact, themes = (precision(partial(ours, themes=x)) for x in (False, True))
    sparse = precision(nearest(titles, tf_idf(texts, 5)).get)
    dense = TruncatedSVD(200, random_state=SEED).fit_transform(tf_idf(texts, 2))
    svd, show = precision(nearest(titles, dense).get), "{:.3f}".format
    what, half = (
        f"similar documents, among {len(titles):,}: the same",
        "the same, on the held-out half",
    )
    return [
        AtLeast(what, exact[0], "scikit-learn's TF-IDF", sparse[0], 0.565, show),
        AtLeast(half, exact[1], "scikit-learn's TF-IDF", sparse[1], None, show),
        AtLeast("the same, by themes", themes[0], "with TruncatedSVD", svd[0], 0.61, show),
        AtLeast(half, themes[1], "with TruncatedSVD", svd[1], None, show),
        rare_word_row(db, titles),
    ]
