"""How to read a file, as the command line, `load[…]` and Python each say it."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypedDict, Unpack

from semantic_db.errors import EvaluationError
from semantic_db.text.messages import closest, did_you_mean

_DELIMITERS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " ", "bar": "|"}
_FLAGS = {"unquote": ("unquote", True), "header": ("header", True), "no-header": ("header", False)}
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_SETTINGS = ("columns", "key", "text", "split", "sheet", "delimiter", "encoding", "format", "edges")
# A comma between quotes parts nothing.
_ITEM = re.compile(r'(?:"[^"]*"|[^,])+')


class ReadKeywords(TypedDict, total=False):
    """`ReadOptions` as a caller may give them."""

    encoding: str | None
    format: str | None
    edges: str | None
    unquote: bool
    columns: str | Iterable[str] | None
    key: str | int | None
    split: str | Iterable[str] | Mapping[str, str] | None
    sheet: str | None
    delimiter: str | None
    header: bool | None
    text: str | int | None


class ReadOptions(NamedTuple):
    encoding: str = "utf-8"
    # Stands in for an extension that is missing or unknown, as `.csv` or `.csv.gz`.
    format: str | None = None
    # The operator of a table whose rows are a source, a target and perhaps a weight.
    edges: str | None = None
    # Whether a table's names are percent-encoded.
    unquote: bool = False
    # The columns of such an edge list, in that order.
    columns: tuple[str, ...] | None = None
    # The column of subjects in a table with a column for each operator, or `row`.
    key: str | None = None
    # The columns whose cells hold lists, each with its separator.
    split: tuple[tuple[str, str], ...] = ()
    sheet: str | None = None
    delimiter: str | None = None
    # Whether the first row names the columns. None leaves that to the reader.
    header: bool | None = None
    # The column that holds each row's document, whose words are counted.
    text: str | None = None

    @classmethod
    def of(cls, **keywords: Unpack[ReadKeywords]) -> "ReadOptions":
        given: dict[str, Any] = {name: x for name, x in keywords.items() if x is not None}
        for name in given.keys() - cls._fields:
            advice = did_you_mean(closest(name, cls._fields))
            raise EvaluationError(f"there is no way of reading called {name}{advice}")
        given |= {
            name: str(given[name]) for name in ("key", "text") if type(given.get(name)) is int
        }
        for name in (given.keys() & _SETTINGS) - {"columns", "split"}:
            if not isinstance(given[name], str):
                raise EvaluationError(f"{name} must be text, not {given[name]!r}")
        if not isinstance(given.get("header", True), bool):
            raise EvaluationError(f"header must be True or False, not {given['header']!r}")
        readers = {"columns": _columns, "split": _splits, "delimiter": _delimiter}
        given |= {name: read(given[name]) for name, read in readers.items() if name in given}
        if "format" in given:
            given["format"] = as_extension(given["format"])
        options = cls(**given)
        for name in sorted(given.keys() & {"key", "text"}) if options.is_edge_list else ():
            raise EvaluationError(
                f"{name} is for a table with a column for each operator, not edges"
            )
        return options

    @property
    def is_edge_list(self) -> bool:
        return self.edges is not None or self.columns is not None

    @property
    def names_columns(self) -> bool:
        """Whether they choose a column by its heading."""
        names = [*(self.columns or ()), *dict(self.split), self.key or "row", self.text or "row"]
        return not all(name.isdigit() or name.lower() == "row" for name in names)

    @property
    def expects_header(self) -> bool:
        return self.names_columns or not self.is_edge_list if self.header is None else self.header

    @property
    def operator(self) -> str | None:
        """That of an edge list in lower case, if they tell it."""
        name = self.edges or (self.columns[1] if self.columns else "0")
        return None if name.isdigit() else name.casefold()


def both_ways(option: str) -> str:
    """For a message: as on the command line, and as in `load[…]` and Python."""
    keyword = {"header": "header=True", "no-header": "header=False"}.get(option, f"{option}=")
    return f"--{option} ({keyword})"


def as_extension(name: str) -> str:
    return "." + name.lower().removeprefix(".")


def bracketed_keywords(text: str) -> ReadKeywords:
    """What stands in `load[…]`: an operator, flags, and settings such as `key=id`."""
    found: dict[str, Any] = {}
    last = None
    for at, item in enumerate(each.strip() for each in _ITEM.findall(text) or [""]):
        name, equals, value = (each.strip() for each in item.partition("="))
        if equals and name in _SETTINGS:
            last, value = name, _unquoted(value)
            found[name] = [*found.get(name, []), value] if name == "split" else value
        elif equals and name == "header" and value.lower() in _TRUTHS:
            last, found[name] = None, _TRUTHS[value.lower()]
        elif (
            at == 0
            and item not in ("", "header", "no-header")
            and item[:2] != "--"
            and (not equals or item.startswith('"'))
        ):
            found["edges"] = _unquoted(item)
        elif item in _FLAGS:
            last = None
            found.update([_FLAGS[item]])
        elif last == "columns" and not equals:
            found[last] += f",{_unquoted(item)}"
        else:
            raise EvaluationError(
                f"load[{text}] is not understood: write an operator, as in load[links-to] a.tsv, "
                f"then any of {', '.join(_FLAGS)}, or one of {'=, '.join(_SETTINGS[:-1])}="
            )
    keywords: ReadKeywords = found  # type: ignore[assignment]
    return keywords


def refuse_flags(text: str) -> None:
    """After a file's name at the console, an option of the command line would be a comment."""
    if flag := re.search(rf"\s--({'|'.join([*_SETTINGS, *_FLAGS])})\b", text):
        form = flag[1] + "=..." * (flag[1] in _SETTINGS)
        raise EvaluationError(f"--{flag[1]} would start a comment here; write load[{form}] FILE")


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == '"' else text


def _columns(given: Any) -> tuple[str, ...]:
    names = given.split(",") if isinstance(given, str) else given
    columns = tuple(str(x).strip() for x in names) if isinstance(names, Iterable) else ()
    if len(columns) not in (2, 3) or not all(columns):
        raise EvaluationError(f"columns takes SOURCE,TARGET or SOURCE,TARGET,WEIGHT, not {given!r}")
    return columns


def _splits(given: Any) -> tuple[tuple[str, str], ...]:
    if isinstance(given, Mapping):
        pairs = [(str(column), str(separator)) for column, separator in given.items()]
    else:
        texts = given if isinstance(given, list | tuple) else [given]
        texts = ["=".join(each) if isinstance(each, tuple) else each for each in texts]
        pairs = [(x[0].strip(), _unquoted(x[2])) for x in (str(x).partition("=") for x in texts)]
    if not all(column and separator for column, separator in pairs):
        raise EvaluationError(f"split takes COLUMN=SEPARATOR, as in genres=|, not {given!r}")
    return tuple(pairs)


def _delimiter(given: str) -> str:
    delimiter = _DELIMITERS.get(given.lower(), given)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise EvaluationError(f"a delimiter is one character, or tab or space, not {given!r}")
    return delimiter
