"""Tables as people and programs write them, and ours as other programs read them."""

import io
import sys
from pathlib import Path

import duckdb
import pandas
import pytest

from semantic_db import SemanticDB, SemanticDBError
from semantic_db.files.cells import operator_name
from semantic_db.files.table_writers import write_rows


def rules_of(db):
    entries = db._machine.context.entries()
    return {(e.op, e.label): dict(e.rule[0].items()) for e in entries if e.op}


def loaded(text, name="t.csv", **options):
    if text is not None:
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    db = SemanticDB()
    db.load(name, **options)
    return rules_of(db)


pytestmark = pytest.mark.usefixtures("folder")
TEAS = {
    ("origin", "Sencha"): {"Japan": 1, "China": 1},
    ("price", "Sencha"): {"4.5": 1},
    ("price", "Assam"): {"3": 1},
}
CLEAN = "tea,origin,price\nSencha,Japan,4.5\nAssam,,3\nSencha,China,\n"
EDGES = {("e", "a"): {"b": 2.5, "c": 1}, ("e", "b"): {"a": 1}}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", ",,\n"),
        "," + CLEAN.replace("\n", "\n,"),
        CLEAN.replace(",", ";").replace("4.5", "4,5"),
        '# a "comment, with, commas\n\n' + CLEAN,
        "Our teas,,\n" + CLEAN,
        "Teas, spring\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
    ],
)
def test_a_table_as_people_save_it(text):
    assert loaded(text) == TEAS


@pytest.mark.parametrize(
    "text",
    [
        "a,b,2.5\na,c\nb,a,\n",
        "a;b;2,5\na;c;1\nb;a;1\n",
        "a b 2\nb  a\na c\na b .5\n",
        "source,target,weight\na,b,2.5\na,c,1\nb,a,1\n",
        "Weight,To,From,Type\n2.5,b,a,x\n1,c,a,x\n1,a,b,x\n",
        "hero1,hero2,scene_count\na,b,2.5\na,c,1\nb,a,1\n",
    ],
)
def test_edge_lists(text):
    assert loaded(text, edges="e") == EDGES


def test_the_fact_header_in_any_case_and_order():
    assert loaded("Object,COEFFICIENT,operator,Subject\nb,2.5,e,a\nc,,e,a\na,1,e,b\n") == EDGES


def test_cells_are_labels_as_typed():
    rules = loaded('name,is\n#1,C#\n#1,007\n#1,NA\n#1,a|b\n#1,"two\r\nlines"\n#1," x"\n#1,\'tis\n')
    assert list(rules["is", "#1"]) == ["C#", "007", "NA", "a|b", "two\r\nlines", " x", "'tis"]


def test_stray_quotes_between_tabs_are_text():
    assert loaded('"Al" Y\t12" disc\nb\tc\n', "t.tsv", edges="e")["e", '"Al" Y'] == {'12" disc': 1}


def test_unquote_and_encoding():
    text = "Caf%C3%A9\t100%\nné\t%E9\n".encode("utf-16")
    assert loaded(text, "t.tsv", edges="e", unquote=True, encoding="utf-16") == {
        ("e", "Café"): {"100%": 1},
        ("e", "né"): {"%E9": 1},
    }


def test_headers_become_distinct_usable_names(capsys):
    rules = loaded("land,Price ($),Price (€),Price,2020\nPeru,1,2,3,4\n")
    assert [op for op, _ in rules] == ["Price-2", "Price-3", "Price", "column-2020"]
    assert "Price-3 (from 'Price (€)')" in capsys.readouterr().err
    assert operator_name(" Unit price (€)") == "Unit-price"


@pytest.mark.parametrize(
    ("name", "text", "edges", "message"),
    [
        ("t.csv", "Fred,Sam\nFred,Mary\n", None, "t.csv:1: .*--edges"),
        ("t.csv", "# ids\n1,2\n3,4\n", None, "t.csv:2: .*--edges"),
        ("t.csv", 'name,is\na,"b\nc"\nd,e,f\n', None, "t.csv:4: this row has 3 cells"),
        ("t.csv", "name,is\na,b\nc\n", None, "t.csv:3: this row has 1 cell"),
        ("t.csv", 'name,is\na,b\nc,"d\ne,f\n', None, "t.csv:3: a quoted cell"),
        ("t.csv", "name,is\na,b\n,c\n", None, "t.csv:3: this row has no subject"),
        ("t.csv", b"name,is\na,\xe9\n", None, "t.csv:2:3: .*--encoding"),
        ("t.csv", "a,b,n/a\nc,d,2\n", "e", "t.csv:1: .*'n/a' is not a number"),
        ("t.tsv", "a\tb\t1\nc\td\t1,250\n", "e", "t.tsv:2: .*could be 1250"),
        ("t.tsv", "a\tb\t0,5\nc\td\t1.250\n", "e", "t.tsv:2: .*could be 1250"),
        ("t.csv", "x,y,1\na,b,1e308\na,b,1e308\n", "e", r"e \|a> is not a finite"),
        ("t.jsonl", '{"a": 1, "b": 2}\n\n{"a": \n', None, "t.jsonl:3: "),
        ("t.jsonl", '{"a": "\\ud800", "b": 2}\n', None, "t.jsonl:1: .*half"),
        ("t.jsonl", '["a", "b"]\n', None, "t.jsonl:1: .*--edges"),
        ("t.parquet", "name,is\n", None, "cannot read t.parquet as Parquet"),
    ],
)
def test_a_fault_is_placed_and_nothing_is_learned(name, text, edges, message):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    db = SemanticDB()
    db.run("is |a> => |old>")
    with pytest.raises(SemanticDBError, match=message):
        db.load(name, edges=edges)
    assert rules_of(db) == {("is", "a"): {"old": 1}}


def test_a_table_adds_to_the_rules_that_are_known():
    Path("t.csv").write_text("a,b\na,b\n")
    db = SemanticDB()
    db.run("e |a> => |old>\ne |z> => |kept>")
    db.load("t.csv", edges="e")
    assert rules_of(db) == {("e", "a"): {"old": 1, "b": 2}, ("e", "z"): {"kept": 1}}


def test_json_lines_with_lists_objects_and_changing_keys():
    text = (
        '{"id": 7, "tags": ["x", "y"], "at": {"city": "Oslo"}, "n": 1.50}\n'
        '{"id": 8, "tags": [], "n": null, "ok": true}\n'
    )
    assert loaded(text, "t.jsonl") == {
        ("tags", "7"): {"x": 1, "y": 1},
        ("at.city", "7"): {"Oslo": 1},
        ("n", "7"): {"1.50": 1},
        ("ok", "8"): {"true": 1},
    }


def test_parquet_from_other_programs():
    frame = pandas.read_csv(io.StringIO(CLEAN))
    for each in (frame, frame.set_index("tea"), frame.astype("category"), frame.iloc[[2, 0, 1]]):
        each.to_parquet("t.parquet")
        assert loaded(None, "t.parquet") == TEAS
    duckdb.sql("COPY (SELECT 1 AS id, ['x', 'y'] AS tags) TO 't.parquet'")
    assert loaded(None, "t.parquet") == {("tags", "1"): {"x": 1, "y": 1}}
    duckdb.sql("COPY (SELECT 1 AS a, 2 AS b, 2.5 AS score) TO 't.parquet'")
    assert loaded(None, "t.parquet", edges="e") == {("e", "1"): {"2": 2.5}}


def test_only_parquet_needs_pyarrow(monkeypatch):
    monkeypatch.delitem(sys.modules, "semantic_db.files.parquet", raising=False)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert loaded(CLEAN) == TEAS
    with pytest.raises(SemanticDBError, match="pip install pyarrow"):
        loaded("", "t.parquet")


@pytest.mark.parametrize("extension", ["csv", "tsv", "jsonl", "parquet", "csv.gz"])
def test_duckdb_and_pandas_read_what_we_write(extension):
    kets = {"a,b": 0.1, 'say "hi"': -2.0, "two\nlines": 1.0, " é\t": 1e300, "007": 3.0}
    db, name = SemanticDB(), f"t.{extension}"
    db.learn("op", "Zoë", kets)
    db.save(name)
    expected = [("Zoë", "op", label, number) for label, number in kets.items()]
    assert duckdb.sql(f"FROM '{name}'").fetchall() == expected
    if extension == "parquet":
        frame = pandas.read_parquet(name)
    elif extension == "jsonl":
        frame = pandas.read_json(name, lines=True, precise_float=True)
    else:
        frame = pandas.read_csv(name, sep="\t" if extension == "tsv" else ",")
    assert list(frame.itertuples(index=False, name=None)) == expected


def test_formulas_are_written_as_text_and_numbers_as_numbers():
    file = io.BytesIO()
    write_rows(".csv", file, ["=h", "n"], [("=1+1", -2.0), ("@x", None), ("'-y", 0.5)])
    assert file.getvalue() == b"'=h,n\n'=1+1,-2\n'@x,\n''-y,0.5\n"


def test_a_save_says_what_it_left_out(capsys):
    db = SemanticDB()
    db.run("a |x> => |y>\nb |x> #=> |y>\nc |x> => |y> . |z>\nf (*,*) #=> |y>")
    db.context = "other"
    db.run("a |p> => |q>")
    db.save("t.csv", multi=True)
    omitted = "1 stored rule, 1 sequence, 1 function rule, the context 'other'"
    assert omitted in capsys.readouterr().err
    assert loaded(None) == {("a", "x"): {"y": 1}}


def test_parquet_row_groups_are_learned_in_order(folder):
    import pyarrow
    from pyarrow import parquet

    sources, targets = [f"s{n % 7}" for n in range(500)], [f"t{n}" for n in range(500)]
    table = pyarrow.table({"source": sources, "target": targets})
    parquet.write_table(table, "groups.parquet", row_group_size=9)
    db = SemanticDB()
    db.load("groups.parquet", edges="f")
    assert list(db.recall("f", "s3")) == targets[3::7]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.ndjson", '{"tea": "Assam", "price": 3}\n'),
        ("t.json", '\ufeff[\r\n {"tea": "Assam",\r\n  "price": 3},\r\n {}\r\n]\r\n'),
        ("t.json", '{"tea": "Assam", "price": 3}\n{"tea": "Assam"}\n'),
    ],
)
def test_other_forms_of_json(name, text):
    assert loaded(text, name) == {("price", "Assam"): {"3": 1}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[\n{"a": 1, "b": 2},\n{"a": 1,\n"b": }]', r"t.json:4: .*expecting value"),
        ('[\n{"a": 1, "b": 2},\n7]', "t.json:3: this row is not one JSON object"),
        ('[{"a": 1, "b": 2}', "t.json:1: .*expecting ,"),
        ('[{"a": 1, "b": 2}]\n[]', "t.json:2: .*extra data"),
        ('{"data": [{"a": 1, "b": 2}]}', "not an array of JSON objects"),
    ],
)
def test_a_fault_in_a_json_array(text, message):
    with pytest.raises(SemanticDBError, match=message):
        loaded(text, "t.json")


@pytest.mark.parametrize("title", ["Sales, May\n\n", "Sales report, May\n", "Made by:,Ann\n\n"])
def test_a_title_may_hold_the_separator(title):
    table = "name,origin,price\nAssam,India,3\nSencha,Japan,4\n"
    assert loaded(title + table) == loaded(table)


def test_each_object_of_a_line_is_a_row():
    rules = loaded('[{"who": "Ann", "n": [1, 2]}, {"who": "Ann", "n": 3}]', "t.json", key="row")
    assert (rules["n", "1"], rules["n", "2"]) == ({"1": 1, "2": 1}, {"3": 1})


@pytest.mark.parametrize("first", ["[columns=user,item]", "[columns=USER,2]", "[item]", ""])
def test_a_table_loaded_again_for_the_same_operator_is_replaced(first):
    Path("r.csv").write_text("user,item,rating\np,q,4\n")
    db = SemanticDB()
    db.run(f"load[has] r.csv\nload{first} r.csv\nload[columns=user,item,rating] r.csv")
    assert db.recall("item", "p") == db.recall("has", "p") == {"q": 4}
