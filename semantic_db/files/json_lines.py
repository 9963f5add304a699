"""Reading JSON: an object a line, or an array of objects. Their keys are the header."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from semantic_db.files.cells import Record, flattened
from semantic_db.files.formats import Reading
from semantic_db.files.streams import decode
from semantic_db.files.tables import Source, learn_records

_EDGE_KEYS = ("source", "target", "weight")
_NOT_A_LINE = "this line is not one JSON object"
_MARK = re.compile(r"\s*(.?)\s*")
_OBJECT_LINES = re.compile(r"\s*(\{.*\}\s*\n\s*\{|\{[^\[{\n]*\}\s*\Z|\Z)")
# Numbers stay as they were typed. NaN is how Python programs write a missing value.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda name: None if name == "NaN" else name
)


def read(reading: Reading) -> None:
    text = decode(reading.name, reading.file.read(), reading.options.encoding)
    source = Source.of(reading)
    # pandas and Spark write lines of objects under this extension too.
    is_array = reading.extension == ".json" and not _OBJECT_LINES.match(text)
    values = partial(_elements if is_array else _lines, source, text)
    learn_records(source, lambda: ((line, _record(source, line, x)) for line, x in values()))


def _lines(source: Source, text: str) -> Iterator[tuple[int, Any]]:
    has_begun = False
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not (line.isspace() or (not has_begun and line.startswith(("#", "//")))):
            has_begun = True
            with _located(source, number, _NOT_A_LINE):
                yield number, _DECODER.decode(line.rstrip())


def _elements(source: Source, text: str) -> Iterator[tuple[int, Any]]:
    """Each with the line on which it starts."""
    at, line, counted, expected = 0, 1, 0, "["
    with _located(source, 1, "this is not an array of JSON objects"):
        while True:
            mark = _MARK.match(text, at)
            assert mark
            if not mark[1] or mark[1] not in expected:
                raise json.JSONDecodeError(f"Expecting {expected[0]}", text, mark.start(1))
            at, expected = mark.end(), ",]"
            if mark[1] == "]" or (mark[1] == "[" and text.startswith("]", at)):
                break
            line, counted = line + text.count("\n", counted, at), at
            value, at = _DECODER.raw_decode(text, at)
            yield line, value
        if rest := text[at + (mark[1] == "[") :].strip():
            raise json.JSONDecodeError("Extra data", text, text.rindex(rest))


@contextmanager
def _located(source: Source, line: int, problem: str) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as failure:
        cause = f"{failure.msg.removesuffix(' at').lower()} at column {failure.colno}"
        raise source.fault(line + failure.lineno - 1, f"{problem}: {cause}") from None
    except RecursionError:
        raise source.fault(line, "this is nested too deeply") from None


def _record(source: Source, line: int, value: Any) -> Record:
    try:
        record = flattened(_members(source, line, value))
        "".join([*record, *map("".join, record.values())]).encode()
    except RecursionError:
        raise source.fault(line, "this is nested too deeply") from None
    except UnicodeEncodeError:
        raise source.fault(line, "a \\u escape gives half of a character") from None
    return record


def _members(source: Source, number: int, value: Any) -> Any:
    if isinstance(value, dict):
        return value.items()
    if not isinstance(value, list) or any(isinstance(each, dict) for each in value):
        raise source.fault(number, "this row is not one JSON object")
    if not source.options.is_edge_list:
        raise source.fault(number, "this row has no keys; for an edge list, use --edges OP")
    if len(value) not in (2, 3):
        raise source.fault(number, "an edge is a source, a target and perhaps a weight")
    return zip(_EDGE_KEYS, value, strict=False)
