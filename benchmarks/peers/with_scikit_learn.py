"""Print the ten documents most like one, by scikit-learn's TF-IDF and TruncatedSVD."""

import gzip
import json
import sys

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize


def main(path: str, title: str) -> None:
    with gzip.open(path) as lines:
        texts = {row["title"]: row["text"] for row in map(json.loads, lines)}
    counter = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2, dtype=np.float32)
    vectors = normalize(TruncatedSVD(128).fit_transform(counter.fit_transform(texts.values())))
    titles = list(texts)
    for at in np.argsort(-vectors @ vectors[titles.index(title)])[:10]:
        print(titles[at])


if __name__ == "__main__":
    main(*sys.argv[1:])
