"""Link file to wikivec rules, with a dict for the labels and scipy.sparse for the inverse."""

import re
import sys
from array import array
from collections import Counter, defaultdict
from hashlib import md5
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

LABEL = re.compile(r"\|([^>]*)>")


class Inverse(NamedTuple):
    """A row for each target in `labels`, and a column for each page, whose hash is in `hashes`."""

    labels: list[str]
    hashes: list[str]
    matrix: csr_array


class Wikivecs(NamedTuple):
    """A row for each target in `labels`, and a column for each distinct hash."""

    labels: list[str]
    matrix: csr_array


def read_inverse(source: Path) -> Inverse:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    hashes, targets, offsets = [], array("i"), array("i", [0])
    with source.open(encoding="utf-8") as lines:
        for line in lines:
            if labels := LABEL.findall(line):
                hashes.append(md5(labels[0].encode()).hexdigest()[-6:])
                targets.extend(map(numbers.__getitem__, labels[1:]))
                offsets.append(len(targets))
    links = csr_array((np.ones(len(targets), np.int32), np.asarray(targets), np.asarray(offsets)))
    return Inverse(list(numbers), hashes, links.T.tocsr())


def merge_collisions(inverse: Inverse) -> csr_array:
    """Add up the columns of pages that share a hash."""
    columns = np.unique(inverse.hashes, return_inverse=True)[1].astype(np.int32)
    pages = inverse.matrix
    merged = csr_array((pages.data.copy(), columns[pages.indices], pages.indptr.copy()))
    merged.sum_duplicates()
    return merged


def read_wikivecs(source: Path) -> Wikivecs:
    inverse = read_inverse(source)
    return Wikivecs(inverse.labels, merge_collisions(inverse))


def main(source: str, destination: str) -> None:
    inverse = read_inverse(Path(source))
    page_kets = np.array([f"|{digest}>" for digest in inverse.hashes], dtype=object)
    kets, offsets = page_kets[inverse.matrix.indices].tolist(), inverse.matrix.indptr.tolist()
    # Merging loses the order of a row, so it only finds the few rows that need counting.
    shortened = np.diff(merge_collisions(inverse).indptr) < np.diff(inverse.matrix.indptr)
    rows = zip(inverse.labels, offsets, offsets[1:], shortened.tolist(), strict=False)
    with open(destination, "w", encoding="utf-8", newline="\n") as out:
        for label, start, end, collides in rows:
            terms = kets[start:end]
            if collides:
                terms = [f"{n}{ket}" if n > 1 else ket for ket, n in Counter(terms).items()]
            out.write(f"wikivec |{label}> => {' + '.join(terms)}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
