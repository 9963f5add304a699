"""Wikivecs in a DuckDB database: `build DATABASE RULES`, then `ask DATABASE TITLE TOP`."""

import sys

import duckdb

# Sorted by ket, so that a query can skip most of the table. Pages and kets are numbers.
BUILD = """
CREATE TEMP TABLE rules AS
SELECT split_part(split_part(line, '>', 1), '|', 2) AS title, split_part(line, ' => ', 2) AS body
FROM read_csv(getvariable('rules'), columns = {'line': 'VARCHAR'}, header = false,
              auto_detect = false, delim = '\x1f', quote = '', escape = '');
CREATE TABLE pages AS SELECT rowid::INTEGER AS page, title FROM rules;
CREATE TABLE shares AS
WITH terms AS (SELECT rowid::INTEGER AS page, unnest(string_split(body, ' + ')) AS term FROM rules),
kets AS (
    SELECT page, ('0x' || rtrim(split_part(term, '|', 2), '>'))::INTEGER AS ket,
           coalesce(try_cast(split_part(term, '|', 1) AS DOUBLE), 1) AS weight
    FROM terms
)
SELECT page, ket, weight / sum(weight) OVER (PARTITION BY page) AS share
FROM kets ORDER BY ket, page
"""

ASK = """
WITH query AS (SELECT ket, share FROM shares JOIN pages USING (page) WHERE title = '{title}'),
best AS (
    SELECT page, sum(least(shares.share, query.share)) AS score FROM shares JOIN query USING (ket)
    GROUP BY page ORDER BY score DESC, page LIMIT {top}
)
SELECT title, score FROM best JOIN pages USING (page) ORDER BY score DESC, page
"""


def build(database: str, rules: str) -> None:
    with duckdb.connect(database) as connection:
        connection.execute("SET VARIABLE rules = $1", [rules])
        connection.execute(BUILD)


def ask(database: str, title: str, top: str) -> None:
    # A bound parameter would make DuckDB import numpy and more, which is no part of its work.
    query = ASK.format(title=title.replace("'", "''"), top=int(top))
    with duckdb.connect(database, read_only=True) as connection:
        for other, score in connection.execute(query).fetchall():
            print(f"{score}\t{other}")


if __name__ == "__main__":
    (build if sys.argv[1] == "build" else ask)(*sys.argv[2:])
