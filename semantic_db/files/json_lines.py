"""Reading JSON Lines: an object a line, whose keys are the header."""

import io
import json
from collections.abc import Iterator
from typing import Any

from semantic_db.files.cells import Record, flattened
from semantic_db.files.formats import Reading
from semantic_db.files.streams import decode
from semantic_db.files.tables import Source, learn_records

_EDGE_KEYS = ("source", "target", "weight")
# Numbers stay as they were typed. NaN is how Python programs write a missing value.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda name: None if name == "NaN" else name
)


def read(reading: Reading) -> None:
    text = decode(reading.name, reading.file.read(), reading.options.encoding)
    source = Source.of(reading)
    learn_records(source, lambda: _records(source, text))


def _records(source: Source, text: str) -> Iterator[tuple[int, Record]]:
    has_begun = False
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.isspace() or (not has_begun and line.startswith(("#", "//"))):
            continue
        has_begun = True
        try:
            record = flattened(_members(source, number, _DECODER.decode(line.rstrip())))
            if "\\u" in line:
                "".join([*record, *map("".join, record.values())]).encode()
        except json.JSONDecodeError as failure:
            cause = f"{failure.msg.removesuffix(' at').lower()} at column {failure.colno}"
            raise source.fault(number, f"this line is not one JSON object: {cause}") from None
        except RecursionError:
            raise source.fault(number, "this line is nested too deeply") from None
        except UnicodeEncodeError:
            raise source.fault(number, "a \\u escape gives half of a character") from None
        yield number, record


def _members(source: Source, number: int, value: Any) -> Any:
    if isinstance(value, dict):
        return value.items()
    if not isinstance(value, list) or any(isinstance(each, dict) for each in value):
        raise source.fault(number, "this line is not one JSON object")
    if not source.options.is_edge_list:
        raise source.fault(number, "this row has no keys; for an edge list, use --edges OP")
    if len(value) not in (2, 3):
        raise source.fault(number, "an edge is a source, a target and perhaps a weight")
    return zip(_EDGE_KEYS, value, strict=False)
