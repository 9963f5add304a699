"""Which files are written in the language of versions 3 and 4."""

from pathlib import Path

from semantic_db.syntax.lines import Entry

_LATER_SUFFIXES = {".sw3", ".sw4"}


def is_later_version(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz")[-4:] in _LATER_SUFFIXES


def in_our_language(path: Path, entry: Entry) -> Entry:
    if not is_later_version(path):
        return entry
    from semantic_db.syntax.version4 import translate

    return translate(entry)
