"""Rank the words most like WORD by the company they keep in a text, or compare WORD with OTHER.

A word's pattern is its left and right neighbours together, and patterns are compared by cosine
with PPMI weights. Unless the text is tiny, lists offer only words that occur 5 times or more.
"""

from argparse import Namespace
from pathlib import Path

from semantic_db.cli.arguments import Parser, add_reading_options, reading_options
from semantic_db.cli.explorer import add_options, explore, is_interactive, show_answer
from semantic_db.commands.session import Session
from semantic_db.database import SemanticDB
from semantic_db.errors import EvaluationError, FileError
from semantic_db.files.delimited import RatedPair, read_pairs
from semantic_db.files.formats import SAVED_KNOWLEDGE, Format
from semantic_db.files.streams import expanded, explained
from semantic_db.files.texts import holds_counts, load_text, read_window
from semantic_db.kernels.measures import spearman
from semantic_db.output import Output
from semantic_db.results.public import checked_label
from semantic_db.results.rankings import Comparison, Correlation, WordPair, WordPairs
from semantic_db.search import WordFinder
from semantic_db.values.similarity import distance
from semantic_db.values.words import WINDOW


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    session = SemanticDB(output=Output()).session
    session.change("words", lambda: _run(session, options))
    return 0


def _parse(arguments: list[str]) -> Namespace:
    parser = Parser("sdb words", __doc__)
    add = parser.add_argument
    add("text", metavar="TEXT", help="a text file, a folder of them, or counts saved with -o")
    add("word", nargs="?", type=checked_label, metavar="WORD", help="the word to ask about")
    add("other", nargs="?", type=checked_label, metavar="OTHER", help="a word to compare it with")
    add("--window", metavar="N|sentence", help=f"how far apart neighbours may be ({WINDOW})")
    add("--pairs", metavar="FILE", help="score rows of two words, against any ratings after them")
    add_options(parser)
    add("-o", "--output", metavar="OUT", help=f"save the counts as {', '.join(SAVED_KNOWLEDGE)}")
    add_reading_options(parser)
    options = parser.parse_intermixed_args(arguments)
    if options.word is not None and options.pairs is not None:
        parser.error("give a WORD or --pairs, not both")
    if {options.word, options.pairs, options.output} == {None} and not is_interactive(options):
        parser.error("give a WORD, --pairs or -o")
    try:
        options.window = None if options.window is None else read_window(options.window)
    except EvaluationError as error:
        parser.error(error.message)
    return options


def _can_take_counts(path: Path) -> bool:
    return holds_counts(path) and Format.of(path).extension in SAVED_KNOWLEDGE


def _run(session: Session, options: Namespace) -> None:
    output = session.output
    # What is quick to refuse comes before the counting.
    if options.output is not None and not _can_take_counts(expanded(options.output)):
        raise FileError(
            f"cannot save counts as {options.output}: "
            f"name a file that ends in one of {', '.join(SAVED_KNOWLEDGE)}"
        )
    pairs = [] if options.pairs is None else read_pairs(options.pairs, output, options.encoding)
    _load(session, options)
    try:
        finder = WordFinder(session.machine)
    except EvaluationError as error:
        raise EvaluationError(f"{options.text}: {error}") from None
    if options.output is not None:
        session.files.save(options.output)
    if pairs:
        _score_pairs(finder, pairs, options, output)
    elif options.other is not None:
        _compare(finder, options, output)
    elif options.word is not None or options.output is None:
        explore(finder, options.word, options, output)


def _load(session: Session, options: Namespace) -> None:
    with explained(f"cannot read {options.text}"):
        is_counted = holds_counts(expanded(options.text))
    if not is_counted:
        load_text(session.files, options.text, options.window or WINDOW, options.encoding)
        return
    if options.window:
        session.output.warning(f"--window has no effect: {options.text} is counted already")
    session.files.load(options.text, reading_options(options))


def _compare(finder: WordFinder, options: Namespace, output: Output) -> None:
    word, other = finder.resolve(options.word), finder.resolve(options.other)
    score = finder.score(word, other)
    left, right = finder.sides(word, other)
    why = finder.why(word, other) if options.why else None
    scoring, apart = finder.method.scoring, distance(left, right)
    show_answer(Comparison(word, other, score, scoring, apart, left, right, why), options, output)


def _score_pairs(
    finder: WordFinder, pairs: list[RatedPair], options: Namespace, output: Output
) -> None:
    known = [
        RatedPair(word, other, pair.rating)
        for pair in pairs
        if (word := finder.known(pair.word)) and (other := finder.known(pair.other))
    ]
    scored = tuple(
        WordPair(a, b, finder.score(a, b), finder.why(a, b) if options.why else None)
        for a, b, _ in known
    )
    show_answer(WordPairs(scored), options, output)
    scores = [a.score for a, b in zip(scored, known, strict=True) if b.rating is not None]
    ratings = [pair.rating for pair in known if pair.rating is not None]
    if skipped := len(pairs) - len(known):
        output.note(f"skipped {skipped:,} of {len(pairs):,} pairs, for an unknown word")
    if all(pair.rating is None for pair in pairs):
        return
    if unrated := len(known) - len(ratings):
        output.note(f"the correlation leaves out the pairs with no rating: {unrated:,}")
    show_answer(Correlation(spearman(scores, ratings), len(ratings)), options, output)
