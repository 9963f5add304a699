"""Separators, quotes, comments, headers and numbers in delimited text."""

import io
from pathlib import Path
from random import Random

import networkx
import pandas
import pytest

from semantic_db import FileError, SemanticDB, SemanticDBError
from semantic_db.files import delimited
from twins import Recorder

from .test_tables import loaded, rules_of

pytestmark = pytest.mark.usefixtures("folder")


def edges(text, name="t.csv", **options):
    rules = loaded(text, name, edges="e", **options)
    return [(source, *ket) for (_, source), kets in rules.items() for ket in kets.items()]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("t.csv", "Ann,a;b\n", [("Ann", "a;b", 1)]),
        ("t.csv", "Ann,a|b|c\n", [("Ann", "a|b|c", 1)]),
        ("t.csv", "Ann;Bo;2,5\n", [("Ann", "Bo", 2.5)]),
        ("t.csv", "Room 1,2\n", [("Room 1", "2", 1)]),
        ("t.txt", "Lee, Ann\ttea\n", [("Lee, Ann", "tea", 1)]),
        ("t.txt", "Ann Lee\tBo Ray\n", [("Ann Lee", "Bo Ray", 1)]),
        ("t.tsv", "10 20\t3\n", [("10 20", "3", 1)]),
        ("t.txt", "10 20\t3\n", [("10", "20", 3)]),
        ("t.txt", "a\tb\nc d\ne\tf\n", [("a", "b", 1), ("c", "d", 1), ("e", "f", 1)]),
        ("t.csv", "#a,#b,4\n#c,#b,1\n", [("#a", "#b", 4), ("#c", "#b", 1)]),
        ("t.txt", "% made\n% 2 2\n1 2\n# the end\n#\n", [("1", "2", 1)]),
        ("t.tsv", "# From\tTo\n%41\t2\n# a\tb\n", [("%41", "2", 1)]),
        ("t.txt", "#made by some tool\n1 2\n3 4\n", [("1", "2", 1), ("3", "4", 1)]),
        ("t.csv", "node1,node2\nnode2,node3\n", [("node1", "node2", 1), ("node2", "node3", 1)]),
        ("t.csv", "user1,item1\nuser2,item2\n", [("user1", "item1", 1), ("user2", "item2", 1)]),
        ("t.csv", "Exported by:,Ann\n\nfrom,to\nAnn,tea\n", [("Ann", "tea", 1)]),
        ("t.csv", ",a,b\nx,A,B\n", [("A", "B", 1)]),
        ("t.csv", "index,user,item\n0,A,B\n", [("A", "B", 1)]),
        ("t.csv", "source,target,data\nA,B,{'kind': 'rail', 'weight': 2}\n", [("A", "B", 2)]),
        ("t.csv", "user_id,item_id\nAnn,tea\n", [("Ann", "tea", 1)]),
        ("t.csv", "shopId,ownerId\nAnn,tea\n", [("Ann", "tea", 1)]),
        ("t.csv", "start,middle\nmiddle,start\n", [("start", "middle", 1), ("middle", "start", 1)]),
        ("t.csv", "source,target,time\na,b,1700\n", [("a", "b", 1)]),
        ("t.csv", "userId,movieId,rating,time\n1,2,4.5,1700\n", [("1", "2", 4.5)]),
        ("t.csv", "a,b,2,1700\n", [("a", "b", 2)]),
        ("t.csv", "Calls,May\n\nfrom,to,weight\na,b,2\nc,d,3\n", [("a", "b", 2), ("c", "d", 3)]),
        ("t.csv", "a;b;2.873\nc;d;1.234,5\n", [("a", "b", 2873), ("c", "d", 1234.5)]),
    ],
)
def test_an_edge_list_has_one_reading(name, text, expected):
    assert edges(text, name) == expected


@pytest.mark.parametrize(
    ("name", "text", "option", "settled", "expected"),
    [
        ("t.txt", "Lee, Ann|tea\n", "--delimiter", {"delimiter": "|"}, [("Lee, Ann", "tea", 1)]),
        ("t.txt", "a b\t3\n", "--delimiter", {"delimiter": "space"}, [("a", "b", 3)]),
        ("t.txt", "a b 2,5\n", "--delimiter", {"delimiter": "space"}, [("a", "b", 2.5)]),
        ("t.csv", "a→b\n", "--delimiter", {"delimiter": "→"}, [("a", "b", 1)]),
        ("t.csv", "country,seat\nPeru,Lima\n", "--header", {"header": True}, [("Peru", "Lima", 1)]),
        ("t.csv", "buyer,seller\nAnn,Bo\n", "--header", {"header": True}, [("Ann", "Bo", 1)]),
        ("t.csv", "city,big\n", "--no-header", {"header": False}, [("city", "big", 1)]),
        ("t.csv", "a,b,stars\nc,d,3\n", "--header", {"header": True}, [("c", "d", 1)]),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(name, text, option, settled, expected):
    with pytest.raises(FileError, match=option):
        edges(text, name)
    assert edges(text, name, **settled) == expected


def test_a_tie_that_the_extension_settles_is_noted(capsys):
    edges("Lee, Ann|tea\n")
    assert "split at commas; for bars, use --delimiter" in capsys.readouterr().err


@pytest.mark.parametrize("top", ["#,name\n", "# id,name\n", "# plants, by id\n# more\nid,name\n"])
def test_a_header_may_start_like_a_comment(top):
    assert loaded(f"{top}A1,Oak\n# 2,Fern\n# the end\n") == {
        ("name", "A1"): {"Oak": 1},
        ("name", "# 2"): {"Fern": 1},
    }


@pytest.mark.parametrize(("first", "last"), [('"', '"'), ('"Late', 'Mix 12"')])
def test_stray_quotes_between_tabs_merge_no_rows(first, last):
    rules = loaded(f"id\tis\tn\na\t{first}\t1\nb\tx\t2\n\nc\t{last}\t3\n", "t.tsv")
    assert [rules["is", row] for row in "abc"] == [{first: 1}, {"x": 1}, {last: 1}]


def test_lines_that_a_quote_joins_are_noted(capsys):
    assert loaded('id,is\na,"\nb,x\nc,"\n') == {("is", "a"): {"\nb,x\nc,": 1}}
    assert "run on over 2 lines more, first from line 2" in capsys.readouterr().err


def test_a_column_between_semicolons_has_one_reading(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 100)
    filler = "".join(f"x{n};1;1;1\n" for n in range(1100))
    rules = loaded(f'id;size;phone;v\na;2.873;"555 123 456";1.200\n{filler}b;1.234,5;;2.1\n')
    assert [rules[op, "a"] for op in ("size", "phone", "v")] == [
        {"2873": 1},
        {"555 123 456": 1},
        {"1.200": 1},
    ]
    assert rules["size", "b"] == {"1234.5": 1}


@pytest.mark.parametrize("delimiter", " ,;\t|")
def test_the_attributes_that_networkx_writes(delimiter):
    graph = networkx.DiGraph()
    graph.add_edge("a", "b", kind="o'er; a|b", weight=2, more={"weight": 7})
    graph.add_edge("a", "c", weight=pandas.Series([0.5]).iloc[0])
    graph.add_edges_from([("b", "c"), ("c", "a", {"kind": "rail"})])
    networkx.write_edgelist(graph, "t.edges", delimiter=delimiter)
    assert edges(None, "t.edges") == [("a", "b", 2), ("a", "c", 0.5), ("b", "c", 1), ("c", "a", 1)]


@pytest.mark.parametrize("names", [("source", "target", "weight"), ("who", "what", "count")])
def test_the_index_that_pandas_writes(names):
    frame = pandas.DataFrame([("a", "b", 2), ("c", "d", 3)], columns=names)
    for each in (frame, frame.set_index(names[0]).rename_axis(None)):
        assert edges(each.to_csv()) == [("a", "b", 2), ("c", "d", 3)]
    assert edges(frame.iloc[:, :2].to_csv()) == [("a", "b", 1), ("c", "d", 1)]


def test_matrix_market_is_refused():
    with pytest.raises(FileError, match="Matrix Market"):
        edges("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n2 1\n", "t.mtx")


def test_text_in_memory_is_read_with_its_lines(monkeypatch):
    read, text = delimited.read, io.BytesIO(b"name,is\na,b\n\n,c\n")
    monkeypatch.setattr(delimited, "read", lambda reading: read(reading._replace(file=text)))
    with pytest.raises(FileError, match=r"t\.csv:4: this row has no subject"):
        loaded("", delimiter=",")


def test_plain_blocks_give_what_the_csv_module_does(monkeypatch):
    def outcome(**options):
        db = SemanticDB(output=Recorder())
        try:
            db.load("t.txt", **options)
        except FileError as error:
            return error.message
        return rules_of(db), db.output.messages

    monkeypatch.setattr(delimited, "BLOCK_BYTES", 8)
    cells, loads = ["a", "b", "2"] * 9 + ["", "#", "# c", "% c", "#c", "c\td", '"', " e", "'=1"], 0
    for seed in range(300):
        random = Random(seed)
        delimiter = random.choice(",;\t ")
        rows = [delimiter.join(random.choices(cells, k=2)) for _ in range(6)]
        Path("t.txt").write_text("\n".join(rows))
        options = {
            "delimiter": delimiter,
            "edges": random.choice(["e", None]),
            "header": seed % 2 > 0,
        }
        quick = outcome(**options)
        with monkeypatch.context() as patches:
            patches.setattr(delimited, "split_plain", lambda *arguments: None)
            assert outcome(**options) == quick, seed
        loads += isinstance(quick, tuple)
    assert loads > 100


@pytest.mark.parametrize("options", [{}, {"key": "day"}, {"key": 1}])
@pytest.mark.parametrize(
    "above", ["Account:;X1;\nFrom:;May;", "Account:;X1\nFrom:;May", "Sales;;;May"]
)
def test_a_preamble_above_an_empty_row_is_no_header(above, options):
    extra = ";" * above.startswith("Sales")
    text = f"{above}\n\nday;shop;sum{extra}\nMon;Deli;3{extra}\nTue;Bar;4{extra}\n"
    assert loaded(text, "t.csv", **options)["shop", "Tue"] == {"Bar": 1}


def test_a_point_between_semicolons_needs_another_cell_to_tell_its_meaning():
    text = "from;to;weight\na;b;1.250\na;c;{}\n"
    for other, weight in (("1,5", 1250), ("1.5", 1.25)):
        assert loaded(text.format(other), "t.csv", edges="e")["e", "a"]["b"] == weight
    with pytest.raises(FileError, match=r"t\.csv:2: .* could be 1250 or a fraction"):
        loaded(text.format("12"), "t.csv", edges="e")


def test_options_at_the_console_are_not_taken_for_operators_or_comments(folder):
    (folder / "t.csv").write_text("land,2020\nFR,1\n")
    db = SemanticDB()
    with pytest.raises(SemanticDBError, match=r"write load\[key=\.\.\.\] FILE"):
        db.run("load t.csv --key land")
    db.run("load[header] t.csv")
    assert db.operators() == ["column-2020"]


def test_a_negative_number_needs_no_apostrophe(folder):
    db = SemanticDB()
    db.run("f |a> => |-1.5> + |-1+2> + |'-1>")
    db.save("t.csv")
    objects = [line.split(",")[2] for line in (folder / "t.csv").read_text().splitlines()]
    assert objects[1:] == ["-1.5", "'-1+2", "''-1"]
    assert list(loaded(None, "t.csv")["f", "a"]) == ["-1.5", "-1+2", "'-1"]
