"""Rows of results, and their Markdown table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

HEADINGS = ("What", "Ours", "Against", "Its figure", "Ratio", "Target", "Result")
ALIGNMENTS = ("---", "---:", "---", "---:", "---:", "---:", "---")


def format_seconds(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.2f} {unit}"
    return f"{seconds / 1e-9:.0f} ns"


def format_bytes(count: float) -> str:
    return f"{count / 1e6:,.0f} MB" if count >= 1e6 else f"{count:,.0f} B"


@dataclass(frozen=True)
class Row:
    """Our figure beside another. Lower is better; `target` is the highest ratio that passes."""

    what: str
    ours: float
    against: str
    theirs: float
    target: float | None = None
    show: Callable[[float], str] = format_seconds

    def cells(self) -> tuple[str, ...]:
        ratio = self.ours / self.theirs
        figures = (self.show(self.ours), self.against, self.show(self.theirs), f"{ratio:.2f}")
        if self.target is None:
            return (self.what, *figures, "", "")
        verdict = "met" if ratio <= self.target else "**missed**"
        return (self.what, *figures, f"≤ {self.target:g}", verdict)


class AtLeast(Row):
    """A row in which higher is better, and `target` is the lowest figure of ours that passes."""

    def cells(self) -> tuple[str, ...]:
        if self.target is None:
            return super().cells()
        verdict = "met" if self.ours >= self.target else "**missed**"
        return (*super().cells()[:-2], f"ours ≥ {self.target:g}", verdict)


def markdown_table(rows: Iterable[Row]) -> str:
    lines = [HEADINGS, ALIGNMENTS, *(row.cells() for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
