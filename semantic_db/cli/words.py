"""`sdb words`."""

from argparse import Namespace

from semantic_db.cli.arguments import Parser, database
from semantic_db.cli.explorer import (
    add_answer_options,
    explore,
    find_themes,
    is_interactive,
    is_text,
    naming,
    show,
)
from semantic_db.database_search import WordSearch
from semantic_db.errors import EvaluationError
from semantic_db.files.exports import format_among
from semantic_db.files.formats import SAVED_KNOWLEDGE
from semantic_db.files.options import ReadOptions
from semantic_db.files.rated_pairs import RatedPair, read_pairs
from semantic_db.files.streams import expanded, explained
from semantic_db.files.texts import holds_counts, read_window
from semantic_db.output import Output
from semantic_db.results.public import checked_label
from semantic_db.values.words import WINDOW


def words(arguments: list[str]) -> int:
    """Rank the words most like WORD by the company they keep in a text, or compare WORD with OTHER.

    A word's pattern is its left and right neighbours together, and patterns are compared by cosine
    with PPMI weights. Unless the text is tiny, lists offer only words that occur 5 times or more.
    """
    parser = Parser("sdb words", words.__doc__)
    add = parser.add_argument
    add("source", metavar="TEXT", help="a text file, a folder of them, or counts saved with -o")
    add("word", nargs="?", type=checked_label, metavar="WORD", help="the word to ask about")
    add("other", nargs="?", type=checked_label, metavar="OTHER", help="a word to compare it with")
    add("--window", metavar="N|sentence", help=f"how far apart neighbours may be ({WINDOW})")
    add("--pairs", metavar="FILE", help="score rows of two words, against any ratings after them")
    parser.add_themes_option("compare by themes, K of them or 300")
    add_answer_options(parser)
    add("-o", "--output", metavar="OUT", help=f"save the counts as {', '.join(SAVED_KNOWLEDGE)}")
    parser.add_to_option("sw")
    options = parser.parse(arguments)
    if options.word is not None and options.pairs is not None:
        parser.error("give a WORD or --pairs, not both")
    if {options.word, options.pairs, options.output} == {None} and not is_interactive(options):
        parser.error("give a WORD, --pairs or -o")
    try:
        window = None if options.window is None else read_window(options.window)
    except EvaluationError as error:
        parser.error(error.message)
    db = database(options)
    # What is quick to refuse comes before the counting.
    if options.output is not None:
        format_among(SAVED_KNOWLEDGE, options.output, options.to, "save counts as")
    reading = ReadOptions.of(**options.reading)
    pairs = [] if options.pairs is None else read_pairs(options.pairs, db.output, reading)
    with explained(f"cannot read {options.source}"):
        is_counted = holds_counts(expanded(options.source))
    is_counted |= options.source == "-" and options.format is not None
    if is_counted:
        if window:
            db.output.warning(f"--window has no effect: {options.source} is counted already")
        db.load(options.source, **options.reading)
        db.focus(options.context, options.source)
    else:
        db.load_text(options.source, window=window or WINDOW)
    with naming(options.source):
        search = db.word_search(options.top, why=options.why, themes=options.themes)
        find_themes(search, options, db.output)
    if options.output is not None:
        db.save(options.output)
    if pairs:
        _score_pairs(search, pairs, options, db.output)
    elif options.other is not None:
        show(db.output, options, [search.compare(options.word, options.other)])
    elif options.word is not None or options.output is None:
        first = None if options.word is None else search.rank([options.word], is_text(options))
        explore(search, first, options, db.output)
    return 0


def _score_pairs(
    search: WordSearch, pairs: list[RatedPair], options: Namespace, output: Output
) -> None:
    scores, correlation = search.score_pairs(pairs)
    show(output, options, [scores])
    if skipped := len(pairs) - len(scores.pairs):
        output.note(f"skipped {skipped:,} of {len(pairs):,} pairs, for an unknown word")
    if any(pair.rating is not None for pair in pairs):
        if unrated := len(scores.pairs) - correlation.pairs:
            output.note(f"the correlation leaves out the pairs with no rating: {unrated:,}")
        show(output, options, [correlation])
