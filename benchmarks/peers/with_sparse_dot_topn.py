"""Wikivec rules to each page's best matches by cosine, as JSON lines, with sparse_dot_topn."""

import json
import re
import sys
from array import array
from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, diags
from sparse_dot_topn import sp_matmul_topn

RULE = re.compile(r"wikivec \|([^>]*)> => (.*)")
TERM = re.compile(r"(\d*)\|([^>]*)>")


def read_rules(source: Path) -> tuple[list[str], csr_matrix]:
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    names, columns, values, offsets = [], array("i"), array("d"), array("i", [0])
    with source.open(encoding="utf-8") as lines:
        for rule in filter(None, map(RULE.match, lines)):
            coefficients, labels = zip(*TERM.findall(rule[2]), strict=True)
            names.append(rule[1])
            columns.extend(map(numbers.__getitem__, labels))
            values.extend([float(text) if text else 1.0 for text in coefficients])
            offsets.append(len(columns))
    return names, csr_matrix((np.asarray(values), np.asarray(columns), np.asarray(offsets)))


def best_matches(matrix: csr_matrix, top: int, threads: int) -> csr_matrix:
    unit = diags(1 / np.sqrt(matrix.multiply(matrix).sum(axis=1).A1)) @ matrix
    return sp_matmul_topn(unit, unit.T.tocsr(), top, sort=True, n_threads=threads)


def main(source: str, top: str, threads: str) -> None:
    names, matrix = read_rules(Path(source))
    best = best_matches(matrix, int(top), int(threads))
    others, scores, offsets = best.indices.tolist(), best.data.tolist(), best.indptr.tolist()
    for name, start, end in zip(names, offsets, offsets[1:], strict=False):
        matches = [{"name": names[others[at]], "score": scores[at]} for at in range(start, end)]
        print(json.dumps({"query": name, "name": name, "matches": matches}))


if __name__ == "__main__":
    main(*sys.argv[1:])
