from pathlib import Path

import pytest

from processes import sdb
from semantic_db import EvaluationError, SemanticDB
from semantic_db.files.options import ReadOptions, bracketed_keywords


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("links-to", {"edges": "links-to"}),
        ('"a=b", unquote', {"edges": "a=b", "unquote": True}),
        ("header", {"header": True}),
        ("edges=header", {"edges": "header"}),
        ("no-header", {"header": False}),
        ("header=True, key=id", {"header": True, "key": "id"}),
        ("to, no-header", {"edges": "to", "header": False}),
        ("columns=a, b,c, header", {"columns": ("a", "b", "c"), "header": True}),
        ('rated, columns="user id,film"', {"edges": "rated", "columns": ("user id", "film")}),
        ('split=genres=|, split="tags=, "', {"split": (("genres", "|"), ("tags", ", "))}),
        ('split=tags=","', {"split": (("tags", ","),)}),
        ('delimiter=",", key = id', {"delimiter": ",", "key": "id"}),
        ("delimiter=tab, sheet=May 2020", {"delimiter": "\t", "sheet": "May 2020"}),
        ("format=CSV", {"format": ".csv"}),
    ],
)
def test_what_stands_in_the_brackets_of_load(text, expected):
    assert ReadOptions.of(**bracketed_keywords(text)) == ReadOptions(**expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not understood"),
        ("a, b", "not understood"),
        ("colums=a,b", "not understood"),
        ("columns=a", "SOURCE,TARGET"),
        ("split=genres", "COLUMN=SEPARATOR"),
        ("delimiter=ab", "one character"),
        ("to, key=id", "not edges"),
    ],
)
def test_a_wrong_option_is_explained(text, cause):
    with pytest.raises(EvaluationError, match=cause):
        SemanticDB().run(f"load[{text}] t.csv")


def test_python_keywords():
    options = ReadOptions.of(columns=["a", "b"], split={"b": ";"}, sheet=None)
    assert options == ReadOptions(columns=("a", "b"), split=(("b", ";"),))
    assert ReadOptions.of(**options._asdict()) == options
    with pytest.raises(EvaluationError, match="did you mean columns"):
        SemanticDB().load("t.csv", colums="a,b")


def test_the_encoding_is_that_of_every_load_but_of_what_this_run_saved(folder):
    Path("t.csv").write_text("name,likes\nZoë,café\n", "cp1252")
    statements = ["load t.csv", "save k.sw", "likes |Zoë> => |>", "load k.sw", "likes |Zoë>"]
    done = sdb("--encoding", "cp1252", *(f"-e={each}" for each in statements))
    assert done.stdout == "|café>\n"


def test_format_stands_in_only_for_an_extension_that_says_nothing(folder):
    Path("k.sw").write_text("age |Ann> => |3>\n")
    Path("export").write_text("name,age\nBo,4\n")
    assert (
        sdb("k.sw", "export", "--format", "csv", "-e", "age (|Ann> + |Bo>)").stdout == "|3> + |4>\n"
    )
    assert "there is no format .cvs" in sdb("export", "--format", "cvs").stderr
