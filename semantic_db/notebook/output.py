"""Output to a notebook: values, tables and pictures are displayed, and long listings cut short."""

from collections.abc import Iterable
from itertools import islice

from IPython.display import display

from semantic_db.output import Output
from semantic_db.results import Result
from semantic_db.results.html import table_html
from semantic_db.results.images import svg
from semantic_db.results.pictures import BarChart, Graph
from semantic_db.results.public import from_value
from semantic_db.results.tables import Table
from semantic_db.results.text import text_lines
from semantic_db.text.escapes import harmless
from semantic_db.values.kets import Value

_LINES_SHOWN = 2000


class NotebookOutput(Output):
    def __init__(self) -> None:
        self.displays = 0

    def print(self, text: str = "") -> None:
        # A notebook obeys colour codes and backspaces, as a terminal does.
        super().print(harmless(text))

    def message(self, text: str) -> None:
        super().message(harmless(text))

    def print_lines(self, lines: Iterable[str], total: str = "") -> None:
        if shown := _first_lines(lines, total):
            self.print("\n".join(shown))

    def print_value(self, value: Value, whole: bool = False) -> None:
        if whole:
            super().print_value(value)
        else:
            display(from_value(value))

    def show(self, result: Result) -> None:
        if isinstance(result, Table):
            forms = {"text/html": table_html(result)}
        elif isinstance(result, Graph | BarChart):
            forms = {"image/svg+xml": svg(result)}
        else:
            super().show(result)
            return
        forms["text/plain"] = harmless("\n".join(_first_lines(text_lines(result, self.ruler))))
        display(forms, raw=True)
        self.displays += 1


def _first_lines(lines: Iterable[str], total: str = "") -> list[str]:
    shown = list(islice(lines, _LINES_SHOWN + 1))
    if len(shown) > _LINES_SHOWN:
        shown[-1] = f"... cut short after {_LINES_SHOWN:,} lines{total and f': {total} in all'}"
    return shown
