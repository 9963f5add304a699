"""Bytes to text, with an error that says where a file is not in its encoding."""

import codecs

from semantic_db.errors import FileError


def codec_name(encoding: str) -> str:
    """The codec to read with. For UTF-8 that is the one which skips a byte-order mark."""
    try:
        b"a".decode(encoding, "ignore")
    except (LookupError, ValueError):
        raise FileError(f"'{encoding}' is not a text encoding") from None
    name = codecs.lookup(encoding).name
    return "utf-8-sig" if name == "utf-8" else name


def is_utf8(encoding: str) -> bool:
    return codec_name(encoding) == "utf-8-sig"


def decode(name: str, data: bytes | memoryview, encoding: str = "utf-8") -> str:
    try:
        return str(data, codec_name(encoding))
    except UnicodeDecodeError as fault:
        before = fault.object[: fault.start]
        line, column = before.count(b"\n") + 1, len(before) - before.rfind(b"\n")
        raise FileError(
            f"{name}:{line}:{column}: byte 0x{fault.object[fault.start]:02X} is not "
            f"{encoding.upper()}; the file may be UTF-16, Latin-1 or binary. Save it as UTF-8 "
            "text, or name its encoding with --encoding"
        ) from None
