"""A real dump as a snapshot, beside mwxml and mwparserfromhell, and how its memory grows."""

import bz2
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import SDB, BenchmarkError, median_costs, time_process
from benchmarks.report import AtLeast, Row, format_bytes
from benchmarks.workload import HERE, Settings
from semantic_db import SemanticDB

PEER = "mwxml and mwparserfromhell"
COPIES, GROWTH = 20, 10
UNPACK = "import bz2, sys; file = bz2.open(sys.argv[1])\nwhile file.read(1 << 21): pass"


def copied(dump: Path, path: Path, copies: int, linked: int) -> Path:
    """Its pages again and again under other titles. Only the first `linked` copies keep links."""
    head, mark, rest = bz2.decompress(dump.read_bytes()).partition(b"<page>")
    pages = mark + rest.rpartition(b"</mediawiki>")[0]

    def pieces() -> Iterator[bytes]:
        yield head
        for copy in range(copies):
            own = pages.replace(b"</title>", b" %d</title>" % copy)
            yield own if copy < linked else own.replace(b"[[", b"((")
        yield b"</mediawiki>\n"

    with path.open("wb") as file:
        file.writelines(pieces())
    return path


def agreement(snapshot: Path, table: Path) -> Row:
    """Prints the links that only one of the two finds, for a person to explain."""
    db = SemanticDB()
    db.load(snapshot)
    ours = {(page, x) for page in db.kets("links-to") for x in db.recall("links-to", page)}
    lines = table.read_text(encoding="utf-8").splitlines()
    theirs = {(page, target) for page, target, _ in (line.split("\t") for line in lines)}
    for who, links in (("we", ours - theirs), ("they", theirs - ours)):
        print(f"only {who} find {len(links)}: {sorted(links)}", file=sys.stderr)
    what = f"the links that both find, of the {len(ours | theirs):,} that either does"
    return AtLeast(what, len(ours & theirs) / len(ours | theirs), "all", 1, 0.98, "{:.2%}".format)


def measure(settings: Settings) -> list[Row]:
    if not (dump := settings.data and next((settings.data / "dump").glob("*.bz2"), None)):
        raise BenchmarkError("give --data, with a dump in its folder dump")
    scratch = settings.scratch
    snapshot, table = scratch / "dump.swb", scratch / "dump.tsv"
    more = COPIES * GROWTH
    files = {
        "copies": copied(dump, scratch / "copies.xml", COPIES, COPIES),
        "text": copied(dump, scratch / "text.xml", more, COPIES),
        "links": copied(dump, scratch / "links.xml", more, more),
    }
    commands = {name: [SDB, "convert", x, x.with_suffix(".swb")] for name, x in files.items()}
    packed = scratch / "packed.xml.bz2"
    with files["copies"].open("rb") as plain, bz2.open(packed, "wb") as file:
        shutil.copyfileobj(plain, file)
    commands["packed"] = [SDB, "convert", packed, scratch / "packed.swb"]
    commands["bz2"] = [sys.executable, "-c", UNPACK, packed]
    commands["ours"] = [SDB, "convert", dump, snapshot]
    commands[PEER] = [sys.executable, HERE / "peers" / "with_mwxml.py", dump, table]
    costs = median_costs(
        {k: partial(time_process, x) for k, x in commands.items()}, settings.repeats
    )
    small, size = costs["copies"].peak_bytes, format_bytes(files["copies"].stat().st_size)
    memory = partial(Row, against=f"ours, {size} of XML", theirs=small, show=format_bytes)
    return [
        Row("a dump to a snapshot", costs["ours"].seconds, PEER, costs[PEER].seconds, 0.2),
        agreement(snapshot, table),
        Row(
            f"{size} of XML as .bz2",
            costs["packed"].seconds,
            "Python, unpacking only",
            costs["bz2"].seconds,
        ),
        memory("peak memory with ten times the text", costs["text"].peak_bytes),
        memory("with ten times the text and the links", costs["links"].peak_bytes),
    ]
