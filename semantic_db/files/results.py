"""Results as rows, for other programs. Numbers stay numbers, at full precision."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, cast

from semantic_db.errors import FileError
from semantic_db.files.formats import Format
from semantic_db.files.table_writers import EXTENSIONS, Cell, distinct, write_rows
from semantic_db.files.workspace import FileManager
from semantic_db.operators.tables import table_behind
from semantic_db.search import Match, Matches
from semantic_db.search.reasons import REASONS
from semantic_db.values.kets import Value
from semantic_db.values.public import KetSequence, KetsLike, to_value

Row = Sequence[Cell]

# A column for each reason, because a label may hold any separator.
_WHY = [f"why_{place}" for place in range(1, REASONS + 1)]


class Result(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Row]


def result_of(value: Value) -> Result:
    """A row for each ket, or the table if this is what a `table` gave."""
    if table := table_behind(value):
        return Result(distinct(table.headings), table.exact_rows())
    if len(value) <= 1:
        return Result(("label", "coefficient"), value[0].items() if value else ())
    rows = ((place, *term) for place, kets in enumerate(value, 1) for term in kets.items())
    return Result(("position", "label", "coefficient"), rows)


def result_of_matches(matches: Sequence[Match], why: bool) -> Result:
    """The first match is the name that was asked about."""
    rows: list[Row] = [
        [matches[0].name, rank, match.name, match.score, *(why_cells(match.why) if why else ())]
        for rank, match in enumerate(matches, 1)
    ]
    return Result(match_header(why), rows)


def result_from_python(given: KetsLike | KetSequence | list[Match]) -> Result:
    if isinstance(given, Matches) or (
        isinstance(given, list) and given and all(isinstance(each, Match) for each in given)
    ):
        matches = cast(list[Match], given)
        return result_of_matches(matches, any(match.why for match in matches))
    return result_of(to_value(cast(KetsLike, given)))


def match_header(why: bool) -> list[str]:
    return ["name", "rank", "match", "score", *(_WHY if why else ())]


def why_cells(reasons: tuple[str, ...]) -> tuple[str, ...]:
    return reasons + ("",) * (REASONS - len(reasons))


def check_result_name(files: FileManager, name: str) -> None:
    if Format.of(files.path_of(name)).extension not in EXTENSIONS:
        raise FileError(
            f"cannot write a result as {name}: name a file that ends in one of "
            f"{', '.join(EXTENSIONS)}"
        )


def write_result(files: FileManager, name: str, result: Result) -> bool:
    """Says whether it was written: at a terminal, the user may decline to replace a file."""
    check_result_name(files, name)
    return files.write(name, lambda file, extension: write_rows(extension, file, *result))
