from pathlib import Path

import pytest

from processes import sdb
from semantic_db import SemanticDBError
from semantic_db.files.options import ReadOptions
from semantic_db.files.rated_pairs import read_pairs
from semantic_db.output import Output


@pytest.mark.parametrize(
    "text",
    [
        "# ratings\ncat\tdog\t7.5\nmilk\twater\t3\n",
        "\ufeffMy ratings;;\r\n\r\nFirst;Second;Mean\r\ncat;dog;7,5\r\n;;\r\nmilk;water;3\r\n",
        '"cat", "dog", "7,5"\rmilk, water, 3.0,',
        "mean,word 1,notes,word 2\n(0-10),,,\n7.5,cat,,dog\n3,milk,,water\n",
        "cat   dog 7.5\n milk water  3",
        ",cat,,dog,7.5\n,milk,,water,3",
    ],
)
def test_pairs_as_people_save_them(folder, text):
    (folder / "pairs").write_bytes(text.encode())
    assert read_pairs("pairs", Output()) == [("cat", "dog", 7.5), ("milk", "water", 3)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing\n", "is empty"),
        ("cat,dog,1\nmilk\n", "pairs:2: a row needs two words"),
        ("cat,dog,1\nmilk,water,high\n", "pairs:2: the rating 'high'"),
        ("word 1,word 2,mean\n", "is empty"),
        ("first,second,mean\ncat,dog,n/a\nmilk,water,3\n", "pairs:2: the rating 'n/a'"),
        ("word 1,word 2,mean\ncat,dog,high\nmilk,water,3\n", "pairs:2: the rating 'high'"),
        ("cat,7\nmilk,3\n", "column 2 of pairs holds numbers"),
        ("cat,dog,7,5\n", "decimal point"),
    ],
)
def test_bad_pairs(folder, text, cause):
    (folder / "pairs").write_text(text)
    with pytest.raises(SemanticDBError, match=cause):
        read_pairs("pairs", Output())


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("cat:dog:7.5\n", {"delimiter": ":"}),
        ("one,two\ncat,dog,7.5\n", {"header": True}),
        ("n,a,b,kind,Mean\n1,cat,dog,noun,7.5\n", {"columns": "a,b,mean"}),
    ],
)
def test_options_settle_the_reading(folder, text, options):
    Path("pairs").write_text(text)
    assert read_pairs("pairs", Output(), ReadOptions.of(**options)) == [("cat", "dog", 7.5)]


def test_the_command_line_passes_its_options_on(folder):
    Path("text.txt").write_text("The word sat. The other sat.")
    Path("pairs").write_text("word:other\n")
    done = sdb("words", "text.txt", "--pairs", "pairs", "--delimiter", ":", "--no-header")
    assert done.stdout.split() == ["word", "other", "100.00"]
