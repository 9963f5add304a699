"""Results written as tables, read back by pandas and DuckDB."""

import json
import random
import shutil
from itertools import accumulate

import duckdb
import pandas as pd
import pytest

from processes import sdb
from semantic_db import FileError, Match, SemanticDB, Superposition
from semantic_db.files import table_writers
from semantic_db.results.rankings import Ranking, Rankings
from semantic_db.results.records import Batches, Records, json_lines
from semantic_db.shipped import shipped_folder
from transcript import Transcript

NAMES = ["out.csv", "out.TSV", "out.jsonl", "out.parquet", "out.csv.gz", "out.jsonl.gz"]
LINKS = str(shipped_folder("sw-examples") / "links.sw")


def read_back(name):
    """The header and rows, on which both libraries agree."""
    if "parquet" in name:
        frame = pd.read_parquet(name)
    elif "jsonl" in name:
        frame = pd.read_json(name, lines=True, precise_float=True)
    else:
        frame = pd.read_csv(name, sep="," if "csv" in name else "\t")
    found = duckdb.sql(f"from '{name}'")
    assert found.columns == list(frame.columns)
    assert found.fetchall() == list(frame.itertuples(index=False, name=None))
    return [tuple(found.columns), *found.fetchall()]


@pytest.mark.parametrize("name", NAMES)
def test_a_value_keeps_its_labels_and_every_digit(name, folder):
    kets = {'a, "b"': 1 / 3, "two\nlines": -2.0, "é|>\t!": 1e-20}
    db = SemanticDB()
    db.learn("has", "x", kets)
    db.run(f"has |x>\nexport {name}")
    assert read_back(name) == [("label", "coefficient"), *kets.items()]


def test_a_sequence_has_positions(folder):
    SemanticDB().run("|a> + 2|b> . |> . |a>\nexport out.csv")
    header = ("position", "label", "coefficient")
    assert read_back("out.csv") == [header, (1, "a", 1), (1, "b", 2), (3, "a", 1)]


@pytest.mark.parametrize("name", NAMES[:4])
def test_a_table_keeps_its_columns_unrounded(name, folder):
    SemanticDB().run(f"""
        pets |Ada> => |cat> + 0.125|fish>
        report |*> #=> strict-rank-table[who, coeff, pets, pets] (|Bo> + 1/3|Ada>)
        report |now>
        export {name}
    """)
    assert read_back(name) == [
        ("rank", "who", "coeff", "pets", "pets-2"),
        (2, "Ada", 1 / 3, "cat, 0.125 fish", "cat, 0.125 fish"),
    ]


def test_a_ket_called_table_is_not_the_last_table(folder):
    SemanticDB().run("table[x] |a>\n|table>\nexport out.csv")
    assert read_back("out.csv") == [("label", "coefficient"), ("table", 1)]


def test_python_writes_tables_and_matches(folder):
    db = SemanticDB()
    db.load(LINKS)
    db.export(db.run("table[page, coeff] 0.5|Paris>"), folder / "table.csv")
    assert read_back("table.csv") == [("page", "coeff"), ("Paris", 0.5)]
    matches = db.similar("paris", top=2, why=True)
    db.export(matches, "like.parquet")
    name, score, why = matches[1]
    assert read_back("like.parquet")[2] == ("Paris", 2, name, score, *why)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("export out.csv", "nothing to export"),
        ("|a>\nexport out.ods", "must end in .csv"),
        ("|a>\nexport out.parquet.gz", "only text formats"),
        ("|a>\nexport no/out.csv", "no such file"),
        ("|a>\nexport", "needs a file name"),
    ],
)
def test_what_cannot_be_exported_leaves_no_file(text, cause, folder):
    assert cause in Transcript().enter(text)[1]
    assert not list(folder.iterdir())


def test_a_loaded_file_is_never_replaced(folder):
    shutil.copy(LINKS, "links.sw")
    (folder / "alias.csv").symlink_to("links.sw")
    before = (folder / "links.sw").read_bytes()
    db = SemanticDB()
    with pytest.raises(FileError, match="will not replace"):
        db.run("load links.sw\n|a>\nexport alias.csv")
    assert "will not replace" in sdb("similar", "links.sw", "--all", "-o", "alias.csv").stderr
    assert (folder / "links.sw").read_bytes() == before


def test_export_is_still_a_name_for_an_operator(folder):
    (folder / "trade.sw").write_text("export |Chile> => |copper>\nexport rel-kets[export]\n")
    assert SemanticDB().run("load trade.sw\nexport rel-kets[export]") == {"copper": 1}
    assert SemanticDB().run("load trade.sw\nexport |Chile>\nexport out.csv") == {"copper": 1}
    assert read_back("out.csv")[1:] == [("copper", 1)]


@pytest.mark.parametrize(
    ("asked", "name"),
    [(["feynman"], "out.csv"), (["--all"], "out.tsv.gz"), (["--all", "--why"], "out.parquet")],
)
def test_similar_writes_what_it_would_print(asked, name, folder):
    arguments = "similar", LINKS, *asked, "--top", "3"
    answers = map(json.loads, sdb(*arguments, "--json").stdout.splitlines())
    expected = [
        (answer["name"], rank, match["name"], match["score"], *match.get("why", ()))
        for answer in answers
        for rank, match in enumerate(answer["matches"], 1)
    ]
    done = sdb(*arguments, "-o", name)
    assert (done.returncode, done.stdout) == (0, "")
    header, *rows = read_back(name)
    assert header[:4] == ("name", "rank", "match", "score")
    assert [tuple(filter(None, row)) for row in rows] == expected


@pytest.mark.parametrize("seed", range(5))
def test_batches_of_columns_are_written_as_their_rows_are(seed, folder, monkeypatch):
    monkeypatch.setattr(table_writers, "_ROWS_IN_GROUP", 7)
    monkeypatch.setattr(table_writers, "_ROWS_AT_ONCE", 3)
    rng, header = random.Random(seed), ("name", "rank", "score")
    parts = [[(f"n{x}", x, rng.random()) for x in range(rng.randrange(9))] for _ in range(12)]
    rows = [row for part in parts for row in part]
    for given in rows, Batches([list(zip(*part, strict=True)) for part in parts]):
        SemanticDB().export(Records(header, given), "out.parquet")
        assert read_back("out.parquet") == [header, *rows]


def test_python_gets_a_table_as_data():
    db = SemanticDB()
    db.run("pets |person: Ada> => 0.125|pet: cat> . |pet: eel>")
    table = db.run("table[rank, who, coeff, pets] (1/3|person: Ada> + |person: Bo>)")
    assert table == {"table": 1}
    assert table.headings == ("rank", "who", "coeff", "pets")
    assert table.rows == [
        (1, "person: Ada", 1 / 3, [{"pet: cat": 0.125}, {"pet: eel": 1}]),
        (2, "person: Bo", 1, {}),
    ]
    assert type(2 * table) is type(db.run("|table>")) is Superposition


def test_a_table_is_kept_by_its_result_whatever_runs_later(folder):
    db = SemanticDB()
    db.run("report |*> #=> tidy-table[first] |_self>")
    first = db.recall("report", "a")
    db.run("table[second] |b>\nage |b> => |3>\nexport second.csv")
    db.export(first, "first.csv")
    assert (folder / "first.csv").read_text().split() == ["first", "a"]
    assert (folder / "second.csv").read_text().split() == ["second", "b"]


@pytest.mark.parametrize("last", ["how-many table[x] |a>", "table[x] |a>\nfreq"])
def test_a_table_is_exported_only_while_it_is_the_last_result(last, folder):
    SemanticDB().run(f"age |a> => |3>\n{last}\nexport out.csv")
    assert read_back("out.csv")[0] == ("label", "coefficient")


def test_json_for_a_block_is_the_json_for_each_ranking():
    chance = random.Random(0)
    names = ["a", 'say "hi"', "\\", "咖啡\n", "\x1b", "😀", "}, {"]

    def match():
        score = chance.choice([1.0, 1e-20, chance.random()])
        return Match(chance.choice(names), score)

    rankings = [Ranking(x, x, [match() for _ in range(n % 4)]) for n, x in enumerate(names)]
    matches, scores, _ = zip(*(each for x in rankings for each in x.matches), strict=True)
    offsets = [0, *accumulate(len(each.matches) for each in rankings)]
    block = Rankings(names, offsets, matches, scores)
    assert list(json_lines(block)) == [line for each in rankings for line in json_lines(each)]
