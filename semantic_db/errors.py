"""The one family of exceptions, and how an error is shown."""

from typing import NamedTuple

_EXCERPT_WIDTH = 96


class Line(NamedTuple):
    """One line of input as it was written, without its line end."""

    source: str
    number: int
    text: str


class SemanticDBError(Exception):
    """Any fault in what was asked. `line` and `column` (from 0) say where, when known."""

    def __init__(self, message: str, line: Line | None = None, column: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.line = line
        self.column = column

    def locate(self, line: Line, column: int | None = None) -> None:
        """Fill in the location, unless something nearer to the fault already has."""
        if self.line is not None:
            return
        self.line = line
        if self.column is None:
            indent = len(line.text) - len(line.text.lstrip(" \t"))
            self.column = indent if column is None else column

    @property
    def headline(self) -> str:
        """The location and the message, without the line's text."""
        if self.line is None:
            return self.message
        return f"{self.line.source}:{self.line.number}:{(self.column or 0) + 1}: {self.message}"

    def __str__(self) -> str:
        if self.line is None:
            return self.message
        return f"{self.headline}\n{_excerpt(self.line.text, self.column or 0)}"


class SemanticDBWarning(UserWarning):
    """Something that ran, but may not mean what was intended."""


class ParseError(SemanticDBError):
    """Text that is not a statement."""


class EvaluationError(SemanticDBError):
    """A statement or command that cannot be carried out."""


class FileError(SemanticDBError):
    """A file that cannot be read, or cannot safely be written."""


class MissingColumnError(FileError):
    """A table lacks a column that an option names."""

    heading = ""


class FaultyFileError(FileError):
    """A file had faulty statements; the others were learned. `faults` holds the first few."""

    def __init__(self, name: str, faults: list[SemanticDBError], count: int) -> None:
        super().__init__(f"{name} has faulty statements")
        self.name = name
        self.faults = faults
        self.count = count

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.name, self.faults, self.count), self.__dict__

    def __str__(self) -> str:
        reports = [str(fault) for fault in self.faults]
        if unlisted := self.count - len(self.faults):
            reports.append(f"{self.name}: {unlisted:,} more faulty statements")
        return "\nerror: ".join(reports)


def _excerpt(text: str, column: int) -> str:
    """The line, clipped around the column, with a caret under it."""
    from wcwidth import wcwidth

    start = max(0, min(column - _EXCERPT_WIDTH // 2, len(text) - _EXCERPT_WIDTH))
    end = start + _EXCERPT_WIDTH
    before = "..." * (start > 0) + text[start:column]
    after = text[column:end] + "..." * (end < len(text))
    shown = "".join(c if c.isprintable() else " " for c in before + after)
    width = sum(max(wcwidth(c), 0) for c in shown[: len(before)])
    return f"  {shown}\n  {' ' * width}^"
