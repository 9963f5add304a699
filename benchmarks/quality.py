"""Measure how good the answers are on real data, and print the results as a Markdown table."""

import argparse
import importlib
import sys
from pathlib import Path

from benchmarks.arguments import Parser
from benchmarks.measure import BenchmarkError
from benchmarks.report import Row, markdown_table
from semantic_db import SemanticDBError

# Each is a module of this package with a function `measure(data_folder) -> list[Row]`.
MEASUREMENTS = {
    "precision": "similar pages that share a category, in wikispeedia/",
    "documents": "similar openings that share one, beside scikit-learn",
    "recommending": "held-out ratings of movielens/, beside implicit",
    "analogies": "the capitals in judgements/, and other relations, beside gensim",
    "word_themes": "agreement with judgements/ by themes, beside gensim and scikit-learn",
    "typos": "titles found when typed carelessly, in wikispeedia/",
    "word_quality": "the counts of two books in text/, and agreement with judgements/",
}


def parse_arguments() -> argparse.Namespace:
    parser = Parser("quality", __doc__, MEASUREMENTS)
    parser.add_argument("data", metavar="DATA_FOLDER", type=Path, help="the folder of data sets")
    return parser.parse()


def main() -> int:
    """Return 1 if a measurement could not be made. A missed target is a result, not a failure."""
    arguments = parse_arguments()
    rows: list[Row] = []
    status = 0
    for name in arguments.names:
        print(f"measuring {name}", file=sys.stderr)
        try:
            rows += importlib.import_module(f"benchmarks.{name}").measure(arguments.data)
        except (BenchmarkError, ImportError, OSError, SemanticDBError) as error:
            print(f"error: {name}: {error}", file=sys.stderr)
            status = 1
    if rows:
        print(markdown_table(rows))
    return status


if __name__ == "__main__":
    sys.exit(main())
