"""Bytes to text, with an error that says where a file is not UTF-8."""

from semantic_db.errors import FileError


def decode(name: str, data: bytes | memoryview) -> str:
    try:
        return str(data, "utf-8-sig")
    except UnicodeDecodeError as fault:
        before = fault.object[: fault.start]
        line, column = before.count(b"\n") + 1, len(before) - before.rfind(b"\n")
        raise FileError(
            f"{name}:{line}:{column}: byte 0x{fault.object[fault.start]:02X} is not UTF-8; "
            "the file may be UTF-16, Latin-1 or binary, and must be saved as UTF-8 text"
        ) from None
