"""`-` for a pipe, and `--json` and `--csv`."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from processes import SDB, outcome, sdb

pytestmark = pytest.mark.usefixtures("folder")
RULES = "likes |Ann> => 0.123456789|tea: green> + |=jam>\nlikes |Bo> => |=jam>\n"


def test_standard_input_is_a_file_of_any_format():
    assert sdb("-", "-e", "likes |Bo>", stdin=RULES).stdout == "|=jam>\n"
    table = "name,age\nAnn,3\n"
    assert sdb("-", "--format", "csv", "-e", "age |Ann>", stdin=table).stdout == "|3>\n"
    assert sdb("--format", "csv", "-e", "load -", "-e", "age |Ann>", stdin=table).stdout == "|3>\n"
    assert sdb("run", "-", stdin=f"{RULES}likes |Bo>").stdout == "|=jam>\n"
    assert "-:1:" in sdb("check", "-", stdin="likes |Bo").stderr
    assert "milk" in sdb("words", "-", "cat", stdin="A cat drinks milk.").stdout
    assert "cannot load files" in sdb("-", stdin="load-file |a.sw>").stderr


@pytest.mark.parametrize("to", ["sw", "swb", "csv", "csv.gz", "parquet", "xlsx"])
def test_a_conversion_passes_through_a_pipe(to):
    packed = subprocess.run(
        [*SDB, "convert", "-", "-", "--to", to], input=RULES.encode(), capture_output=True
    ).stdout
    command = [*SDB, "convert", "-", "-", "--format", to]
    assert RULES.splitlines()[0].encode() in subprocess.check_output(command, input=packed)
    assert os.listdir() == []


def test_results_go_to_standard_output():
    Path("k.sw").write_text(RULES)
    assert sdb("k.sw", "-e", "likes |Bo>", "-e", "export -").stdout.endswith("\n'=jam,1\n")
    assert sdb("draw", "k.sw", "-o", "-", "--to", "dot").stdout.startswith("digraph")
    assert sdb("similar", "k.sw", "Bo", "--csv").stdout.startswith(
        "name,rank,match,score\nBo,1,Bo,"
    )
    assert sdb("words", "-", "cat", "milk", "--csv", stdin="cat milk").stdout.startswith("score,")
    assert "cannot go to a pipe" in sdb("convert", "k.sw", "-", "--to", "db").stderr
    assert os.listdir() == ["k.sw"]


def test_json_has_an_array_for_each_query_and_nothing_else():
    queries = ["likes |Ann>", "|>", "dump", "|a> . |b>", "table[who, likes] |Bo>"]
    done = sdb("--json", "-e", RULES, *(f"-e={query}" for query in queries))
    assert list(map(json.loads, done.stdout.splitlines())) == [
        [{"label": "tea: green", "coefficient": 0.123456789}, {"label": "=jam", "coefficient": 1}],
        [],
        [
            {"position": 1, "label": "a", "coefficient": 1},
            {"position": 2, "label": "b", "coefficient": 1},
        ],
        [{"who": "Bo", "likes": "=jam"}],
    ]
    assert "likes |Bo> => |=jam>" in done.stderr and "+--" not in done.stderr


def test_csv_has_a_header_even_with_no_rows():
    assert outcome(sdb("--csv", "-e", "2|a,b>")) == (0, 'label,coefficient\n"a,b",2\n', "")
    assert sdb("--csv", "-e", "table[who, coeff] |>").stdout == "who,coeff\n"
    Path("r.csv").write_text("yesterday")
    assert sdb("-e", "|>", "-e", "export r.csv").returncode == 0
    assert Path("r.csv").read_text() == "label,coefficient\n"


def test_an_option_for_a_table_is_not_ignored():
    done = sdb("--key", "id", "-e", "load t.csv")
    assert done.returncode == 2 and "load[key=...]" in done.stderr
