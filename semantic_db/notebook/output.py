"""Output to a notebook: values, tables and pictures are displayed, and long listings cut short."""

from collections.abc import Iterable
from itertools import islice

from IPython.display import display

from semantic_db.output import Displayable, Output
from semantic_db.text.escapes import harmless
from semantic_db.values.kets import Value
from semantic_db.values.public import from_value

_LINES_SHOWN = 2000
_RICH_FORMS = {"text/html": "_repr_html_", "image/svg+xml": "_repr_svg_"}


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

    def show(self, displayable: Displayable) -> None:
        forms = {"text/plain": harmless("\n".join(_first_lines(displayable.lines(self))))}
        for kind, method in _RICH_FORMS.items():
            if hasattr(displayable, method) and (form := getattr(displayable, method)()):
                forms[kind] = form
        display(forms, raw=True)
        self.displays += 1


def _first_lines(lines: Iterable[str], total: str = "") -> list[str]:
    shown = list(islice(lines, _LINES_SHOWN + 1))
    if len(shown) > _LINES_SHOWN:
        shown[-1] = f"... cut short after {_LINES_SHOWN:,} lines{total and f': {total} in all'}"
    return shown
