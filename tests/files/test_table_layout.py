"""Choosing columns, in every kind of table, and the note on what a load made of them."""

import pandas
import polars
import pytest

from imported import facts
from processes import sdb
from semantic_db import FileError, SemanticDB

pytestmark = pytest.mark.usefixtures("folder")

ORDERS = {
    "Who": ["Ann", "Bo", "Ann"],
    "Item": ["tea", "jam|tea", None],
    "Stars": [4.5, 2, 1],
}


@pytest.fixture(params=["csv", "tsv", "jsonl", "parquet", "pandas", "polars"])
def learn(request):
    def learn(table=ORDERS, **options):
        db, frame, name = SemanticDB(), pandas.DataFrame(table), f"t.{request.param}"
        if request.param in ("pandas", "polars"):
            is_pandas = request.param == "pandas"
            db.learn_frame(frame if is_pandas else polars.DataFrame(table, strict=False), **options)
            return facts(db)
        if request.param == "parquet":
            frame.to_parquet(name)
        elif request.param == "jsonl":
            frame.to_json(name, orient="records", lines=True)
        else:
            frame.to_csv(name, sep="," if request.param == "csv" else "\t", index=False)
        db.load(name, **options)
        return facts(db)

    return learn


def test_columns_make_an_edge_list(learn, capsys):
    assert learn(columns="who,item,STARS") == [
        ("Ann", "item", "tea", 4.5),
        ("Bo", "item", "jam|tea", 2),
    ]
    assert "left out 1 row with no target" in capsys.readouterr().err
    assert learn(columns=[1, 2], edges="has")[0] == ("Ann", "has", "tea", 1)


def test_split_makes_lists_of_objects_or_subjects(learn):
    table = {name: cells[:2] for name, cells in ORDERS.items()}
    assert learn(table, columns="Item,Who,Stars", split={"item": "|"}) == [
        ("tea", "Who", "Ann", 4.5),
        ("tea", "Who", "Bo", 2),
        ("jam", "Who", "Bo", 2),
    ]
    assert [fact[2] for fact in learn(split="item=|") if fact[1] == "Item"] == ["tea", "jam", "tea"]


def test_key_picks_the_subject(learn):
    table = {"who": ["Ann", None, "Ann"], "order": ["x", None, "y"], "item": ["tea", None, "jam"]}
    assert [fact[:3] for fact in learn(table, key="ORDER")] == [
        ("x", "who", "Ann"),
        ("x", "item", "tea"),
        ("y", "who", "Ann"),
        ("y", "item", "jam"),
    ]
    assert [fact[:3] for fact in learn(table, key="row") if fact[1] == "item"] == [
        ("1", "item", "tea"),
        ("2", "item", "jam"),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"key": "itme"}, "no column 'itme'; the columns are 'Who', 'Item', 'Stars'; did you mean"),
        ({"columns": "who,when"}, "no column 'when'"),
        ({"split": "tags=|"}, "no column 'tags'"),
        ({"columns": "who,1"}, "names one column twice"),
        ({"columns": "who,item", "split": "stars=."}, "cannot split 'Stars'"),
    ],
)
def test_a_wrong_column_is_explained(learn, options, message):
    with pytest.raises(FileError, match=message):
        learn(**options)


@pytest.mark.parametrize("subject", ["*", "tea: *"])
def test_a_subject_never_becomes_a_general_rule(learn, subject):
    for options in ({}, {"edges": "e"}):
        with pytest.raises(FileError, match=r"(sv:3|jsonl:2|row 2): the subject .* general rule"):
            learn({"source": ["a*", subject], "target": ["*", "b"]}, **options)


def test_without_a_header_columns_go_by_number(folder):
    (folder / "t.csv").write_text("0,id,name\n")
    db = SemanticDB()
    db.run("load[no-header, key=2] t.csv\nload[e, columns=3,1, header=False] t.csv")
    assert [fact[:3] for fact in facts(db)] == [
        ("id", "column-1", "0"),
        ("id", "column-3", "name"),
        ("name", "e", "0"),
    ]
    with pytest.raises(FileError, match="they go by number, 1 to 3"):
        db.load("t.csv", header=False, key="id")


def test_the_numbered_rows_of_two_files_never_merge(folder):
    for name in ("jan.csv", "feb.csv"):
        (folder / name).write_text("who,item\nAnn,tea\n")
    db = SemanticDB()
    db.run("load[key=row] jan.csv\nload[key=row] jan.csv")
    with pytest.raises(FileError, match="numbered rows would merge"):
        db.run("load[key=row] feb.csv")


@pytest.mark.parametrize(
    ("text", "options", "note"),
    [
        ("Ann,Bo\nCy,Di\n", [], "1 row; the subject is 'Ann'; operator Bo"),
        (
            "Orders\nwho,item,day\nAnn,tea,2/1/2024\nAnn,jam,\n",
            [],
            "2 rows; the subject is 'who'; operators item, day; left out the title above line 2; "
            "merged 1 row with an earlier one of the same subject; to keep them apart, give "
            "--key (key=) another column, or row; 'day' kept as typed, not as dates such as "
            "2024-01-31",
        ),
        (
            "a,b,2,x\n# end\n",
            ["--edges", "e"],
            "1 row; operator e, from column 1 to column 2, weighted by column 3; "
            "left out column 4, 1 comment from line 2",
        ),
        (
            "from,to,time\na,b,2\n",
            ["--edges", "e"],
            "1 row; operator e, from 'from' to 'to'; left out 'time'; "
            "--columns (columns=) can name a weight",
        ),
        ("who,item\n", [], "there are no facts in it"),
    ],
)
def test_a_load_says_in_one_line_what_it_made(folder, text, options, note):
    (folder / "t.csv").write_text(text)
    assert sdb("t.csv", *options, "-e", "|>").stderr == f"note: t.csv: {note}\n"
