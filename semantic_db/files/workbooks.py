"""Reading a sheet of a workbook, as the CSV that it would export.

calamine makes a sheet a full grid, so a tiny file with a far cell can take all memory or abort. It
therefore runs in a process of its own, under a cap. That process is this module.
"""

import csv
import io
import json
import os
import posixpath
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from html import unescape
from itertools import chain
from typing import Any, BinaryIO, cast
from xml.etree.ElementTree import XML, ParseError

from semantic_db.errors import FileError
from semantic_db.files.formats import Reading, require
from semantic_db.files.options import both_ways
from semantic_db.files.streams import python_running, size_of, too_compressed
from semantic_db.files.table_writers import FACT_HEADER, plain_number, write_rows
from semantic_db.limits import WORKBOOK_SPARE_BYTES, most_expanded
from semantic_db.text.messages import closest, counted, did_you_mean, listed

# A row and a column, from 0.
_Place = tuple[int, int]

_REMEDY = "export it as CSV and load that"
_ERROR_CELL = re.compile(
    rb'<c (?=[^>]*\bt="e")[^>]*?\br="([A-Z]+)([0-9]+)"[^>]*>'
    rb"(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>([^<]*)"
)
# A formula that no spreadsheet has worked out yet, as libraries write them.
_UNWORKED_CELL = re.compile(
    rb'<c (?![^>]*\bt="str")[^>]*?\br="([A-Z]+)([0-9]+)"[^>]*>'
    rb"<f[^>]*>([^<]*)</f>(?:<v ?/>|<v></v>)?</c>"
)


def read(reading: Reading) -> None:
    from semantic_db.files.delimited import read_sheet

    require("python_calamine", "excel", "reading a workbook")
    name, file = reading.name, reading.file
    most = most_expanded(size_of(file))
    with suppress(zipfile.BadZipFile, NotImplementedError), zipfile.ZipFile(file) as archive:
        if sum(each.file_size for each in archive.infolist()) > most:
            raise too_compressed(name, most, _REMEDY)
    os.lseek(file.fileno(), 0, os.SEEK_SET)
    command, environment = python_running("-m", __name__, json.dumps([reading.options.sheet, most]))
    with tempfile.TemporaryFile() as text:
        done = subprocess.run(
            command, stdin=file, stdout=text, stderr=subprocess.PIPE, env=environment
        )
        try:
            answer = json.loads(done.stderr.splitlines()[-1])
        except (ValueError, IndexError):
            raise too_compressed(name, most + WORKBOOK_SPARE_BYTES, _REMEDY) from None
        if "error" in answer:
            raise FileError(f"{name}: {answer['error']}")
        text.seek(0)
        others = [each for each in answer["sheets"] if each != answer["sheet"]]
        note = f"from the sheet '{answer['sheet']}'" + f", not {listed(others)}" * bool(others)
        try:
            read_sheet(reading._replace(file=cast(BinaryIO, text)), [note, *answer["notes"]])
        except FileError as failure:
            if not others:
                raise
            advice = f"this is {note}, which {both_ways('sheet')} would choose"
            raise FileError(f"{failure.message}; {advice}") from None


def _export(wanted: str | None, most: int) -> dict[str, Any]:
    """From standard input to standard output. Gives the sheet, and all the sheets."""
    calamine = require("python_calamine", "excel", "reading a workbook")
    with suppress(ImportError, ValueError, OSError):
        import resource

        cap = most + WORKBOOK_SPARE_BYTES
        for kind, size in (("DATA", cap), ("FSIZE", cap), ("CORE", 0)):
            resource.setrlimit(getattr(resource, f"RLIMIT_{kind}"), (size, size))
    try:
        book = calamine.CalamineWorkbook.from_filelike(file := io.BytesIO(sys.stdin.buffer.read()))
        sheets = [x for x in book.sheets_metadata if x.typ == calamine.SheetTypeEnum.WorkSheet]
        names = [each.name for each in sheets]
        shown = [x.name for x in sheets if x.visible == calamine.SheetVisibleEnum.Visible]
        if wanted is not None:
            shown = [x for x in names if x.strip().casefold() == wanted.strip().casefold()]
        if not shown:
            advice = did_you_mean(closest(wanted or "", names)) or f"; it has {listed(names)}"
            return {"error": f"there is no sheet '{wanted}'{advice}"}
        sheet, unread = book.get_sheet_by_name(shown[0]), dict(_unread_cells(file, shown[0]))
        tall = []
        # It cannot tell for `.ods`.
        with suppress(calamine.CalamineError):
            tall = [(a, b) for a, b in sheet.merged_cell_ranges or () if a[0] < b[0]]
        if sheet.start is not None:
            _write(_rows(sheet, unread, tall))
    except calamine.CalamineError as failure:
        return {"error": f"this cannot be read as a workbook: {' '.join(str(failure).split())}"}
    notes = ["merged cells count in each of their rows"] * bool(tall)
    if formulas := sum(text.startswith("=") for text in unread.values()):
        notes.append(f"{counted(formulas, 'formula')} with no saved value kept as text")
    return {"sheet": shown[0], "sheets": names, "notes": notes}


def _unread_cells(file: BinaryIO, sheet: str) -> Iterator[tuple[_Place, str]]:
    """The errors and unworked formulas of an `.xlsx`, which calamine gives as empty."""
    with suppress(zipfile.BadZipFile, KeyError, ParseError), zipfile.ZipFile(file) as archive:
        sheets = XML(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        ids = {value for x in sheets if x.get("name") == sheet for value in x.attrib.values()}
        for link in XML(archive.read("xl/_rels/workbook.xml.rels")):
            if link.get("Id") in ids:
                text = archive.read(posixpath.join("/xl", link.attrib["Target"])[1:])
                found = _ERROR_CELL.findall(text) if b't="e"' in text else []
                if b"</f>" in text:
                    found += [(a, b, b"=" + x) for a, b, x in _UNWORKED_CELL.findall(text)]
                for letters, row, shown in found:
                    column = reduce(lambda total, letter: total * 26 + letter - 64, letters, 0)
                    yield (int(row) - 1, column - 1), unescape(shown.decode(errors="replace"))


def _rows(
    sheet: Any, unread: dict[_Place, str], merged: list[tuple[_Place, _Place]]
) -> Iterator[list[Any]]:
    left, last_rows = sheet.start[1], {first: last[0] for first, last in merged}
    # By column, the value of a merged cell and the last row that it covers.
    carried: dict[int, tuple[Any, int]] = {}
    for number, row in enumerate(sheet.iter_rows()):
        cells = [unread.get((number, at), cell) for at, cell in enumerate(row, left)]
        for at, cell in enumerate(cells if merged else (), left):
            if (number, at) in last_rows:
                carried[at] = cell, last_rows[number, at]
            elif at in carried and number <= carried[at][1]:
                cells[at - left] = carried[at][0]
        yield cells


def _write(rows: Iterator[list[Any]]) -> None:
    first = next(rows)
    if tuple(first) == FACT_HEADER:
        # We wrote it, and every space and digit is meant.
        exact = ([x if type(x) in (str, float) else _shown(x) for x in row] for row in rows)
        write_rows(".csv", sys.stdout.buffer, first, exact)
        return
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="", closefd=False) as text:
        csv.writer(text).writerows(map(_shown, row) for row in chain([first], rows))


def _shown(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        # A spreadsheet shows 15 digits, which hides the error in 0.1 + 0.2.
        return str(plain_number(cell if cell.is_integer() else float(f"{cell:.15g}")))
    return str(cell).strip(" ")


if __name__ == "__main__":
    print(json.dumps(_export(*json.loads(sys.argv[1]))), file=sys.stderr)
