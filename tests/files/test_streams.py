import pytest

from semantic_db.errors import FileError
from semantic_db.files.streams import decode, decode_pieces


@pytest.mark.parametrize("size", [1, 2, 5, 100])
def test_a_bad_byte_has_one_position_however_the_file_is_cut(size):
    data = "één\r\ntwo\nthré".encode() + b"\xff!\n"
    pieces = [data[start : start + size] for start in range(0, len(data), size)]
    for work in (lambda: decode("f", data), lambda: list(decode_pieces("f", pieces, "utf-8"))):
        with pytest.raises(FileError, match="f:3:5: byte 0xFF is not UTF-8"):
            work()
