"""Measure Semantic DB beside its peers, and print the results as a Markdown table."""

import argparse
import importlib
import multiprocessing
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.arguments import Parser
from benchmarks.measure import BenchmarkError
from benchmarks.report import Row, markdown_table
from benchmarks.workload import Settings

# Each is a module of this package with a function `measure(settings) -> list[Row]`.
MEASUREMENTS = {
    "pipeline": "the five wikivec lines, beside polars, DuckDB and scipy.sparse",
    "variants": "the same with other names, rules and file layouts",
    "search": "top 30 by simm, beside scipy.sparse, and after an edit",
    "scale": "time and memory per link on ten times the pages",
    "wikipedia": "the five lines and a search on 7 million pages; making them takes 14 GB",
    "cluster": "--all on two Dask workers, beside one thread, on a million pages",
    "dumps": "a Wikipedia dump to a snapshot, beside mwxml and mwparserfromhell",
    "programs": "naive recursion and a loop, beside plain Python",
    "startup": "start, learn five rules and exit",
    "prompt": "the first prompt, beside importing prompt_toolkit, and a keystroke's completions",
    "guessing": "a misspelt title, beside rapidfuzz",
    "snapshot": "the first answer from a snapshot, beside text and DuckDB",
    "saving": "one edit to the loaded link file, beside a whole save, and the recovery log",
    "tables": "the links from TSV and Parquet, and to Parquet, beside .sw",
    "all_pairs": "the top 10 of every page, beside sparse_dot_topn",
    "words": "from a text to its first answer, beside gensim",
    "themes": "recommending and themes, beside implicit, scikit-learn and gensim",
    "serving": "a ket's page, on Wikispeedia and on a snapshot, and eight clients at once",
    "scanning": "filters, sorts and other scans, per link, beside a tenth of the pages",
    "comparing": "topics, clusters and predictions, in the same way",
    "growth": "ten times as many small steps, and a default search after an edit",
}


def run_measurement(name: str, arguments: argparse.Namespace, folder: Path) -> list[Row]:
    module = importlib.import_module(f"benchmarks.{name}")
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=folder) as scratch:
        return module.measure(
            Settings(arguments.pages, arguments.repeats, folder, Path(scratch), arguments.data)
        )


def parse_arguments() -> argparse.Namespace:
    parser = Parser("speed", __doc__, MEASUREMENTS)
    parser.add_argument("--pages", metavar="N", type=int, default=30_000, help="default: 30000")
    parser.add_argument("--repeats", metavar="N", type=int, default=5, help="default: 5")
    parser.add_argument(
        "--folder", metavar="DIR", type=Path, help="keep the link files here, and reuse them"
    )
    parser.add_argument(
        "--data", metavar="DIR", type=Path, help="real data, as for benchmarks.quality"
    )
    arguments = parser.parse()
    if min(arguments.pages, arguments.repeats) < 1:
        parser.error("--pages and --repeats must be at least 1")
    return arguments


def main() -> int:
    """Return 1 if a measurement could not be made. A missed target is a result, not a failure."""
    arguments = parse_arguments()
    rows: list[Row] = []
    status = 0
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.folder or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for name in arguments.names:
            print(f"measuring {name}", file=sys.stderr)
            # A new process each, or one's memory would count towards the next one's children.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                task = pool.submit(run_measurement, name, arguments, folder)
                try:
                    rows += task.result()
                except (BenchmarkError, ImportError, OSError) as error:
                    print(f"error: {name}: {error}", file=sys.stderr)
                    status = 1
    if rows:
        print(f"{arguments.pages:,} pages, medians of {arguments.repeats} repeats.\n")
        print(markdown_table(rows))
    return status


if __name__ == "__main__":
    sys.exit(main())
