"""Wikivec rules to each page's best matches by cosine, as JSON lines, with sparse_dot_topn."""

import json
import sys
from array import array
from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, diags
from sparse_dot_topn import sp_matmul_topn


def read_rules(source: Path) -> tuple[list[str], csr_matrix]:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    names, terms, offsets = [], array("i"), array("i", [0])
    with source.open(encoding="utf-8") as lines:
        for line in lines:
            head, _, kets = line.partition("> => ")
            names.append(head.removeprefix("wikivec |"))
            terms.extend(map(numbers.__getitem__, kets[:-1].split(" + ")))
            offsets.append(len(terms))
    # Each distinct term, such as `2|a>`, is taken apart once.
    factors, labels = zip(*(term.split("|") for term in numbers), strict=True)
    values = np.array([float(factor or 1) for factor in factors])[terms]
    columns = np.unique(labels, return_inverse=True)[1].astype(np.int32)[terms]
    return names, csr_matrix((values, columns, np.asarray(offsets)))


def best_matches(matrix: csr_matrix, top: int, threads: int) -> csr_matrix:
    unit = diags(1 / np.sqrt(matrix.multiply(matrix).sum(axis=1).A1)) @ matrix
    return sp_matmul_topn(unit, unit.T.tocsr(), top, sort=True, n_threads=threads)


def main(source: str, top: str, threads: str) -> None:
    names, matrix = read_rules(Path(source))
    best = best_matches(matrix, int(top), int(threads))
    quoted, offsets = list(map(json.dumps, names)), best.indptr.tolist()
    # Few scores are distinct, and formatting one is slow.
    distinct, which = np.unique(best.data, return_inverse=True)
    starts = np.array([f'{{"name": {name}, "score": ' for name in quoted], object)
    ends = np.array([f"{score}}}" for score in distinct.tolist()], object)
    matches = (starts[best.indices] + ends[which]).tolist()
    sys.stdout.writelines(
        f'{{"query": {name}, "name": {name}, "matches": [{", ".join(matches[start:end])}]}}\n'
        for name, start, end in zip(quoted, offsets, offsets[1:], strict=False)
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
