"""Numbers as tables spell them: decimal commas, groups of thousands, and networkx's weights."""

import ast
import re
from functools import lru_cache

import numpy as np

from semantic_db.kernels.arrays import Floats, Ints
from semantic_db.kernels.columns import distinct_texts, read_decimals
from semantic_db.kernels.labels import Spans
from semantic_db.text.messages import clipped
from semantic_db.values.numbers import read_number

# It could be a whole number with its thousands marked, or a fraction.
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d+|\d{1,3}([.\s]\d{3})+),\d+([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?\d{1,3}([,\s]\d{3})+(\.\d+)?")
_WHOLE = re.compile(r"[-+]?(\d+|[1-9]\d{0,2}([.\s]\d{3})+)")


def _with_point(cell: str) -> str:
    """A number that has a decimal comma, or a point and thousands, as plain digits and a point."""
    if _DECIMAL_COMMA.fullmatch(cell):
        return _from_comma(cell)
    return re.sub(r"[,\s]", "", cell) if _GROUPED.fullmatch(cell) else cell


def is_number(cell: str) -> bool:
    return read_number(_with_point(cell)) is not None


def with_decimal_points(column: Spans) -> Spans | None:
    """The column in plain digits, if it all reads as numbers that have decimal commas."""
    texts, codes = distinct_texts(column)
    are_numbers = all(_DECIMAL_COMMA.fullmatch(x) or _WHOLE.fullmatch(x) for x in texts if x)
    if not (are_numbers and any("," in text for text in texts)):
        return None
    return Spans.of(map(_from_comma, texts))[codes]


def _from_comma(cell: str) -> str:
    return re.sub(r"[.\s]", "", cell).replace(",", ".")


def quoted(cell: str) -> str:
    return repr(clipped(cell))


class WeightError(Exception):
    """Its arguments are the line and the cause."""


def doubtful_point(column: Spans, lines: Ints) -> WeightError | None:
    """Where decimal commas are usual: the first point, if every one could mark thousands."""
    texts, codes = distinct_texts(column)
    dotted = [number for number, text in enumerate(texts) if "." in text]
    if not (dotted and all(_WHOLE.fullmatch(texts[number]) for number in dotted)):
        return None
    return _two_readings(texts[dotted[0]], int(lines[(codes == dotted[0]).argmax()]))


class WeightReader:
    """Reads a column of weights, a block at a time. An empty cell is 1."""

    def __init__(self) -> None:
        self._has_decimal_comma = False
        # The first cell such as 2.873, and its line.
        self._doubtful: tuple[str, int] | None = None

    def read(self, cells: Spans, lines: Ints) -> Floats:
        weights = read_decimals(cells)
        if self._doubtful is None:
            long = (cells.lengths > 4).nonzero()[0]
            ends = cells.starts[long] + cells.lengths[long]
            found = long[cells.buffer.take(ends - 4) == ord(".")]
            for at in found[(abs(weights[found]) >= 1) & (abs(weights[found]) < 1000)][:1]:
                self._doubtful = cells[at : at + 1].texts()[0], int(lines[at])
        weights[cells.lengths == 0] = 1
        is_odd = ~np.isfinite(weights)
        weights[is_odd] = list(map(self._read_one, cells[is_odd].texts(), lines[is_odd].tolist()))
        if self._has_decimal_comma and self._doubtful:
            raise _two_readings(*self._doubtful)
        return weights

    def _read_one(self, cell: str, line: int) -> float:
        if cell.startswith("{") and not (cell := weight_attribute(cell)):
            return 1.0
        if "," in cell and _THOUSANDS.fullmatch(cell):
            raise _two_readings(cell, line)
        self._has_decimal_comma |= bool(_DECIMAL_COMMA.fullmatch(cell))
        if not is_number(cell):
            raise WeightError(line, f"the coefficient {quoted(cell)} is not a number")
        if not np.isfinite(weight := float(_with_point(cell))):
            raise WeightError(line, f"the coefficient {quoted(cell)} is too large")
        return weight


def _two_readings(cell: str, line: int) -> WeightError:
    whole = re.sub("[.,]", "", cell)
    cause = f"could be {whole} or a fraction; write {whole} or {cell}0"
    return WeightError(line, f"the coefficient {quoted(cell)} {cause}")


@lru_cache(1024)
def weight_attribute(cell: str) -> str:
    """The weight in a cell such as `{'weight': 2}`, which is parsed and never run."""
    try:
        match ast.parse(cell, mode="eval").body:
            case ast.Dict(keys, values):
                names = [key.value if isinstance(key, ast.Constant) else None for key in keys]
                if "weight" not in names:
                    return ""
                text = ast.unparse(values[names.index("weight")])
                return re.sub(r"^np\.\w+\((.*)\)$", r"\1", text).strip("'")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        pass
    return cell
