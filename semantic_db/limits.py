"""The stated limits. Input past one is refused before it can exhaust the machine."""

from semantic_db.errors import EvaluationError

MAX_RULE_DEPTH = 12_000
MAX_NESTING = 250
MAX_GENERATED_KETS = 10_000_000
# For a computed value: its positions, one of its labels, and all its labels together.
MAX_POSITIONS = 2_000_000
MAX_LABEL_LENGTH = 10_000_000
MAX_CHARACTERS = 500_000_000
MAX_DIGITS = 100_000
# When the window takes in a whole sentence, its pairs grow as the square of its words.
MAX_SENTENCE_WORDS = 5_000
# A search takes no more themes than this, and makes them from no more of the commonest features.
MAX_THEMES = 1_000
MAX_THEME_FEATURES = 2**19
# A map shows so many names, those with most links first.
MAX_MAPPED_NAMES = 10_000
# A query from a browser: its length, its time, the memory that it may add, and its answer.
MAX_QUERY_CHARACTERS = 10_000
MAX_QUERY_SECONDS = 10
MAX_QUERY_BYTES = 2 * 2**30
MAX_ANSWER_BYTES = 16 * 2**20
# A published page has to open in a browser, whole.
MAX_PUBLISHED_NAMES = 50_000
MAX_PUBLISHED_BYTES = 50 * 10**6
# Every power is written out in a label, so the result grows as the square of the digits.
MAX_BASE_DIGITS = 2_000
# The work of a product or power, in characters of the terms made before like ones are added.
MAX_EXPANSION = 100_000_000
MAX_PRIME_DIGITS = 2_000
# Beyond one for each known ket.
MAX_PATH_VALUES = 20_000
# A rule of as many short kets as can be generated fits in one line.
MAX_LINE_BYTES = 128 * 2**20
# Any line but a rule of plain kets becomes a tree, which takes far more memory than its text.
MAX_TOKENS = 2_000_000
MAX_DOWNLOAD_BYTES = MAX_EXPANDED_BYTES = 8 * 2**30
# A compressed file may expand by this factor, and any may reach this size. Text shrinks far less.
MAX_COMPRESSION_RATIO = 100
FREELY_EXPANDED_BYTES = 16 * 2**20
# The process that reads a workbook may take this much memory besides.
WORKBOOK_SPARE_BYTES = 512 * 2**20
# MediaWiki allows an article 2 MB. A dump's total is limited only by the ratio above.
MAX_WIKI_PAGE_BYTES = 32 * 2**20
# A page of links is held in memory.
MAX_PAGE_BYTES = 32 * 2**20
# A download is given up when this many seconds bring fewer than this many bytes.
DOWNLOAD_PATIENCE = 30
MIN_DOWNLOAD_PROGRESS = 16 * 2**10
# The oldest steps of `undo` are dropped beyond either of these. The last one always stays.
MAX_UNDO_STEPS = 100
MAX_UNDO_BYTES = 512 * 2**20
# A save waits this many seconds for another in the same folder to rename its file.
LOCK_PATIENCE = 30
# And this many for another program to let go of an SQLite database.
DATABASE_PATIENCE = 5
# And this many for a cluster to answer, or to have a worker.
CLUSTER_PATIENCE = 15
# Of the logs of consoles that left work unsaved, so many are kept, for so long.
RECOVERY_LOGS = 20
RECOVERY_LOG_DAYS = 30


def check_size(count: float, what: str) -> None:
    """Refuse to build a value of `count` kets from a few numbers if that is past the limit."""
    if count > MAX_GENERATED_KETS:
        raise EvaluationError(f"{what} would hold more than {MAX_GENERATED_KETS:,} items")


def most_expanded(size: int, is_streamed: bool = False) -> int:
    """How many bytes a compressed file of this size may hold."""
    most = max(size * MAX_COMPRESSION_RATIO, FREELY_EXPANDED_BYTES)
    return most if is_streamed else min(most, MAX_EXPANDED_BYTES)
