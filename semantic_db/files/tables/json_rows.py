"""Writing rows as JSON Lines."""

import json
from collections.abc import Iterable, Sequence
from typing import BinaryIO

from semantic_db.files.tables import Cell, distinct


def write_rows(
    extension: str, file: BinaryIO, header: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> None:
    keys, encode = distinct(header), json.JSONEncoder(ensure_ascii=False).encode
    for row in rows:
        file.write(f"{encode(dict(zip(keys, row, strict=True)))}\n".encode())
