"""Lining text up in columns, for whatever prints a table, a matrix, a chart or a grid."""

from collections.abc import Iterable, Sequence

from semantic_db.output import Output


def left_aligned(output: Output, text: str, width: int) -> str:
    return output.cell(text) + " " * (width - output.width(text))


def right_aligned(output: Output, text: str, width: int) -> str:
    return " " * (width - output.width(text)) + output.cell(text)


def padded(output: Output, column: Sequence[str]) -> list[str]:
    """The entries left-aligned, each as wide as the widest."""
    widest = max(map(output.width, column), default=0)
    return [left_aligned(output, text, widest) for text in column]


def side_by_side(output: Output, columns: Iterable[Sequence[str]], gap: str) -> list[str]:
    """The lines of these columns, which are aligned at the top and may differ in length."""
    given = list(columns)
    height = max(map(len, given), default=0)
    filled = [padded(output, [*column, *[""] * (height - len(column))]) for column in given]
    return [gap.join(row) for row in zip(*filled, strict=True)]
