"""Parquet as pandas, DuckDB and Spark write it."""

from decimal import Decimal
from pathlib import Path

import duckdb
import pandas
import pyarrow
import pytest
from pyarrow import parquet

from processes import sdb
from semantic_db import FileError, SemanticDB

from .test_tables import loaded

pytestmark = pytest.mark.usefixtures("folder")


def cells(values, kind=None):
    parquet.write_table(
        pyarrow.table({"id": ["a"], "c": pyarrow.array([values], kind)}), "t.parquet"
    )
    return {op: list(kets) for (op, _), kets in loaded(None, "t.parquet").items()}


def test_types_read_as_they_print():
    single, text = pyarrow.float32(), pyarrow.string()
    assert cells(0.1, single) == cells([0.1], pyarrow.list_(single)) == {"c": ["0.1"]}
    assert cells(Decimal(0), pyarrow.decimal128(20, 10)) == {"c": ["0"]}
    assert cells(Decimal("100.50"), pyarrow.decimal128(20, 10)) == {"c": ["100.5"]}
    assert cells([("city", "Oslo")], pyarrow.map_(text, text)) == {"c.city": ["Oslo"]}


def test_a_named_range_is_the_subject_and_a_period_is_a_month():
    months = pandas.period_range("2020-01", periods=2, freq="M")
    pandas.DataFrame({"month": months}, pandas.RangeIndex(1, 3, name="id")).to_parquet("t.parquet")
    assert loaded(None, "t.parquet") == {
        ("month", "1"): {"2020-01": 1},
        ("month", "2"): {"2020-02": 1},
    }
    # Arrow knows the type only once pandas has been imported.
    assert sdb("t.parquet", "-e", "month |2>").stdout == "|2020-02>\n"


@pytest.mark.parametrize("kind", ["float32", "float64"])
def test_a_weight_keeps_its_digits_and_may_be_missing(kind):
    weights = pyarrow.array([0.1, float("nan")], kind)
    table = pyarrow.table({"source": ["a", "a"], "target": ["b", "c"], "weight": weights})
    parquet.write_table(table, "t.parquet")
    assert loaded(None, "t.parquet", edges="e") == {("e", "a"): {"b": 0.1, "c": 1}}
    db = SemanticDB()
    db.learn_frame(table.to_pandas(), edges="e")
    assert db.recall("e", "a") == {"b": 0.1, "c": 1}


def test_duckdbs_second_version():
    rows = "SELECT 'name ' || range AS name, range AS n FROM range(3000)"
    duckdb.sql(f"COPY ({rows}) TO 't.parquet' (PARQUET_VERSION V2)")
    assert loaded(None, "t.parquet")["n", "name 2999"] == {"2999": 1}


def test_a_folder_of_parts_is_one_table_that_can_be_reloaded():
    def write(part, **columns):
        Path("set", part).parent.mkdir(parents=True, exist_ok=True)
        parquet.write_table(pyarrow.table(columns), Path("set", part))

    write("zip=007/part-2.parquet", name=["a"], age=[1])
    write("zip=007/part-10.parquet", age=[2], name=["a"], pet=["cat"])
    write("_temporary/part-0.parquet", name=["a"], age=[9])
    db = SemanticDB()
    db.load("set")
    assert str(db.run("age |a> . pet |a> . zip |a>")) == "|1> + |2> . |cat> . 2|007>"
    assert db.reload() == []
    write("part-3.parquet", name=["a"], age=[3])
    assert db.reload() == ["set"] and db.recall("age", "a") == {"1": 1, "2": 1, "3": 1}
    Path("set/bad.parquet").write_text("x")
    with pytest.raises(FileError, match=r"bad\.parquet"):
        db.reload()


def test_parts_do_not_share_out_a_range_index():
    columns = {"name": ["A", "B", "C"], "year": [1, 2, 1]}
    frame = pandas.DataFrame(columns, pandas.RangeIndex(1, 4, name="id"))
    parquet.write_to_dataset(pyarrow.Table.from_pandas(frame), "set", ["year"])
    with pytest.raises(FileError, match="--key"):
        loaded(None, "set")
    assert loaded(None, "set", key="name")["year", "B"] == {"2": 1}


def test_an_interval_is_in_iso_form():
    duckdb.sql("copy (select 'a' id, interval '3 month 2 day 1.5 second' took) to 't.parquet'")
    assert loaded(None, "t.parquet") == {("took", "a"): {"P3M2DT1.5S": 1}}
