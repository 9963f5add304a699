import bz2
import gzip
import lzma

import pytest

from semantic_db import SemanticDB
from semantic_db.errors import FileError
from semantic_db.files.streams import decode, decode_pieces


@pytest.mark.parametrize("size", [1, 2, 5, 100])
def test_a_bad_byte_has_one_position_however_the_file_is_cut(size):
    data = "één\r\ntwo\nthré".encode() + b"\xff!\n"
    pieces = [data[start : start + size] for start in range(0, len(data), size)]
    for work in (lambda: decode("f", data), lambda: list(decode_pieces("f", pieces, "utf-8"))):
        with pytest.raises(FileError, match="f:3:5: byte 0xFF is not UTF-8"):
            work()


@pytest.mark.parametrize(("extension", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_file_is_read_edited_and_checked(extension, module, folder):
    path, second = folder / f"k.sw.{extension}", module.compress(b"b |x> => |2>\n" * 3000)
    path.write_bytes(module.compress(b"a |x> => |1>  -- one\n") + second)
    SemanticDB().run(f"load {path.name}\na |x> => b |x>\nsave\nsave t.csv.{extension}")
    assert module.decompress(path.read_bytes()).startswith(b"a |x> => |2>  -- one\n")
    assert b"x,a,2,1" in module.decompress((folder / f"t.csv.{extension}").read_bytes())
    damaged = second[:20] + bytes(10) + second[30:]
    for data, cause in [
        (second[:-9], "not a whole"),
        (second + damaged, "not a whole"),
        (b"a |x> => |1>\n", "not a whole"),
        (module.compress(b"\n" * (17 << 20)), "expands to more than 16 MB"),
    ]:
        path.write_bytes(data)
        with pytest.raises(FileError, match=cause):
            SemanticDB().load(path)
